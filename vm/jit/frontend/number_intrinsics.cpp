// Arithmetic and bit operations.
#include "vm/jit/frontend/intrinsic_call.h"

namespace tessera::vm::jit {
namespace {

using enum Condition;
using enum Opcode;

template <Opcode kOp>
IntrinsicResult expand_operation(const IntrinsicCall& call) {
  return call.builder.add_node(call.graph.create_node(kOp, call.get_result_kind(), call.arguments));
}

template <RoundingMode kMode>
IntrinsicResult expand_round(const IntrinsicCall& call) {
  Node* node = call.graph.create_node(kRound, Kind::kDouble, call.arguments);
  node->value = static_cast<std::int64_t>(kMode);
  return call.builder.add_node(node);
}

template <Condition kSelectsFirst>
IntrinsicResult expand_min_max(const IntrinsicCall& call) {
  if (is_floating(call.get_result_kind())) return std::nullopt;
  return call.builder.add_select({kSelectsFirst, call[0], call[1]}, call[0], call[1]);
}

IntrinsicResult expand_abs(const IntrinsicCall& call) {
  const Kind kind = call.get_result_kind();
  if (is_floating(kind)) return expand_operation<kAbs>(call);
  return call.builder.add_select({kLess, call[0], call.graph.get_constant(kind, 0)},
                                 call.builder.add_node(kNeg, kind, {call[0]}), call[0]);
}

IntrinsicResult expand_check_index(const IntrinsicCall& call) {
  if (!call.may_guard()) return std::nullopt;
  call.add_guard({kGreaterEqual, call[1], call.graph.get_constant(call[1]->kind, 0)});
  call.add_guard({kBelow, call[0], call[1]});
  return call[0];
}

// clang-format off
constexpr Intrinsic kIntrinsics[] = {
  {"java/lang/Math", "sqrt", "", expand_operation<kSqrt>},
  {"java/lang/StrictMath", "sqrt", "", expand_operation<kSqrt>},
  {"java/lang/Math", "abs", "", expand_abs},
  {"java/lang/Math", "min", "", expand_min_max<kLessEqual>},
  {"java/lang/Math", "max", "", expand_min_max<kGreaterEqual>},
  {"java/lang/Math", "rint", "", expand_round<RoundingMode::kNearest>},
  {"java/lang/Math", "floor", "", expand_round<RoundingMode::kDown>},
  {"java/lang/Math", "ceil", "", expand_round<RoundingMode::kUp>},
  {"java/lang/Math", "multiplyHigh", "", expand_operation<kMulHigh>},
  {"java/lang/Float", "floatToRawIntBits intBitsToFloat", "", expand_operation<kBitCast>},
  {"java/lang/Double", "doubleToRawLongBits longBitsToDouble", "", expand_operation<kBitCast>},
  {"java/lang/Integer", "numberOfLeadingZeros", "", expand_operation<kLeadingZeros>},
  {"java/lang/Integer", "numberOfTrailingZeros", "", expand_operation<kTrailingZeros>},
  {"java/lang/Integer", "compare", "", expand_operation<kCompare>},
  {"java/lang/Integer", "bitCount", "", expand_operation<kBitCount>},
  {"java/lang/Integer", "reverseBytes", "", expand_operation<kReverseBytes>},
  {"java/lang/Long", "numberOfLeadingZeros", "", expand_operation<kLeadingZeros>},
  {"java/lang/Long", "numberOfTrailingZeros", "", expand_operation<kTrailingZeros>},
  {"java/lang/Long", "compare", "", expand_operation<kCompare>},
  {"java/lang/Long", "bitCount", "", expand_operation<kBitCount>},
  {"java/lang/Long", "reverseBytes", "", expand_operation<kReverseBytes>},
  {"jdk/internal/util/Preconditions", "checkIndex", "", expand_check_index},
};
// clang-format on

}  // namespace

constinit const std::span<const Intrinsic> kNumberIntrinsics = kIntrinsics;

}  // namespace tessera::vm::jit
