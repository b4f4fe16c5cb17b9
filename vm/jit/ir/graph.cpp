#include "vm/jit/ir/graph.h"

#include <algorithm>

namespace tessera::vm::jit {

bool Loop::dominates_all_latches(const Block* block) const {
  return std::all_of(header->predecessors.begin() + 1, header->predecessors.end(),
                     [&](const Block* latch) { return block->dominates_block(latch); });
}

Node* Loop::find_entry_node() const {
  const List<Node*>& nodes = get_preheader()->nodes;
  auto found = std::find_if(nodes.rbegin(), nodes.rend(), [](Node* node) { return node->is_op(Opcode::kLoopEntry); });
  return found != nodes.rend() ? *found : nullptr;
}

bool Block::dominates_block(const Block* other) const {
  while (other->depth > depth) other = other->dominator;
  return other == this;
}

void Block::set_dominator(Block* block) {
  dominator = block;
  depth = block->depth + 1;
}

unsigned Block::find_predecessor_index(const Block* predecessor) const {
  return std::find(predecessors.begin(), predecessors.end(), predecessor) - predecessors.begin();
}

void Block::append_node(Node* node) {
  node->block = this;
  if (nodes.empty()) nodes.reserve(4);
  nodes.push_back(node);
}

void Block::insert_before_terminator(Node* node) {
  node->block = this;
  nodes.insert(nodes.end() - 1, node);
}

void Block::add_successor(Block* successor) {
  successors.push_back(successor);
  successor->predecessors.push_back(this);
}

void Block::remove_predecessor(unsigned index) {
  predecessors.erase(predecessors.begin() + index);
  for (Node* phi : phis) {
    std::copy(phi->inputs.begin() + index + 1, phi->inputs.end(), phi->inputs.begin() + index);
    phi->inputs = phi->inputs.first(predecessors.size());
  }
}

Block* find_common_dominator(Block* first, Block* second) {
  while (first != second) {
    Block*& deeper_block = first->depth > second->depth ? first : second;
    deeper_block = deeper_block->dominator;
  }
  return first;
}

Block* Graph::create_block(float frequency) {
  auto* block = make_object<Block>(get_arena());
  block->frequency = frequency;
  block->id = blocks.size();
  blocks.push_back(block);
  return block;
}

Node* Graph::create_node(Opcode op, Kind kind, std::span<Node* const> inputs) {
  Node* node = make_object<Node>();
  node->op = op;
  node->kind = kind;
  node->id = node_count_++;
  node->inputs = copy_array(inputs);
  return node;
}

Node* Graph::create_test(Opcode op, Test test) {
  Node* node = create_node(op, Kind::kVoid, {test.left, test.right});
  node->condition = test.condition;
  return node;
}

Node* Graph::create_phi(Block* block, Kind kind, std::span<Node* const> inputs) {
  Node* phi = create_node(Opcode::kPhi, kind, inputs);
  phi->block = block;
  block->phis.push_back(phi);
  return phi;
}

Node* Graph::clone_node(const Node* node) {
  Node* cloned = make_object<Node>(*node);
  cloned->id = node_count_++;
  cloned->inputs = copy_array(node->inputs);
  cloned->facts = nullptr;
  return cloned;
}

void Graph::add_input(Node* node, Node* input) {
  std::span<Node*> inputs = make_array<Node*>(node->inputs.size() + 1);
  *std::copy(node->inputs.begin(), node->inputs.end(), inputs.begin()) = input;
  node->inputs = inputs;
}

void Graph::add_goto(Block* from, Block* to) {
  from->append_node(create_node(Opcode::kGoto, Kind::kVoid));
  from->add_successor(to);
}

Node* Graph::get_constant(Kind kind, std::int64_t bits) {
  if (kind == Kind::kInt || kind == Kind::kFloat) bits = static_cast<std::int32_t>(bits);
  for (auto [it, end] = constants_.equal_range(bits); it != end; ++it) {
    if (it->second->kind == kind) return it->second;
  }
  Node* node = create_node(Opcode::kConstant, kind);
  node->value = bits;
  constants_.emplace(bits, node);
  return node;
}

void Graph::apply_replacements() {
  const std::uint32_t mark = create_visit_mark();
  auto resolve_use = [](Node*& use) { use = resolve_replacement(use); };
  for (Block* block : blocks) {
    for (List<Node*>* nodes : {&block->phis, &block->nodes}) {
      std::erase_if(*nodes, [](Node* node) { return node->replacement != nullptr; });
      for (Node* node : *nodes) {
        for (Node*& input : node->inputs) resolve_use(input);
        for_each_state_value(node, mark, resolve_use);
      }
    }
  }
}

}  // namespace tessera::vm::jit
