// Extracts metrics and error lines from program output with regular expressions.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "experiments/support/files.h"

namespace tessera::lab {

// Throws if `pattern` is not a valid RE2 regular expression.
void check_pattern(const std::string& pattern);

enum class UnitCapture : std::uint8_t {
  kOff,
  kOn,  // a group that is a number is extended by the unit that follows it, unless the pattern requires that unit
};

// For each pattern that matches a line from `offset` on, the first group of its last match, or else the whole match.
std::map<std::string, std::string> find_last_matches(const fs::path& output, const StringList& patterns,
                                                     std::size_t offset = 0,
                                                     UnitCapture unit_capture = UnitCapture::kOff);

// Parses 1234.5, 1,234.5 or 1234,5. Returns nothing for 1,234, which is ambiguous.
std::optional<double> parse_printed_number(std::string text);
// Parses a printed number with an optional unit. Times are converted to milliseconds and sizes to MB.
std::optional<double> parse_printed_quantity(const std::string& text);

}  // namespace tessera::lab
