// The fields that the VM adds to the JDK's classes. Reflection does not show them.
#pragma once

#include <string_view>

namespace tessera::vm {

struct InjectedField {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
};

inline constexpr InjectedField kInjectedFields[] = {
    {"java/lang/Class", "vmClass", "J"},
    {"java/lang/Class", "vmProtectionDomain", "Ljava/lang/Object;"},
    {"java/lang/Class", "vmSigners", "Ljava/lang/Object;"},
    {"java/lang/Class", "vmKeepAliveList", "Ljava/lang/Object;"},
    {"java/lang/ClassLoader", "vmLoader", "J"},
    {"java/lang/ClassLoader", "vmKeepAliveList", "Ljava/lang/Object;"},
    {"java/lang/Module", "vmModule", "J"},
    {"java/lang/Thread", "vmParker", "J"},
    {"java/lang/invoke/MemberName", "vmTarget", "J"},
};

}  // namespace tessera::vm
