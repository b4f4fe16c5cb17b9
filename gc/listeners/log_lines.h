// Definitions that the writers of the GC log share.
//
// At the info level, every line has the form and the position that it has in HotSpot's log, because other tools parse
// it. Anything else is written at the debug level.
#pragma once

#include <format>

#include "gc/collector.h"
#include "gc/log/log.h"

namespace tessera::gc {

inline LogTags gc_log("gc");
inline LogTags task_log("gc,task");
inline LogTags heap_log("gc,heap");
inline LogTags cpu_log("gc,cpu");

// Never kGeneric.
inline LogDialect get_log_dialect(const CollectorDescription& description) {
  if (description.log_dialect != LogDialect::kGeneric) return description.log_dialect;
  return description.young_log_name != nullptr ? LogDialect::kSerial : LogDialect::kG1;
}

// Writes the log lines of one event.
struct LineWriter {
  template <LogLevel kLevel = LogLevel::kInfo, class... Arguments>
  void write_line(const LogTags& tags, std::format_string<Arguments...> format, Arguments&&... arguments) const {
    if (!tags.is_enabled(kLevel)) return;
    tags.write_line_at(time, std::format("GC({}) {}", id, std::format(format, std::forward<Arguments>(arguments)...)),
                       kLevel);
  }

  void write_cpu_time(base::CpuTime before, base::CpuTime after, base::Nanos real_time) const {
    write_line(cpu_log, "User={:.2f}s Sys={:.2f}s Real={:.2f}s", base::to_ms(after.user - before.user) / 1000,
               base::to_ms(after.system - before.system) / 1000, base::to_ms(real_time) / 1000);
  }

  int id;
  base::Nanos time;
};

}  // namespace tessera::gc
