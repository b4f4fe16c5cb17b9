// What all option parsers share: sizes, the flag listing, and warnings.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "gc/flags/flag.h"

namespace tessera::gc {

// A whole number, decimal or hexadecimal, with at most one of the suffixes k, m, g and t.
std::optional<std::size_t> parse_size(std::string_view text);

// The text of -XX:+PrintFlagsFinal.
std::string format_final_flags();
// The text of -XX:+PrintFlagsInitial.
std::string format_default_flag_listing();

// Prefixes `message` with `source`, the file or environment variable that the option came from.
std::string prepend_source(std::string_view message, std::string_view source);

// "Tessera VM warning: ..." on stderr, unless -XX:-PrintWarnings.
void print_warning(std::string_view message);

extern BoolFlag ignore_unrecognized_vm_options;

}  // namespace tessera::gc
