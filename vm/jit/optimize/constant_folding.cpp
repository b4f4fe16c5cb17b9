// Evaluates operations on constants, and replaces others by cheaper ones.
#include <bit>

#include "vm/jit/optimize/simplifier.h"
#include "vm/metadata/class.h"

namespace tessera::vm::jit {
namespace {

using enum Opcode;

unsigned get_bit_width(Kind kind) { return kind == Kind::kLong ? 64 : 32; }

// The caller truncates an int's result.
std::optional<std::int64_t> evaluate_operation(Opcode op, Kind kind, std::int64_t left, std::int64_t right) {
  const auto unsigned_left = static_cast<std::uint64_t>(left);
  const unsigned shift_count = right & (get_bit_width(kind) - 1);
  switch (op) {
    case kAdd: return unsigned_left + right;
    case kSub: return unsigned_left - right;
    case kMul: return unsigned_left * right;
    case kAnd: return left & right;
    case kOr: return left | right;
    case kXor: return left ^ right;
    case kShl: return unsigned_left << shift_count;
    case kShr: return left >> shift_count;
    case kUshr: return (kind == Kind::kInt ? static_cast<std::uint32_t>(left) : unsigned_left) >> shift_count;
    case kMulHigh: return static_cast<std::int64_t>(static_cast<__int128>(left) * right >> 64);
    case kDiv: return right == 0 || right == -1 ? std::nullopt : std::optional(left / right);
    case kRem: return right == 0 || right == -1 ? std::nullopt : std::optional(left % right);
    default: return std::nullopt;
  }
}

bool is_commutative(Opcode op) { return op == kAdd || (op >= kMul && op <= kXor); }

}  // namespace

Node* Simplifier::fold_node(Node* node) {
  Node* first_input = node->inputs.empty() ? nullptr : node->inputs[0];
  switch (node->op) {
    case kConvert:
    case kNarrow:
    case kBitCast: return fold_conversion(node);
    case kSelect: return node->inputs[2] == node->inputs[3] ? node->inputs[2] : nullptr;
    case kNeg:
      return first_input->is_constant() && is_integral(node->kind) ? add_binary(kMul, first_input, -1) : nullptr;
    case kLength:
      if (first_input->is_op(kNewArray)) return resolve_replacement(first_input->inputs[0]);
      if (!first_input->is_object_constant() || !first_input->ref_type.klass->is_array()) return nullptr;
      return graph_.get_int_constant(first_input->get_constant_object().get_length());
    case kClassOf:
      return compute_type(first_input).is_exact ? graph_.get_address_constant(compute_type(first_input).klass)
                                                : nullptr;
    case kCompare: return nullptr;
    default: return is_integral(node->kind) && node->inputs.size() == 2 ? fold_integers(node) : nullptr;
  }
}

Node* Simplifier::fold_integers(Node* node) {
  Node*& left = node->inputs[0];
  Node*& right = node->inputs[1];
  if (left->is_constant() && right->is_constant()) {
    if (auto result = evaluate_operation(node->op, node->kind, left->value, right->value)) {
      return graph_.get_constant(node->kind, *result);
    }
  }
  if (left->is_constant() && is_commutative(node->op)) std::swap(left, right);
  if (right->is_constant()) return fold_with_constant(node, left, right->value);
  if (left == right && (node->is_op(kSub) || node->is_op(kXor))) return graph_.get_constant(node->kind, 0);
  if (left == right && (node->is_op(kAnd) || node->is_op(kOr))) return left;
  return nullptr;
}

Node* Simplifier::fold_with_constant(Node* node, Node* left, std::int64_t right) {
  const auto bits = static_cast<std::uint64_t>(right);
  if (is_commutative(node->op) && left->op == node->op && left->inputs[1]->is_constant()) {
    return add_binary(node->op, resolve_replacement(left->inputs[0]),
                      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a commutative operation always has a value
                      *evaluate_operation(node->op, node->kind, left->inputs[1]->value, right));
  }
  switch (node->op) {
    case kAdd:
    case kOr:
    case kXor: return right == 0 ? left : nullptr;
    case kSub: return add_binary(kAdd, left, static_cast<std::int64_t>(-bits));
    case kMul:
      if (right == 0) return node->inputs[1];
      return std::has_single_bit(bits) ? add_binary(kShl, left, std::countr_zero(bits)) : nullptr;
    case kAnd:
      if (right == 0) return node->inputs[1];
      return right == -1 || (std::has_single_bit(bits + 1) && compute_range(left).is_within({0, right})) ? left
                                                                                                         : nullptr;
    case kShl:
    case kShr:
    case kUshr: return (right & (get_bit_width(node->kind) - 1)) == 0 ? left : nullptr;
    case kDiv: return divide_by_constant(left, right);
    case kRem: {
      if (right > 0 && std::has_single_bit(bits) && compute_range(left).low >= 0)
        return add_binary(kAnd, left, right - 1);
      Node* quotient = divide_by_constant(left, right);
      return quotient != nullptr ? add_binary(kSub, left, add_binary(kMul, quotient, right)) : nullptr;
    }
    default: return nullptr;
  }
}

// Multiplies by the reciprocal, as in Granlund and Montgomery, "Division by Invariant Integers using Multiplication".
Node* Simplifier::divide_by_constant(Node* dividend, std::int64_t divisor) {
  const unsigned bit_count = get_bit_width(dividend->kind);
  if (divisor == 0 || divisor == (bit_count == 64 ? INT64_MIN : INT32_MIN)) return nullptr;
  if (divisor < 0) return add_node(kNeg, dividend->kind, {divide_by_constant(dividend, -divisor)});
  if (divisor == 1) return dividend;

  const unsigned ceil_log2 = std::bit_width(static_cast<std::uint64_t>(divisor - 1));
  Node* sign = compute_range(dividend).low >= 0 ? graph_.get_constant(dividend->kind, 0)
                                                : add_binary(kShr, dividend, bit_count - 1);
  if (std::has_single_bit(static_cast<std::uint64_t>(divisor))) {
    return add_binary(kShr, add_binary(kAdd, dividend, add_binary(kUshr, sign, bit_count - ceil_log2)), ceil_log2);
  }
  // This has `bit_count` bits, so for a long it overflows, and adding the dividend compensates for that.
  const auto reciprocal =
      static_cast<std::int64_t>((static_cast<unsigned __int128>(1) << (bit_count + ceil_log2 - 1)) / divisor + 1);
  Node* floor_quotient = nullptr;
  if (bit_count == 32) {
    floor_quotient =
        add_conversion(add_binary(kShr, add_binary(kMul, add_conversion(dividend, Kind::kLong), reciprocal),
                                  bit_count + ceil_log2 - 1),
                       Kind::kInt);
  } else {
    floor_quotient =
        add_binary(kShr, add_binary(kAdd, add_binary(kMulHigh, dividend, reciprocal), dividend), ceil_log2 - 1);
  }
  return add_binary(kSub, floor_quotient, sign);
}

Node* Simplifier::fold_conversion(Node* node) {
  Node* input = node->inputs[0];
  if (node->is_op(kBitCast)) {
    if (input->is_op(kBitCast)) return resolve_replacement(input->inputs[0]);
    return input->is_constant() ? graph_.get_constant(node->kind, input->value) : nullptr;
  }
  if (node->is_op(kNarrow)) {
    if (compute_range(input).is_within(get_type_range(node->type))) return input;
    if (!input->is_constant()) return nullptr;
    const Value int_value(static_cast<std::int32_t>(input->value));
    return dispatch_on_type(node->type, [&]<class T>(std::type_identity<T>) {
      return graph_.get_int_constant(Value(int_value.get_as<T>()).template get_as<std::int32_t>());
    });
  }
  if (!is_integral(input->kind)) return nullptr;
  if (input->is_constant()) {
    if (is_integral(node->kind)) return graph_.get_constant(node->kind, input->value);
    const Value number =
        node->kind == Kind::kFloat ? Value(static_cast<float>(input->value)) : Value(static_cast<double>(input->value));
    return graph_.get_constant(node->kind, number.get_as<std::int64_t>());
  }
  const bool undoes_widening =
      node->kind == Kind::kInt && input->is_op(kConvert) && input->inputs[0]->kind == Kind::kInt;
  return undoes_widening ? resolve_replacement(input->inputs[0]) : nullptr;
}

}  // namespace tessera::vm::jit
