// From the optimized graph to x86-64 code. None of this reads the heap, or a class that may be unloaded.
#pragma once

#include "vm/jit/code/compiled_code.h"
#include "vm/jit/ir/graph.h"

namespace tessera::vm::jit {

// The generated code requires AVX2, BMI, LZCNT and POPCNT.
bool is_processor_supported();

// Fills in the table of runtime/stubs.h, before any method is compiled.
void generate_stubs();

// Puts the constants that cannot be immediates in registers, and finds the null checks that can be implicit. Returns
// how many words the arguments of calls need on the stack.
unsigned lower_graph(Graph& graph);

// Allocates registers, and fills in all of `code` but its address.
void emit_code(Graph& graph, unsigned outgoing_words, CompiledCode& code);

}  // namespace tessera::vm::jit
