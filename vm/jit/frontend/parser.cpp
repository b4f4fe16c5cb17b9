#include "vm/jit/frontend/parser.h"

#include <algorithm>
#include <format>

#include "vm/bytecode/type_flow.h"
#include "vm/interpreter/profile.h"
#include "vm/metadata/descriptors.h"

namespace tessera::vm::jit {
namespace {

constexpr unsigned kMaxNodes = 60000;
constexpr float kOsrLoopFrequency = 32;

}  // namespace

void build_graph(Compilation& compilation) {
  Builder builder(compilation);
  Parser parser(builder, compilation.code->method, nullptr);
  if (compilation.code->osr_bci == CompiledCode::kNoOsrBci) {
    parser.parse_method();
  } else {
    parser.parse_osr_entry(compilation.code->osr_bci);
  }
}

Parser::Parser(Builder& builder, Method* method, Parser* caller)
    : builder_(builder),
      graph_(builder.graph),
      method_(method),
      caller_(caller),
      depth_(caller != nullptr ? caller->depth_ + 1 : 0),
      inline_level_(caller != nullptr ? caller->inline_level_ + (method->force_inline || method->is_lambda_form ? 0 : 1)
                                      : 0),
      record_(MethodRecord::get_or_create(*method)),
      analysis_(record_.get_analysis()),
      slots_(graph_.make_array<Node*>(get_stack_start() + method->max_stack + 1)),
      stack_top_(get_stack_start()) {
  if (!analysis_.get_plan().is_supported) throw Bailout{"the method has subroutines or an irreducible loop"};
  builder.compilation.add_class_dependency(method->holder);
}

void Parser::parse_method() {
  std::vector<Node*> parameters;
  auto add_parameter = [&](Kind kind, RefType type) {
    Node* parameter = builder_.add_node(Opcode::kParameter, kind, {});
    parameter->index = static_cast<std::int32_t>(parameters.size());
    parameter->ref_type = type;
    parameters.push_back(parameter);
  };
  Class* holder = method_->holder;
  if (!method_->is_static()) add_parameter(Kind::kRef, {holder->is_interface() ? nullptr : holder, false, true});
  for_each_parameter(method_->descriptor, [&](std::string_view descriptor) {
    add_parameter(to_kind(get_descriptor_type(descriptor)), get_declared_type(*holder, descriptor));
  });
  parse_body(parameters);
}

Node* Parser::parse_inlined_method(Arguments arguments) {
  parse_body(arguments);
  return builder_.resume_block(returns_);
}

void Parser::parse_body(Arguments arguments) {
  unsigned local = 0;
  for (Node* argument : arguments) {
    slots_[local] = argument;
    local += is_wide(argument->kind) ? 2 : 1;
  }
  begin_bytecode(decode_bytecode(method_->bytecode, 0));
  if (method_->flags.is_synchronized()) {
    get_monitor_slot() =
        method_->is_static() ? builder_.compilation.get_mirror_constant(method_->holder) : arguments[0];
    add_safepoint(graph_.create_node(Opcode::kMonitorEnter, Kind::kVoid, {get_monitor_slot()}))->flags |=
        Node::kMethodLock;
  }
  // Recursion can run indefinitely without reaching a loop's poll.
  if (caller_ == nullptr) add_safepoint(graph_.create_node(Opcode::kPoll, Kind::kVoid));
  frequency_per_count_ = builder_.get_block()->frequency / std::max(1U, get_invocation_count(*method_));
  parse_steps(analysis_.get_plan());
}

// The only parameter is the address of a copy of the interpreter's slots, with the monitor always after the locals.
void Parser::parse_osr_entry(int bci) {
  const ParsePlan plan = analysis_.make_osr_plan(bci);
  if (!plan.is_supported) throw Bailout{"the OSR entry leads to an irreducible loop"};
  begin_bytecode(decode_bytecode(method_->bytecode, bci));
  std::string types = infer_types_before(*method_, bci).slots;
  types.insert(method_->max_locals, 1, method_->flags.is_synchronized() ? 'L' : SlotTypes::kUnusable);
  Node* osr_buffer = builder_.add_node(Opcode::kParameter, Kind::kLong, {});
  for (stack_top_ = 0; stack_top_ < types.size(); ++stack_top_) {
    if (types[stack_top_] == SlotTypes::kUnusable || !is_live(stack_top_)) continue;
    slots_[stack_top_] =
        builder_.add_load({osr_buffer, static_cast<std::int64_t>(stack_top_ * sizeof(Value)), Type{types[stack_top_]}});
  }
  frequency_per_count_ = kOsrLoopFrequency / std::max(1U, get_block_execution_count(*method_, bci));
  parse_steps(plan);
}

void Parser::parse_steps(const ParsePlan& plan) {
  plan_ = &plan;
  incoming_edges_.resize(plan.steps.size());
  jump_to_step(0);
  for (unsigned index = 0; index < plan.steps.size(); ++index) {
    if (incoming_edges_[index].blocks.empty()) continue;
    if (graph_.get_node_count() > kMaxNodes)
      throw Bailout{std::format("node_count {} exceeds kMaxNodes {}", graph_.get_node_count(), kMaxNodes)};
    step_ = &plan.steps[index];
    const BasicBlock& block = analysis_.get_block(*step_);
    bytecode_ = decode_bytecode(method_->bytecode, block.start_bci);
    enter_step(incoming_edges_[index]);
    for (int bci = block.start_bci; builder_.is_reachable(); bci = bytecode_.next_bci) {
      if (bci == block.end_bci) {
        jump_to_step(step_->successors.back());
      } else {
        begin_bytecode(decode_bytecode(method_->bytecode, bci));
        parse_bytecode();
      }
    }
  }
}

void Parser::enter_step(IncomingEdges& incoming) {
  builder_.merge_blocks(incoming.blocks);
  stack_top_ = incoming.slots[0].size();
  std::vector<Node*> values(incoming.slots.size());
  for (unsigned slot = 0; slot < stack_top_; ++slot) {
    std::ranges::transform(incoming.slots, values.begin(), [&](Slots slots) { return slots[slot]; });
    slots_[slot] = is_live(slot) ? builder_.merge_values(values) : nullptr;
  }
  if (step_->is_header()) begin_loop(incoming);
}

void Parser::begin_loop(IncomingEdges& incoming) {
  begin_bytecode(bytecode_);
  if (!has_trapped(DeoptReason::kHoisting))
    builder_.add_node(Opcode::kLoopEntry, Kind::kVoid, {})->state = get_state_before();
  Block* preheader = builder_.get_block();
  builder_.terminate_block(graph_.create_node(Opcode::kGoto, Kind::kVoid));
  const float profiled_frequency = frequency_per_count_ * get_block_execution_count(*method_, bytecode_.bci);
  Block* header = builder_.create_successor(preheader, std::max(profiled_frequency, preheader->frequency));
  builder_.resume_block(header);
  incoming.loop_header = header;
  incoming.loop_slots = graph_.make_array<Node*>(stack_top_);
  for (unsigned slot = 0; slot < stack_top_; ++slot) {
    const bool may_change = slot < method_->max_locals ? step_->assigned_locals[slot] : slot >= get_stack_start();
    if (slots_[slot] == nullptr || !may_change) continue;
    slots_[slot] = incoming.loop_slots[slot] = graph_.create_phi(header, slots_[slot]->kind, slots_.subspan(slot, 1));
  }
  begin_bytecode(bytecode_);
  add_safepoint(graph_.create_node(Opcode::kPoll, Kind::kVoid));
}

void Parser::jump_to_step(int step) {
  IncomingEdges& arrivals = incoming_edges_[step];
  if (arrivals.loop_header == nullptr) {
    arrivals.blocks.push_back(builder_.leave_block());
    arrivals.slots.push_back(graph_.copy_array(slots_.first(stack_top_)));
    return;
  }
  graph_.add_goto(builder_.leave_block(), arrivals.loop_header);
  for (unsigned slot = 0; slot < stack_top_; ++slot) {
    Node* phi = arrivals.loop_slots[slot];
    if (phi == nullptr) continue;
    if (slots_[slot] == nullptr || slots_[slot]->kind != phi->kind)
      throw Bailout{std::format("slot {} changes its type in a loop", slot)};
    graph_.add_input(phi, slots_[slot]);
  }
}

void Parser::begin_bytecode(const Bytecode& bytecode) {
  bytecode_ = bytecode;
  stack_top_before_ = stack_top_;
  state_before_ = state_in_call_ = nullptr;
}

void Parser::add_return(Node* result) {
  if (result != nullptr) result = builder_.add_narrowing(result, method_->result_type);
  unlock_method();
  if (caller_ != nullptr) {
    builder_.add_merge_input(returns_, result);
  } else {
    builder_.terminate_block(
        graph_.create_node(Opcode::kReturn, Kind::kVoid, Arguments(&result, result != nullptr ? 1 : 0)));
  }
}

void Parser::unlock_method() {
  if (get_monitor_slot() != nullptr)
    builder_.add_node(Opcode::kMonitorExit, Kind::kVoid, {get_monitor_slot()})->flags |= Node::kMethodLock;
}

void Parser::push_operand(Node* value) {
  if (value == nullptr) throw Bailout{std::format("the operand for slot {} has no value", stack_top_)};
  slots_[stack_top_++] = value;
  if (is_wide(value->kind)) slots_[stack_top_++] = nullptr;
}

Node* Parser::pop_operand(Kind kind) {
  stack_top_ -= is_wide(kind) ? 2 : 1;
  if (slots_[stack_top_] == nullptr || slots_[stack_top_]->kind != kind)
    throw Bailout{std::format("the operand in slot {} has the wrong type", stack_top_)};
  return slots_[stack_top_];
}

DeoptState* Parser::capture_state(unsigned stack_top) {
  const Slots values = graph_.copy_array(slots_.first(stack_top));
  for (unsigned local = 0; local < method_->max_locals; ++local) {
    if (!is_live(local)) values[local] = nullptr;
  }
  return graph_.make_object<DeoptState>(DeoptState{caller_ != nullptr ? caller_->get_state_in_call() : nullptr, method_,
                                                   values, static_cast<std::uint16_t>(bytecode_.bci),
                                                   method_->max_locals, 0});
}

DeoptState* Parser::get_state_before() {
  if (state_before_ == nullptr) state_before_ = capture_state(stack_top_before_);
  return state_before_;
}

DeoptState* Parser::get_state_in_call() {
  if (state_in_call_ == nullptr) state_in_call_ = capture_state(stack_top_);
  return state_in_call_;
}

std::uint32_t Parser::get_step_count(int step) const {
  return get_block_execution_count(*method_, analysis_.get_block(plan_->steps[step]).start_bci);
}

}  // namespace tessera::vm::jit
