#include "gc/flags/flag.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <type_traits>

#include "base/fatal.h"
#include "gc/flags/options.h"

namespace tessera::gc {
namespace {

std::vector<FlagBase*>& get_flag_registry() {
  static std::vector<FlagBase*> flags;
  return flags;
}

template <class T>
std::optional<T> parse_value(std::string_view text) {
  if constexpr (std::is_same_v<T, bool>) {
    if (text != "true" && text != "false") return std::nullopt;
    return text == "true";
  } else if constexpr (std::is_same_v<T, std::size_t>) {
    return parse_size(text);
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    const bool is_negative = text.starts_with('-');
    const auto magnitude = parse_size(text.substr(is_negative ? 1 : 0));
    if (!magnitude || *magnitude > static_cast<std::size_t>(std::numeric_limits<T>::max())) return std::nullopt;
    return is_negative ? -static_cast<T>(*magnitude) : static_cast<T>(*magnitude);
  } else if constexpr (std::is_same_v<T, double>) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    return value;
  } else {
    return std::string(text);
  }
}

template <class T>
const char* get_hotspot_type_name() {
  if (std::is_same_v<T, bool>) return "bool";
  if (std::is_same_v<T, std::int64_t>) return "intx";
  if (std::is_same_v<T, std::size_t>) return "size_t";
  return std::is_same_v<T, double> ? "double" : "ccstr";
}

template <class T>
std::string to_text(const T& value) {
  return std::format(std::is_same_v<T, double> ? "{:f}" : "{}", value);
}

}  // namespace

const char* get_kind_name(FlagKind kind) {
  if (kind == FlagKind::kProduct) return "product";
  return kind == FlagKind::kDiagnostic ? "diagnostic" : "experimental";
}

template <class T>
std::expected<T, std::string> parse_flag_value(std::string_view name, std::string_view text) {
  if (std::optional<T> value = parse_value<T>(text)) return std::move(*value);
  return std::unexpected(std::format("Improperly specified VM option '{}={}': {} is no value of type {}", name, text,
                                     text.empty() ? "nothing" : text, get_hotspot_type_name<T>()));
}

template std::expected<std::int64_t, std::string> parse_flag_value(std::string_view, std::string_view);
template std::expected<std::size_t, std::string> parse_flag_value(std::string_view, std::string_view);
template std::expected<double, std::string> parse_flag_value(std::string_view, std::string_view);

FlagBase::FlagBase(const char* flag_name, const char* help_text, FlagTraits flag_traits)
    : name_(flag_name), help_(help_text), traits_(flag_traits) {
  if (find_flag(flag_name) != nullptr) base::report_fatal_error(std::format("the flag {} is defined twice", flag_name));
  get_flag_registry().push_back(this);
}

std::string FlagBase::format_setting() const {
  return is_set() ? std::format("{} ({})", option_, source_) : std::format("{}={} (default)", name_, format_value());
}

void FlagBase::set_from_option(std::string_view text, std::string_view option_text, std::string_view option_source) {
  parse_text(traits_.is_list && is_set() ? std::format("{}\n{}", format_value(), text) : text);
  origin_ = FlagOrigin::kUser;
  option_ = option_text;
  source_ = option_source;
}

template <class T>
Flag<T>::Flag(const char* flag_name, T default_value, const char* help_text, FlagTraits flag_traits)
    : FlagBase(flag_name, help_text, flag_traits), value_(default_value), default_value_(std::move(default_value)) {}

template <class T>
Flag<T>::Flag(const char* flag_name, T default_value, Range range, const char* help_text, FlagTraits flag_traits)
    : Flag(flag_name, std::move(default_value), help_text, flag_traits) {
  range_ = std::move(range);
  has_range_ = true;
}

template <class T>
void Flag<T>::set_ergonomic_value(T value) {
  if (!is_set() && value != value_) origin_ = FlagOrigin::kErgonomic;
  value_ = std::move(value);
}

template <class T>
void Flag<T>::set_ergonomic_default(T value) {
  // The collector sets its defaults before the shared ergonomics do, and its values take precedence.
  if (origin_ == FlagOrigin::kDefault) set_ergonomic_value(std::move(value));
}

template <class T>
const char* Flag<T>::get_type_name() const {
  return get_hotspot_type_name<T>();
}

template <class T>
std::string Flag<T>::format_value() const {
  return to_text(value_);
}

template <class T>
std::string Flag<T>::format_default() const {
  return to_text(default_value_);
}

template <class T>
std::string Flag<T>::format_range() const {
  return has_range_ ? std::format("[ {} ... {} ]", range_.min, range_.max) : "";
}

template <class T>
void Flag<T>::reset_to_default() {
  value_ = default_value_;
  origin_ = FlagOrigin::kDefault;
}

template <class T>
void Flag<T>::parse_text(std::string_view text) {
  std::expected<T, std::string> value = parse_flag_value<T>(get_name(), text);
  if (!value) throw FlagError(value.error());
  if (has_range_ && !(*value >= range_.min && *value <= range_.max)) {
    throw FlagError(
        std::format("{} {}={} is outside the allowed range {}", get_type_name(), get_name(), text, format_range()));
  }
  value_ = std::move(*value);
}

template class Flag<bool>;
template class Flag<std::int64_t>;
template class Flag<std::size_t>;
template class Flag<double>;
template class Flag<std::string>;

FlagBase* find_flag(std::string_view name) {
  const auto it =
      std::ranges::find_if(get_flag_registry(), [&](const FlagBase* flag) { return flag->get_name() == name; });
  return it != get_flag_registry().end() ? *it : nullptr;
}

std::vector<FlagBase*> list_flags() {
  std::vector<FlagBase*> flags = get_flag_registry();
  std::ranges::sort(flags, {}, [](const FlagBase* flag) { return std::string_view(flag->get_name()); });
  return flags;
}

}  // namespace tessera::gc
