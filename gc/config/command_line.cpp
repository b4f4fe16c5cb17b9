#include "gc/config/command_line.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <format>
#include <string>

#include "base/print.h"
#include "gc/config/heap_flags.h"
#include "gc/config/legacy_log_flags.h"
#include "gc/flags/flag_option.h"
#include "gc/flags/options.h"
#include "gc/log/configuration.h"
#include "gc/log/log.h"

namespace tessera::gc {
namespace {

BoolFlag print_flags_initial("PrintFlagsInitial", false, "Print every flag with its default, and exit");

void parse_heap_size(std::string_view option, std::string_view source, const char* size_name,
                     std::initializer_list<SizeFlag*> flags) {
  const std::string_view text = option.substr(std::string_view("-Xmx").size());
  if (!parse_size(text)) {
    throw FlagError(
        std::format("Invalid {} size: {}: give a whole number and k, m or g, as in 512m", size_name, option));
  }
  for (SizeFlag* flag : flags) flag->set_from_option(text, option, source);
}

// -Xminf and -Xmaxf give a free ratio as a fraction.
void parse_free_fraction(std::string_view option, std::string_view source, IntFlag& flag) {
  const auto fraction = parse_flag_value<double>(flag.get_name(), option.substr(std::string_view("-Xminf").size()));
  if (!fraction || !(*fraction >= 0 && *fraction <= 1)) {
    throw FlagError(std::format("Invalid free heap fraction: {}: give a number from 0 to 1", option));
  }
  flag.set_from_option(std::to_string(std::lround(*fraction * 100)), option, source);
}

}  // namespace

bool parse_option(std::string_view option, std::string_view source) {
  if (option.starts_with("-XX:")) {
    parse_flag_option(option, source);
  } else if (option.starts_with("-Xmx")) {
    parse_heap_size(option, source, "maximum heap", {&max_heap_size});
  } else if (option.starts_with("-Xms")) {
    parse_heap_size(option, source, "initial heap", {&initial_heap_size, &min_heap_size});
  } else if (option.starts_with("-Xmn")) {
    parse_heap_size(option, source, "young generation", {&new_size, &max_new_size});
  } else if (option.starts_with("-Xminf")) {
    parse_free_fraction(option, source, min_heap_free_ratio);
  } else if (option.starts_with("-Xmaxf")) {
    parse_free_fraction(option, source, max_heap_free_ratio);
  } else if (option.starts_with("-Xloggc:")) {
    set_legacy_log_file(option.substr(option.find(':') + 1));
  } else if (option == "-Xlog" || option.starts_with("-Xlog:")) {
    configure_log(option == "-Xlog" ? "" : option.substr(option.find(':') + 1));
  } else if (option == "-verbose:gc") {
    configure_log("gc");
  } else {
    return false;
  }
  return true;
}

void finish_options() {
  finish_flag_options();
  if (*print_flags_initial) {
    base::print_to_stream(stdout, "{}", format_default_flag_listing());
    std::fflush(stdout);
    std::_Exit(0);
  }
  apply_legacy_log_flags();
  open_logs();
}

void reset_options() {
  for (FlagBase* flag : list_flags()) flag->reset_to_default();
  reset_flag_options();
  set_legacy_log_file("");
  reset_logs();
}

}  // namespace tessera::gc
