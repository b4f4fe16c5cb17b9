// Declarations common to the loop passes.
#pragma once

#include <optional>

#include "vm/jit/ir/graph.h"

namespace tessera::vm::jit {

// for (int i = start; i `condition` limit; i += stride), where i is `induction_variable`, with the test at the end of
// the header.
struct CountedLoop {
  Node* induction_variable;
  Node* start;
  Node* limit;          // invariant
  Condition condition;  // kLess or kLessEqual if the stride is positive, else kGreater or kGreaterEqual
  std::int32_t stride;
  Block* body;  // the header's successor in the loop

  static std::optional<CountedLoop> match_loop(const Loop& loop);
};

// Appends to the code that runs once before a loop.
class Preheader {
 public:
  Preheader(Graph& graph, const Loop& loop)
      : graph_(graph), block_(loop.get_preheader()), entry_(loop.find_entry_node()) {}

  // False once a check that was hoisted out of this loop has failed.
  bool can_add_guards() const { return entry_ != nullptr; }
  // If `guard` fails, the interpreter runs the loop, and throws in the correct iteration or not at all.
  void add_guard(Node* guard);
  Node* add_node(Opcode op, Kind kind, std::initializer_list<Node*> inputs);
  Node* widen_to_long(Node* value) { return add_node(Opcode::kConvert, Kind::kLong, {value}); }

 private:
  Graph& graph_;
  Block* block_;
  const Node* entry_;
};

}  // namespace tessera::vm::jit
