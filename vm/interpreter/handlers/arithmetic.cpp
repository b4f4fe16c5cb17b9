// Moves, constants, arithmetic, conversions and comparisons.
#include "vm/bytecode/java_math.h"
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/runtime/exceptions.h"

namespace tessera::vm::handlers {
namespace {

using Int = std::int32_t;
using Long = std::int64_t;

const Instruction* raise_division_by_zero(const Instruction*, Frame&, Thread& thread) {
  return raise_exception(thread, new_throwable(thread, "ArithmeticException", "/ by zero"));
}

template <class T, auto kOperation>
void execute_unary(const Instruction* pc, Frame& frame, Thread& thread) {
  frame[pc->a] = kOperation(frame[pc->b].get_as<T>());
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

template <class T, auto kOperation, bool kImmediate, bool kDivides = false>
void execute_binary(const Instruction* pc, Frame& frame, Thread& thread) {
  T rhs = kImmediate ? static_cast<T>(pc->c) : frame[pc->c].get_as<T>();
  if (kDivides && !kImmediate && rhs == 0) [[gnu::musttail]]
    return enter_slow_path<raise_division_by_zero>(pc, frame, thread);
  frame[pc->a] = kOperation(frame[pc->b].get_as<T>(), rhs);
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

// `op` is the int form of the opcode.
template <class T, bool kImmediate>
Handler select_numeric_handler(Op op) {
  switch (op) {
    case Op::kIadd: return execute_binary<T, java::compute_sum<T>, kImmediate>;
    case Op::kIsub: return execute_binary<T, java::compute_difference<T>, kImmediate>;
    case Op::kImul: return execute_binary<T, java::compute_product<T>, kImmediate>;
    case Op::kIdiv: return execute_binary<T, java::compute_quotient<T>, kImmediate, std::is_integral_v<T>>;
    case Op::kIrem: return execute_binary<T, java::compute_remainder<T>, kImmediate, std::is_integral_v<T>>;
    default: return kImmediate ? nullptr : execute_unary<T, java::compute_negation<T>>;
  }
}

// A long's shift count is an int, whose slot's high half the mask drops.
template <class T, bool kImmediate>
Handler select_bitwise_handler(Op op) {
  switch (op) {
    case Op::kIshl: return execute_binary<T, java::shift_left<T>, kImmediate>;
    case Op::kIshr: return execute_binary<T, java::shift_right<T>, kImmediate>;
    case Op::kIushr: return execute_binary<T, java::shift_right_unsigned<T>, kImmediate>;
    case Op::kIand: return execute_binary<T, java::compute_and<T>, kImmediate>;
    case Op::kIor: return execute_binary<T, java::compute_or<T>, kImmediate>;
    default: return execute_binary<T, java::compute_xor<T>, kImmediate>;
  }
}

// The opcodes from iadd on are in groups of int, long, float and double, and from ishl on in groups of int and long.
template <bool kImmediate>
Handler select_integer_handler(Op op) {
  if (is_between(op, Op::kIshl, Op::kLxor)) {
    return (op - Op::kIshl) % 2 == 0 ? select_bitwise_handler<Int, kImmediate>(op)
                                     : select_bitwise_handler<Long, kImmediate>(op + -1);
  }
  if (!is_between(op, Op::kIadd, Op::kDneg) || (op - Op::kIadd) % 4 >= 2) return nullptr;
  return (op - Op::kIadd) % 4 == 0 ? select_numeric_handler<Int, kImmediate>(op)
                                   : select_numeric_handler<Long, kImmediate>(op + -1);
}

template <class From, class To>
constexpr Handler kConvert = execute_unary<From, java::convert_value<From, To>>;
template <class T, int kUnordered>
constexpr Handler kCompare = execute_binary<T, java::compare_values<T, kUnordered>, false>;

// In opcode order, from i2l.
constexpr Handler kConversionsAndComparisons[] = {
    kConvert<Int, Long>,        kConvert<Int, float>,         kConvert<Int, double>,       kConvert<Long, Int>,
    kConvert<Long, float>,      kConvert<Long, double>,       kConvert<float, Int>,        kConvert<float, Long>,
    kConvert<float, double>,    kConvert<double, Int>,        kConvert<double, Long>,      kConvert<double, float>,
    kConvert<Int, std::int8_t>, kConvert<Int, std::uint16_t>, kConvert<Int, std::int16_t>, kCompare<Long, 0>,
    kCompare<float, -1>,        kCompare<float, 1>,           kCompare<double, -1>,        kCompare<double, 1>,
};

}  // namespace

void execute_move(const Instruction* pc, Frame& frame, Thread& thread) {
  frame[pc->a] = frame[pc->b];
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

void load_constant(const Instruction* pc, Frame& frame, Thread& thread) {
  frame[pc->a] = pc->c;
  [[gnu::musttail]] return dispatch_instruction(pc + 1, frame, thread);
}

void load_wide_constant(const Instruction* pc, Frame& frame, Thread& thread) {
  frame[pc->a] = pc->cast_to<WideInstruction>().constant;
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<WideInstruction>(), frame, thread);
}

void load_root(const Instruction* pc, Frame& frame, Thread& thread) {
  frame[pc->a] = *pc->cast_to<WideInstruction>().root;
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<WideInstruction>(), frame, thread);
}

Handler select_arithmetic_handler(Op op) {
  if (op >= Op::kI2l) return kConversionsAndComparisons[op - Op::kI2l];
  if (Handler handler = select_integer_handler<false>(op)) return handler;
  return (op - Op::kIadd) % 4 == 2 ? select_numeric_handler<float, false>(op + -2)
                                   : select_numeric_handler<double, false>(op + -3);
}

Handler select_immediate_handler(Op op) { return select_integer_handler<true>(op); }

}  // namespace tessera::vm::handlers
