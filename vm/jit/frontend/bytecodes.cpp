// Dispatches on the opcode, and parses the bytecodes that access no object.
#include <algorithm>
#include <format>

#include "vm/jit/frontend/parser.h"
#include "vm/jit/runtime/leaf_calls.h"
#include "vm/linking/constants.h"
#include "vm/linking/resolution.h"
#include "vm/runtime/boxing.h"

namespace tessera::vm::jit {
namespace {

Kind to_kind(char type) { return jit::to_kind(static_cast<Type>(type)); }

Opcode to_ir_opcode(Op op) {
  using enum Opcode;
  constexpr Opcode kForFourTypes[] = {kAdd, kSub, kMul, kDiv, kRem, kNeg};
  constexpr Opcode kForTwoTypes[] = {kShl, kShr, kUshr, kAnd, kOr, kXor};
  return op <= Op::kDneg ? kForFourTypes[(op - Op::kIadd) / 4] : kForTwoTypes[(op - Op::kIshl) / 2];
}

}  // namespace

void Parser::parse_bytecode() {
  const Op op = bytecode_.op;
  const int operand = bytecode_.operand;
  if (bytecode_.is_load()) return push_operand(slots_[operand]);
  if (bytecode_.is_store()) {
    slots_[operand] = pop_operand(jit::to_kind(bytecode_.get_local_type()));
    return;
  }
  if (op <= Op::kLdc2W) return parse_constant();
  if (op <= Op::kSaload) return parse_element_load();
  if (op <= Op::kSastore) return parse_element_store();
  if (op <= Op::kSwap) return parse_stack_operation();
  if (op <= Op::kI2s) return parse_arithmetic();
  if (op <= Op::kDcmpg) return parse_comparison();
  if (op <= Op::kIfle) {
    return parse_conditional(
        {static_cast<Condition>(op - Op::kIfeq), pop_operand(Kind::kInt), graph_.get_int_constant(0)});
  }
  if (op <= Op::kIfAcmpne) {
    Node* right = pop_operand(op <= Op::kIfIcmple ? Kind::kInt : Kind::kRef);
    return parse_conditional({static_cast<Condition>((op - Op::kIfIcmpeq) % 6), pop_operand(right->kind), right});
  }
  if (bytecode_.is_switch()) return parse_switch();
  if (bytecode_.is_return())
    return add_return(op == Op::kReturn ? nullptr : pop_operand(to_kind(get_op_info(op).effect[0])));
  if (is_between(op, Op::kGetstatic, Op::kPutfield)) return parse_field_access();
  if (bytecode_.is_invoke()) return parse_call();

  switch (op) {
    case Op::kGoto: return jump_to_step(step_->successors[0]);
    case Op::kIfnull:
    case Op::kIfnonnull:
      return parse_conditional(
          {static_cast<Condition>(op - Op::kIfnull), pop_operand(Kind::kRef), graph_.get_null_constant()});
    case Op::kCheckcast:
    case Op::kInstanceof: return parse_type_test();
    case Op::kNew:
    case Op::kNewarray:
    case Op::kAnewarray:
    case Op::kMultianewarray: return parse_allocation();
    default: break;
  }

  Node* object = pop_operand(Kind::kRef);
  if (op == Op::kMonitorexit) {
    add_guard({Condition::kNotEqual, object, graph_.get_null_constant()}, DeoptReason::kFailedCheck);
    builder_.add_node(Opcode::kMonitorExit, Kind::kVoid, {object})->state = get_state_before();
    return;
  }
  check_non_null(object);
  if (op == Op::kArraylength) return push_operand(builder_.add_array_length(object));
  if (op == Op::kAthrow) return throw_exception(object);
  add_safepoint(graph_.create_node(Opcode::kMonitorEnter, Kind::kVoid, {object}));
}

void Parser::parse_constant() {
  const Op op = bytecode_.op;
  auto push_number = [&](Kind kind, Value value) {
    push_operand(graph_.get_constant(kind, value.get_as<std::int64_t>()));
  };
  if (op == Op::kNop) return;
  if (op == Op::kAconstNull) return push_operand(graph_.get_null_constant());
  if (op == Op::kSipush) return push_operand(graph_.get_int_constant(bytecode_.operand));
  if (op <= Op::kLconst1) return push_operand(graph_.get_long_constant(op - Op::kLconst0));
  if (op <= Op::kFconst2) return push_number(Kind::kFloat, static_cast<float>(op - Op::kFconst0));
  if (op <= Op::kDconst1) return push_number(Kind::kDouble, static_cast<double>(op - Op::kDconst0));

  Class* holder = method_->holder;
  const unsigned index = bytecode_.operand;
  const Tag tag = holder->pool.get_tag(index);
  const Type type = get_ldc_type(holder->pool, index);
  if (tag >= Tag::kInteger && tag <= Tag::kDouble)
    return push_number(jit::to_kind(type), holder->pool.get_number(index));
  if (find_resolved_entry<void>(*holder, index) == nullptr) return add_trap(DeoptReason::kUnlinked);
  if (tag == Tag::kClass)
    return push_operand(builder_.compilation.get_mirror_constant(find_resolved_entry<Class>(*holder, index)));
  const Ref* slot = find_resolved_entry<Ref>(*holder, index);
  if (type == Type::kRef) return push_operand(builder_.compilation.get_object_constant(slot, holder));
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a primitive constant resolves to its wrapper
  push_number(jit::to_kind(type), unbox_object(builder_.compilation.thread, *slot)->value);
}

void Parser::parse_stack_operation() {
  const Shuffle shuffle = get_shuffle(bytecode_.op);
  Node* popped[4];
  stack_top_ -= shuffle.popped_count;
  std::copy_n(&slots_[stack_top_], shuffle.popped_count, popped);
  for (const char digit : shuffle.pushed_order) slots_[stack_top_++] = popped[digit - '0'];
}

void Parser::parse_arithmetic() {
  const Op op = bytecode_.op;
  if (op == Op::kIinc) {
    if (slots_[bytecode_.operand] == nullptr)
      throw Bailout{std::format("iinc of local variable {}, which has no value", bytecode_.operand)};
    slots_[bytecode_.operand] = builder_.add_binary(Opcode::kAdd, slots_[bytecode_.operand], bytecode_.second_operand);
    return;
  }
  const std::string_view operands = get_op_info(op).get_popped_types();
  const Kind kind = to_kind(get_op_info(op).get_pushed_types()[0]);
  Node* right = pop_operand(to_kind(operands.back()));
  if (op >= Op::kI2b) return push_operand(builder_.add_narrowing(right, static_cast<Type>("BCS"[op - Op::kI2b])));
  if (op >= Op::kI2l) return push_operand(builder_.add_conversion(right, kind));
  const Opcode operation = to_ir_opcode(op);
  if (operation == Opcode::kNeg) return push_operand(builder_.add_node(operation, kind, {right}));

  Node* left = pop_operand(kind);
  if (operation == Opcode::kRem && kind == Kind::kFloat) {
    return push_operand(builder_.add_leaf_call(leaves::compute_float_remainder, kind, {left, right}, Node::kReadOnly));
  }
  if (operation == Opcode::kRem && kind == Kind::kDouble) {
    return push_operand(builder_.add_leaf_call(leaves::compute_double_remainder, kind, {left, right}, Node::kReadOnly));
  }
  if (is_integral(kind) && (operation == Opcode::kDiv || operation == Opcode::kRem)) {
    add_check({Condition::kNotEqual, right, graph_.get_constant(kind, 0)}, CheckError::kDivision);
  }
  push_operand(builder_.add_binary(operation, left, right));
}

}  // namespace tessera::vm::jit
