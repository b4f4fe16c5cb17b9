// One destination of the unified log, with its decorators and its rotation.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "gc/log/log.h"

namespace tessera::gc {

inline constexpr std::array<std::string_view, 6> kLevelNames = {"trace", "debug", "info", "warning", "error", "off"};

// Writes all of `text` to `fd`. Returns false on an I/O error.
bool write_all_bytes(int fd, std::string_view text);

// Not thread-safe.
class LogOutput {
 public:
  // "stdout", "stderr" or "file=NAME".
  explicit LogOutput(std::string name);
  ~LogOutput();
  LogOutput(const LogOutput&) = delete;
  LogOutput& operator=(const LogOutput&) = delete;

  const std::string& get_name() const { return name_; }
  // These three throw FlagError.
  void set_decorators(std::string_view list);
  void set_options(std::string_view list);
  void open_file();

  void write_line(base::Nanos time_ns, LogLevel level, std::string_view tags, std::string_view line);

 private:
  static constexpr std::size_t kDecoratorCount = 12;

  void archive_file();

  std::string name_;
  std::string path_;  // empty for stdout and stderr
  int fd_ = -1;
  bool is_rotating_ = false;
  bool has_failed_ = false;
  std::size_t written_bytes_ = 0;
  std::size_t file_count_ = 5;
  std::size_t max_file_bytes_ = 20 << 20;
  std::size_t next_archive_index_ = 0;
  std::array<bool, kDecoratorCount> decorators_{};
  std::array<std::size_t, kDecoratorCount> widths_{};
};

}  // namespace tessera::gc
