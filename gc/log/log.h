// The unified log (-Xlog). Defining a tag set as a global makes its tags known:
//
//   LogTags class_load_log("class,load");
//   if (class_load_log.is_enabled()) class_load_log.write_line(std::format("{} source: {}", name, source));
#pragma once

#include <cstdint>
#include <format>
#include <string_view>

#include "base/clock.h"

namespace tessera::gc {

enum class LogLevel : std::uint8_t { kTrace, kDebug, kInfo, kWarning, kError, kOff };

class LogTags {
 public:
  explicit LogTags(const char* tags);
  LogTags(const LogTags&) = delete;
  LogTags& operator=(const LogTags&) = delete;

  const char* get_tags() const { return tags_; }
  bool is_enabled(LogLevel level = LogLevel::kInfo) const { return level >= min_level_; }

  // One line, without its newline. Thread-safe.
  void write_line(std::string_view line, LogLevel level = LogLevel::kInfo) const {
    write_line_at(base::get_uptime(), line, level);
  }
  // Stamps the line with the time of the event that it reports.
  void write_line_at(base::Nanos time_ns, std::string_view line, LogLevel level = LogLevel::kInfo) const;

 private:
  friend class LogConfiguration;

  const char* tags_;
  LogLevel min_level_ = LogLevel::kWarning;
};

// What follows "-Xlog:". Throws FlagError.
void configure_log(std::string_view specification);

}  // namespace tessera::gc
