#include "gc/flags/flag_option.h"

#include <algorithm>
#include <cstdint>
#include <expected>
#include <format>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "gc/flags/hotspot_flags.h"
#include "gc/flags/options.h"

namespace tessera::gc {
namespace {

BoolFlag unlock_diagnostic("UnlockDiagnosticVMOptions", false, "Allow diagnostic flags after this one");
BoolFlag unlock_experimental("UnlockExperimentalVMOptions", false, "Allow experimental flags after this one");

// -XX:[+|-]NAME[=VALUE]
struct FlagOption {
  char sign;              // '\0' if there is none
  std::string_view text;  // what follows the sign
  std::string_view name;
  std::optional<std::string_view> value;
};

struct HotSpotSetting {
  std::string value;
  std::string option;
  std::string source;
};

// The value's text, as FlagBase::set_from_option takes it, or an error message.
using ValueResult = std::expected<std::string_view, std::string>;

std::string deferred_error;
std::map<std::string, HotSpotSetting> hotspot_settings;  // by flag name; the last option wins

void defer_error(std::string_view message, std::string_view source) {
  if (deferred_error.empty()) deferred_error = prepend_source(message, source);
}

FlagOption split_option(std::string_view option) {
  std::string_view text = option.substr(std::string_view("-XX:").size());
  if (text.empty()) throw FlagError("Unrecognized VM option '': write the flag right after -XX:, with no space");
  const char sign = text.starts_with('+') || text.starts_with('-') ? text[0] : '\0';
  if (sign != '\0') text.remove_prefix(1);
  // Flight Recorder's two flags also take their value after a colon, and one needs no value.
  if (text == "StartFlightRecording") return {sign, text, text, ""};
  const bool allows_colon = text.starts_with("StartFlightRecording:") || text.starts_with("FlightRecorderOptions:");
  const std::size_t separator_index = text.find(allows_colon ? ':' : '=');
  if (separator_index == std::string_view::npos) return {sign, text, text, std::nullopt};
  return {sign, text, text.substr(0, separator_index), text.substr(separator_index + 1)};
}

std::expected<void, std::string> check_unlocked(std::string_view name, FlagKind kind) {
  const BoolFlag& unlock_flag = kind == FlagKind::kDiagnostic ? unlock_diagnostic : unlock_experimental;
  if (kind == FlagKind::kProduct || *unlock_flag) return {};
  return std::unexpected(std::format("VM option '{}' is {} and must be enabled via -XX:+{}, which must precede it",
                                     name, get_kind_name(kind), unlock_flag.get_name()));
}

ValueResult get_value(const FlagOption& option, bool is_bool) {
  using std::unexpected;
  if (is_bool) {
    if (option.sign == '\0') {
      return unexpected(std::format("Missing +/- setting for VM option '{}': write -XX:+{}", option.text, option.name));
    }
    if (option.value)
      return unexpected(std::format("Improperly specified VM option '{}': it takes no value", option.text));
    return option.sign == '+' ? "true" : "false";
  }
  if (option.sign != '\0') {
    return unexpected(std::format("Unexpected +/- setting in VM option '{0}': write -XX:{0}=VALUE", option.name));
  }
  if (!option.value) {
    return unexpected(std::format("Improperly specified VM option '{0}': write -XX:{0}=VALUE", option.name));
  }
  return *option.value;
}

template <class T>
ValueResult check_value_type(std::string_view name, std::string_view value) {
  return parse_flag_value<T>(name, value).transform([&](const T&) { return value; });
}

ValueResult get_hotspot_value(const FlagOption& option, FlagSignature signature) {
  if (signature.type == ValueType::kAny) return "";
  return check_unlocked(option.name, signature.kind)
      .and_then([&] { return get_value(option, signature.type == ValueType::kBool); })
      .and_then([&](std::string_view value) -> ValueResult {
        switch (signature.type) {
          case ValueType::kSigned: return check_value_type<std::int64_t>(option.name, value);
          case ValueType::kUnsigned: return check_value_type<std::size_t>(option.name, value);
          case ValueType::kDouble: return check_value_type<double>(option.name, value);
          default: return value;
        }
      });
}

// The option is valid if any HotSpot version accepts it.
ValueResult get_hotspot_value(const FlagOption& option) {
  const std::vector<FlagSignature> signatures = find_hotspot_signatures(option.name);
  for (const FlagSignature& signature : signatures) {
    if (ValueResult value = get_hotspot_value(option, signature); value || &signature == &signatures.back())
      return value;
  }
  std::vector<std::string_view> names;
  for (const FlagBase* flag : list_flags()) names.emplace_back(flag->get_name());
  names.append_range(list_hotspot_flag_names());
  const std::string hint = base::format_suggestion(option.name, names);
  return std::unexpected(std::format("Unrecognized VM option '{}'{}{}", option.text, hint.empty() ? "" : ".", hint));
}

// Returns whether the setting was applied to a declared flag.
bool apply_alias(std::string_view name, const HotSpotSetting& setting) {
  const auto aliases = get_flag_aliases();
  const auto alias = std::ranges::find(aliases, name, &FlagAlias::name);
  const std::optional<std::string> value = alias != aliases.end() ? alias->convert_value(setting.value) : std::nullopt;
  if (value) find_flag(alias->target_name)->set_from_option(*value, setting.option, setting.source);
  return value.has_value();
}

}  // namespace

void parse_flag_option(std::string_view option, std::string_view source) {
  const FlagOption parsed_option = split_option(option);
  if (FlagBase* const flag = find_flag(parsed_option.name)) {
    if (const auto unlock_result = check_unlocked(parsed_option.name, flag->get_traits().kind); !unlock_result) {
      return defer_error(unlock_result.error(), source);
    }
    const ValueResult value = get_value(parsed_option, flag->is_bool());
    if (!value) throw FlagError(value.error());
    return flag->set_from_option(*value, option, source);
  }
  const ValueResult value = get_hotspot_value(parsed_option);
  if (!value) return defer_error(value.error(), source);
  HotSpotSetting setting{std::string(*value), std::string(option), std::string(source)};
  if (!apply_alias(parsed_option.name, setting)) hotspot_settings[std::string(parsed_option.name)] = std::move(setting);
}

void finish_flag_options() {
  std::vector<std::string> warnings;
  for (const auto& [name, setting] : hotspot_settings) {
    const auto refused_flags = get_refused_flags();
    const auto refused_flag = std::ranges::find(refused_flags, name, &RefusedFlag::name);
    const bool is_listed = refused_flag != refused_flags.end();
    if (is_listed && !setting.value.empty() && !base::contains_word(refused_flag->accepted_values, setting.value)) {
      defer_error(std::format("Tessera does not support {}: {}", setting.option, refused_flag->reason), setting.source);
    }
    warnings.push_back(prepend_source(
        std::format("{} has no effect: {}", name, is_listed ? refused_flag->reason : get_no_effect_reason(name)),
        setting.source));
  }
  if (!deferred_error.empty() && !*ignore_unrecognized_vm_options) throw FlagError(deferred_error);
  for (const std::string& warning : warnings) print_warning(warning);
}

void reset_flag_options() {
  deferred_error.clear();
  hotspot_settings.clear();
}

}  // namespace tessera::gc
