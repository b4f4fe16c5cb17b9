#include "gc/config/legacy_log_flags.h"

#include <format>

#include "gc/flags/options.h"
#include "gc/log/log.h"

namespace tessera::gc {
namespace {

BoolFlag print_gc("PrintGC", false, "The same as -Xlog:gc");
BoolFlag print_gc_details("PrintGCDetails", false, "The same as -Xlog:gc*");
BoolFlag print_date_stamps("PrintGCDateStamps", false, "Add the time decorator to PrintGC and -Xloggc");
BoolFlag print_time_stamps("PrintGCTimeStamps", true, "Add the uptime decorator to PrintGC and -Xloggc");
BoolFlag print_tenuring("PrintTenuringDistribution", false, "The same as -Xlog:gc+age=trace");
BoolFlag print_stopped_time("PrintGCApplicationStoppedTime", false, "The same as -Xlog:safepoint");
BoolFlag print_heap("PrintHeapAtGC", false, "The same as -Xlog:gc+heap=debug");
BoolFlag trace_class_loading("TraceClassLoading", false, "The same as -Xlog:class+load");
BoolFlag trace_class_unloading("TraceClassUnloading", false, "The same as -Xlog:class+unload");
BoolFlag use_rotation("UseGCLogFileRotation", false, "Rotate the file of -Xloggc");
IntFlag file_count("NumberOfGCLogFiles", 5, {0, 1000},
                   "How many rotated files of -Xloggc to keep; 0 disables rotation");
SizeFlag file_size("GCLogFileSize", 20 << 20, "The size at which the file of -Xloggc is rotated");

std::string log_file;

}  // namespace

void set_legacy_log_file(std::string_view file) { log_file = file; }

void apply_legacy_log_flags() {
  std::string selection;
  const auto add_selection = [&](bool is_enabled, const char* tags) {
    if (is_enabled) selection += std::format("{}{}", selection.empty() ? "" : ",", tags);
  };
  add_selection(*print_gc || !log_file.empty(), "gc");
  add_selection(*print_gc_details, "gc*");
  add_selection(*print_tenuring, "gc+age=trace");
  add_selection(*print_stopped_time, "safepoint");
  add_selection(*print_heap, "gc+heap=debug");
  if (*trace_class_loading) configure_log("class+load");
  if (*trace_class_unloading) configure_log("class+unload");

  const auto warn_if_set = [](const FlagBase& flag, std::string_view prerequisite) {
    if (flag.is_set()) print_warning(std::format("{} has no effect without {}", flag.get_name(), prerequisite));
  };
  if (*use_rotation && log_file.empty()) warn_if_set(use_rotation, "-Xloggc:FILE");
  if (!*use_rotation || log_file.empty()) {
    warn_if_set(file_count, "-XX:+UseGCLogFileRotation and -Xloggc:FILE");
    warn_if_set(file_size, "-XX:+UseGCLogFileRotation and -Xloggc:FILE");
  }
  if (selection.empty()) {
    warn_if_set(print_date_stamps, "-XX:+PrintGC, -XX:+PrintGCDetails or -Xloggc:FILE");
    warn_if_set(print_time_stamps, "-XX:+PrintGC, -XX:+PrintGCDetails or -Xloggc:FILE");
    return;
  }

  const std::string output = log_file.empty() ? "stdout" : std::format("file=\"{}\"", log_file);
  const std::string options =
      log_file.empty() ? "" : std::format("filecount={},filesize={}", *use_rotation ? *file_count : 0, *file_size);
  configure_log(std::format("{}:{}:{}{}level,tags:{}", selection, output, *print_date_stamps ? "time," : "",
                            *print_time_stamps ? "uptime," : "", options));
}

}  // namespace tessera::gc
