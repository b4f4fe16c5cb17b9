// Assertions on invariants. Every build compiles them; only the checked build (-Dchecked=true) evaluates them.
#pragma once

#include "base/fatal.h"

namespace tessera::base {

inline constexpr bool kIsCheckedBuild = TESSERA_CHECKED;

}  // namespace tessera::base

#define TESSERA_STRINGIFY_TOKEN(token) #token
#define TESSERA_STRINGIFY(macro) TESSERA_STRINGIFY_TOKEN(macro)

#define TESSERA_ASSERT(...)                                                                                       \
  (::tessera::base::kIsCheckedBuild && !static_cast<bool>(__VA_ARGS__)                                            \
       ? ::tessera::base::report_fatal_error(__FILE__                                                             \
                                             ":" TESSERA_STRINGIFY(__LINE__) ": assertion failed: " #__VA_ARGS__) \
       : void())
