// Fixtures shared by the test suites.
#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <mutex>
#include <sstream>

#include "tests/gc/mock_runtime.h"

namespace tessera::gc::testing {

inline const std::string kVerifyOptions =
    " -XX:+VerifyBeforeGC -XX:+VerifyAfterGC -XX:+VerifyDuringGC -XX:+PoisonFreedRegions ";

class PauseRecorder final : public Listener {
 public:
  void on_pause(const PauseEvent& pause) override {
    const std::lock_guard guard(lock_);
    pauses_.push_back(pause);
  }
  std::vector<PauseEvent> get_events() {
    const std::lock_guard guard(lock_);
    return pauses_;
  }
  std::ptrdiff_t count_pauses(PauseKind kind) { return std::ranges::count(get_events(), kind, &PauseEvent::kind); }

 private:
  std::mutex lock_;
  std::vector<PauseEvent> pauses_;
};

// A heap with one thread.
struct TestHeap {
  explicit TestHeap(const std::string& options) : runtime(options) { heap.add_listener(pauses); }

  PauseRecorder pauses;
  MockRuntime runtime;
  Heap& heap = *runtime.heap;
  MockThread self{runtime};
  std::array<Ref, 8>& roots = self.roots;
};

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& name) : path(::testing::TempDir() + std::to_string(getpid()) + name) {}
  ~TemporaryFile() { unlink(path.c_str()); }

  std::string read_text() const { return (std::ostringstream() << std::ifstream(path).rdbuf()).str(); }

  const std::string path;
};

// Keeps a table of short lists and replaces random entries, so that old regions become partly garbage.
inline void run_cache_workload(MockThread& self, std::size_t entry_count, std::size_t replacement_count) {
  if (!self.roots[0]) self.roots[0] = self.allocate_ref_array(entry_count);
  for (std::size_t step = 0, random_state = 1; step < replacement_count; ++step) {
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    self.roots[1] = {};
    ASSERT_TRUE(self.grow_list(self.roots[1], 8));
    self.store_field(self.roots[0].get_element_slot((random_state >> 33) % entry_count), self.roots[1]);
    self.allocate_garbage(kKiB);
    if (self.is_poll_requested()) self.block_at_safepoint();
  }
}

}  // namespace tessera::gc::testing
