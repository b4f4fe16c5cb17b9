// Parses one text file, in any supported format, into one log for each JVM that wrote to it.
#pragma once

#include <vector>

#include "experiments/logs/gc_log.h"
#include "experiments/support/archives.h"

namespace tessera::lab {

struct ParsedFile {
  std::string name;
  std::vector<GcLog> jvm_logs;  // empty if the file is not a GC log
  bool is_binary = false;
};

ParsedFile parse_log_file(const std::string& name, const LineSource& source);

}  // namespace tessera::lab
