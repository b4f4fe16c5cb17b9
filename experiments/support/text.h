// String utilities: parsing and formatting of quantities, and shell quoting.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tessera::lab {

using StringList = std::vector<std::string>;

inline bool contains(std::string_view text, std::string_view substring) {
  return text.find(substring) != std::string_view::npos;
}
inline bool is_one_of(std::string_view word, const StringList& words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}
inline void append_all(StringList& words, const StringList& suffix) {
  words.insert(words.end(), suffix.begin(), suffix.end());
}
inline std::string_view trim(std::string_view text) {
  constexpr std::string_view kWhitespace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kWhitespace), text.size()));
  return text.substr(0, text.find_last_not_of(kWhitespace) + 1);
}

std::string to_lower(std::string_view text);
std::string join(const StringList& words, std::string_view separator);
// The trimmed, non-empty tokens between separators.
StringList split(std::string_view text, char separator);
// "1 run", "3 runs".
std::string format_count(std::size_t count, std::string_view noun);

// Splits by shell quoting rules, without expansion.
StringList shell_split(const std::string& text);
std::string shell_quote(std::string_view word);
std::string shell_join(const StringList& words);

// " Did you mean X?" for the candidate with the smallest edit distance, or "" if none is similar.
std::string suggest_name(std::string_view name, const StringList& candidates);

// Parses all of `text` as a finite number.
std::optional<double> parse_number(std::string_view text);
// A number with an optional k, m, g or t in either case, which are powers of 1024 as in VM flags.
std::optional<double> parse_size(std::string_view text);
// Converts "250ms", "30s", "10m" or "2h" to milliseconds. A number without a unit is multiplied by `default_unit_ms`.
std::optional<double> parse_duration_ms(std::string_view text, double default_unit_ms);

// Three significant digits, or all integer digits, without an exponent.
std::string format_rounded(double value);
// Two decimals, or two significant digits below 0.1.
std::string format_ratio(double ratio);
// The shortest form that a VM flag accepts: 1048576 is "1m".
std::string format_size(double bytes);

}  // namespace tessera::lab
