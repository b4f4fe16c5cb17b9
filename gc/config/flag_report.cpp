// Once the flags are final: warns of the declared flags that have no effect, and prints the flags on request.
#include <cstdio>
#include <format>
#include <optional>
#include <string>
#include <string_view>

#include "base/print.h"
#include "base/text.h"
#include "gc/config/heap_flags.h"
#include "gc/flags/options.h"

namespace tessera::gc {
namespace {

BoolFlag print_flags_final("PrintFlagsFinal", false, "Print every flag with the value in force");
BoolFlag print_command_line_flags("PrintCommandLineFlags", false,
                                  "Print the flags that were set by the user or by ergonomics");

// A mode of a collector that does not read some of the collector's flags.
struct CollectorMode {
  std::string_view collector;
  std::string_view flag_name;
  std::string_view value;
  std::string_view description;
  std::string_view unread_flag_names;
};

constexpr CollectorMode kCollectorModes[] = {
    {"G1", "G1Policy", "classic", "with the classic policy",
     "G1PromoteInPlace G1SmallEden G1TenureEarly G1WorstCasePausePercent"},
    {"Parallel", "UseAdaptiveSizePolicy", "true", "with adaptive sizing", "TargetSurvivorRatio"},
    {"Parallel", "UseAdaptiveSizePolicy", "false", "without adaptive sizing",
     "GCTimeRatio MaxGCPauseMillis MinSurvivorRatio"},
};

// Returns what follows "NAME has no effect" in the warning; nullopt if the flag has an effect.
std::optional<std::string> explain_no_effect(const FlagBase& flag, std::string_view collector) {
  const FlagTraits& traits = flag.get_traits();
  if ((traits.collectors != nullptr && !base::contains_word(traits.collectors, collector)) ||
      (traits.excluded_collectors != nullptr && base::contains_word(traits.excluded_collectors, collector))) {
    return std::format(" under the {} collector: {}", collector, flag.format_setting());
  }
  for (const CollectorMode& mode : kCollectorModes) {
    if (mode.collector != collector || !base::contains_word(mode.unread_flag_names, flag.get_name())) continue;
    if (find_flag(mode.flag_name)->format_value() != mode.value) continue;
    return std::format(" under the {} collector {}: {}", collector, mode.description, flag.format_setting());
  }
  // The default of an unsupported flag describes what Tessera does.
  if (traits.unsupported == nullptr || flag.format_value() == flag.format_default()) return std::nullopt;
  return std::format(": {}", traits.unsupported);
}

// The name that the user wrote, which may be an alias of `flag`.
std::string_view get_option_name(const FlagBase& flag) {
  std::string_view option = flag.get_option();
  if (!option.starts_with("-XX:")) return flag.get_name();
  option.remove_prefix(option.find_first_not_of("+-", std::string_view("-XX:").size()));
  return option.substr(0, option.find('='));
}

std::string format_command_line_flags() {
  std::string line;
  for (const FlagBase* flag : list_flags()) {
    if (flag->get_origin() == FlagOrigin::kDefault) continue;
    const std::string values = flag->format_value();
    for (const std::string_view value : base::split_string(values, '\n')) {
      line += flag->is_bool() ? std::format("-XX:{}{} ", value == "true" ? '+' : '-', flag->get_name())
                              : std::format("-XX:{}={} ", flag->get_name(), value);
    }
  }
  return line + '\n';
}

}  // namespace

void report_flags(std::string_view collector) {
  std::string_view last_option;  // -Xmn sets two flags
  for (const FlagBase* flag : list_flags()) {
    if (!flag->is_set() || flag->get_option() == last_option) continue;
    if (const std::optional<std::string> explanation = explain_no_effect(*flag, collector)) {
      print_warning(std::format("{} has no effect{}", get_option_name(*flag), *explanation));
      last_option = flag->get_option();
    }
  }
  if (*print_command_line_flags) base::print_to_stream(stdout, "{}", format_command_line_flags());
  if (*print_flags_final) base::print_to_stream(stdout, "{}", format_final_flags());
  std::fflush(stdout);
}

}  // namespace tessera::gc
