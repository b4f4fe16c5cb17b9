#include "base/text.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <ctime>
#include <numeric>
#include <utility>

#include "base/clock.h"

namespace tessera::base {
namespace {

// Levenshtein's, ignoring case.
std::size_t compute_edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char character : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const bool is_equal = std::tolower(character) == std::tolower(static_cast<unsigned char>(to[i - 1]));
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (is_equal ? 0 : 1)}));
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string_view> split_string(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

bool contains_word(std::string_view words, std::string_view word) {
  return std::ranges::contains(split_string(words, ' '), word);
}

std::string to_lower_case(std::string_view text) {
  std::string result(text);
  for (char& character : result) character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
  return result;
}

std::string format_suggestion(std::string_view input, const std::vector<std::string_view>& names) {
  std::string_view best_name;
  std::size_t best_distance = input.size() * 2 / 5 + 1;
  for (const std::string_view name : names) {
    const std::size_t distance = compute_edit_distance(input, name);
    if (distance < best_distance) {
      best_name = name;
      best_distance = distance;
    }
  }
  return best_name.empty() ? "" : " Did you mean '" + std::string(best_name) + "'?";
}

std::string expand_process_id(std::string text) {
  for (std::size_t position = 0; (position = text.find("%p")) != std::string::npos;)
    text.replace(position, 2, std::to_string(getpid()));
  return text;
}

std::string expand_file_name(std::string_view name) {
  std::string expanded = expand_process_id(std::string(name));
  if (const auto position = expanded.find("%t"); position != std::string::npos) {
    const std::time_t seconds = get_start_time() / from_ms(1000);
    std::tm local_time{};
    char text[32];
    expanded.replace(position, 2, text,
                     std::strftime(text, sizeof text, "%F_%H-%M-%S", localtime_r(&seconds, &local_time)));
  }
  return expanded;
}

}  // namespace tessera::base
