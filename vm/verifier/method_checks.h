// The steps of verifying one method. Each throws BadClassFile for invalid code, and JavaThrow if a class cannot be
// loaded.
#pragma once

#include <vector>

#include "vm/bytecode/bytecode.h"
#include "vm/verifier/verification_type.h"

namespace tessera::vm::verifier {

// A method whose static constraints (JVMS 4.9.1) hold: every operand, jump and handler is in range and of the right
// kind. The constructor checks them.
class CheckedCode {
 public:
  CheckedCode(const Hierarchy& hierarchy, const Method& method);

  // Null unless an instruction starts at `bci`.
  const Bytecode* find_instruction(int bci) const {
    return bci >= 0 && bci < std::ssize(instruction_numbers_) && instruction_numbers_[bci] != 0
               ? &instructions_[instruction_numbers_[bci] - 1]
               : nullptr;
  }
  const std::vector<Bytecode>& get_instructions() const { return instructions_; }
  SlotType get_catch_type(const ExceptionHandler& handler) const;

  // Throws a VerifyError in HotSpot's form. An instruction starts at `bci`.
  [[noreturn]] void throw_verify_error(int bci, std::string_view message, std::string_view reason = {}) const;
  // A few bytes of class file can require gigabytes of types. Rejects the method if `type_count` exceeds the limit.
  void check_type_count(std::size_t type_count) const;

  const Hierarchy& hierarchy;
  const Method& method;

 private:
  void check_operands(const Bytecode& bytecode) const;
  void check_constant(const Bytecode& bytecode) const;
  void check_call(const Bytecode& bytecode) const;
  void check_class_operand(const Bytecode& bytecode) const;
  void check_handler(const ExceptionHandler& handler) const;

  std::vector<Bytecode> instructions_;
  std::vector<std::uint16_t>
      instruction_numbers_;  // by bci: the 1-based number of the instruction that starts there, or 0
};

// The types at one point of a method. A long or double is followed by its second half.
struct TypeState {
  std::vector<SlotType> locals;
  std::vector<SlotType> stack;
  bool is_this_uninitialized = false;
};

// Its locals are only the arguments.
TypeState make_entry_state(const CheckedCode& code);

// Checks that `bytecode` is valid in `state`, which has all the method's locals, and updates `state` to the state after
// it. Returns whether a local may have changed. The caller checks jumps and handlers.
bool apply_instruction(const CheckedCode& code, const Bytecode& bytecode, TypeState& state);

// The two verification algorithms (JVMS 4.10.1 and 4.10.2).
void check_types_against_stack_map(const CheckedCode& code);
void check_types_by_inference(const CheckedCode& code);

}  // namespace tessera::vm::verifier
