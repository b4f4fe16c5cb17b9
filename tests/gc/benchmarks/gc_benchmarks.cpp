// Benchmarks of allocation, barriers, evacuation, marking and compaction, and of young pause scaling.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "gc/mark/marker.h"
#include "tests/gc/mock_runtime.h"

namespace tessera::gc::testing {
namespace {

const std::string kHeapOptions =
    " -Xms512m -Xmx512m -Xmn128m -XX:+AlwaysPreTouch -XX:-G1PromoteInPlace -XX:MaxTenuringThreshold=0 "
    "-XX:InitiatingHeapOccupancyPercent=100 ";

Ref make_tree(MockThread& self, int depth) {
  // Eden is large enough that nothing moves meanwhile.
  const Ref node = self.allocate_node();
  for (std::size_t field_index = 0; depth > 0 && field_index < 2; ++field_index)
    self.store_field(get_node_slot(node, field_index), make_tree(self, depth - 1));
  return node;
}

// Every node is reached from the array in random order, and has two edges to random nodes.
Ref make_graph(MockThread& self, std::size_t node_count) {
  std::vector<Ref> nodes(node_count);
  const Ref array = self.allocate_ref_array(node_count);
  for (Ref& node : nodes) node = self.allocate_node();
  std::minstd_rand random;
  std::ranges::shuffle(nodes, random);
  for (std::size_t index = 0; index < node_count; ++index) {
    self.store_field(array.get_element_slot(index), nodes[index]);
    for (std::size_t field_index = 0; field_index < 2; ++field_index)
      self.store_field(get_node_slot(nodes[index], field_index), nodes[random() % node_count]);
  }
  return array;
}

constexpr int kTreeDepth = 17;
constexpr std::size_t kNodeCount = (2 << kTreeDepth) - 1;
Ref make_default_tree(MockThread& self) { return make_tree(self, kTreeDepth); }
Ref make_default_graph(MockThread& self) { return make_graph(self, kNodeCount); }
Ref make_default_list(MockThread& self) {
  self.grow_list(self.roots[0], kNodeCount);
  return self.roots[0];
}

template <class Action>
void time_iteration(benchmark::State& state, Action action) {
  const base::Nanos start = base::get_uptime();
  action();
  state.SetIterationTime(base::to_ms(base::get_uptime() - start) / 1000);
}

std::string make_worker_options(const benchmark::State& state) {
  return kHeapOptions + "-XX:ParallelGCThreads=" + std::to_string(state.range(0));
}

void measure_allocation(benchmark::State& state) {
  MockRuntime runtime("-Xms512m -Xmx512m -XX:MaxGCPauseMillis=10");
  MockThread self(runtime);
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(self.allocate_byte_array(state.range(0)));
  state.SetBytesProcessed(static_cast<std::int64_t>(self.get_allocated_bytes()));
}
BENCHMARK(measure_allocation)->Arg(16)->Arg(256)->Arg(1 << 20);

void measure_barrier(benchmark::State& state, const char* collector, bool is_holder_old, bool is_value_old) {
  constexpr std::size_t kSlotCount = 4096;
  MockRuntime runtime(kHeapOptions + collector);
  MockThread self(runtime);
  self.roots = {self.allocate_ref_array(kSlotCount), self.allocate_node()};
  self.collect_full();
  const Ref holder = is_holder_old ? self.roots[0] : self.allocate_ref_array(kSlotCount);
  const Ref value = is_value_old ? self.roots[1] : self.allocate_node();
  while (state.KeepRunningBatch(kSlotCount)) {
    for (std::size_t index = 0; index < kSlotCount; ++index) store_ref(self, holder.get_element_slot(index), value);
  }
}
BENCHMARK_CAPTURE(measure_barrier, none, "-XX:+UseEpsilonGC", false, false);
BENCHMARK_CAPTURE(measure_barrier, card, "-XX:+UseSerialGC", true, false);
BENCHMARK_CAPTURE(measure_barrier, g1_into_young, "-XX:+UseG1GC", false, false);
BENCHMARK_CAPTURE(measure_barrier, g1_old_to_old, "-XX:+UseG1GC", true, true);
BENCHMARK_CAPTURE(measure_barrier, g1_old_to_young, "-XX:+UseG1GC", true, false);

void measure_evacuation(benchmark::State& state, Ref (*make_objects)(MockThread&)) {
  MockRuntime runtime(make_worker_options(state));
  MockThread self(runtime);
  for ([[maybe_unused]] auto iteration : state) {
    self.roots[0] = make_objects(self);
    time_iteration(state, [&] { self.collect_young(); });
    self.roots[0] = {};
    self.collect_full();
  }
  state.SetItemsProcessed(state.iterations() * kNodeCount);
}

void measure_marking(benchmark::State& state, Ref (*make_objects)(MockThread&)) {
  MockRuntime runtime(make_worker_options(state));
  MockThread self(runtime);
  HeapParts& parts = runtime.get_parts();
  self.roots[0] = make_objects(self);
  const SafepointScope safepoint_scope(parts, self, "Benchmark");
  for ([[maybe_unused]] auto iteration : state) {
    for (const Region& region : parts.regions.get_regions())
      parts.mark_bitmap.set_top_at_mark_start(region, region.top);
    Marker marker(parts, false);
    marker.enqueue_roots();
    time_iteration(state, [&] { marker.drain_mark_stack(); });
    parts.mark_bitmap.reset_all_regions();
  }
  state.SetItemsProcessed(state.iterations() * kNodeCount);
}

void measure_compaction(benchmark::State& state, Ref (*make_objects)(MockThread&)) {
  MockRuntime runtime(make_worker_options(state));
  MockThread self(runtime);
  for ([[maybe_unused]] auto iteration : state) {
    self.allocate_garbage(kMiB);
    self.roots[0] = make_objects(self);
    time_iteration(state, [&] { runtime.heap->collect_garbage(self, Cause::kMetadataClearSoft); });
    self.roots[0] = {};
  }
  state.SetItemsProcessed(state.iterations() * kNodeCount);
}

void configure_worker_counts(benchmark::internal::Benchmark* benchmark) {
  benchmark->ArgName("workers")->Arg(1)->Arg(2)->UseManualTime()->Iterations(20)->Unit(benchmark::kMillisecond);
}
BENCHMARK_CAPTURE(measure_evacuation, tree, make_default_tree)->Apply(configure_worker_counts);
BENCHMARK_CAPTURE(measure_evacuation, graph, make_default_graph)->Apply(configure_worker_counts);
BENCHMARK_CAPTURE(measure_evacuation, list, make_default_list)->Apply(configure_worker_counts);
BENCHMARK_CAPTURE(measure_marking, tree, make_default_tree)->Apply(configure_worker_counts);
BENCHMARK_CAPTURE(measure_marking, graph, make_default_graph)->Apply(configure_worker_counts);
BENCHMARK_CAPTURE(measure_compaction, graph, make_default_graph)->Apply(configure_worker_counts);

// A quarter of the heap is old, 16 MB is allocated between pauses, and a tree of the given depth survives each.
void measure_young_pause(benchmark::State& state) {
  const std::string heap_size = std::to_string(state.range(0)) + "m";
  MockRuntime runtime("-Xms" + heap_size + " -Xmx" + heap_size +
                      " -Xmn32m -XX:-G1PromoteInPlace -XX:InitiatingHeapOccupancyPercent=100");
  MockThread self(runtime);
  const std::size_t array_count = state.range(0) * kMiB / 4 / (64 * kKiB);
  self.roots[1] = self.allocate_ref_array(array_count);
  for (std::size_t index = 0; index < array_count; ++index) {
    const Ref old_array = self.allocate_ref_array(16 * kKiB - 4);
    self.store_field(self.roots[1].get_element_slot(index), old_array);
  }
  self.collect_full();
  for ([[maybe_unused]] auto iteration : state) {
    self.allocate_garbage(16 * kMiB);
    self.roots[0] = make_tree(self, static_cast<int>(state.range(1)));
    time_iteration(state, [&] { self.collect_young(); });
  }
}
BENCHMARK(measure_young_pause)
    ->ArgNames({"heap_mb", "depth"})
    ->ArgsProduct({{256, 2048, 16384}, {0, 15}})
    ->UseManualTime()
    ->Iterations(100)
    ->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace tessera::gc::testing

BENCHMARK_MAIN();
