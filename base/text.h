// String helpers for parsing user input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tessera::base {

// Keeps empty parts.
std::vector<std::string_view> split_string(std::string_view text, char separator);

// Whether `word` is one of the space-separated `words`.
bool contains_word(std::string_view words, std::string_view word);

std::string to_lower_case(std::string_view text);

// " Did you mean 'NAME'?" with the element of `names` nearest to `input` by edit distance, or "" if none is near.
std::string format_suggestion(std::string_view input, const std::vector<std::string_view>& names);

// Replaces each %p by the process id.
std::string expand_process_id(std::string text);
// The same, and %t by the start time.
std::string expand_file_name(std::string_view name);

}  // namespace tessera::base
