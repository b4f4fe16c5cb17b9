// How the launcher tells the VM where an option came from.
#pragma once

#include <string_view>

namespace tessera::vm {

// The options after this one come from the source that it names, such as FILE:LINE.
inline constexpr std::string_view kSourceOption = "-Xsource:";

}  // namespace tessera::vm
