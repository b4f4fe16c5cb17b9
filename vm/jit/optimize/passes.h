// The passes over the graph, each in the file of its name. Compilation::optimize_graph gives their order.
//
// Each requires and preserves the results of analyze_control_flow. Those that return a bool report whether they changed
// the graph.
#pragma once

#include "vm/jit/ir/graph.h"

namespace tessera::vm::jit {

class Compilation;

// Replaces the phis that merge only one value, and applies all replacements.
void remove_redundant_phis(Graph& graph);
void remove_dead_code(Graph& graph);
// Needs a running thread. Leaves replacements to apply, and returns true if control flow must be analyzed again.
bool number_values(Compilation& compilation);
bool thread_branches(Graph& graph);
bool eliminate_loads(Graph& graph);
bool replace_unescaped_objects(Graph& graph);
bool convert_branches(Graph& graph);
void hoist_loop_invariants(Graph& graph);
void eliminate_range_checks(Graph& graph);
void unroll_loops(Graph& graph);
void insert_barriers(Graph& graph);
void elide_barriers(Graph& graph);

}  // namespace tessera::vm::jit
