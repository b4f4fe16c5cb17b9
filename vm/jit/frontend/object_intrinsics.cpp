// Objects, classes, references and method handles.
#include "vm/binding/native.h"
#include "vm/jit/frontend/intrinsic_call.h"
#include "vm/jit/runtime/leaf_calls.h"
#include "vm/linking/loading.h"
#include "vm/runtime/array_loops.h"
#include "vm/runtime/stack_walk.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm::jit {
namespace {

using enum Condition;
using enum Opcode;

constinit KnownOffset mirrored_class_field{class_class, "vmClass"};

// Null unless the mirror is a constant.
Class* find_constant_class(const Node* mirror) {
  const bool is_known = mirror->is_object_constant() && class_class.has_instance(mirror->get_constant_object());
  return is_known ? get_mirrored_class(mirror->get_constant_object()) : nullptr;
}

Node* load_mirrored_class(const IntrinsicCall& call, Node* mirror) {
  return call.builder.add_load({mirror, mirrored_class_field.get_offset(), Type::kLong});
}

Node* build_header(const IntrinsicCall& call, Node* class_address) {
  Node* id = call.builder.add_load({class_address, offsetof(Class, id), Type::kInt});
  return call.builder.add_binary(kShl, call.builder.add_conversion(id, Kind::kLong), gc::Header::kClassShift);
}

IntrinsicResult expand_get_class(const IntrinsicCall& call) {
  const RefType type = call.builder.compute_type(call[0]);
  if (type.is_exact) return call.builder.compilation.get_mirror_constant(type.klass);
  Node* slot = call.builder.add_load({call.builder.add_load_class(call[0]), offsetof(Class, mirror_slot), Type::kLong});
  Node* mirror = call.builder.add_load({slot, 0, Type::kRef});
  mirror->ref_type = {class_class.get_if_loaded(), true, true};
  return mirror;
}

IntrinsicResult expand_hash_code(const IntrinsicCall& call) {
  if (!call.may_guard()) return std::nullopt;
  Builder& builder = call.builder;
  call.add_null_guard(call[0]);
  Node* payload = builder.add_conversion(
      builder.add_binary(kUshr, builder.add_load({call[0], 0, Type::kLong}), gc::Header::kPayloadShift), Kind::kInt);
  static_assert(gc::Header::kHashed >> gc::Header::kPayloadShift == 1U << 31,
                "kHashed must be the sign bit of the payload");
  PendingMerge results;
  const BranchTargets branch = builder.add_branch({kLess, payload, call.graph.get_int_constant(0)}, 0.9F);
  builder.resume_block(branch.if_true);
  builder.add_merge_input(results, builder.add_binary(kAnd, payload, INT32_MAX));
  builder.resume_block(branch.if_false);
  builder.add_merge_input(results, call.parser.add_method_call(call.method, call.arguments));
  return builder.resume_block(results);
}

// Copies field by field, so that escape analysis can scalar-replace the clone.
Node* clone_instance(const IntrinsicCall& call, Class* type) {
  Node* copy = call.parser.add_new_instance(type, {});
  for (const Class* holder = type; holder != nullptr; holder = holder->super) {
    for (const Field& field : holder->fields) {
      if (field.flags.is_static()) continue;
      call.builder.add_store(Address::from_field(copy, field),
                             call.builder.add_load(Address::from_field(call[0], field)));
    }
  }
  return copy;
}

Node* clone_in_runtime(const IntrinsicCall& call) {
  Node* copy = call.builder.add_leaf_call(leaves::try_clone_object, Kind::kRef, {call[0]});
  return call.add_fallback_call({kNotEqual, copy, call.graph.get_null_constant()}, copy);
}

IntrinsicResult expand_clone(const IntrinsicCall& call) {
  constexpr unsigned kMaxUnrolledBytes = 96;
  constexpr int kMaxUnrolledElements = 8;
  Builder& builder = call.builder;
  const RefType type = builder.compute_type(call[0]);
  if (type.klass == nullptr || !type.klass->is_array()) {
    if (type.klass != nullptr && is_cloned_by_copying(*type.klass) && type.klass->instance_bytes <= kMaxUnrolledBytes &&
        (type.is_exact || builder.compilation.assume_no_subclass(type.klass))) {
      return clone_instance(call, type.klass);
    }
    return clone_in_runtime(call);
  }
  // The copy does not poll, so a long array is left to the native method.
  if (!call.may_guard()) return clone_in_runtime(call);
  Node* length = builder.add_array_length(call[0]);
  call.add_guard({kLessEqual, length, call.graph.get_int_constant(array_loops::kMaxCopiedElements)});
  Node* copy = type.is_exact ? call.parser.add_new_array(length, type.klass, {})
                             : call.parser.add_new_array(length, build_header(call, builder.add_load_class(call[0])),
                                                         Type::kRef, type);
  if (!length->is_constant() || length->value > kMaxUnrolledElements) {
    builder.add_leaf_call(leaves::copy_clone_body, Kind::kVoid, {call[0], copy});
    return copy;
  }
  // Such as an enum's values().
  const Type element = type.klass->component->type == Type::kBoolean ? Type::kByte : type.klass->component->type;
  for (int index = 0; index < length->value; ++index) {
    Node* index_node = call.graph.get_int_constant(index);
    builder.add_store(Address::from_element(copy, index_node, element),
                      builder.add_load(Address::from_element(call[0], index_node, element)));
  }
  return copy;
}

IntrinsicResult expand_new_array(const IntrinsicCall& call) {
  if (!call.may_guard()) return std::nullopt;
  Builder& builder = call.builder;
  call.add_guard({kGreaterEqual, call[1], call.graph.get_int_constant(0)});
  if (const Class* component = find_constant_class(call[0])) {
    Class* array_class = component->array_class.load(std::memory_order_acquire);
    return array_class != nullptr ? IntrinsicResult(call.parser.add_new_array(call[1], array_class, {})) : std::nullopt;
  }
  call.add_null_guard(call[0]);
  Node* component = load_mirrored_class(call, call[0]);
  Node* array_class = builder.add_load({component, offsetof(Class, array_class), Type::kLong});
  call.add_guard({kNotEqual, array_class, call.graph.get_long_constant(0)});
  call.add_guard(
      {kEqual, builder.add_load({component, offsetof(Class, type), Type::kByte}), call.graph.get_int_constant('L')});
  Node* array = call.parser.add_new_array(call[1], build_header(call, array_class), Type::kRef,
                                          {object_class.get_if_loaded()->array_class.load(std::memory_order_acquire)});
  builder.add_node(kKeepAlive, Kind::kVoid, {call[0]});
  return array;
}

IntrinsicResult expand_allocate_instance(const IntrinsicCall& call) {
  Class* type = find_constant_class(call[1]);
  if (type == nullptr || type->is_primitive() || type->is_array() || type->flags.is_abstract() ||
      type->is_interface() || !type->is_initialized() || type == class_class.get_if_loaded()) {
    return std::nullopt;
  }
  return call.parser.add_new_instance(type, {});
}

Node* get_class_operand(const IntrinsicCall& call) {
  Class* type = find_constant_class(call[0]);
  if (type == nullptr || type->is_primitive()) return load_mirrored_class(call, call[0]);
  return call.builder.create_class_operand(type, !type->is_array() && type->flags.is_final());
}

IntrinsicResult expand_is_instance(const IntrinsicCall& call) {
  return call.builder.materialize_boolean({kInstance, call[1], get_class_operand(call)});
}

IntrinsicResult expand_cast(const IntrinsicCall& call) {
  if (!call.may_guard()) return std::nullopt;
  call.add_guard({kCastable, call[1], get_class_operand(call)});
  return call[1];
}

IntrinsicResult expand_is_assignable_from(const IntrinsicCall& call) {
  const Class* to = find_constant_class(call[0]);
  const Class* from = find_constant_class(call[1]);
  if (to != nullptr && from != nullptr) return call.graph.get_int_constant(to->is_assignable_from(from) ? 1 : 0);
  if (!call.may_guard()) return std::nullopt;
  call.add_null_guard(call[1]);
  return call.builder.add_leaf_call(leaves::is_assignable, Kind::kInt,
                                    {load_mirrored_class(call, call[0]), load_mirrored_class(call, call[1])},
                                    Node::kReadOnly);
}

// For a leaf native whose result depends only on its Class argument.
IntrinsicResult fold_class_query(const IntrinsicCall& call) {
  if (find_constant_class(call[0]) == nullptr) return std::nullopt;
  Value mirror = call[0]->get_constant_object();
  const Value result = call.method->builtin->invoke(call.builder.compilation.thread, &mirror);
  if (call.get_result_kind() != Kind::kRef) return call.graph.get_int_constant(result.get_as<std::int32_t>());
  return result.get_ref() ? call.builder.compilation.get_mirror_constant(get_mirrored_class(result.get_ref()))
                          : call.graph.get_null_constant();
}

IntrinsicResult expand_is_array(const IntrinsicCall& call) {
  if (const IntrinsicResult folded = fold_class_query(call)) return folded;
  Node* component =
      call.builder.add_load({load_mirrored_class(call, call[0]), offsetof(Class, component), Type::kLong});
  return call.builder.materialize_boolean({kNotEqual, component, call.graph.get_long_constant(0)});
}

IntrinsicResult expand_get_caller_class(const IntrinsicCall& call) {
  const Parser* frame = &call.parser;
  if (!frame->get_method().is_caller_sensitive) return std::nullopt;
  do {
    frame = frame->get_caller();
  } while (frame != nullptr && is_reflection_frame(frame->get_method()));
  return frame != nullptr ? IntrinsicResult(call.builder.compilation.get_mirror_constant(frame->get_method().holder))
                          : std::nullopt;
}

IntrinsicResult expand_current_thread(const IntrinsicCall& call) {
  const Thread& self = call.builder.compilation.thread;
  const std::int64_t offset = reinterpret_cast<const char*>(&self.object) - reinterpret_cast<const char*>(&self);
  Node* thread =
      call.builder.add_load({call.builder.add_node(kThread, Kind::kLong, {}), offset, Type::kRef, &thread_class});
  thread->ref_type = {thread_class.get_if_loaded(), false, true};
  return thread;
}

template <Node::Flag kFlag>
Node* load_referent(const IntrinsicCall& call) {
  return call.builder.add_load({call[0], gc::kReferentOffset, Type::kRef}, kFlag);
}

IntrinsicResult expand_get_referent(const IntrinsicCall& call) { return load_referent<Node::kWeak>(call); }
IntrinsicResult expand_refers_to(const IntrinsicCall& call) {
  return call.builder.materialize_boolean({kEqual, load_referent<Node::kNoKeepAlive>(call), call[1]});
}

IntrinsicResult expand_reachability_fence(const IntrinsicCall& call) {
  call.builder.add_node(kKeepAlive, Kind::kVoid, {call[0]});
  return nullptr;
}

IntrinsicResult expand_is_compile_constant(const IntrinsicCall& call) {
  return call.graph.get_int_constant(call[0]->is_constant() ? 1 : 0);
}
IntrinsicResult expand_profile_boolean(const IntrinsicCall& call) { return call[0]; }

// clang-format off
constexpr Intrinsic kIntrinsics[] = {
  {"java/lang/Object", "getClass", "", expand_get_class},
  {"java/lang/Object", "hashCode", "", expand_hash_code},
  {"java/lang/System", "identityHashCode", "", expand_hash_code},
  {"java/lang/Object", "clone", "", expand_clone},
  {"java/lang/reflect/Array", "newArray", "", expand_new_array},
  {"jdk/internal/misc/Unsafe", "allocateInstance", "", expand_allocate_instance},
  {"java/lang/Class", "isInstance", "", expand_is_instance},
  {"java/lang/Class", "cast", "", expand_cast},
  {"java/lang/Class", "isArray", "", expand_is_array},
  {"java/lang/Class", "isAssignableFrom", "", expand_is_assignable_from},
  {"java/lang/Class", "isPrimitive isInterface isHidden getModifiers getSuperclass", "", fold_class_query},
  {"jdk/internal/reflect/Reflection", "getClassAccessFlags", "", fold_class_query},
  {"jdk/internal/reflect/Reflection", "getCallerClass", "", expand_get_caller_class},
  {"java/lang/Thread", "currentThread", "", expand_current_thread},
  {"java/lang/ref/Reference", "get", "", expand_get_referent},
  {"java/lang/ref/Reference", "refersTo0", "", expand_refers_to},
  {"java/lang/ref/PhantomReference", "refersTo0", "", expand_refers_to},
  {"java/lang/ref/Reference", "reachabilityFence", "", expand_reachability_fence},
  {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "", expand_is_compile_constant},
  {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "", expand_profile_boolean},
};
// clang-format on

}  // namespace

constinit const std::span<const Intrinsic> kObjectIntrinsics = kIntrinsics;

}  // namespace tessera::vm::jit
