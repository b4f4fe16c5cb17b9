// Appends nodes to the graph under construction. The parsers of a method and of its inlined callees share one Builder.
#pragma once

#include "vm/jit/optimize/simplifier.h"
#include "vm/metadata/class.h"

namespace tessera::vm::jit {

struct Address {
  Node* base;
  std::int64_t offset;
  Type type;
  const void* alias_class = nullptr;
  Node* index = nullptr;
  unsigned shift = 0;

  static Address from_field(Node* base, const Field& field) { return {base, field.offset, field.type, &field}; }
  static Address from_element(Node* array, Node* index, Type type);
};

// The two successors of a test. One is null if the test is folded.
struct BranchTargets {
  Block* if_true;
  Block* if_false;
};

// Unterminated blocks that are to be merged, each with its incoming value.
struct PendingMerge {
  std::vector<Block*> blocks;
  std::vector<Node*> values;
};

class Builder : public Simplifier {
 public:
  explicit Builder(Compilation& current_compilation);

  // False after a jump, until another block is entered.
  bool is_reachable() const { return is_reachable_; }
  bool resume_block(Block* block);  // false for null
  Block* leave_block();
  void terminate_block(Node* terminator);

  Block* create_successor(Block* from, float frequency);
  BranchTargets add_branch_or_fold(Test test, float probability);
  BranchTargets add_branch(Test test, float probability);  // creates both successors, even if the outcome is known
  // Enters a new block to which all of `blocks` jump, or the only element of `blocks`.
  void merge_blocks(std::span<Block* const> blocks);
  // In the block that merge_blocks has entered.
  Node* merge_values(std::span<Node* const> values);
  void add_merge_input(PendingMerge& merge, Node* value);
  Node* resume_block(const PendingMerge& merge);

  Node* add_load(const Address& address, unsigned flags = 0);
  Node* add_store(const Address& address, Node* value, unsigned flags = 0);
  Node* add_array_length(Node* array) { return add_node(Opcode::kLength, Kind::kInt, {array}); }
  Node* add_load_class(Node* object) { return add_node(Opcode::kClassOf, Kind::kLong, {object}); }
  Node* create_class_operand(Class* type, bool is_exact);
  Node* add_leaf_call(const void* function, Kind result_kind, std::span<Node* const> arguments, unsigned flags = 0);
  template <class Function>
  Node* add_leaf_call(Function* function, Kind result_kind, std::initializer_list<Node*> arguments,
                      unsigned flags = 0) {
    return add_leaf_call(reinterpret_cast<const void*>(function), result_kind, std::span(arguments), flags);
  }

  // Tracks the values that a lambda captured before escape analysis runs, so that calls on them can be inlined.
  void record_final_store(Node* object, const Field* field, Node* value);
  Node* find_final_value(const Node* object, const Field* field) const;

  Compilation& compilation;
  Graph& graph;

 private:
  struct FinalStore {
    const Node* object;
    const Field* field;
    Node* value;
  };

  bool is_reachable_ = false;
  std::vector<FinalStore> final_stores_;
};

}  // namespace tessera::vm::jit
