// A streaming JSON writer that appends to a string, because the event log writes a record after every pause.
#pragma once

#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>

namespace tessera::gc {

class JsonWriter {
 public:
  // A value is a bool, an integer, a string, a range of values, a callable that writes the members of an object, or
  // a record: a struct whose static `fields(self, visit)` calls visit(name, member) for each member.
  template <class T>
  void member(std::string_view name, const T& value) {
    write_value(name);
    text_ += ':';
    write_value(value);
  }

  template <class T>
  void write_value(const T& value) {
    if (!text_.empty() && text_.back() != ':' && text_.back() != '{' && text_.back() != '[') text_ += ',';
    if constexpr (std::is_same_v<T, bool>) {
      text_ += value ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      char digits[24];
      text_.append(digits, std::to_chars(digits, digits + sizeof digits, value).ptr);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      write_string(value);
    } else if constexpr (requires { value.begin(); }) {
      text_ += '[';
      for (const auto& element : value) write_value(element);
      text_ += ']';
    } else {
      text_ += '{';
      if constexpr (std::is_invocable_v<T>) {
        value();
      } else {
        T::for_each_member(value, [&](std::string_view name, const auto& field) { member(name, field); });
      }
      text_ += '}';
    }
  }

  std::string& get_text() { return text_; }

 private:
  void write_string(std::string_view value) {
    text_ += '"';
    for (const unsigned char character : value) {
      if (character >= ' ' && character != '"' && character != '\\') {
        text_ += static_cast<char>(character);
      } else {
        text_ += {'\\', 'u', '0', '0', "0123456789abcdef"[character / 16], "0123456789abcdef"[character % 16]};
      }
    }
    text_ += '"';
  }

  std::string text_;
};

}  // namespace tessera::gc
