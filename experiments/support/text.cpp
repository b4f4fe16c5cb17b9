#include "experiments/support/text.h"

#include <glib.h>

#include <cctype>
#include <charconv>
#include <cmath>
#include <format>
#include <numeric>
#include <ranges>

#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

constexpr std::string_view kSizeSuffixes = "kmgt";

std::size_t compute_edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char character : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t substitution_cost = diagonal + (character == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({substitution_cost, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::optional<double> parse_scaled(std::string_view text, double factor) {
  const auto number = parse_number(text);
  return number ? std::optional(*number * factor) : std::nullopt;
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string result(text);
  for (char& character : result) character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return result;
}

std::string join(const StringList& words, std::string_view separator) {
  return words | std::views::join_with(separator) | std::ranges::to<std::string>();
}

StringList split(std::string_view text, char separator) {
  StringList tokens;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (const auto token = trim(text.substr(0, end)); !token.empty()) tokens.emplace_back(token);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return tokens;
}

std::string format_count(std::size_t count, std::string_view noun) {
  return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

StringList shell_split(const std::string& text) {
  int count = 0;
  g_auto(GStrv) words = nullptr;
  g_autoptr(GError) error = nullptr;
  if (g_shell_parse_argv(text.c_str(), &count, &words, &error) == 0 && error->code != G_SHELL_ERROR_EMPTY_STRING) {
    throw_error("`{}` has an unterminated quote or a trailing backslash", text);
  }
  return {words, words + count};
}

std::string shell_quote(std::string_view word) {
  const auto is_shell_safe = [](unsigned char c) {
    return std::isalnum(c) != 0 || contains("+-_./:=,@%", std::string(1, c));
  };
  if (!word.empty() && word[0] != '=' && std::all_of(word.begin(), word.end(), is_shell_safe)) return std::string(word);
  std::string quoted = "'";
  for (const char character : word) quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
  return quoted + "'";
}

std::string shell_join(const StringList& words) {
  StringList quoted;
  for (const auto& word : words) quoted.push_back(shell_quote(word));
  return join(quoted, " ");
}

std::string suggest_name(std::string_view name, const StringList& candidates) {
  std::size_t min_distance = name.size() / 3 + 2;
  std::string result;
  for (const auto& candidate : candidates) {
    if (const std::size_t distance = compute_edit_distance(to_lower(name), to_lower(candidate));
        distance < min_distance) {
      min_distance = distance;
      result = std::format(" Did you mean {}?", candidate);
    }
  }
  return result;
}

std::optional<double> parse_number(std::string_view text) {
  text = trim(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<double> parse_size(std::string_view text) {
  std::string size = to_lower(trim(text));
  if (size.size() > 2 && size.back() == 'b') size.pop_back();
  const std::size_t suffix = size.empty() ? std::string_view::npos : kSizeSuffixes.find(size.back());
  if (suffix == std::string_view::npos) return parse_number(size);
  size.pop_back();
  return parse_scaled(size, std::pow(1024, suffix + 1));
}

std::optional<double> parse_duration_ms(std::string_view text, double default_unit_ms) {
  const std::string time = to_lower(trim(text));
  // A unit precedes those that are its suffixes.
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"ns", 1e-6}, {"us", 1e-3}, {"µs", 1e-3}, {"μs", 1e-3},  {"ms", 1},   {"nsec", 1e-6}, {"usec", 1e-3},
      {"msec", 1},  {"sec", 1e3}, {"s", 1e3},   {"min", 60e3}, {"m", 60e3}, {"h", 3600e3}};
  for (const auto& [suffix, unit] : kUnits) {
    if (time.ends_with(suffix)) return parse_scaled(time.substr(0, time.size() - suffix.size()), unit);
  }
  return parse_scaled(time, default_unit_ms);
}

std::string format_rounded(double value) {
  if (value == 0 || !std::isfinite(value)) return std::format("{}", value);
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value) * 1.0005))), 0, 4);
  return std::format("{:.{}f}", value, decimals);
}

std::string format_ratio(double ratio) {
  return ratio < 0.1  ? std::format("{:#.2g}", ratio)
         : ratio < 10 ? std::format("{:.2f}", ratio)
                      : format_rounded(ratio);
}

std::string format_size(double bytes) {
  std::string_view suffix;
  for (std::size_t i = 0; i < kSizeSuffixes.size() && bytes >= 1024 && std::fmod(bytes, 1024) == 0; ++i) {
    bytes /= 1024;
    suffix = kSizeSuffixes.substr(i, 1);
  }
  return std::format("{:.0f}{}", bytes, suffix);
}

}  // namespace tessera::lab
