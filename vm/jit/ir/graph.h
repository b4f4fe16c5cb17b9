// The SSA form of one compilation: basic blocks of nodes, all in one arena.
//
// Invariants:
//  1. A block with several predecessors is reached only by kGoto, so no edge is critical.
//  2. Loops are reducible, and a header's first predecessor is the only one outside its loop.
//  3. Nodes have no use lists. A pass sets Node::replacement, and calls apply_replacements when it is done.
#pragma once

#include <initializer_list>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vm/jit/ir/node.h"

namespace tessera::vm::jit {

template <class T>
using List = std::pmr::vector<T>;

// Thrown to abort a compilation.
struct Bailout {
  std::string reason;
  bool may_retry = false;
};

struct Loop {
  explicit Loop(std::pmr::memory_resource* arena) : blocks(arena) {}

  Block* header = nullptr;
  Loop* parent = nullptr;
  unsigned depth = 0;
  List<Block*> blocks;  // including those of inner loops, in graph order

  inline Block* get_preheader() const;
  inline bool contains_block(const Block* block) const;
  bool is_invariant(const Node* node) const { return node->block == nullptr || !contains_block(node->block); }
  bool dominates_all_latches(const Block* block) const;
  Node* find_entry_node() const;  // the kLoopEntry, or null
};

struct Block {
  explicit Block(std::pmr::memory_resource* arena)
      : phis(arena), nodes(arena), predecessors(arena), successors(arena) {}

  List<Node*> phis;
  List<Node*> nodes;
  List<Block*> predecessors;
  List<Block*> successors;
  float frequency = 0;  // executions per method entry

  // Set by analyze_control_flow.
  unsigned id = 0;  // the index in Graph::blocks
  unsigned depth = 0;
  Block* dominator = nullptr;
  Loop* loop = nullptr;  // the innermost
  bool is_cold = false;  // set by lay_out_blocks

  Node* get_terminator() const { return nodes.back(); }
  bool is_loop_header() const { return loop != nullptr && loop->header == this; }
  unsigned get_loop_depth() const { return loop != nullptr ? loop->depth : 0; }
  bool dominates_block(const Block* other) const;
  void set_dominator(Block* block);
  unsigned find_predecessor_index(const Block* predecessor) const;

  void append_node(Node* node);
  void insert_before_terminator(Node* node);
  void add_successor(Block* successor);
  void remove_predecessor(unsigned index);  // also removes the corresponding phi inputs
};

Block* find_common_dominator(Block* first, Block* second);

inline Block* Loop::get_preheader() const { return header->predecessors[0]; }
inline bool Loop::contains_block(const Block* block) const {
  const Loop* loop = block->loop;
  while (loop != nullptr && loop->depth > depth) loop = loop->parent;
  return loop == this;
}

class Graph {
  std::pmr::monotonic_buffer_resource arena_{64 << 10};

 public:
  std::pmr::memory_resource* get_arena() { return &arena_; }

  // The arena runs no destructors.
  template <class T, class... Arguments>
  T* make_object(Arguments&&... arguments) {
    return new (arena_.allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
  }
  template <class T>
  std::span<T> make_array(std::size_t count) {
    T* elements = static_cast<T*>(arena_.allocate(count * sizeof(T), alignof(T)));
    std::uninitialized_value_construct_n(elements, count);
    return {elements, count};
  }
  template <class Range>
  auto copy_array(const Range& source) {
    auto elements = make_array<typename Range::value_type>(source.size());
    std::copy(source.begin(), source.end(), elements.begin());
    return elements;
  }

  Block* create_block(float frequency);
  Node* create_node(Opcode op, Kind kind, std::span<Node* const> inputs);
  Node* create_node(Opcode op, Kind kind, std::initializer_list<Node*> inputs = {}) {
    return create_node(op, kind, std::span(inputs.begin(), inputs.size()));
  }
  Node* create_test(Opcode op, Test test);
  Node* create_phi(Block* block, Kind kind, std::span<Node* const> inputs);
  Node* clone_node(const Node* node);  // the clone shares node->state
  void add_input(Node* node, Node* input);
  void add_goto(Block* from, Block* to);

  // Constants are interned: there is one node per kind and value.
  Node* get_constant(Kind kind, std::int64_t bits);
  Node* get_int_constant(std::int32_t value) { return get_constant(Kind::kInt, value); }
  Node* get_long_constant(std::int64_t value) { return get_constant(Kind::kLong, value); }
  Node* get_address_constant(const void* address) { return get_long_constant(reinterpret_cast<std::int64_t>(address)); }
  Node* get_null_constant() { return get_constant(Kind::kRef, 0); }

  unsigned get_node_count() const { return node_count_; }
  void apply_replacements();

  // Returns a new value for DeoptState::visit_mark, so that a traversal visits each shared state once.
  std::uint32_t create_visit_mark() { return ++last_visit_mark_; }

  List<Block*> blocks{&arena_};  // the entry first; in reverse postorder after analyze_control_flow
  List<Loop*> loops{&arena_};    // inner loops before outer ones

 private:
  std::pmr::unordered_multimap<std::int64_t, Node*> constants_{&arena_};
  unsigned node_count_ = 0;
  std::uint32_t last_visit_mark_ = 0;
};

// Calls `visit(Node*&)` with each value that deoptimization at `node` needs, skipping the states marked with `mark`.
template <class Visit>
void for_each_state_value(Node* node, std::uint32_t mark, Visit visit) {
  for (DeoptState* state = node->state; state != nullptr && state->visit_mark != mark; state = state->caller) {
    state->visit_mark = mark;
    for (Node*& value : state->values) {
      if (value != nullptr) visit(value);
    }
  }
  for (VirtualObjectState* object_state = node->object_states; object_state != nullptr;
       object_state = object_state->next) {
    for (Node*& value : object_state->values) visit(value);
  }
}

// Removes unreachable blocks, orders the blocks so that each loop is contiguous, and computes dominators and loops.
void analyze_control_flow(Graph& graph);

void print_graph(const Graph& graph, std::string_view method_name);

}  // namespace tessera::vm::jit
