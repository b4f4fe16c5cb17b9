#include "vm/jit/x86/emitter.h"

#include <algorithm>

#include "vm/jit/options/flags.h"
#include "vm/jit/x86/back_end.h"

namespace tessera::vm::jit {

using namespace x86;

namespace {

constexpr unsigned kSmallFrameBytes = 1024;
constexpr float kMinIterationsForRotation = 3;

}  // namespace

void emit_code(Graph& graph, unsigned outgoing_words, CompiledCode& code) {
  const RegisterAllocation allocation(graph, outgoing_words);
  Emitter(allocation, code).emit_method();
}

Emitter::Emitter(const RegisterAllocation& allocation, CompiledCode& code)
    : allocation_(allocation),
      code_(code),
      site_recorder_(allocation, code),
      starts_loop_(allocation.graph.blocks.size()) {
  for (const Block* block : allocation.graph.blocks) {
    labels_.push_back(newLabel());
    is_empty_.push_back(block->id != 0 && block->nodes.size() == 1 && block->get_terminator()->is_op(Opcode::kGoto) &&
                        !has_moves(allocation.get_block_start(block), allocation.get_block_end(block)));
  }
}

void Emitter::emit_method() {
  emit_prologue();
  std::vector<const Block*> blocks;
  std::ranges::copy_if(allocation_.graph.blocks, std::back_inserter(blocks),
                       [&](const Block* block) { return !is_empty_[block->id]; });
  for (const Loop* loop : allocation_.graph.loops) rotate_loop(*loop, blocks);
  for (unsigned index = 0; index < blocks.size(); ++index) {
    next_block_ = index + 1 < blocks.size() ? blocks[index + 1] : nullptr;
    emit_block(blocks[index]);
  }
  for (const auto& [label, generate] : out_of_line_code_) {
    bind(label);
    generate();
  }
  emit_deoptimization_pad();

  for (const auto& [access, trap] : faults_) code_.faults.push_back({access, get_label_offset(trap)});
  for (const auto& [site, handler] : handlers_) code_.sites[site].handler_offset = get_label_offset(handler);
  code_.machine_code.assign(get_code_bytes().begin(), get_code_bytes().end());
}

void Emitter::emit_deoptimization_pad() {
  int3();  // keeps the last return address out of the pad
  code_.deoptimization_pad_offset = offset();
  if (code_.sites.empty()) return;
  db(0x90, code_.sites.size());  // nop
  // The return address that led here is still below rsp, in the red zone.
  sub(rsp, sizeof(ReturnAddress));
  emit_stub_reference({0xe9}, get_stubs().get_entry(RuntimeEntry::kDeoptimizeInvalidCode));  // jmp
}

// Moves a header that tests for the exit to the end of its loop, so that an iteration takes one jump.
void Emitter::rotate_loop(const Loop& loop, std::vector<const Block*>& blocks) {
  const auto header = std::ranges::find(blocks, loop.header);
  if (header == blocks.end() || loop.header->is_cold) return;
  const auto end = std::find_if(header, blocks.end(), [&](const Block* block) { return !loop.contains_block(block); });
  const List<Block*>& successors = loop.header->successors;
  const Block* latch = end[-1];
  if (loop.header->get_terminator()->is_op(Opcode::kBranch) &&
      loop.contains_block(successors[0]) != loop.contains_block(successors[1]) &&
      latch->get_terminator()->is_op(Opcode::kGoto) && skip_empty_blocks(latch->successors[0]) == loop.header &&
      loop.header->frequency > kMinIterationsForRotation * loop.get_preheader()->frequency) {
    std::rotate(header, header + 1, end);
  }
  starts_loop_[(*header)->id] = true;
}

void Emitter::emit_prologue() {
  const unsigned frame_word_count = allocation_.frame_words | 1;  // with the return address, a multiple of 16 bytes
  code_.frame_bytes = 8 * frame_word_count;
  // The reserve beyond native_stack_limit fits any small frame.
  const bool is_small = code_.frame_bytes <= kSmallFrameBytes;
  if (!is_small || !allocation_.call_positions.empty()) {
    if (!is_small) lea(rdx, ptr(rsp, -static_cast<int>(code_.frame_bytes)));
    cmp(is_small ? rsp : rdx, make_thread_operand(offsetof(Thread, native_stack_limit)));
    emit_stub_reference({0x0f, 0x82}, get_stubs().get_entry(RuntimeEntry::kStackOverflow));  // jb
  }
  sub(rsp, code_.frame_bytes);
  for (const Node* node : allocation_.graph.blocks[0]->nodes) {
    if (!node->is_op(Opcode::kParameter)) continue;
    const unsigned index = node->index;
    const Location from = index < kArgumentRegisterCount
                              ? kArgumentRegisters[index]
                              : get_stack_location(frame_word_count + 1 + index - kArgumentRegisterCount);
    pending_moves_.push_back({0, from, allocation_.get_location(node, 0), node});
  }
  emit_parallel_move(pending_moves_);
}

void Emitter::emit_block(const Block* block) {
  if (starts_loop_[block->id]) align(asmjit::AlignMode::kCode, 16);
  bind(labels_[block->id]);
  next_move_index_ = find_first_move(allocation_.get_block_start(block));
  for (const Node* node : block->nodes) {
    emit_moves(allocation_.get_position(node));
    emit_node(node);
    const LiveInterval* interval = allocation_.intervals_by_id[node->id];
    if (interval != nullptr && interval->is_spilled_at_definition && !node->is_op(Opcode::kParameter))
      emit_move(interval->spill_slot, get_result_location(node));
  }
}

void Emitter::emit_node(const Node* node) {
  using enum Opcode;
  switch (node->op) {
    case kParameter:
    case kKeepAlive: return;
    case kMaterialize: return move_constant(get_result_location(node), node->inputs[0]);
    case kThread: return emit_move(get_result_location(node), static_cast<Location>(r15.id()));
    case kBitCast: return move_input(get_result_location(node), node, 0);
    case kCompare: return emit_comparison(node);
    case kConvert: return emit_conversion(node);
    case kNarrow: return emit_narrowing(node);
    case kSelect: return emit_select(node);
    case kLoad: return emit_load(node);
    case kStore: return emit_store(node);
    case kCompareExchange:
    case kExchange:
    case kFetchAdd:
    case kFence: return emit_atomic(node);
    case kCallLeaf: return emit_leaf_call(node);
    case kGuard: return emit_guard(node);
    case kNew:
    case kNewArray: return emit_allocation(node);
    case kMonitorEnter: return emit_monitor_enter(node);
    case kMonitorExit: return emit_monitor_exit(node);
    case kPoll: return emit_poll(node);
    case kCall: return emit_call(node);
    case kGoto:
    case kCallEdges: return emit_jump(node->block->successors[0]);
    case kBranch: return emit_branch(node);
    case kSwitch: return emit_switch(node);
    case kCatchException:
      mov(get_result(node), make_thread_operand(offsetof(Thread, pending_exception), 4));
      mov(make_thread_operand(offsetof(Thread, pending_exception), 4), 0);
      return;
    case kLength: mov(get_result(node), make_object_operand(get_input(node, 0), gc::kLengthOffset, 4)); return;
    case kClassOf:
      load_class(get_input(node, 0));
      mov(get_result(node), rax);
      return;
    case kReturn:
      if (!node->inputs.empty()) move_input(kRax, node, 0);
      emit_epilogue();
      ret();
      return;
    case kUnwind:
      mov(make_thread_operand(offsetof(Thread, pending_exception), 4), get_input(node, 0));
      emit_epilogue();
      return emit_stub_reference({0xe9}, get_stubs().get_entry(RuntimeEntry::kUnwind));  // jmp
    case kTrap:
      if (!node->inputs.empty()) mov(make_thread_operand(offsetof(Thread, pending_exception), 4), get_input(node, 0));
      return call_runtime_entry(RuntimeEntry::kTrap, node, Site::ResumeMode::kTrap);
    default: return is_floating(node->kind) ? emit_float_operation(node) : emit_integer_operation(node);
  }
}

Location Emitter::get_input_location(const Node* node, unsigned index) const {
  const Node* value = node->inputs[index];
  return value->needs_location() ? allocation_.get_location(value, allocation_.get_position(node) + kRead)
                                 : kNoLocation;
}

asmjit::Operand Emitter::get_operand(const Node* node, unsigned index) const {
  if (node->inputs[index]->is_constant()) return asmjit::Imm(node->inputs[index]->value);
  return get_input(node, index);
}

const Block* Emitter::skip_empty_blocks(const Block* block) const {
  while (is_empty_[block->id]) block = block->successors[0];
  return block;
}

void Emitter::emit_jump(const Block* block) {
  if (skip_empty_blocks(block) != next_block_) jmp(get_label(block));
}

void Emitter::emit_branch(const Node* branch) {
  const List<Block*>& successors = branch->block->successors;
  const bool falls_into_true = skip_empty_blocks(successors[0]) == next_block_;
  const bool falls_into_false = skip_empty_blocks(successors[1]) == next_block_;
  const unsigned taken_index =
      falls_into_true || (!falls_into_false && successors[1]->frequency > successors[0]->frequency) ? 1 : 0;
  emit_conditional_jump(branch, taken_index == 0, get_label(successors[taken_index]));
  emit_jump(successors[1 - taken_index]);
}

void Emitter::emit_switch(const Node* switch_node) {
  const Label table = newLabel();
  lea(rax, ptr(table));
  movsxd(rdx, dword_ptr(rax, get_input(switch_node, 0).r64(), 2));
  add(rax, rdx);
  jmp(rax);
  // Once its targets are bound, an entry needs no relocation.
  out_of_line_code_.emplace_back(table, [this, switch_node, table] {
    for (const std::uint32_t successor : std::span(switch_node->table, switch_node->index)) {
      dd(get_label_offset(get_label(switch_node->block->successors[successor])) - get_label_offset(table));
    }
  });
}

void Emitter::emit_guard(const Node* guard) {
  const Label trap = add_trap(guard);
  const int next_position = allocation_.get_position(guard) + kPositionsPerNode;
  if (guard->has_flag(Node::kImplicit) && !has_moves(next_position, next_position + kPositionsPerNode) &&
      !*flags::DeoptimizeRandom) {
    faults_.emplace_back(offset(), trap);
  } else {
    emit_conditional_jump(guard, false, trap);
  }
}

void Emitter::emit_poll(const Node* poll) {
  if (*flags::DeoptimizeRandom) add_trap(poll);
  const Label continuation = newLabel();
  cmp(make_thread_operand(offsetof(Thread, poll_word), 4), 0);
  jne(add_slow_path(continuation,
                    [this, poll] { call_runtime_entry(RuntimeEntry::kPoll, poll, Site::ResumeMode::kReexecute); }));
  bind(continuation);
}

Label Emitter::add_trap(const Node* node) {
  const Label trap =
      add_out_of_line_code([this, node] { call_runtime_entry(RuntimeEntry::kTrap, node, Site::ResumeMode::kTrap); });
  if (*flags::DeoptimizeRandom) {
    move_address(rax, &checks_until_trap);
    dec(dword_ptr(rax));
    js(add_out_of_line_code(
        [this, node] { call_runtime_entry(RuntimeEntry::kRandomTrap, node, Site::ResumeMode::kTrap); }));
  }
  return trap;
}

Label Emitter::add_out_of_line_code(std::function<void()> generate) {
  return out_of_line_code_.emplace_back(newLabel(), std::move(generate)).first;
}

Label Emitter::add_slow_path(const Label& continuation, std::function<void()> generate) {
  return add_out_of_line_code([this, continuation, generate = std::move(generate)] {
    generate();
    jmp(continuation);
  });
}

}  // namespace tessera::vm::jit
