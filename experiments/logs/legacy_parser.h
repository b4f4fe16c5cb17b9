// Parses JDK 8 logs. A record consists of nested square brackets and has a timestamp at its start. It may span lines,
// and concurrent threads may write their own records inside it.
#pragma once

#include <vector>

#include "experiments/logs/log_builder.h"

namespace tessera::lab {

class LegacyParser {
 public:
  void read_line(std::string_view line);
  // One builder for each JVM.
  std::vector<LogBuilder> finish_logs();

 private:
  // Appends `text` to the open record, and returns the text after the record's end.
  std::string_view extend_record(std::string_view text);
  void close_record();
  void discard_record();
  void read_between_records(std::string_view line);
  void read_pause_phase(std::string_view line);
  void read_concurrent_phase(std::string_view line, std::size_t bracket);
  void read_flags(std::string_view flags);
  void read_shenandoah_record(std::string_view prefix, std::string_view record);
  double record_line_time(std::string_view prefix);
  void start_next_jvm();

  std::vector<LogBuilder> finished_jvms_;
  LogBuilder builder_;
  std::size_t line_number_ = 0;
  std::size_t last_discarded_line_ = 0;
  int depth_ = 0;               // bracket nesting depth; 0 between records
  std::string record_;          // the text of the open record
  std::string top_level_text_;  // the part of record_ outside nested brackets
  double start_ms_ = kNotLogged;
  bool is_after_start_line_ = false;
  bool is_header_repeated_ = false;  // the next header starts a rotated file, not a JVM
};

}  // namespace tessera::lab
