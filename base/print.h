// The VM's own output. Unlike std::print, it does not throw when the disk is full or the pipe is closed.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <format>
#include <string>

namespace tessera::base {

// The `vfprintf` hook of a program that embeds the VM. If set, it receives the text for stdout and stderr.
inline int (*output_hook)(std::FILE* stream, const char* format, std::va_list arguments) = nullptr;

inline void call_output_hook(std::FILE* stream, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  output_hook(stream, format, arguments);
  va_end(arguments);
}

template <class... Arguments>
void print_to_stream(std::FILE* stream, std::format_string<Arguments...> format, Arguments&&... arguments) {
  const std::string text = std::format(format, std::forward<Arguments>(arguments)...);
  if (output_hook != nullptr && (stream == stdout || stream == stderr)) {
    call_output_hook(stream, "%s", text.c_str());
  } else {
    std::fputs(text.c_str(), stream);
  }
}

}  // namespace tessera::base
