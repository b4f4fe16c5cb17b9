// Loop-invariant code motion: hoists invariant nodes into the preheader.
//
// Checks are hoisted too, so that the nodes that they guard can be. An operation that reads an object may depend on any
// earlier test of that object, so it is not hoisted above such a test that remains in the loop.
#include "vm/jit/optimize/loops.h"
#include "vm/jit/optimize/memory_effects.h"
#include "vm/jit/optimize/passes.h"

namespace tessera::vm::jit {
namespace {

class InvariantHoister {
 public:
  InvariantHoister(Graph& graph, const Loop& loop) : loop_(loop), preheader_(graph, loop), effects_(loop) {}

  void hoist_invariants() {
    for (Block* block : loop_.blocks) {
      const bool runs_every_iteration = loop_.dominates_all_latches(block);
      std::erase_if(block->nodes, [&](Node* node) { return try_hoist_node(node, runs_every_iteration); });
    }
  }

 private:
  // Returns true if the node was hoisted.
  bool try_hoist_node(Node* node, bool runs_every_iteration) {
    const bool is_invariant = std::ranges::all_of(node->inputs, [&](Node* input) { return loop_.is_invariant(input); });
    if (is_invariant && runs_every_iteration && can_hoist(node)) {
      if (node->is_op(Opcode::kGuard)) {
        preheader_.add_guard(node);
      } else {
        loop_.get_preheader()->insert_before_terminator(node);
      }
      return true;
    }
    if (node->is_op(Opcode::kGuard) || node->is_op(Opcode::kBranch)) {
      for (const Node* input : node->inputs) {
        if (input->kind == Kind::kRef && loop_.is_invariant(input)) tested_objects_.push_back(input);
      }
    }
    return false;
  }

  bool can_hoist(const Node* node) const {
    const bool is_type_test = node->has_test() && Test::from_node(node).is_type_test();
    if (is_type_test && (is_tested(node->inputs[0]) || is_tested(node->inputs[1]))) return false;
    switch (node->op) {
      case Opcode::kGuard: return preheader_.can_add_guards();
      case Opcode::kLength:
      case Opcode::kClassOf: return !is_tested(node->inputs[0]);
      case Opcode::kDiv:
      case Opcode::kRem: return false;
      case Opcode::kLoad:
        return node->is_plain_load() && !effects_.may_modify_memory(node->alias_class) && !is_tested(node->inputs[0]) &&
               (node->get_address_index() == nullptr || is_checked_before_loop(node));
      default: return node->is_pure();
    }
  }

  // Whether the range check of `load` is in the preheader, rather than implied by tests inside the loop.
  bool is_checked_before_loop(const Node* load) const {
    return std::ranges::any_of(loop_.get_preheader()->nodes, [&](const Node* guard) {
      return guard->is_op(Opcode::kGuard) && guard->condition == Condition::kBelow &&
             guard->inputs[0] == load->get_address_index() && guard->inputs[1]->is_op(Opcode::kLength) &&
             guard->inputs[1]->inputs[0] == load->inputs[0];
    });
  }

  bool is_tested(const Node* object) const {
    return std::ranges::find(tested_objects_, object) != tested_objects_.end();
  }

  const Loop& loop_;
  Preheader preheader_;
  const MemoryEffects effects_;
  std::vector<const Node*> tested_objects_;
};

}  // namespace

void hoist_loop_invariants(Graph& graph) {
  for (const Loop* loop : graph.loops) InvariantHoister(graph, *loop).hoist_invariants();
}

}  // namespace tessera::vm::jit
