#pragma once

#include <format>
#include <stdexcept>
#include <utility>

namespace tessera::lab {

// An error that the user can correct. The message names the cause and is printed unchanged.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Arguments>
[[noreturn]] void throw_error(std::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Error(std::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace tessera::lab
