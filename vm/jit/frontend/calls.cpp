// Calls, and finding their targets.
#include <algorithm>

#include "vm/binding/native.h"
#include "vm/interpreter/profile.h"
#include "vm/jit/frontend/intrinsics.h"
#include "vm/jit/frontend/parser.h"
#include "vm/jit/options/flags.h"
#include "vm/jit/runtime/stubs.h"
#include "vm/linking/dispatch.h"
#include "vm/linking/member_names.h"
#include "vm/linking/resolution.h"
#include "vm/metadata/descriptors.h"

namespace tessera::vm::jit {
namespace {

constexpr float kMinReceiverFraction = 0.3F;
constexpr float kStaleReceiverFraction = 0.02F;

Method* select_concrete_target(const Class& receiver, Method* resolved) {
  if (!receiver.is_subtype_of(resolved->holder)) return nullptr;
  Method* target = select_method_or_null(receiver, resolved);
  return target != nullptr && !target->flags.is_abstract() ? target : nullptr;
}

// Another package may override what a final package-private method overrides.
bool is_effectively_final(const Method& method) {
  return method.flags.is_final() && !method.flags.is_package_private();
}

bool accepts_arguments(const Method& method, Arguments arguments) {
  return std::ranges::equal(method.argument_types, arguments,
                            [](char type, const Node* argument) { return to_kind(Type{type}) == argument->kind; });
}

}  // namespace

void Parser::parse_call() {
  const LinkedCall call_site = get_linked_call(*method_, bytecode_.bci);
  if (call_site.method == nullptr || !is_linked(*method_, bytecode_.bci)) return add_trap(DeoptReason::kUnlinked);
  if (bytecode_.op == Op::kInvokestatic) check_initialized(call_site.method->holder);
  const std::string_view types = call_site.method->argument_types;
  const std::span<Node*> arguments = graph_.make_array<Node*>(types.size());
  unsigned index = types.size();
  if (call_site.appendix != nullptr)
    arguments[--index] = builder_.compilation.get_object_constant(call_site.appendix, method_->holder);
  while (index-- > 0) arguments[index] = pop_operand(to_kind(Type{types[index]}));
  if (bytecode_.op != Op::kInvokestatic && bytecode_.op != Op::kInvokedynamic) check_non_null(arguments[0]);

  const ConstantPool& pool = method_->holder->pool;
  Node* result = nullptr;
  if (bytecode_.op == Op::kInvokeinterface || call_site.is_dispatched) {
    Class* referenced_class = find_resolved_entry<Class>(*method_->holder, pool.get_first_operand(bytecode_.operand));
    // Dispatch checks only the interface that declares the method.
    if (referenced_class->is_interface() &&
        (referenced_class != call_site.method->holder || !call_site.is_dispatched)) {
      add_guard({Condition::kInstance, arguments[0], builder_.create_class_operand(referenced_class, false)},
                DeoptReason::kFailedCheck);
    }
    result = call_site.is_dispatched ? invoke_virtual_method(call_site.method, arguments, referenced_class)
                                     : invoke_method(call_site.method, arguments);
  } else {
    // The verifier accepts any reference as an instance of the current interface.
    if (bytecode_.op == Op::kInvokespecial && method_->holder->is_interface() && !call_site.method->is_constructor()) {
      add_guard({Condition::kInstance, arguments[0], builder_.create_class_operand(method_->holder, false)},
                DeoptReason::kFailedCheck);
    }
    result = invoke_method(call_site.method, arguments);
  }
  if (builder_.is_reachable() && get_return_descriptor(pool.get_member(bytecode_.operand).descriptor) != "V")
    push_operand(result);
}

Node* Parser::invoke_method(Method* target, Arguments arguments) {
  if (target->handle_intrinsic != HandleIntrinsic::kNone) return invoke_method_handle(target, arguments);
  if (target->holder->super == nullptr && target->is_constructor()) {
    return needs_finalizer_check(arguments[0]) ? add_method_call(target, arguments) : nullptr;
  }
  if (const Intrinsic* intrinsic = get_intrinsic(*target)) {
    if (const std::optional<Node*> result = expand_intrinsic(*intrinsic, *this, target, arguments)) return *result;
  }
  return inline_or_call_method(target, arguments);
}

bool Parser::needs_finalizer_check(Node* object) {
  const RefType type = builder_.compute_type(object);
  if (type.is_exact) return type.klass->has_finalizer;
  return !builder_.compilation.assume_no_finalizable_subclass(type.klass != nullptr ? type.klass : method_->holder);
}

Node* Parser::add_method_call(Method* target, Arguments arguments, Dispatch dispatch) {
  const Kind kind = to_kind(target->result_type);
  builder_.compilation.add_class_dependency(target->holder);
  Node* node = nullptr;
  if (dispatch == Dispatch::kDirect && target->builtin != nullptr && target->builtin->is_leaf &&
      !target->flags.is_synchronized()) {
    node =
        builder_.add_leaf_call(reinterpret_cast<const void*>(target->builtin->invoke), kind, arguments, Node::kBuiltin);
  } else {
    // The MethodHandle methods that the VM generates are in no class's method table.
    const void* expected_entry = nullptr;
    target->compiled_entry.compare_exchange_strong(expected_entry,
                                                   get_stubs().get_entry(RuntimeEntry::kCallInterpreter));
    node = graph_.create_node(Opcode::kCall, kind, arguments);
    node->dispatch = dispatch;
    node->method = target;
    node->index = dispatch == Dispatch::kInterface ? static_cast<int>(InterfaceCallCacheEntry::compute_index(*target))
                                                   : target->dispatch_index;
    node->type = target->result_type;
    add_call_node(node, get_state_in_call());
  }
  node->ref_type = get_declared_type(*target->holder, get_return_descriptor(target->descriptor));
  return kind != Kind::kVoid ? node : nullptr;
}

Node* Parser::add_dispatched_call(Method* resolved_method, Arguments arguments) {
  return add_method_call(resolved_method, arguments,
                         resolved_method->holder->is_interface() ? Dispatch::kInterface : Dispatch::kVirtual);
}

Node* Parser::invoke_virtual_method(Method* resolved_method, Arguments arguments, Class* referenced_class) {
  if (is_statically_bound(*resolved_method)) return invoke_method(resolved_method, arguments);
  const RefType type = builder_.compute_type(arguments[0]);
  if (type.is_exact) {
    Method* target = select_concrete_target(*type.klass, resolved_method);
    return target != nullptr ? invoke_method(target, arguments) : add_dispatched_call(resolved_method, arguments);
  }
  const Class* upper_bound =
      type.klass != nullptr && type.klass->is_subtype_of(referenced_class) ? type.klass : referenced_class;
  if (!upper_bound->is_interface()) {
    // Overriding is tracked through the vtables, where a method that only an interface declares may have no entry.
    Method* target = select_concrete_target(*upper_bound, resolved_method);
    if (target != nullptr && !target->holder->is_interface() &&
        (is_effectively_final(*target) || builder_.compilation.assume_not_overridden(target))) {
      return invoke_method(target, arguments);
    }
    if (upper_bound->is_array() && target != nullptr) return invoke_method(target, arguments);
  }
  return invoke_by_profile(resolved_method, arguments);
}

Node* Parser::invoke_by_profile(Method* resolved_method, Arguments arguments) {
  const TypeProfile* profile = *flags::UseTypeProfile ? find_type_profile(*method_, bytecode_.bci) : nullptr;
  if (profile == nullptr || bytecode_.op == Op::kInvokestatic) return add_dispatched_call(resolved_method, arguments);
  TypeProfile receivers = *profile;
  const bool is_complete = receivers.other_count == 0 && !has_trapped(DeoptReason::kWrongType);
  // A first receiver class with a very low count probably occurred only during startup.
  if (is_complete && receivers.counts[0] < kStaleReceiverFraction * receivers.counts[1]) receivers.counts[0] = 0;
  float remaining_count = static_cast<float>(receivers.counts[0]) + receivers.counts[1] + receivers.other_count;
  const float total_count = remaining_count;
  PendingMerge results;
  const unsigned hottest_row = receivers.counts[0] >= receivers.counts[1] ? 0 : 1;
  for (const unsigned row : {hottest_row, 1 - hottest_row}) {
    Class* receiver = receivers.counts[row] != 0 ? find_live_class(receivers.classes[row]) : nullptr;
    Method* target = receiver != nullptr ? select_concrete_target(*receiver, resolved_method) : nullptr;
    if (target == nullptr || (!is_complete && receivers.counts[row] < kMinReceiverFraction * total_count)) continue;
    const Test test{Condition::kInstance, arguments[0], builder_.create_class_operand(receiver, true)};
    if (is_complete && (row != hottest_row || receivers.counts[1 - hottest_row] == 0)) {
      add_guard(test, DeoptReason::kWrongType);
      builder_.add_merge_input(results, invoke_method(target, arguments));
      return builder_.resume_block(results);
    }
    const BranchTargets branch =
        builder_.add_branch_or_fold(test, std::min(0.99F, receivers.counts[row] / remaining_count));
    remaining_count = std::max(1.0F, remaining_count - receivers.counts[row]);
    if (builder_.resume_block(branch.if_true)) builder_.add_merge_input(results, invoke_method(target, arguments));
    if (!builder_.resume_block(branch.if_false)) return builder_.resume_block(results);
  }
  builder_.add_merge_input(results, add_dispatched_call(resolved_method, arguments));
  return builder_.resume_block(results);
}

Node* Parser::invoke_method_handle(Method* intrinsic, Arguments arguments) {
  const HandleIntrinsic intrinsic_id = intrinsic->handle_intrinsic;
  const bool is_dispatched =
      intrinsic_id == HandleIntrinsic::kLinkToVirtual || intrinsic_id == HandleIntrinsic::kLinkToInterface;
  Node* member = arguments.back();
  Arguments target_arguments = arguments.first(arguments.size() - 1);
  if (intrinsic_id == HandleIntrinsic::kInvokeBasic) {
    Node* form = load_field(arguments[0], *method_handle_class.get_if_loaded()->find_field("form"));
    const Field& entry = *lambda_form_class.get_if_loaded()->find_field("vmentry");
    // A LambdaForm's vmentry may be replaced later, but the old one stays valid.
    member = form->is_object_constant() ? builder_.compilation.load_constant(form, entry.offset, Type::kRef) : nullptr;
    if (member == nullptr || member->is_constant(0)) member = load_field(form, entry);
    target_arguments = arguments;
  } else if (intrinsic_id != HandleIntrinsic::kLinkToStatic) {
    check_non_null(arguments[0]);
  }

  if (member->is_object_constant() && member_name_class.has_instance(member->get_constant_object()) &&
      *flags::InlineMethodHandles) {
    Method* target = member_method.get_value(member->get_constant_object());
    if (target != nullptr && accepts_arguments(*target, target_arguments) &&
        to_kind(target->result_type) == to_kind(intrinsic->result_type)) {
      return is_dispatched ? invoke_virtual_method(target, target_arguments, target->holder)
                           : invoke_method(target, target_arguments);
    }
  }
  if (is_dispatched) return add_method_call(intrinsic, arguments);
  std::vector<Node*> arguments_with_target(target_arguments.begin(), target_arguments.end());
  arguments_with_target.push_back(builder_.add_load({member, member_method.get_offset(), Type::kLong}));
  return add_method_call(intrinsic, arguments_with_target, Dispatch::kIndirect);
}

}  // namespace tessera::vm::jit
