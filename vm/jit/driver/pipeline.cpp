#include "vm/jit/driver/pipeline.h"

#include <utility>

#include "vm/jit/code/code_log.h"
#include "vm/jit/frontend/parser.h"
#include "vm/jit/optimize/passes.h"
#include "vm/jit/options/flags.h"
#include "vm/jit/regalloc/allocation.h"
#include "vm/jit/x86/back_end.h"

namespace tessera::vm::jit {

namespace {

// Each level of object nesting takes one iteration.
constexpr int kMaxEscapeAnalysisIterations = 4;

template <class Passes>
void run_in_blocked_state(Compilation& compilation, Passes passes) {
  {
    const gc::BlockedScope blocked(compilation.thread);
    passes();
  }
  compilation.check_no_class_unloaded();
}

void optimize_graph(Compilation& compilation) {
  Graph& graph = compilation.graph;
  bool has_changed = false;
  auto number_values_if_changed = [&] {
    if (!std::exchange(has_changed, false)) return;
    const bool has_cut_edges = number_values(compilation);
    run_in_blocked_state(compilation, [&] {
      if (has_cut_edges) analyze_control_flow(graph);
      remove_redundant_phis(graph);
      remove_dead_code(graph);
    });
  };
  run_in_blocked_state(compilation, [&] {
    analyze_control_flow(graph);
    remove_redundant_phis(graph);
    if (*flags::EliminateBlocks) has_changed |= thread_branches(graph);
    if (*flags::EliminateFieldAccess) has_changed |= eliminate_loads(graph);
  });
  number_values_if_changed();
  for (int iteration = 0;
       *flags::DoEscapeAnalysis && *flags::EliminateAllocations && iteration < kMaxEscapeAnalysisIterations;
       ++iteration) {
    run_in_blocked_state(compilation, [&] { has_changed = replace_unescaped_objects(graph); });
    if (!has_changed) break;
    number_values_if_changed();
  }
  if (*flags::ConditionalMoveLimit > 0)
    run_in_blocked_state(compilation, [&] { has_changed = convert_branches(graph); });
  if (graph.loops.empty()) return number_values_if_changed();
  run_in_blocked_state(compilation, [&] {
    if (*flags::UseLoopInvariantCodeMotion) hoist_loop_invariants(graph);
    if (*flags::RangeCheckElimination) eliminate_range_checks(graph);
    unroll_loops(graph);
    if (*flags::EliminateFieldAccess) eliminate_loads(graph);
  });
  has_changed = true;
  number_values_if_changed();
}

}  // namespace

void run_pipeline(Compilation& compilation) {
  Graph& graph = compilation.graph;
  build_graph(compilation);
  optimize_graph(compilation);
  unsigned outgoing_words = 0;
  run_in_blocked_state(compilation, [&] {
    insert_barriers(graph);
    if (*flags::ReduceInitialCardMarks) elide_barriers(graph);
    outgoing_words = lower_graph(graph);
    lay_out_blocks(graph);
  });
  if (*flags::PrintIR) print_graph(graph, format_qualified_name(*compilation.code->method));
  run_in_blocked_state(compilation, [&] { emit_code(graph, outgoing_words, *compilation.code); });
}

}  // namespace tessera::vm::jit
