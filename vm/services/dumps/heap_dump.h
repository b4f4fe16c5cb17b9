// Heap dumps in the HPROF format, which VisualVM, Eclipse MAT and jhat read.
#pragma once

#include <cstdint>
#include <string>

namespace tessera::vm {

class Thread;

struct HeapDumpResult {
  std::uint64_t bytes;
  int error;  // an errno, or 0
};

// Writes the reachable objects to a new file that only its owner may read. It stops the world, and allocates nothing in
// the heap. After an error, the file is deleted.
HeapDumpResult dump_heap(Thread& thread, const std::string& path);

}  // namespace tessera::vm
