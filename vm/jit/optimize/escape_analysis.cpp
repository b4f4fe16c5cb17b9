// Scalar replacement: replaces the fields of objects that never escape by SSA values, and elides their locks.
//
// An object escapes if it is used as anything but the base of an access at a fixed offset, a monitor, or a value in a
// deoptimization state. Paths that never ran are deoptimizations, so escapes on them do not count: each node whose
// state refers to a removed object gets a VirtualObjectState to rematerialize it from. An object stored only in a
// removed one is found when the pass runs again.
#include <algorithm>
#include <utility>

#include "gc/object/layout.h"
#include "vm/jit/optimize/passes.h"
#include "vm/jit/options/flags.h"

namespace tessera::vm::jit {
namespace {

constexpr std::int64_t kMaxArrayLength = 32;
constexpr std::size_t kMaxTrackedValues = 512;

struct Candidate {
  Node* object;
  Block* block;
  bool escapes = false;
  std::vector<VirtualField> fields{};
  unsigned first_value_index = 0;  // the index of its fields, and then its lock count, in the tracked values
  const Node* last_state_user = nullptr;

  unsigned get_value_count() const { return fields.size() + 1; }
  unsigned find_field_index(std::int64_t offset) const {
    return std::ranges::find(fields, offset, &VirtualField::offset) - fields.begin();
  }
};

class EscapeAnalysis {
 public:
  explicit EscapeAnalysis(Graph& graph) : graph_(graph) {}

  bool replace_objects() {
    if (!find_candidates()) return false;
    for (Block* block : graph_.blocks) {
      for (Node* phi : block->phis) classify_uses(phi);
      for (Node* node : block->nodes) classify_uses(node);
    }
    if (!select_candidates()) return false;
    exit_values_.resize(graph_.blocks.size());
    for (Block* block : graph_.blocks) rewrite_block(block);
    complete_loop_phis();
    for (const Candidate& candidate : candidates_) make_virtual(candidate);
    remove_redundant_phis(graph_);
    remove_dead_code(graph_);
    return true;
  }

 private:
  struct LoopPhi {
    Node* phi;
    unsigned index;
  };

  Candidate* find_candidate(const Node* node) const {
    return node->id < candidates_by_id_.size() ? candidates_by_id_[node->id] : nullptr;
  }

  static bool is_small_allocation(const Node* node) {
    if (!node->is_op(Opcode::kNewArray)) return node->is_op(Opcode::kNew);
    const Node* length = node->inputs[0];
    return node->inputs[1]->is_constant() && length->is_constant() && length->value >= 0 &&
           length->value <= kMaxArrayLength;
  }

  static std::int64_t compute_object_bytes(const Node* object) {
    return object->is_op(Opcode::kNew)
               ? object->index
               : gc::compute_array_bytes(object->inputs[0]->value, get_size_shift(object->type));
  }

  bool find_candidates() {
    for (Block* block : graph_.blocks) {
      for (Node* node : block->nodes) {
        if (is_small_allocation(node)) candidates_.push_back({node, block});
      }
    }
    index_candidates();
    return !candidates_.empty();
  }

  void index_candidates() {
    candidates_by_id_.assign(candidates_.empty() ? 0 : graph_.get_node_count(), nullptr);
    for (Candidate& candidate : candidates_) candidates_by_id_[candidate.object->id] = &candidate;
  }

  // -1 if the offset is not constant.
  static std::int64_t compute_access_offset(const Node* access) {
    const Node* index = access->get_address_index();
    if (access->alias_class == nullptr || (index != nullptr && !index->is_constant())) return -1;
    return access->value + (index != nullptr ? index->value * (1 << access->shift) : 0);
  }

  // Code after a check that always fails may name any offset and type.
  static bool record_access(Candidate& candidate, const Node* access) {
    const std::int64_t offset = compute_access_offset(access);
    const std::int64_t min_offset = candidate.object->is_op(Opcode::kNew) ? gc::kHeaderBytes : gc::kArrayBase;
    if (offset < min_offset || offset >= compute_object_bytes(candidate.object) || access->has_flag(Node::kWeak))
      return false;
    const unsigned index = candidate.find_field_index(offset);
    if (index == candidate.fields.size())
      candidate.fields.push_back({static_cast<std::uint32_t>(offset), access->type});
    return candidate.fields[index].type == access->type;
  }

  void classify_uses(const Node* user) {
    for (unsigned index = 0; index < user->inputs.size(); ++index) {
      Candidate* candidate = find_candidate(user->inputs[index]);
      if (candidate == nullptr) continue;
      if (user->is_op(Opcode::kLoad) || user->is_op(Opcode::kStore)) {
        candidate->escapes |= index != 0 || !record_access(*candidate, user);
      } else {
        candidate->escapes |= !*flags::EliminateLocks || !is_lock_operation(user);
      }
    }
  }

  static bool is_lock_operation(const Node* node) {
    return node->is_op(Opcode::kMonitorEnter) || node->is_op(Opcode::kMonitorExit);
  }

  bool select_candidates() {
    for (Candidate& candidate : candidates_) {
      candidate.escapes |= tracked_count_ + candidate.get_value_count() > kMaxTrackedValues;
      candidate.first_value_index = tracked_count_;
      if (!candidate.escapes) tracked_count_ += candidate.get_value_count();
    }
    std::erase_if(candidates_, [](const Candidate& candidate) { return candidate.escapes; });
    index_candidates();
    return !candidates_.empty();
  }

  // A tracked value is null where its object's allocation does not dominate.
  void merge_predecessor_values(Block* block) {
    values_.assign(tracked_count_, nullptr);
    if (block->predecessors.empty()) return;
    std::ranges::copy(exit_values_[block->predecessors[0]->id], values_.begin());
    if (block->predecessors.size() == 1) return;
    std::vector<Node*> inputs;
    for (unsigned index = 0; index < tracked_count_; ++index) {
      Node*& value = values_[index];
      if (value == nullptr) continue;
      inputs.assign(block->predecessors.size(), value);
      if (block->is_loop_header()) {
        value = graph_.create_phi(block, value->kind, inputs);
        loop_phis_.push_back({value, index});
        continue;
      }
      for (unsigned edge = 1; edge < inputs.size(); ++edge)
        inputs[edge] = exit_values_[block->predecessors[edge]->id][index];
      if (std::ranges::count(inputs, nullptr) != 0) {
        value = nullptr;
      } else if (std::ranges::count(inputs, value) != std::ssize(inputs)) {
        value = graph_.create_phi(block, value->kind, inputs);
      }
    }
  }

  void complete_loop_phis() {
    for (auto [phi, index] : loop_phis_) {
      for (unsigned edge = 1; edge < phi->inputs.size(); ++edge) {
        phi->inputs[edge] = exit_values_[phi->block->predecessors[edge]->id][index];
      }
    }
  }

  void rewrite_block(Block* block) {
    merge_predecessor_values(block);
    std::vector<Node*> nodes(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    for (Node* node : nodes) {
      if (virtualize_node(node, block)) continue;
      record_object_states(node);
      block->append_node(node);
    }
    const bool is_unchanged = block->id != 0 && std::ranges::equal(values_, exit_values_[block->predecessors[0]->id]);
    exit_values_[block->id] = is_unchanged ? exit_values_[block->predecessors[0]->id] : graph_.copy_array(values_);
  }

  // Returns true if the node is an operation on a removed object.
  bool virtualize_node(Node* node, Block* block) {
    if (const Candidate* allocated = find_candidate(node)) {
      Node** value = &values_[allocated->first_value_index];
      for (const VirtualField& field : allocated->fields) *value++ = graph_.get_constant(to_kind(field.type), 0);
      *value = graph_.get_int_constant(0);
      return true;
    }
    const Candidate* base = node->inputs.empty() ? nullptr : find_candidate(node->inputs[0]);
    if (base == nullptr) return false;
    if (is_lock_operation(node)) {
      Node*& lock_count = values_[base->first_value_index + base->fields.size()];
      lock_count = graph_.create_node(
          Opcode::kAdd, Kind::kInt, {lock_count, graph_.get_int_constant(node->is_op(Opcode::kMonitorEnter) ? 1 : -1)});
      block->append_node(lock_count);
      return true;
    }
    Node*& value = values_[base->first_value_index + base->find_field_index(compute_access_offset(node))];
    if (node->is_op(Opcode::kLoad)) {
      node->replacement = value;
    } else {
      value = node->inputs[1];
    }
    return true;
  }

  void record_object_states(Node* node) {
    VirtualObjectState* object_states = node->object_states;
    for_each_state_value(node, graph_.create_visit_mark(), [&](const Node* value) {
      Candidate* candidate = find_candidate(value);
      if (candidate == nullptr || std::exchange(candidate->last_state_user, node) == node) return;
      const std::span<Node*> field_values =
          graph_.copy_array(std::span(values_).subspan(candidate->first_value_index, candidate->get_value_count()));
      object_states =
          graph_.make_object<VirtualObjectState>(VirtualObjectState{candidate->object, field_values, object_states});
    });
    node->object_states = object_states;
  }

  void make_virtual(const Candidate& candidate) {
    Node* object = candidate.object;
    const bool is_array = object->is_op(Opcode::kNewArray);
    object->virtual_layout = graph_.make_object<VirtualObjectLayout>(VirtualObjectLayout{
        object->ref_type.klass, static_cast<std::uint64_t>(is_array ? object->inputs[1]->value : object->value),
        static_cast<std::uint32_t>(compute_object_bytes(object)),
        is_array ? static_cast<std::int32_t>(object->inputs[0]->value) : 0, graph_.copy_array(candidate.fields)});
    object->op = Opcode::kVirtual;
    object->inputs = {};
    object->block = nullptr;
    object->state = nullptr;
    object->object_states = nullptr;
  }

  Graph& graph_;
  std::vector<Candidate> candidates_;
  std::vector<Candidate*> candidates_by_id_;
  unsigned tracked_count_ = 0;
  std::vector<Node*> values_;
  std::vector<std::span<Node*>> exit_values_;
  std::vector<LoopPhi> loop_phis_;
};

}  // namespace

bool replace_unescaped_objects(Graph& graph) { return EscapeAnalysis(graph).replace_objects(); }

}  // namespace tessera::vm::jit
