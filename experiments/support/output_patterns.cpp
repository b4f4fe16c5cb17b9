#include "experiments/support/output_patterns.h"

#include <re2/re2.h>

#include <algorithm>
#include <deque>

#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

// The factor that converts `number`, followed by `unit`, to milliseconds, MB or a plain count.
std::optional<double> find_unit_factor(std::string_view number, const std::string& unit) {
  static const std::map<std::string, double> named_factors = {
      {"nanoseconds", 1e-6}, {"microseconds", 1e-3}, {"milliseconds", 1}, {"seconds", 1e3},
      {"secs", 1e3},         {"minutes", 60e3},      {"B", 0x1p-20},      {"kB", 0x1p-10},
      {"KB", 0x1p-10},       {"KiB", 0x1p-10},       {"MB", 1},           {"MiB", 1},
      {"GB", 0x1p10},        {"GiB", 0x1p10},        {"TB", 0x1p20},      {"TiB", 0x1p20}};
  static const std::map<std::string, double> letter_factors = {{"k", 1e3}, {"K", 1e3},  {"M", 1e6},
                                                               {"G", 1e9}, {"m", 60e3}, {"h", 3600e3}};
  if (named_factors.contains(unit)) return named_factors.at(unit);
  // wrk prints these letters after a decimal fraction. After an integer, as in 512m, they may denote a size.
  if (letter_factors.contains(unit))
    return contains(number, ".") ? std::optional(letter_factors.at(unit)) : std::nullopt;
  return unit.empty() || unit != to_lower(unit) ? std::nullopt : parse_duration_ms("1" + unit, 1);
}

std::optional<re2::StringPiece> match_group(const RE2& pattern, std::string_view line) {
  re2::StringPiece groups[2];
  const int count = std::min(pattern.NumberOfCapturingGroups(), 1) + 1;
  if (!pattern.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, groups, count)) return std::nullopt;
  return groups[count - 1];
}

// The unit that follows `group` in `line`, if `pattern` would also match the line with a unit of another magnitude.
std::string find_variable_unit(const RE2& pattern, std::string_view line, re2::StringPiece group) {
  static const RE2 next_word(R"(^(\s*)(\pL+))");
  const std::string number = group.as_string();
  if (!parse_printed_number(number)) return "";
  const std::size_t group_end = group.data() + group.size() - line.data();
  std::string space;
  std::string unit;
  if (!RE2::PartialMatch(std::string(line.substr(group_end)), next_word, &space, &unit)) return "";
  const auto factor = find_unit_factor(number, unit);
  if (!factor) return "";
  for (const std::string other_unit : {"ns", "us", "ms", "s", "usec", "msec", "sec", "KB", "MB", "GB"}) {
    if (find_unit_factor(number, other_unit) == factor) continue;
    const std::string other_line = std::string(line).replace(group_end + space.size(), unit.size(), other_unit);
    if (match_group(pattern, other_line) == group) return unit;
  }
  return "";
}

}  // namespace

void check_pattern(const std::string& pattern) {
  const RE2 compiled(pattern, RE2::Quiet);
  if (!compiled.ok()) throw_error("`{}` is not a regular expression: {}", pattern, compiled.error());
}

std::map<std::string, std::string> find_last_matches(const fs::path& output, const StringList& patterns,
                                                     std::size_t offset, UnitCapture unit_capture) {
  std::map<std::string, std::string> matches;
  if (patterns.empty() || !fs::exists(output)) return matches;
  const std::deque<RE2> compiled(patterns.begin(), patterns.end());
  const auto match_line = [&](std::string_view line, bool) {
    for (const RE2& pattern : compiled) {
      const auto group = match_group(pattern, line);
      if (!group) continue;
      const std::string unit = unit_capture == UnitCapture::kOn ? find_variable_unit(pattern, line, *group) : "";
      matches[pattern.pattern()] = group->as_string() + unit;
    }
  };
  for_each_line(output, match_line, offset);
  return matches;
}

std::optional<double> parse_printed_number(std::string text) {
  static const RE2 ambiguous(R"(-?[1-9]\d{0,2},\d{3})");
  static const RE2 grouped(R"(-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?)");
  if (RE2::FullMatch(text, ambiguous)) return std::nullopt;
  if (RE2::FullMatch(text, grouped)) std::erase(text, ',');
  std::replace(text.begin(), text.end(), ',', '.');
  return parse_number(text);
}

std::optional<double> parse_printed_quantity(const std::string& text) {
  static const RE2 quantity(R"(\s*(.*\d)\s*(\pL*)(?:%|/s|/sec)?\s*)");
  std::string number;
  std::string unit;
  if (!RE2::FullMatch(text, quantity, &number, &unit)) return parse_printed_number(text);
  const auto value = parse_printed_number(number);
  const auto factor = unit.empty() ? std::optional(1.0) : find_unit_factor(number, unit);
  return value && factor ? std::optional(*value * *factor) : std::nullopt;
}

}  // namespace tessera::lab
