// Parses the unified logs of JDK 9 and later, Tessera and Native Image: one record per line, timestamped at its end.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "experiments/logs/log_builder.h"

namespace tessera::lab {

class UnifiedParser {
 public:
  void read_line(std::string_view line, bool is_terminated);
  // One builder for each JVM, in the order of their first lines.
  std::vector<LogBuilder> finish_logs();

 private:
  struct JvmState {
    LogBuilder builder;
    double process_id = kNotLogged;
    Pause pending_pause;  // details from the lines that precede the pause's record
    std::string_view pending_failure_cause;
    long pending_phase_id = -1;  // the GC id of the builder's pending phases
    long last_pause_id = -1;
    long open_pause_count = 0;   // start records minus end records
    std::set<long> skipped_ids;  // recent gaps in the GC ids, which an out-of-order line may fill
    double region_mb = kNotLogged;
  };

  void select_jvm(double process_id);
  void start_next_jvm(double process_id);
  void read_message_without_id(std::string_view line);
  void read_message_with_id(long id, std::string_view message, const Timestamp& timestamp, bool is_terminated);
  void read_pause(long id, std::string_view message, double end_ms, bool is_terminated);
  void read_concurrent_phase(std::string_view generation, std::string_view message, double end_ms);
  void read_pause_phase(long id, std::string_view message);
  void read_detail(std::string_view message);
  void record_id(long id);

  std::deque<JvmState> jvms_{1};
  JvmState* jvm_ = &jvms_.back();  // the JVM that wrote the current line
  std::map<double, JvmState*> jvms_by_process_id_;
  std::size_t line_number_ = 0;
  bool has_decorators_ = false;
};

}  // namespace tessera::lab
