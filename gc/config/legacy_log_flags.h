// The logging flags of JDK 8, translated into -Xlog.
#pragma once

#include <string_view>

namespace tessera::gc {

// For -Xloggc:FILE.
void set_legacy_log_file(std::string_view file);
void apply_legacy_log_flags();

}  // namespace tessera::gc
