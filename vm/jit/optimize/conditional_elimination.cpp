// Conditional elimination: evaluates tests from the types, ranges and dominating tests of their operands. This removes
// null checks, casts and repeated range checks.
#include <algorithm>

#include "vm/jit/optimize/simplifier.h"
#include "vm/jit/options/flags.h"
#include "vm/runtime/objects.h"

namespace tessera::vm::jit {
namespace {

using enum Condition;

// A comparison holds for a set of the five ways in which two integers can relate, signed and unsigned.
enum Relation : unsigned {
  kIdentical = 1,
  kLessBelow = 2,
  kLessAbove = 4,
  kGreaterBelow = 8,
  kGreaterAbove = 16,
  kAny = 31
};

unsigned get_relations(Condition condition) {
  constexpr unsigned kRelationsByConditionPair[] = {kIdentical, kLessBelow | kLessAbove, kGreaterBelow | kGreaterAbove,
                                                    kLessBelow | kGreaterBelow, kLessAbove | kGreaterAbove};
  const auto condition_index = static_cast<unsigned>(condition);
  return kRelationsByConditionPair[condition_index / 2] ^ (condition_index % 2 != 0 ? unsigned{kAny} : 0U);
}

unsigned compute_possible_relations(ValueRange left, ValueRange right) {
  unsigned relations = kAny;
  if (left.low >= right.high) relations &= ~get_relations(kLess);
  if (left.high <= right.low) relations &= ~get_relations(kGreater);
  if (left.high < right.low || left.low > right.high) relations &= ~kIdentical;
  // The signed and unsigned orders differ exactly when the signs do.
  if (left.low >= 0 || right.high < 0) relations &= ~kLessAbove;
  if (left.high < 0 || right.low >= 0) relations &= ~kGreaterBelow;
  if (left.high < 0 && right.low >= 0) relations &= ~kLessBelow;
  if (left.low >= 0 && right.high < 0) relations &= ~kGreaterAbove;
  return relations;
}

ValueRange get_full_range(Kind kind) { return get_type_range(kind == Kind::kLong ? Type::kLong : Type::kInt); }

void constrain_range(ValueRange& range, Condition condition, ValueRange bound) {
  const bool is_bounds_check = bound.low >= 0 && (condition == kBelow || condition == kBelowEqual);
  if (is_bounds_check) range.low = std::max<std::int64_t>(range.low, 0);
  if (condition == kEqual || condition == kLessEqual || is_bounds_check) range.high = std::min(range.high, bound.high);
  if (condition == kEqual || condition == kGreaterEqual) range.low = std::max(range.low, bound.low);
  if ((condition == kLess || (is_bounds_check && condition == kBelow)) && bound.high != INT64_MIN) {
    range.high = std::min(range.high, bound.high - 1);
  }
  if (condition == kGreater && bound.low != INT64_MAX) range.low = std::max(range.low, bound.low + 1);
}

bool is_verified_type(const Class* type) { return !type->get_element_class()->is_interface(); }

}  // namespace

ValueRange get_type_range(Type type) {
  switch (type) {
    case Type::kBoolean: return {0, 1};
    case Type::kByte: return {INT8_MIN, INT8_MAX};
    case Type::kChar: return {0, UINT16_MAX};
    case Type::kShort: return {INT16_MIN, INT16_MAX};
    case Type::kLong: return {INT64_MIN, INT64_MAX};
    default: return {INT32_MIN, INT32_MAX};
  }
}

void Simplifier::add_fact(Test test) {
  if (test.left->is_constant()) return;
  if (test.left->facts == nullptr) nodes_with_facts_.push_back(test.left);
  test.left->facts = graph_.make_object<Fact>(Fact{block_, test.condition, test.right, test.left->facts});
}

void Simplifier::record_test(Test test) {
  if (is_floating(test.left->kind)) return;
  add_fact(test);
  if (!test.is_type_test()) add_fact(test.to_commuted());
}

RefType Simplifier::compute_type(const Node* node) const {
  RefType type = node->ref_type;
  for_each_fact(node, [&](const Fact& fact) {
    if (fact.condition == kInstance || (fact.condition == kNotEqual && fact.operand->is_constant(0))) {
      type.is_non_null = true;
    }
    if ((fact.condition != kInstance && fact.condition != kCastable) || !fact.operand->is_op(Opcode::kClass)) return;
    Class* tested_class = fact.operand->klass;
    if (fact.operand->has_flag(Node::kExact)) {
      type.klass = tested_class;
      type.is_exact = true;
    } else if (!type.is_exact && is_verified_type(tested_class) &&
               (type.klass == nullptr || tested_class->is_subtype_of(type.klass))) {
      type.klass = tested_class;
    }
  });
  return type;
}

ValueRange Simplifier::compute_range(const Node* node, int depth) const {
  if (node->is_constant()) return {node->value, node->value};
  ValueRange range = compute_operation_range(node, depth);
  for_each_fact(node, [&](const Fact& fact) {
    constrain_range(
        range, fact.condition,
        fact.operand->is_constant() ? compute_range(fact.operand) : compute_operation_range(fact.operand, 0));
  });
  return range;
}

ValueRange Simplifier::compute_operation_range(const Node* node, int depth) const {
  const ValueRange full_range = get_full_range(node->kind);
  if (node->is_op(Opcode::kLength)) return {0, kMaxArrayLength};
  if (node->is_op(Opcode::kLoad) || node->is_op(Opcode::kNarrow)) return get_type_range(node->type);
  if (node->is_op(Opcode::kCall) && node->type == Type::kBoolean) return {0, 1};
  if (node->is_op(Opcode::kCompare)) return {-1, 1};
  if (node->is_op_in_range(Opcode::kLeadingZeros, Opcode::kBitCount)) return {0, 64};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): zero is a phi without a type
  if (node->is_op(Opcode::kPhi)) return node->type != Type{} ? get_type_range(node->type) : full_range;
  if (depth == 0 || node->inputs.empty()) return full_range;

  auto get_input_range = [&](unsigned index) {
    return compute_range(resolve_replacement(node->inputs[index]), depth - 1);
  };
  if (node->is_op(Opcode::kSelect)) {
    return {std::min(get_input_range(2).low, get_input_range(3).low),
            std::max(get_input_range(2).high, get_input_range(3).high)};
  }
  if (node->is_op(Opcode::kConvert) && is_integral(node->inputs[0]->kind)) {
    return get_input_range(0).is_within(full_range) ? get_input_range(0) : full_range;
  }
  if (node->is_op(Opcode::kAnd)) {
    const ValueRange left = get_input_range(0);
    const ValueRange right = get_input_range(1);
    if (left.low < 0 && right.low < 0) return full_range;
    return {0, std::min(left.low >= 0 ? left.high : full_range.high, right.low >= 0 ? right.high : full_range.high)};
  }
  if (!node->is_op_in_range(Opcode::kAdd, Opcode::kUshr) || !node->inputs.back()->is_constant()) return full_range;
  const std::int64_t right = node->inputs.back()->value;
  const unsigned shift_count = right & (node->kind == Kind::kLong ? 63 : 31);
  if (node->is_op(Opcode::kShr)) return {get_input_range(0).low >> shift_count, get_input_range(0).high >> shift_count};
  if (node->is_op(Opcode::kUshr) && shift_count != 0) return {0, full_range.high >> (shift_count - 1)};
  if (node->is_op(Opcode::kAdd) && node->kind == Kind::kInt) {
    const ValueRange left = get_input_range(0);
    const ValueRange sum{left.low + right, left.high + right};
    if (sum.is_within(full_range)) return sum;
  }
  return full_range;
}

void Simplifier::canonicalize_test(Test& test) {
  if (test.is_type_test()) return;
  if (test.left->is_constant() && !test.right->is_constant()) test = test.to_commuted();
  Node* left = test.left;
  if (left->kind != Kind::kInt || !test.right->is_constant()) return;
  // The sign of a three-way comparison is the comparison itself.
  if (left->is_op(Opcode::kCompare) && is_integral(left->inputs[0]->kind) && test.right->is_constant(0) &&
      test.condition <= kLessEqual) {
    test = {test.condition, resolve_replacement(left->inputs[0]), resolve_replacement(left->inputs[1])};
    return canonicalize_test(test);
  }
  // A test of a materialized boolean is the original test.
  if (left->is_op(Opcode::kSelect) && left->inputs[2]->is_constant() && left->inputs[3]->is_constant()) {
    const std::optional<bool> if_true = evaluate_integer_test({test.condition, left->inputs[2], test.right});
    if (if_true && if_true != evaluate_integer_test({test.condition, left->inputs[3], test.right})) {
      test = *if_true ? Test::from_node(left) : Test::from_node(left).to_negated();
    }
  }
}

std::optional<bool> Simplifier::evaluate_test(Test& test) {
  canonicalize_test(test);
  if (test.is_type_test()) return evaluate_type_test(test);
  if (test.left->kind == Kind::kRef) return evaluate_reference_test(test);
  if (is_floating(test.left->kind) || !*flags::FoldConstants) return std::nullopt;
  return evaluate_integer_test(test);
}

std::optional<bool> Simplifier::evaluate_integer_test(Test test) const {
  unsigned relations = test.left == test.right
                           ? kIdentical
                           : compute_possible_relations(compute_range(test.left), compute_range(test.right));
  for_each_fact(test.left, [&](const Fact& fact) {
    if (fact.operand == test.right) relations &= get_relations(fact.condition);
  });
  if ((relations & ~get_relations(test.condition)) == 0) return true;
  if ((relations & get_relations(test.condition)) == 0) return false;
  return std::nullopt;
}

std::optional<bool> Simplifier::evaluate_reference_test(Test test) const {
  std::optional<bool> is_same;
  auto is_allocation = [](const Node* node) { return node->is_op(Opcode::kNew) || node->is_op(Opcode::kNewArray); };
  if (test.left == test.right) {
    is_same = true;
  } else if (test.left->is_constant() && test.right->is_constant()) {
    is_same = test.left->value != 0 && test.right->value != 0 &&
              test.left->get_constant_object() == test.right->get_constant_object();
  } else if (test.right->is_constant(0) && !*flags::EliminateNullChecks) {
    return std::nullopt;
  } else if ((test.right->is_constant(0) && compute_type(test.left).is_non_null) ||
             (is_allocation(test.left) && (is_allocation(test.right) || test.right->is_constant()))) {
    is_same = false;
  } else {
    for_each_fact(test.left, [&](const Fact& fact) {
      if (fact.operand == test.right && fact.condition <= kNotEqual) is_same = fact.condition == kEqual;
    });
  }
  if (!is_same) return std::nullopt;
  return *is_same == (test.condition == kEqual);
}

std::optional<bool> Simplifier::evaluate_type_test(Test& test) const {
  const bool is_negative = static_cast<unsigned>(test.condition) % 2 != 0;
  const Test positive_test = is_negative ? test.to_negated() : test;
  const bool null_passes = positive_test.condition != kInstance;
  if (test.left->is_constant(0)) return null_passes != is_negative;

  const RefType type = compute_type(test.left);
  std::optional<bool> matches;  // for a non-null object
  if (positive_test.condition == kStorable) {
    const RefType array = compute_type(test.right);
    const Class* component = array.is_exact ? array.klass->component : nullptr;
    const bool is_loaded_from_array = test.left->is_op(Opcode::kLoad) && test.left->type == Type::kRef &&
                                      test.left->alias_class != nullptr &&
                                      resolve_replacement(test.left->inputs[0]) == test.right;
    if (is_loaded_from_array || (component != nullptr && component->super == nullptr && !component->is_primitive()) ||
        (component != nullptr && type.klass != nullptr && type.klass->is_subtype_of(component))) {
      matches = true;
    }
  } else if (test.right->is_op(Opcode::kClass)) {
    const Class* target_class = test.right->klass;
    const bool is_exact_test = test.right->has_flag(Node::kExact);
    if (type.is_exact) {
      matches = is_exact_test ? type.klass == target_class : type.klass->is_subtype_of(target_class);
    } else if (!is_exact_test &&
               (target_class->super == nullptr || (type.klass != nullptr && type.klass->is_subtype_of(target_class)))) {
      matches = true;
    } else if (type.klass != nullptr && is_verified_type(target_class) && !target_class->is_subtype_of(type.klass) &&
               !type.klass->is_subtype_of(target_class)) {
      matches = false;
    }
    for_each_fact(test.left, [&](const Fact& fact) {
      if (fact.operand->is_op(Opcode::kClass) && fact.operand->klass == target_class &&
          fact.operand->flags == test.right->flags) {
        matches = fact.condition == kInstance || fact.condition == kCastable;
      }
    });
  }
  if (!matches) return std::nullopt;
  if (type.is_non_null || *matches == null_passes) return *matches != is_negative;
  test = {*matches != is_negative ? kNotEqual : kEqual, test.left, graph_.get_null_constant()};
  return evaluate_reference_test(test);
}

}  // namespace tessera::vm::jit
