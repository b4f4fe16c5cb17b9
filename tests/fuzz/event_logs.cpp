// Fuzzes both event log parsers: the lab's, and that of tessera-replay with the policies that it runs.
#include <sstream>

#include "gc/replay/replay.h"
#include "tests/lab/analyze_bytes.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  tessera::lab::analyze_bytes({data, size}, 16);
  std::istringstream log(std::string(data, size));
  std::ostringstream decisions;
  try {
    tessera::gc::replay_event_log(log, "", decisions);
  } catch (const std::runtime_error&) {
    return 0;  // rejected with an error message
  }
  return 0;
}
