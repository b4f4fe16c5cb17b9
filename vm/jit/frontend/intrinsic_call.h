// Declarations common to the intrinsics.
#pragma once

#include "vm/jit/frontend/intrinsics.h"
#include "vm/jit/frontend/parser.h"

namespace tessera::vm::jit {

// The result node, which is null for void, or nullopt if the call is not intrinsified.
using IntrinsicResult = std::optional<Node*>;

// One call that is being replaced.
struct IntrinsicCall {
  Parser& parser;
  Builder& builder;
  Graph& graph;
  Method* method;
  Arguments arguments;

  Node* operator[](unsigned index) const { return arguments[index]; }
  Kind get_result_kind() const { return to_kind(method->result_type); }

  // An intrinsic deoptimizes in its uncommon cases, and is not used again at a bci where it has.
  bool may_guard() const { return !parser.has_trapped(DeoptReason::kIntrinsic); }
  void add_guard(Test test) const { parser.add_guard(test, DeoptReason::kIntrinsic); }
  void add_null_guard(Node* object) const { add_guard({Condition::kNotEqual, object, graph.get_null_constant()}); }

  // The same without a trap: yields `value` if `test` holds, and otherwise calls the method.
  Node* add_fallback_call(Test test, Node* value) const {
    PendingMerge results;
    const BranchTargets branch = builder.add_branch_or_fold(test, 0.999F);
    if (builder.resume_block(branch.if_true))
      builder.add_merge_input(results, get_result_kind() != Kind::kVoid ? value : nullptr);
    if (builder.resume_block(branch.if_false))
      builder.add_merge_input(results, parser.add_method_call(method, arguments));
    return builder.resume_block(results);
  }
};

struct Intrinsic {
  std::string_view holder;
  std::string_view method_names;  // space-separated
  std::string_view descriptor_prefix;
  IntrinsicResult (*expand_call)(const IntrinsicCall&);
};

extern const std::span<const Intrinsic> kNumberIntrinsics, kObjectIntrinsics, kArrayIntrinsics, kStringIntrinsics,
    kUnsafeIntrinsics;

}  // namespace tessera::vm::jit
