#include "vm/jit/frontend/builder.h"

#include <algorithm>

namespace tessera::vm::jit {
namespace {

RefType compute_common_type(RefType first, RefType second) {
  Class* klass = first.klass;
  while (klass != nullptr && (second.klass == nullptr || !second.klass->is_subtype_of(klass))) klass = klass->super;
  return {klass, first.is_exact && second.is_exact && first.klass == second.klass,
          first.is_non_null && second.is_non_null};
}

Node* create_access(Graph& graph, Opcode op, const Address& address, Node* stored_value, unsigned flags) {
  Node* inputs[3] = {address.base, stored_value};
  unsigned input_count = stored_value != nullptr ? 2 : 1;
  if (address.index != nullptr) inputs[input_count++] = address.index;
  Node* node = graph.create_node(op, stored_value != nullptr ? Kind::kVoid : to_kind(address.type),
                                 std::span(inputs, input_count));
  node->value = address.offset;
  node->type = address.type;
  node->alias_class = address.alias_class;
  node->shift = address.shift;
  node->flags = flags;
  return node;
}

}  // namespace

Address Address::from_element(Node* array, Node* index, Type type) {
  static constexpr char kAliasClasses[128] = {};  // one for each Type
  return {array, gc::kArrayBase, type, &kAliasClasses[static_cast<int>(type)], index, get_size_shift(type)};
}

Builder::Builder(Compilation& current_compilation)
    : Simplifier(current_compilation), compilation(current_compilation), graph(current_compilation.graph) {
  resume_block(graph.create_block(1));
}

bool Builder::resume_block(Block* block) {
  is_reachable_ = block != nullptr;
  if (is_reachable_) enter_block(block);
  return is_reachable_;
}

Block* Builder::leave_block() {
  is_reachable_ = false;
  return get_block();
}

void Builder::terminate_block(Node* terminator) { leave_block()->append_node(terminator); }

Block* Builder::create_successor(Block* from, float frequency) {
  Block* successor = graph.create_block(frequency);
  successor->set_dominator(from);
  from->add_successor(successor);
  return successor;
}

BranchTargets Builder::add_branch_or_fold(Test test, float probability) {
  const std::optional<bool> outcome = evaluate_test(test);
  if (!outcome) return add_branch(test, probability);
  return *outcome ? BranchTargets{leave_block(), nullptr} : BranchTargets{nullptr, leave_block()};
}

BranchTargets Builder::add_branch(Test test, float probability) {
  Block* from = get_block();
  Node* node = graph.create_test(Opcode::kBranch, test);
  set_test(node, test);
  terminate_block(node);
  return {create_successor(from, from->frequency * probability),
          create_successor(from, from->frequency * (1 - probability))};
}

void Builder::merge_blocks(std::span<Block* const> blocks) {
  Block* merged = blocks[0];
  if (blocks.size() > 1) {
    Block* dominator = blocks[0];
    merged = graph.create_block(0);
    for (Block* from : blocks) {
      graph.add_goto(from, merged);
      merged->frequency += from->frequency;
      dominator = find_common_dominator(dominator, from);
    }
    merged->set_dominator(dominator);
  }
  resume_block(merged);
}

Node* Builder::merge_values(std::span<Node* const> values) {
  if (std::ranges::count(values, values[0]) == std::ssize(values)) return values[0];
  for (const Node* value : values) {
    if (value == nullptr || value->kind != values[0]->kind) return nullptr;
  }
  Node* phi = graph.create_phi(get_block(), values[0]->kind, values);
  if (phi->kind == Kind::kRef) {
    phi->ref_type = values[0]->ref_type;
    for (const Node* value : values) phi->ref_type = compute_common_type(phi->ref_type, value->ref_type);
  } else if (phi->kind == Kind::kInt && std::ranges::all_of(values, [&](const Node* value) {
               return compute_range(value, 1).is_within(get_type_range(Type::kBoolean));
             })) {
    phi->type = Type::kBoolean;
  }
  return phi;
}

void Builder::add_merge_input(PendingMerge& merge, Node* value) {
  if (!is_reachable_) return;
  merge.blocks.push_back(leave_block());
  merge.values.push_back(value);
}

Node* Builder::resume_block(const PendingMerge& merge) {
  is_reachable_ = false;
  if (merge.blocks.empty()) return nullptr;
  merge_blocks(merge.blocks);
  return merge_values(merge.values);
}

Node* Builder::add_load(const Address& address, unsigned flags) {
  return add_node(create_access(graph, Opcode::kLoad, address, nullptr, flags));
}

Node* Builder::add_store(const Address& address, Node* value, unsigned flags) {
  return add_node(create_access(graph, Opcode::kStore, address, add_narrowing(value, address.type), flags));
}

Node* Builder::create_class_operand(Class* type, bool is_exact) {
  compilation.add_class_dependency(type);
  Node* node = graph.create_node(Opcode::kClass, Kind::kLong);
  node->klass = type;
  node->value = static_cast<std::uint32_t>(type->id);
  node->index = static_cast<std::int32_t>(type->depth);
  node->flags = is_exact ? Node::kExact : 0;
  return node;
}

Node* Builder::add_leaf_call(const void* function, Kind result_kind, std::span<Node* const> arguments, unsigned flags) {
  Node* node = graph.create_node(Opcode::kCallLeaf, result_kind, arguments);
  node->value = reinterpret_cast<std::int64_t>(function);
  node->flags = flags;
  return add_node(node);
}

void Builder::record_final_store(Node* object, const Field* field, Node* value) {
  if (!object->is_op(Opcode::kNew)) return;
  std::erase_if(final_stores_, [&](const FinalStore& store) { return store.object == object && store.field == field; });
  // Only in the allocation's block does the store dominate every later use of the object.
  if (object->block == get_block()) final_stores_.push_back({object, field, add_narrowing(value, field->type)});
}

Node* Builder::find_final_value(const Node* object, const Field* field) const {
  for (const FinalStore& store : final_stores_) {
    if (store.object == object && store.field == field) return store.value;
  }
  return nullptr;
}

}  // namespace tessera::vm::jit
