// Fuzzes the lab's GC log parsers and the report on their results.
#include "tests/lab/analyze_bytes.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  tessera::lab::analyze_bytes({data, size}, 16);
  return 0;
}
