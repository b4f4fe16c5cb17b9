// Loop predication: replaces the range checks of `induction variable + invariant` in a counted loop by checks of its
// first and last value in the preheader.
#include "vm/jit/optimize/loops.h"
#include "vm/jit/optimize/passes.h"

namespace tessera::vm::jit {
namespace {

using enum Condition;

class RangeCheckEliminator {
 public:
  RangeCheckEliminator(Graph& graph, const Loop& loop, const CountedLoop& counted_loop)
      : graph_(graph), loop_(loop), counted_loop_(counted_loop), preheader_(graph, loop) {}

  void eliminate_checks() {
    if (!preheader_.can_add_guards()) return;
    for (Block* block : loop_.blocks) {
      if (!counted_loop_.body->dominates_block(block)) continue;
      const bool runs_every_iteration = loop_.dominates_all_latches(block);
      std::erase_if(block->nodes, [&](const Node* node) { return try_hoist_check(node, runs_every_iteration); });
    }
  }

 private:
  // The invariant that `index` adds to the induction variable, or null if it has another form.
  Node* find_invariant_offset(const Node* index) const {
    if (index == counted_loop_.induction_variable) return graph_.get_int_constant(0);
    if (!index->is_op(Opcode::kAdd)) return nullptr;
    Node* addend = index->inputs[index->inputs[0] == counted_loop_.induction_variable ? 1 : 0];
    const bool uses_induction_variable =
        index->inputs[0] == counted_loop_.induction_variable || index->inputs[1] == counted_loop_.induction_variable;
    return uses_induction_variable && loop_.is_invariant(addend) ? addend : nullptr;
  }

  bool try_hoist_check(const Node* check, bool runs_every_iteration) {
    if (!check->is_op(Opcode::kGuard) || check->condition != kBelow || check->inputs[0]->kind != Kind::kInt)
      return false;
    Node* offset = find_invariant_offset(check->inputs[0]);
    Node* length = check->inputs[1];
    if (offset == nullptr || !loop_.is_invariant(length)) return false;
    // A check that some iterations skip is likely to be skipped just where it would fail.
    if (!runs_every_iteration && !(offset->is_constant(0) && length == counted_loop_.limit)) return false;

    if (min_value_ == nullptr) compute_bounds();
    if (offset->is_constant(0) && counted_loop_.condition == kLess) {
      add_predicate({kGreaterEqual, counted_loop_.start, offset});
      add_predicate({kLessEqual, counted_loop_.limit, length});
    } else {
      add_predicate(
          {kGreaterEqual, add_long_sum(min_value_, preheader_.widen_to_long(offset)), graph_.get_long_constant(0)});
      add_predicate(
          {kLess, add_long_sum(max_value_, preheader_.widen_to_long(offset)), preheader_.widen_to_long(length)});
    }
    return true;
  }

  // Computed as longs, which cannot overflow. The induction variable stays within the bounds only if its last increment
  // cannot overflow either.
  void compute_bounds() {
    const int limit_adjustment = counted_loop_.condition == kLess ? -1 : counted_loop_.condition == kGreater ? 1 : 0;
    Node* first_value = preheader_.widen_to_long(counted_loop_.start);
    Node* last_value =
        add_long_sum(preheader_.widen_to_long(counted_loop_.limit), graph_.get_long_constant(limit_adjustment));
    const bool is_increasing = counted_loop_.stride > 0;
    min_value_ = is_increasing ? first_value : last_value;
    max_value_ = is_increasing ? last_value : first_value;
    if (counted_loop_.stride + limit_adjustment == 0) return;
    add_predicate(
        {is_increasing ? kLessEqual : kGreaterEqual, counted_loop_.limit,
         graph_.get_int_constant((is_increasing ? INT32_MAX : INT32_MIN) - counted_loop_.stride - limit_adjustment)});
  }

  Node* add_long_sum(Node* left, Node* right) { return preheader_.add_node(Opcode::kAdd, Kind::kLong, {left, right}); }
  void add_predicate(Test test) { preheader_.add_guard(graph_.create_test(Opcode::kGuard, test)); }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_loop_;
  Preheader preheader_;
  Node* min_value_ = nullptr;
  Node* max_value_ = nullptr;
};

}  // namespace

void eliminate_range_checks(Graph& graph) {
  for (const Loop* loop : graph.loops) {
    if (const auto counted_loop = CountedLoop::match_loop(*loop))
      RangeCheckEliminator(graph, *loop, *counted_loop).eliminate_checks();
  }
}

}  // namespace tessera::vm::jit
