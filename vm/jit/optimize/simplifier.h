// Appends nodes to a block, unless they fold to a simpler node or are redundant with an earlier one. The parser builds
// the graph through it, and value numbering passes the whole graph through it again.
//
// Blocks are entered after their dominators. A test that has passed is a fact in the remainder of its block and in all
// the blocks that it dominates.
#pragma once

#include <optional>

#include "vm/jit/optimize/compilation.h"

namespace tessera::vm::jit {

// `node condition operand` holds from some point in `block` on, for the node whose `facts` list has this entry.
struct Fact {
  Block* block;
  Condition condition;
  Node* operand;
  Fact* next;
};

struct ValueRange {
  std::int64_t low;
  std::int64_t high;

  bool is_within(ValueRange other) const { return low >= other.low && high <= other.high; }
};

// The values of an integral type.
ValueRange get_type_range(Type type);

class Simplifier {
 public:
  explicit Simplifier(Compilation& compilation);
  ~Simplifier();

  void enter_block(Block* block);
  Block* get_block() const { return block_; }

  // Returns the node that replaces `node`, or null for a guard that cannot fail.
  Node* add_node(Node* node);
  Node* add_node(Opcode op, Kind kind, std::initializer_list<Node*> inputs) {
    return add_node(graph_.create_node(op, kind, inputs));
  }
  Node* add_binary(Opcode op, Node* left, Node* right) { return add_node(op, left->kind, {left, right}); }
  Node* add_binary(Opcode op, Node* left, std::int64_t right);
  Node* add_conversion(Node* value, Kind kind) { return add_node(Opcode::kConvert, kind, {value}); }
  Node* add_narrowing(Node* value, Type type);
  Node* add_select(Test test, Node* if_true, Node* if_false);
  Node* materialize_boolean(Test test) {
    return add_select(test, graph_.get_int_constant(1), graph_.get_int_constant(0));
  }

  // Canonicalizes `test`, and returns its outcome if that is known.
  std::optional<bool> evaluate_test(Test& test);
  // Sets the test of a guard, branch or select to one whose outcome evaluate_test could not determine.
  void set_test(Node* node, Test test);
  RefType compute_type(const Node* node) const;
  ValueRange compute_range(const Node* node, int depth = 3) const;

 private:
  bool is_dominator(const Block* block) const {
    return block->depth <= block_->depth && dominators_[block->depth] == block;
  }
  template <class Visit>
  void for_each_fact(const Node* node, Visit visit) const {
    for (const Fact* fact = node->facts; fact != nullptr; fact = fact->next) {
      if (is_dominator(fact->block)) visit(*fact);
    }
  }
  Node* find_or_insert_node(Node* node);

  // In conditional_elimination.cpp.
  void record_test(Test test);
  void add_fact(Test test);
  void canonicalize_test(Test& test);
  ValueRange compute_operation_range(const Node* node, int depth) const;
  std::optional<bool> evaluate_integer_test(Test test) const;
  std::optional<bool> evaluate_reference_test(Test test) const;
  std::optional<bool> evaluate_type_test(Test& test) const;

  // In constant_folding.cpp. Each returns null if it finds nothing simpler.
  Node* fold_node(Node* node);
  Node* fold_integers(Node* node);
  Node* fold_with_constant(Node* node, Node* left, std::int64_t right);
  Node* fold_conversion(Node* node);
  Node* divide_by_constant(Node* dividend, std::int64_t divisor);

  Compilation& compilation_;
  Graph& graph_;
  Block* block_ = nullptr;
  std::vector<Block*> dominators_;  // the dominators of block_, by depth
  std::vector<Node*> nodes_with_facts_;

  struct ValueTableEntry {
    Node* node;
    ValueTableEntry* next;
  };
  static constexpr unsigned kBucketCount = 512;
  ValueTableEntry* value_table_[kBucketCount] = {};
};

}  // namespace tessera::vm::jit
