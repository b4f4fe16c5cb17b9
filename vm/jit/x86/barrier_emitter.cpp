#include "vm/jit/x86/barrier_emitter.h"

#include <algorithm>

namespace tessera::vm::jit {
namespace {

using gc::BarrierAction;
using gc::BarrierOperand;
using gc::BarrierTest;

x86::Mem get_state_member(std::size_t offset, unsigned size = 8) {
  return Assembler::make_thread_operand(offsetof(Thread, barrier_state) + offset, size);
}

std::span<const BarrierTest> get_tests(const gc::BarrierCondition& condition) {
  return {std::begin(condition.tests),
          std::ranges::find(condition.tests, BarrierTest::Kind::kNone, &BarrierTest::kind)};
}

}  // namespace

x86::Mem BarrierEmitter::emit_table_entry(gc::BarrierTable table, BarrierOperand operand) const {
  const int shift = static_cast<int>(table.shift - (operand == BarrierOperand::kSlot ? 0 : gc::kRefShift));
  load_operand(operand);
  if (shift > 0) assembler.shr(scratch, shift);
  if (shift < 0) assembler.shl(scratch, -shift);
  assembler.add(scratch, get_state_member(table.base_offset));
  return x86::byte_ptr(scratch);
}

// Jumps to `target` if the result of `test` equals `outcome`.
void BarrierEmitter::emit_test(const BarrierTest& test, bool outcome, const Label& target) const {
  const bool jumps_if_set = outcome != test.is_negated;
  if (test.kind == BarrierTest::Kind::kAlways) {
    if (jumps_if_set) assembler.jmp(target);
    return;
  }
  if (test.kind == BarrierTest::Kind::kNonNull) {
    load_operand(test.operand);
    assembler.test(scratch, scratch);
  } else if (test.kind == BarrierTest::Kind::kThreadBits) {
    assembler.test(get_state_member(test.flags_offset, 1), test.mask);
  } else {
    assembler.test(emit_table_entry(test.table, test.operand), test.mask);
  }
  assembler.j(jumps_if_set ? x86::CondCode::kNotZero : x86::CondCode::kZero, target);
}

void BarrierEmitter::jump_if_true(const gc::BarrierCondition& condition, const Label& target) const {
  const std::span<const BarrierTest> tests = get_tests(condition);
  if (tests.empty()) return;
  const Label is_false = assembler.newLabel();
  for (const BarrierTest& test : tests.first(tests.size() - 1)) emit_test(test, false, is_false);
  emit_test(tests.back(), true, target);
  assembler.bind(is_false);
}

void BarrierEmitter::emit_action(const BarrierAction& action, const Label& done) const {
  if (action.kind == BarrierAction::Kind::kSetTableEntry) {
    assembler.mov(emit_table_entry(action.table, action.operand), action.bits);
    return;
  }
  using Buffer = gc::BarrierBuffer<Ref>;
  const x86::Mem next = get_state_member(action.buffer_offset + offsetof(Buffer, next));
  const x86::Gp entry = action.operand == BarrierOperand::kSlot ? scratch : x86::Gp(scratch.r32());
  load_operand(action.operand);
  if (action.bits != 0) assembler.or_(entry, action.bits);
  assembler.mov(buffer_pointer, next);
  assembler.mov(x86::ptr(buffer_pointer), entry);
  assembler.add(buffer_pointer, entry.size());
  assembler.mov(next, buffer_pointer);
  assembler.cmp(buffer_pointer, get_state_member(action.buffer_offset + offsetof(Buffer, end)));
  assembler.jne(done);
  call_flush();
}

void BarrierEmitter::emit_rules(std::span<const gc::BarrierRule> rules) const {
  for (const auto& [condition, action] : rules) {
    if (action.kind == BarrierAction::Kind::kNone) continue;
    const Label done = assembler.newLabel();
    for (const BarrierTest& test : get_tests(condition)) emit_test(test, false, done);
    emit_action(action, done);
    assembler.bind(done);
  }
}

}  // namespace tessera::vm::jit
