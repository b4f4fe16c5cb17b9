// Emits the machine code of each node. rax, rdx and xmm15 are scratch registers, and r15 holds the thread.
//
// A node's result may share a register with an input or with a value that only its own state needs, so the result is
// written last. Slow paths and traps follow the blocks.
#pragma once

#include <functional>

#include "vm/jit/regalloc/site_recorder.h"
#include "vm/jit/runtime/stubs.h"
#include "vm/jit/x86/assembler.h"
#include "vm/jit/x86/barrier_emitter.h"

namespace tessera::vm::jit {

class Emitter : Assembler {
 public:
  Emitter(const RegisterAllocation& allocation, CompiledCode& code);
  void emit_method();

 private:
  using Gp = x86::Gp;
  using Xmm = x86::Xmm;
  using Mem = x86::Mem;

  static Gp resize_register(const Gp& reg, Kind kind) { return is_wide(kind) ? Gp(reg.r64()) : Gp(reg.r32()); }
  Location get_input_location(const Node* node, unsigned index) const;  // kNoLocation for a constant
  Location get_result_location(const Node* node) const {
    return allocation_.get_location(node, allocation_.get_position(node) + kWrite);
  }
  Gp get_input(const Node* node, unsigned index) const {
    return resize_register(x86::gpq(get_input_location(node, index)), node->inputs[index]->kind);
  }
  Gp get_result(const Node* node) const { return resize_register(x86::gpq(get_result_location(node)), node->kind); }
  Xmm get_vector_input(const Node* node, unsigned index) const {
    return x86::xmm(get_input_location(node, index) - kFirstVector);
  }
  Xmm get_vector_result(const Node* node) const { return x86::xmm(get_result_location(node) - kFirstVector); }
  asmjit::Operand get_operand(const Node* node, unsigned index) const;  // a register or an immediate

  // emitter.cpp: frames, blocks and checks.
  void rotate_loop(const Loop& loop, std::vector<const Block*>& blocks);
  void emit_prologue();
  void emit_epilogue() { add(x86::rsp, code_.frame_bytes); }
  void emit_block(const Block* block);
  void emit_node(const Node* node);
  const Block* skip_empty_blocks(const Block* block) const;
  const Label& get_label(const Block* block) const { return labels_[skip_empty_blocks(block)->id]; }
  void emit_jump(const Block* block);
  void emit_branch(const Node* branch);
  void emit_switch(const Node* switch_node);
  void emit_guard(const Node* guard);
  void emit_poll(const Node* poll);
  void emit_deoptimization_pad();
  Label add_out_of_line_code(std::function<void()> generate);
  // Out-of-line code that ends with a jump to `continuation`.
  Label add_slow_path(const Label& continuation, std::function<void()> generate);
  Label add_trap(const Node* node);

  // moves.cpp
  std::size_t find_first_move(int position) const;
  bool has_moves(int position, int end) const { return find_first_move(position) != find_first_move(end); }
  void emit_moves(int position);
  void emit_parallel_move(std::vector<Move>& moves);
  void emit_move(Location to, Location from);
  void move_constant(Location to, const Node* constant);
  void move_input(Location to, const Node* node, unsigned index);

  // calls.cpp
  void emit_call(const Node* node);
  void emit_interface_call(const Node* node);
  void emit_leaf_call(const Node* node);
  void move_call_result(const Node* node);
  void emit_stub_reference(std::initializer_list<std::uint8_t> opcode, const void* stub);
  void call_stub(const void* stub) { emit_stub_reference({0xe8}, stub); }
  void call_runtime_entry(RuntimeEntry entry) { call_stub(get_stubs().get_entry(entry)); }
  void call_runtime_entry(RuntimeEntry entry, const Node* node, Site::ResumeMode resume);

  // arithmetic.cpp
  void emit_conditional_jump(const Node* node, bool outcome, const Label& target);
  x86::CondCode compare_integers(const Node* node);
  void emit_float_jump(const Node* node, Condition condition, const Label& target);
  void emit_type_test_jump(const Node* node, Condition condition, const Label& target);
  void emit_select(const Node* node);
  void emit_comparison(const Node* node);
  void emit_integer_operation(const Node* node);
  void emit_two_operand_instruction(const Node* node, asmjit::InstId instruction);
  void emit_shift(const Node* node, asmjit::InstId by_constant, asmjit::InstId by_register);
  void emit_division(const Node* node);
  void emit_float_operation(const Node* node);
  void emit_conversion(const Node* node);
  void emit_narrowing(const Node* node);

  // memory.cpp
  Mem emit_faulting_address(const Node* access, unsigned size_bytes);  // may clobber rax
  Mem emit_address(const Node* access, unsigned size_bytes);
  void emit_load(const Node* load);
  void emit_store(const Node* store);
  BarrierEmitter make_barrier_emitter(const Node* access);
  void emit_barriered_load(const Node* load);
  void emit_barriered_store(const Node* store);
  void emit_atomic(const Node* node);
  void emit_allocation(const Node* node);
  void emit_monitor_enter(const Node* node);
  void emit_monitor_exit(const Node* node);

  const RegisterAllocation& allocation_;
  CompiledCode& code_;
  SiteRecorder site_recorder_;
  std::vector<bool> starts_loop_;  // by block id
  std::vector<Label> labels_;      // by block id
  std::vector<bool> is_empty_;     // by block id: it has only a goto, and is not emitted
  const Block* next_block_ = nullptr;
  std::size_t next_move_index_ = 0;
  std::vector<Move> pending_moves_;
  std::vector<std::pair<Label, std::function<void()>>> out_of_line_code_;
  std::vector<std::pair<std::uint32_t, Label>> faults_;  // an access's offset
  std::vector<std::pair<std::size_t, Label>> handlers_;  // a site's index
};

}  // namespace tessera::vm::jit
