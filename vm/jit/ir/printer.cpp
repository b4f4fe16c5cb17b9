// The text of -XX:+PrintIR.

#include <format>
#include <string>
#include <string_view>

#include "base/print.h"
#include "vm/jit/ir/graph.h"
#include "vm/metadata/class.h"

namespace tessera::vm::jit {
namespace {

constexpr const char* kOpcodeNames[] = {"constant",
                                        "class",
                                        "virtual",
                                        "parameter",
                                        "phi",
                                        "materialize",
                                        "caught",
                                        "add",
                                        "sub",
                                        "mul",
                                        "and",
                                        "or",
                                        "xor",
                                        "shl",
                                        "shr",
                                        "ushr",
                                        "neg",
                                        "abs",
                                        "sqrt",
                                        "round",
                                        "mul_high",
                                        "leading_zeros",
                                        "trailing_zeros",
                                        "bit_count",
                                        "reverse_bytes",
                                        "compare",
                                        "convert",
                                        "narrow",
                                        "bit_cast",
                                        "thread",
                                        "select",
                                        "div",
                                        "rem",
                                        "length",
                                        "class_of",
                                        "load",
                                        "store",
                                        "compare_exchange",
                                        "exchange",
                                        "fetch_add",
                                        "fence",
                                        "keep_alive",
                                        "call_leaf",
                                        "loop_entry",
                                        "guard",
                                        "monitor_exit",
                                        "new",
                                        "new_array",
                                        "monitor_enter",
                                        "poll",
                                        "call",
                                        "goto",
                                        "branch",
                                        "switch",
                                        "call_edges",
                                        "return",
                                        "unwind",
                                        "trap"};
static_assert(std::size(kOpcodeNames) == static_cast<std::size_t>(Opcode::kTrap) + 1);

constexpr const char* kConditionNames[] = {
    "==", "!=",  "<",        ">=",        ">",        "<=",        "<u",       ">=u",
    ">u", "<=u", "instance", "!instance", "castable", "!castable", "storable", "!storable"};
constexpr const char* kDispatchNames[] = {"direct", "virtual", "interface", "indirect", "runtime"};

std::string format_operand(const Node* node) {
  if (node->is_op(Opcode::kClass)) return (node->has_flag(Node::kExact) ? "=" : "") + node->klass->get_java_name();
  if (!node->is_constant()) return std::format("{}{}", "vijfda"[static_cast<int>(node->kind)], node->id);
  if (node->kind == Kind::kRef) return node->value == 0 ? "null" : "object";
  return std::to_string(node->value);
}

std::string format_node(const Node* node) {
  std::string text = node->kind != Kind::kVoid ? format_operand(node) + " = " : "";
  text += kOpcodeNames[static_cast<int>(node->op)];
  if (node->has_test()) text += std::format(" {}", kConditionNames[static_cast<int>(node->condition)]);
  if (node->is_op(Opcode::kCall)) {
    text += std::format(" {}", kDispatchNames[static_cast<int>(node->dispatch)]);
    if (node->method != nullptr) text += std::format(" {}", node->method->name);
  }
  for (const Node* input : node->inputs) text += " " + format_operand(input);
  if (node->is_op(Opcode::kLoad) || node->is_op(Opcode::kStore)) {
    text += std::format(" +{} {}", node->value, static_cast<char>(node->type));
    if (node->has_flag(Node::kBarrier)) text += " barrier";
  }
  if (node->has_flag(Node::kImplicit)) text += " implicit";
  if (node->state != nullptr) text += std::format("  @{}:{}", node->state->method->name, node->state->bci);
  return text;
}

}  // namespace

void print_graph(const Graph& graph, std::string_view method_name) {
  std::string text = std::format("IR of {}\n", method_name);
  for (const Block* block : graph.blocks) {
    text +=
        std::format("B{} loop depth {}, frequency {:.3g}, to", block->id, block->get_loop_depth(), block->frequency);
    for (const Block* successor : block->successors) text += std::format(" B{}", successor->id);
    text += '\n';
    for (const Node* phi : block->phis) text += std::format("  {}\n", format_node(phi));
    for (const Node* node : block->nodes) text += std::format("  {}\n", format_node(node));
  }
  base::print_to_stream(stdout, "{}", text);
  std::fflush(stdout);
}

}  // namespace tessera::vm::jit
