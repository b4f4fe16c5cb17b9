#include "vm/jit/optimize/simplifier.h"

#include <algorithm>

#include "vm/jit/options/flags.h"

namespace tessera::vm::jit {
namespace {

bool is_same_operation(const Node* first, const Node* second) {
  return first->op == second->op && first->kind == second->kind && first->value == second->value &&
         first->condition == second->condition && first->type == second->type &&
         std::ranges::equal(first->inputs, second->inputs);
}

}  // namespace

Simplifier::Simplifier(Compilation& compilation) : compilation_(compilation), graph_(compilation.graph) {}

Simplifier::~Simplifier() {
  for (Node* node : nodes_with_facts_) node->facts = nullptr;
}

void Simplifier::enter_block(Block* block) {
  compilation_.poll_safepoint();
  block_ = block;
  dominators_.resize(block->depth + 1);
  for (Block* dominator = block; dominator != nullptr && dominators_[dominator->depth] != dominator;
       dominator = dominator->dominator) {
    dominators_[dominator->depth] = dominator;
  }
  if (block->predecessors.size() != 1 || !block->nodes.empty()) return;
  const Block* predecessor = block->predecessors[0];
  if (predecessor->get_terminator()->is_op(Opcode::kBranch)) {
    const Test test = Test::from_node(predecessor->get_terminator());
    record_test(predecessor->successors[0] == block ? test : test.to_negated());
  }
}

Node* Simplifier::add_node(Node* node) {
  if (node->is_op(Opcode::kGuard) || node->is_op(Opcode::kSelect)) {
    Test test = Test::from_node(node);
    const std::optional<bool> outcome = evaluate_test(test);
    if (node->is_op(Opcode::kSelect) && outcome) return node->inputs[*outcome ? 2 : 3];
    if (outcome == true) return nullptr;
    set_test(node, test);
    if (node->is_op(Opcode::kGuard)) record_test(test);
  }
  if (node->is_pure()) {
    if (Node* folded = *flags::FoldConstants ? fold_node(node) : nullptr) return folded;
    if (Node* equivalent = *flags::UseGlobalValueNumbering ? find_or_insert_node(node) : nullptr) return equivalent;
  }
  block_->append_node(node);
  return node;
}

Node* Simplifier::find_or_insert_node(Node* node) {
  auto hash = static_cast<unsigned>(node->op);
  for (const Node* input : node->inputs) hash = hash * 31 + input->id;
  ValueTableEntry*& bucket = value_table_[hash % kBucketCount];
  for (const ValueTableEntry* entry = bucket; entry != nullptr; entry = entry->next) {
    if (is_same_operation(entry->node, node) && is_dominator(entry->node->block)) return entry->node;
  }
  bucket = graph_.make_object<ValueTableEntry>(ValueTableEntry{node, bucket});
  return nullptr;
}

void Simplifier::set_test(Node* node, Test test) {
  node->condition = test.condition;
  node->inputs[0] = test.left;
  node->inputs[1] = test.right;
  node->flags &= ~Node::kLeftNonNull;
  if (test.is_type_test() && compute_type(test.left).is_non_null) node->flags |= Node::kLeftNonNull;
}

Node* Simplifier::add_binary(Opcode op, Node* left, std::int64_t right) {
  const bool is_shift = op >= Opcode::kShl && op <= Opcode::kUshr;
  return add_binary(op, left, graph_.get_constant(is_shift ? Kind::kInt : left->kind, right));
}

Node* Simplifier::add_narrowing(Node* value, Type type) {
  if (get_size_shift(type) >= 2) return value;
  Node* node = graph_.create_node(Opcode::kNarrow, Kind::kInt, {value});
  node->type = type;
  return add_node(node);
}

Node* Simplifier::add_select(Test test, Node* if_true, Node* if_false) {
  Node* node = graph_.create_node(Opcode::kSelect, if_true->kind, {test.left, test.right, if_true, if_false});
  node->condition = test.condition;
  return add_node(node);
}

}  // namespace tessera::vm::jit
