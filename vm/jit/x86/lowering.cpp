// Lowers the graph to the operand forms of x86 instructions.
#include <algorithm>

#include "vm/jit/optimize/passes.h"
#include "vm/jit/options/flags.h"
#include "vm/jit/runtime/entries.h"
#include "vm/jit/x86/back_end.h"

namespace tessera::vm::jit {
namespace {

using enum Opcode;

// The system never maps the first page.
constexpr std::int64_t kUnmappedBytes = 4096;

bool fits_immediate(std::int64_t value) { return value == static_cast<std::int32_t>(value); }

bool accepts_constant_operand(const Node* user, unsigned index) {
  const Node* constant = user->inputs[index];
  const bool is_immediate =
      !is_floating(constant->kind) && !constant->is_object_constant() && fits_immediate(constant->value);
  switch (user->op) {
    case kCall:
    case kCallLeaf:
    case kKeepAlive:
    case kReturn: return true;
    case kNewArray: return index == 1 || (constant->value >= 0 && constant->value < kUnmappedBytes);
    case kStore: return index == 1 && is_immediate;
    case kSelect: return index >= 2 || (index == 1 && is_immediate && !Test::from_node(user).is_type_test());
    case kGuard:
    case kBranch: return index == 1 && is_immediate && !Test::from_node(user).is_type_test();
    default: return user->is_op_in_range(kAdd, kUshr) && index == 1 && is_immediate;
  }
}

void simplify_access(Node* access) {
  const Node* index = access->get_address_index();
  if (index != nullptr && index->is_constant() && fits_immediate(index->value) &&
      fits_immediate(access->value + index->value * (1 << access->shift))) {
    access->value += index->value * (1 << access->shift);
    access->inputs = access->inputs.first(access->inputs.size() - 1);
  }
  if (!access->is_op(kStore)) return;
  Node*& stored_value = access->inputs[1];
  if (stored_value->is_op(kNarrow) && stored_value->type == access->type && access->type != Type::kBoolean)
    stored_value = stored_value->inputs[0];
}

// Whether the first instruction of `node` accesses `object` at an offset below kUnmappedBytes.
bool faults_on_null(const Node* node, const Node* object) {
  if (node->inputs.empty() || node->inputs[0] != object) return false;
  if (node->is_op(kLength) || node->is_op(kClassOf)) return true;
  if (node->is_op(kGuard) || node->is_op(kBranch))
    return Test::from_node(node).is_type_test() && node->has_flag(Node::kLeftNonNull);
  if (!node->is_op(kLoad) && !node->is_op(kStore)) return false;
  // A store barrier may run before the access; a load barrier runs after it.
  const bool has_barrier = node->is_op(kStore) && node->has_flag(Node::kBarrier);
  return !has_barrier && node->get_address_index() == nullptr && node->value >= 0 && node->value < kUnmappedBytes;
}

void find_implicit_null_checks(const Block* block) {
  for (unsigned index = 0; index + 1 < block->nodes.size(); ++index) {
    Node* check = block->nodes[index];
    if (check->is_op(kGuard) && check->condition == Condition::kNotEqual && check->inputs[0]->kind == Kind::kRef &&
        check->inputs[1]->is_constant(0) && faults_on_null(block->nodes[index + 1], check->inputs[0])) {
      check->flags |= Node::kImplicit;
    }
  }
}

void materialize_constants(Graph& graph, Block* block) {
  std::vector<Node*> nodes(block->nodes.begin(), block->nodes.end());
  std::vector<Node*> materialized;
  block->nodes.clear();
  for (Node* node : nodes) {
    for (unsigned index = 0; index < node->inputs.size(); ++index) {
      Node*& input = node->inputs[index];
      if (!input->is_constant() || accepts_constant_operand(node, index)) continue;
      auto match =
          std::ranges::find_if(materialized, [&](const Node* candidate) { return candidate->inputs[0] == input; });
      if (match == materialized.end()) {
        match = materialized.insert(match, graph.create_node(kMaterialize, input->kind, {input}));
        block->append_node(*match);
      }
      input = *match;
    }
    block->append_node(node);
    if (node->is_op(kCall) || node->is_op(kCallLeaf) || materialized.size() > 4) materialized.clear();
  }
}

unsigned count_outgoing_words(const Node* node) {
  if (node->is_op(kCallLeaf)) return node->has_flag(Node::kBuiltin) ? 2 * node->inputs.size() : 0;
  if (!node->is_op(kCall) || node->inputs.size() <= kArgumentRegisterCount) return 0;
  return node->inputs.size() - kArgumentRegisterCount;
}

}  // namespace

unsigned lower_graph(Graph& graph) {
  unsigned max_outgoing_words = 0;
  bool has_calls = false;
  for (Block* block : graph.blocks) {
    std::erase_if(block->nodes, [](const Node* node) { return node->is_op(kLoopEntry); });
    for (Node* node : block->nodes) {
      if (node->is_op(kLoad) || node->is_op(kStore)) simplify_access(node);
      max_outgoing_words = std::max(max_outgoing_words, count_outgoing_words(node));
      has_calls |= node->is_op(kCall);
    }
  }
  if (!has_calls) std::erase_if(graph.blocks[0]->nodes, [](const Node* node) { return node->is_op(kPoll); });
  remove_dead_code(graph);
  for (Block* block : graph.blocks) {
    materialize_constants(graph, block);
    if (*flags::ImplicitNullChecks) find_implicit_null_checks(block);
  }
  return max_outgoing_words;
}

}  // namespace tessera::vm::jit
