// How reference processing distributes its work.
#include "gc/references/reference_processing.h"

#include <set>
#include <thread>

#include "tests/gc/fixture.h"

namespace tessera::gc::testing {
namespace {

// Reports no dead references, and records which workers called it.
class RecordingTracer final : public ReferenceTracer {
 public:
  explicit RecordingTracer(std::size_t expected_worker_count) : expected_worker_count_(expected_worker_count) {
    discovered_.weak_references.resize(8192);
  }

  std::vector<DiscoveredReferences*> get_discovered_lists() override { return {&discovered_}; }
  void trace_referents(std::span<const Ref> /*references*/) override {}
  void find_dead_references(unsigned worker, std::span<const Ref> /*references*/,
                            std::vector<Ref>& /*dead_references*/) override {
    // Blocks, so that one worker cannot claim all batches before another wakes.
    const base::Nanos deadline = base::get_uptime() + base::from_ms(5000);
    while (record_worker(worker) < expected_worker_count_ && base::get_uptime() < deadline) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  std::size_t get_worker_count() const { return workers_.size(); }

 private:
  std::size_t record_worker(unsigned worker) {
    const std::lock_guard guard(lock_);
    workers_.insert(worker);
    return workers_.size();
  }

  const std::size_t expected_worker_count_;
  DiscoveredReferences discovered_;
  std::mutex lock_;
  std::set<unsigned> workers_;
};

TEST(ReferenceProcessing, UsesSeveralWorkersUnlessDisabled) {
  for (const auto& [sign, expected_worker_count] : {std::pair{"+", 2U}, {"-", 1U}}) {
    TestHeap fixture(std::string("-XX:+UseG1GC -Xmx16m -XX:ParallelGCThreads=2 -XX:") + sign +
                     "ParallelRefProcEnabled");
    RecordingTracer tracer(expected_worker_count);
    HeapParts& parts = fixture.runtime.get_parts();
    process_references(parts.workers, parts.roots.pending_references, tracer, 2);
    EXPECT_EQ(tracer.get_worker_count(), expected_worker_count);
  }
}

}  // namespace
}  // namespace tessera::gc::testing
