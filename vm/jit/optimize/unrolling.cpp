// Unrolls short counted loops whose body has no branches.
//
// A new main loop runs several iterations at a time, with one test and one poll, while that many remain. The original
// loop becomes the post loop, so the code after it uses the same values as before.
#include <algorithm>
#include <bit>

#include "vm/jit/optimize/loops.h"
#include "vm/jit/optimize/passes.h"
#include "vm/jit/options/flags.h"

namespace tessera::vm::jit {
namespace {

constexpr unsigned kMaxFactor = 4;
constexpr float kMinIterations = 12;

// Returns the unroll factor.
unsigned choose_factor(const Loop& loop) {
  if (loop.header->predecessors.size() != 2 ||
      loop.header->frequency < kMinIterations * loop.get_preheader()->frequency) {
    return 1;
  }
  unsigned body_node_count = 1;
  for (const Block* block : loop.blocks) {
    if (block != loop.header && (block->successors.size() != 1 || !block->phis.empty())) return 1;
    for (const Node* node : block->nodes) {
      if (node->is_op(Opcode::kCallLeaf) || (node->is_safepoint() && !node->is_op(Opcode::kPoll))) return 1;
      body_node_count += node->op < Opcode::kPoll ? 1 : 0;
    }
  }
  return std::min(kMaxFactor, std::bit_floor(static_cast<unsigned>(*flags::LoopUnrollLimit / body_node_count)));
}

class Unroller {
 public:
  Unroller(Graph& graph, const Loop& loop, const CountedLoop& counted_loop, unsigned factor)
      : graph_(graph), loop_(loop), counted_loop_(counted_loop), factor_(factor), copies_(graph.get_node_count()) {}

  void unroll_loop() {
    Block* const original_header = loop_.header;
    Block* const preheader_block = loop_.get_preheader();
    Node* limit = compute_main_loop_limit();
    Block* header = graph_.create_block(original_header->frequency / factor_);
    Block* body = graph_.create_block(header->frequency);
    Block* exit = graph_.create_block(preheader_block->frequency);
    preheader_block->successors.clear();
    preheader_block->add_successor(header);
    for (Node* phi : original_header->phis) {
      phi->inputs[0] = copies_[phi->id] = graph_.create_phi(header, phi->kind, phi->inputs);
    }
    const Condition strict_condition = counted_loop_.stride > 0 ? Condition::kLess : Condition::kGreater;
    header->append_node(
        graph_.create_test(Opcode::kBranch, {strict_condition, map_to_copy(counted_loop_.induction_variable), limit}));
    header->add_successor(body);
    header->add_successor(exit);

    for (unsigned iteration = 0; iteration < factor_; ++iteration) copy_iteration(body, iteration == 0);
    for (unsigned index = 0; index < header->phis.size(); ++index) {
      header->phis[index]->inputs[1] = map_to_copy(original_header->phis[index]);
    }
    graph_.add_goto(body, header);
    exit->append_node(graph_.create_node(Opcode::kGoto, Kind::kVoid));
    exit->successors.push_back(original_header);
    original_header->predecessors[0] = exit;
    for (Block* block : loop_.blocks) block->frequency = preheader_block->frequency * factor_ / 2;
  }

 private:
  // While the induction variable is strictly before this limit, at least factor_ iterations remain.
  Node* compute_main_loop_limit() {
    Preheader preheader(graph_, loop_);
    const std::int32_t unrolled_distance = counted_loop_.stride * static_cast<std::int32_t>(factor_ - 1);
    Node* reduced_limit = preheader.add_node(Opcode::kAdd, Kind::kInt,
                                             {counted_loop_.limit, graph_.get_int_constant(-unrolled_distance)});
    Node* zero_trip_limit = graph_.get_int_constant(unrolled_distance > 0 ? INT32_MIN : INT32_MAX);
    Node* clamped_limit = preheader.add_node(Opcode::kSelect, Kind::kInt,
                                             {reduced_limit, counted_loop_.limit, reduced_limit, zero_trip_limit});
    clamped_limit->condition = unrolled_distance > 0 ? Condition::kLess : Condition::kGreater;
    return clamped_limit;
  }

  Node* map_to_copy(Node* node) const {
    return node != nullptr && node->id < copies_.size() && copies_[node->id] != nullptr ? copies_[node->id] : node;
  }

  std::span<Node*> map_to_copy(std::span<Node*> values) {
    const std::span<Node*> copy = graph_.copy_array(values);
    for (Node*& value : copy) value = map_to_copy(value);
    return copy;
  }

  DeoptState* map_to_copy(const DeoptState* state) {
    if (state == nullptr) return nullptr;
    return graph_.make_object<DeoptState>(DeoptState{map_to_copy(state->caller), state->method,
                                                     map_to_copy(state->values), state->bci, state->local_count, 0});
  }

  VirtualObjectState* map_to_copy(const VirtualObjectState* object_state) {
    if (object_state == nullptr) return nullptr;
    return graph_.make_object<VirtualObjectState>(
        VirtualObjectState{object_state->object, map_to_copy(object_state->values), map_to_copy(object_state->next)});
  }

  void copy_iteration(Block* body, bool with_poll) {
    for (const Block* block : loop_.blocks) {
      for (const Node* node : block->nodes) {
        if (node == block->get_terminator() || (node->is_op(Opcode::kPoll) && !with_poll)) continue;
        Node* copy = graph_.clone_node(node);
        for (Node*& input : copy->inputs) input = map_to_copy(input);
        copy->state = map_to_copy(node->state);
        copy->object_states = map_to_copy(node->object_states);
        body->append_node(copy);
        copies_[node->id] = copy;
      }
    }
    std::vector<Node*> next_values;
    for (const Node* phi : loop_.header->phis) next_values.push_back(map_to_copy(phi->inputs[1]));
    for (unsigned index = 0; index < next_values.size(); ++index)
      copies_[loop_.header->phis[index]->id] = next_values[index];
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_loop_;
  const unsigned factor_;
  std::vector<Node*> copies_;  // by node id: its copy in the current iteration
};

}  // namespace

void unroll_loops(Graph& graph) {
  bool has_changed = false;
  for (const Loop* loop : graph.loops) {
    const auto counted_loop = CountedLoop::match_loop(*loop);
    if (!counted_loop) continue;
    const unsigned factor = choose_factor(*loop);
    if (factor < 2) continue;
    Unroller(graph, *loop, *counted_loop, factor).unroll_loop();
    has_changed = true;
  }
  if (has_changed) analyze_control_flow(graph);
}

}  // namespace tessera::vm::jit
