// Expands the descriptions of gc/barrier/fast_path.h to machine code, in compiled methods and in the store stub.
#pragma once

#include <functional>
#include <span>

#include "gc/barrier/fast_path.h"
#include "vm/jit/x86/assembler.h"

namespace tessera::vm::jit {

struct BarrierEmitter {
  // Continues after the emitted code unless `condition` holds. An empty condition emits nothing.
  void jump_if_true(const gc::BarrierCondition& condition, const Label& target) const;
  void emit_rules(std::span<const gc::BarrierRule> rules) const;

  Assembler& assembler;
  // The only registers that are modified. Conditions do not modify `buffer_pointer`.
  x86::Gp scratch;
  x86::Gp buffer_pointer;
  // Emits a load of the operand into `scratch`: an address for kSlot, otherwise a zero-extended reference.
  std::function<void(gc::BarrierOperand)> load_operand;
  // Emits a call of Entry::kFlushBuffers.
  std::function<void()> call_flush;

 private:
  void emit_test(const gc::BarrierTest& test, bool outcome, const Label& target) const;
  void emit_action(const gc::BarrierAction& action, const Label& done) const;
  x86::Mem emit_table_entry(gc::BarrierTable table, gc::BarrierOperand operand) const;
};

}  // namespace tessera::vm::jit
