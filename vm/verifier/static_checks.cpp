// The static constraints on code (JVMS 4.9.1), which need no type analysis.

#include <format>

#include "vm/classfile/versions.h"
#include "vm/metadata/descriptors.h"
#include "vm/verifier/method_checks.h"

namespace tessera::vm::verifier {
namespace {

constexpr std::string_view kBadEntryMessage = "Illegal type at constant pool entry";

}  // namespace

CheckedCode::CheckedCode(const Hierarchy& hierarchy, const Method& method)
    : hierarchy(hierarchy), method(method), instruction_numbers_(method.bytecode.size()) {
  instructions_.reserve(instruction_numbers_.size() / 2);
  for (int bci = 0; bci < std::ssize(instruction_numbers_); bci = instructions_.back().next_bci) {
    instructions_.push_back(decode_bytecode(method.bytecode, bci));
    instruction_numbers_[bci] = instructions_.size();
  }
  for (const Bytecode& bytecode : instructions_) check_operands(bytecode);
  for (const ExceptionHandler& handler : method.handlers) check_handler(handler);
}

void CheckedCode::throw_verify_error(int bci, std::string_view message, std::string_view reason) const {
  std::string full_message =
      std::format("{}\nException Details:\n  Location:\n    {}.{}{} @{}: {}\n", message, method.holder->name,
                  method.name, method.descriptor, bci, get_op_info(static_cast<Op>(method.bytecode[bci])).name);
  if (!reason.empty()) full_message += std::format("  Reason:\n    {}\n", reason);
  throw BadClassFile{full_message, "VerifyError"};
}

void CheckedCode::check_type_count(std::size_t type_count) const {
  constexpr std::size_t kMaxTypeCount = 1 << 24;
  if (type_count > kMaxTypeCount)
    throw_verify_error(
        0, std::format("Method is too complex to verify: type count {} exceeds {}", type_count, kMaxTypeCount));
}

SlotType CheckedCode::get_catch_type(const ExceptionHandler& handler) const {
  return handler.catch_class_index != 0 ? hierarchy.get_class_entry_type(handler.catch_class_index)
                                        : SlotType::make_class_type(kThrowableName);
}

void CheckedCode::check_operands(const Bytecode& bytecode) const {
  const Op op = bytecode.op;
  bytecode.for_each_target([&](int target) {
    if (find_instruction(target) == nullptr) throw_verify_error(bytecode.bci, "Illegal target of jump or branch");
  });
  if ((op == Op::kJsr || op == Op::kRet) && method.holder->major_version >= kJava7) {
    throw_verify_error(bytecode.bci, "Bad instruction", "This class file version has no subroutines.");
  }
  for (int bci = bytecode.bci + 1; bytecode.is_switch() && bci % 4 != 0; ++bci) {
    if (method.bytecode[bci] != 0 && method.holder->major_version < kJava7) {
      throw_verify_error(bytecode.bci, "Nonzero padding byte in lookupswitch or tableswitch");
    }
  }
  if (bool is_typed = bytecode.is_load() || bytecode.is_store(); is_typed || op == Op::kIinc || op == Op::kRet) {
    if (bytecode.operand + (is_typed ? get_type_slot_count(bytecode.get_local_type()) : 1) > method.max_locals) {
      throw_verify_error(bytecode.bci, "Illegal local variable number");
    }
  } else if (bytecode.is_invoke()) {
    check_call(bytecode);
  } else if (is_between(op, Op::kGetstatic, Op::kPutfield)) {
    const ConstantPool& pool = method.holder->pool;
    // An array class has no fields, so where this accepts one, resolution fails.
    bool allows_array_owner = op < Op::kGetfield || method.holder->major_version < kJava7;
    if (pool.get_tag(bytecode.operand) != Tag::kFieldRef ||
        (!allows_array_owner && pool.get_text(pool.get_first_operand(bytecode.operand)).starts_with('['))) {
      throw_verify_error(bytecode.bci, kBadEntryMessage);
    }
  } else if (op == Op::kLdc) {
    check_constant(bytecode);
  } else if (op == Op::kNew || op == Op::kAnewarray || op == Op::kMultianewarray || op == Op::kCheckcast ||
             op == Op::kInstanceof) {
    check_class_operand(bytecode);
  } else if (op == Op::kNewarray) {
    if (bytecode.operand < 4 || bytecode.operand > 11) throw_verify_error(bytecode.bci, "Illegal primitive array type");
  } else if (op == Op::kLookupswitch) {
    for (int index = 1; index < bytecode.second_operand; ++index) {
      if (bytecode.get_switch_case(index - 1).key >= bytecode.get_switch_case(index).key) {
        throw_verify_error(bytecode.bci, "Bad lookupswitch instruction", "The keys are not in order.");
      }
    }
  }
}

void CheckedCode::check_constant(const Bytecode& bytecode) const {
  const ConstantPool& pool = method.holder->pool;
  Tag tag = pool.get_tag(bytecode.operand);
  bool is_loadable =
      (tag >= Tag::kInteger && tag <= Tag::kString) || (tag >= Tag::kMethodHandle && tag <= Tag::kDynamic);
  if (!is_loadable || (tag == Tag::kClass && method.holder->major_version < kJava5) ||
      is_wide(get_ldc_type(pool, bytecode.operand)) != (static_cast<Op>(bytecode.start[0]) == Op::kLdc2W)) {
    throw_verify_error(bytecode.bci, kBadEntryMessage);
  }
}

void CheckedCode::check_call(const Bytecode& bytecode) const {
  const ConstantPool& pool = method.holder->pool;
  const Op op = bytecode.op;
  Tag tag = pool.get_tag(bytecode.operand);
  Tag expected_tag = op == Op::kInvokedynamic     ? Tag::kInvokeDynamic
                     : op == Op::kInvokeinterface ? Tag::kInterfaceMethodRef
                                                  : Tag::kMethodRef;
  bool allows_interface_owner =
      (op == Op::kInvokestatic || op == Op::kInvokespecial) && method.holder->major_version >= kJava8;
  if (tag != expected_tag && !(allows_interface_owner && tag == Tag::kInterfaceMethodRef))
    throw_verify_error(bytecode.bci, kBadEntryMessage);

  auto [name, descriptor] = pool.get_member(bytecode.operand);
  if (name.starts_with('<') && (op != Op::kInvokespecial || name != "<init>" || !descriptor.ends_with(")V"))) {
    throw_verify_error(bytecode.bci, "Illegal call to internal method");
  }
  if (op == Op::kInvokeinterface &&
      static_cast<unsigned>(bytecode.second_operand) != count_parameter_slots(descriptor) + 1) {
    throw_verify_error(bytecode.bci, "Inconsistent args count operand in invokeinterface");
  }
  if (op >= Op::kInvokeinterface && (bytecode.start[4] != 0 || (op == Op::kInvokedynamic && bytecode.start[3] != 0))) {
    throw_verify_error(bytecode.bci, "The reserved operand bytes must be zero");
  }
}

void CheckedCode::check_class_operand(const Bytecode& bytecode) const {
  if (method.holder->pool.get_tag(bytecode.operand) != Tag::kClass) throw_verify_error(bytecode.bci, kBadEntryMessage);
  unsigned dimension_count = hierarchy.get_class_entry_type(bytecode.operand).get_dimension_count();
  if (bytecode.op == Op::kNew && dimension_count > 0) throw_verify_error(bytecode.bci, "Illegal new instruction");
  if (bytecode.op == Op::kAnewarray && dimension_count >= kMaxDimensions) {
    throw_verify_error(bytecode.bci, "Illegal anewarray instruction, array has more than 255 dimensions");
  }
  if (bytecode.op == Op::kMultianewarray &&
      (bytecode.second_operand == 0 || static_cast<unsigned>(bytecode.second_operand) > dimension_count)) {
    throw_verify_error(bytecode.bci, "Illegal dimension in multianewarray instruction");
  }
}

void CheckedCode::check_handler(const ExceptionHandler& handler) const {
  bool is_end_valid = handler.end_bci == instruction_numbers_.size() || find_instruction(handler.end_bci) != nullptr;
  if (find_instruction(handler.start_bci) == nullptr || !is_end_valid ||
      find_instruction(handler.handler_bci) == nullptr) {
    throw BadClassFile{std::format("Illegal exception table range or handler in {}", method.format_name())};
  }
  // In later versions, it is the handler's stack map frame that exceeds max_stack.
  if (method.max_stack == 0 && method.holder->major_version < kJava7)
    throw_verify_error(handler.handler_bci, "Operand stack overflow");
  if (!hierarchy.is_assignable(get_catch_type(handler), SlotType::make_class_type(kThrowableName))) {
    throw_verify_error(handler.handler_bci, "Catch type is not a subclass of Throwable");
  }
}

}  // namespace tessera::vm::verifier
