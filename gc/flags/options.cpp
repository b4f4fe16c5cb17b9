#include "gc/flags/options.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <format>

#include "base/print.h"

namespace tessera::gc {

BoolFlag ignore_unrecognized_vm_options("IgnoreUnrecognizedVMOptions", false, "Skip options that the VM does not know");

namespace {

BoolFlag print_warnings("PrintWarnings", true, "Print the VM's warnings on stderr");

const char* get_origin_name(const FlagBase& flag) {
  if (flag.is_set()) return flag.is_from_environment() ? "environment" : "command line";
  return flag.get_origin() == FlagOrigin::kErgonomic ? "ergonomic" : "default";
}

std::string format_flag_listing(bool shows_defaults) {
  std::string text = "[Global flags]\n";
  for (const FlagBase* flag : list_flags()) {
    std::string value_text = shows_defaults ? flag->format_default() : flag->format_value();
    std::ranges::replace(value_text, '\n', ';');  // one line for each flag, a list included
    text += std::format("{:>9} {:<40} = {:<30} {:>20} {{{}}}\n", flag->get_type_name(), flag->get_name(), value_text,
                        std::format("{{{}}}", get_kind_name(flag->get_traits().kind)),
                        shows_defaults ? "default" : get_origin_name(*flag));
  }
  return text;
}

}  // namespace

std::optional<std::size_t> parse_size(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (is_hexadecimal) text.remove_prefix(2);
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, is_hexadecimal ? 16 : 10);
  if (error != std::errc() || text.end() - end > 1) return std::nullopt;
  if (end == text.end()) return value;
  const std::size_t suffix_index = std::string_view("kKmMgGtT").find(*end);
  if (suffix_index == std::string_view::npos) return std::nullopt;
  const std::size_t shift = (suffix_index / 2 + 1) * 10;
  if (value << shift >> shift != value) return std::nullopt;
  return value << shift;
}

std::string format_final_flags() { return format_flag_listing(false); }
std::string format_default_flag_listing() { return format_flag_listing(true); }

std::string prepend_source(std::string_view message, std::string_view source) {
  return source == kCommandLine ? std::string(message) : std::format("{}: {}", source, message);
}

void print_warning(std::string_view message) {
  if (*print_warnings) base::print_to_stream(stderr, "Tessera VM warning: {}\n", message);
}

}  // namespace tessera::gc
