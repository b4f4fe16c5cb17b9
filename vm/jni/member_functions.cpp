// JNI's functions for methods and fields. A member's own type determines how a value is passed, so the typed functions
// are thin wrappers around a few that take jvalues.

#include <cstdarg>
#include <cstring>
#include <format>

#include "vm/jni/functions.h"
#include "vm/linking/initialization.h"
#include "vm/linking/reflected_members.h"
#include "vm/linking/resolution.h"
#include "vm/runtime/calls.h"
#include "vm/runtime/objects.h"

namespace tessera::vm {
namespace {

constexpr std::size_t kMaxArguments = 256;

Value convert_jvalue(Thread& thread, Type type, jvalue value) {
  return type == Type::kRef ? resolve_jobject(thread, value.l) : convert_c_value(type, value.j);
}

jvalue to_jvalue(Thread& thread, Type type, Value value) {
  return type == Type::kRef ? jvalue{.l = thread.jni->add_local(value.get_ref())} : jvalue{.j = value.get_as<jlong>()};
}

// Every member of a jvalue starts at its first byte.
template <class T>
T get_jvalue_member(jvalue value) {
  if constexpr (!std::is_void_v<T>) {
    T member;
    // NOLINTNEXTLINE(bugprone-multi-level-implicit-pointer-conversion): T may be jobject
    std::memcpy(&member, &value, sizeof member);
    return member;
  }
}

template <bool kStatic>
Method* get_method_id(Thread& thread, Class* type, const char* name, const char* descriptor) {
  initialize_class(thread, type);
  NameAndType name_and_type{name != nullptr ? name : "<init>", descriptor};
  Method* method = name_and_type.name.starts_with('<') ? type->find_method(name_and_type.name, descriptor)
                                                       : look_up_method(type, name_and_type);
  if (method == nullptr || method->is_static() != kStatic)
    throw_java_exception(thread, "NoSuchMethodError", name_and_type.name);
  return method;
}

// Unlike resolution, JNI skips a field of the other kind that hides the requested one.
Field* find_field_of_kind(Class* type, NameAndType name_and_type, bool is_static) {
  Field* field = type != nullptr ? look_up_field(type, name_and_type) : nullptr;
  if (field == nullptr || field->flags.is_static() == is_static) return field;
  for (Class* interface : type->interfaces) {
    if (Field* inherited = find_field_of_kind(interface, name_and_type, is_static)) return inherited;
  }
  return find_field_of_kind(type->super, name_and_type, is_static);
}

template <bool kStatic>
Field* get_field_id(Thread& thread, Class* type, const char* name, const char* descriptor) {
  initialize_class(thread, type);
  Field* field = find_field_of_kind(type, {name, descriptor}, kStatic);
  if (field == nullptr) throw_java_exception(thread, "NoSuchFieldError", name);
  initialize_class(thread, field->holder);  // a superinterface is not initialized with `type`
  return field;
}

template <auto kGetMember>
auto* get_member_id(Thread& thread, Handle object) {
  auto* member = kGetMember(*object);
  initialize_class(thread, member->holder);
  return member;
}

Ref to_reflected_method(Thread& thread, Class*, Method* method, jboolean) {
  return new_reflected_method(thread, method);
}
Ref to_reflected_field(Thread& thread, Class*, Field* field, jboolean) { return new_reflected_field(thread, field); }

enum class CallKind { kVirtual, kNonvirtual, kStatic, kNew };

// `target` is the receiver, or the class for kStatic and kNew.
jvalue invoke_method(Thread& thread, CallKind kind, Handle target, Method* method, const jvalue* arguments) {
  if (kind == CallKind::kStatic) initialize_class(thread, method->holder);
  Local receiver(thread,
                 kind == CallKind::kNew ? new_initialized_instance(thread, get_mirrored_class(*target)) : *target);
  Value values[kMaxArguments];
  std::size_t value_count = 0;
  if (!method->is_static()) {
    require_non_null(thread, *receiver);
    values[value_count++] = *receiver;
  }
  for (char type : method->argument_types.substr(value_count)) {
    values[value_count++] = convert_jvalue(thread, static_cast<Type>(type), *arguments++);
  }
  std::span<const Value> argument_values(values, value_count);
  bool is_dispatched = kind == CallKind::kVirtual && !method->is_static();
  Value result =
      is_dispatched ? call_virtual(thread, method, argument_values) : call_method(thread, method, argument_values);
  return kind == CallKind::kNew ? to_jvalue(thread, Type::kRef, *receiver)
                                : to_jvalue(thread, method->result_type, result);
}

jvalue call_with_array(JNIEnv* env, CallKind kind, jobject target, jmethodID method, const jvalue* arguments) {
  return run_jni_function<jvalue, invoke_method>(env, kind, target, method, arguments);
}

jvalue call_with_list(JNIEnv* env, CallKind kind, jobject target, jmethodID id, va_list list) {
  const Method& method = *reinterpret_cast<Method*>(id);
  jvalue arguments[kMaxArguments];
  jvalue* next_argument = arguments;
  for (char type : method.argument_types.substr(method.is_static() ? 0 : 1)) {
    switch (static_cast<Type>(type)) {
      case Type::kRef: next_argument++->l = va_arg(list, jobject); break;
      case Type::kLong: next_argument++->j = va_arg(list, jlong); break;
      case Type::kDouble: next_argument++->d = va_arg(list, double); break;
      case Type::kFloat: next_argument++->f = static_cast<float>(va_arg(list, double)); break;
      default: next_argument++->j = va_arg(list, int);
    }
  }
  return call_with_array(env, kind, target, id, arguments);
}

// The three forms of one call function. A nonvirtual call has an extra class parameter, which is ignored.
template <class Result, CallKind kKind, class Target, class... Ignored>
struct CallFunctions {
  static Result call_array_form(JNIEnv* env, Target target, Ignored..., jmethodID method, const jvalue* arguments) {
    return get_jvalue_member<Result>(call_with_array(env, kKind, target, method, arguments));
  }
  static Result call_va_list_form(JNIEnv* env, Target target, Ignored..., jmethodID method, va_list list) {
    return get_jvalue_member<Result>(call_with_list(env, kKind, target, method, list));
  }
  static Result call_variadic_form(JNIEnv* env, Target target, Ignored..., jmethodID method, ...) {
    va_list list;
    va_start(list, method);
    jvalue result = call_with_list(env, kKind, target, method, list);
    va_end(list);
    return get_jvalue_member<Result>(result);
  }

  static void install_functions(decltype(&call_variadic_form)& variadic_entry, decltype(&call_va_list_form)& list,
                                decltype(&call_array_form)& array) {
    variadic_entry = call_variadic_form;
    list = call_va_list_form;
    array = call_array_form;
  }
};

Ref get_field_base(Handle object, const Field& field) {
  return field.flags.is_static() ? field.holder->get_mirror() : *object;
}

jvalue load_field(Thread& thread, Handle object, Field* field) {
  if (field->flags.is_volatile()) std::atomic_thread_fence(std::memory_order_seq_cst);
  const Value value = load_value(thread, get_field_base(object, *field), field->offset, field->type);
  if (field->flags.is_volatile()) std::atomic_thread_fence(std::memory_order_acquire);
  return to_jvalue(thread, field->type, value);
}

void store_field(Thread& thread, Handle object, Field* field, jvalue value) {
  if (field->flags.is_volatile()) std::atomic_thread_fence(std::memory_order_release);
  store_value(thread, get_field_base(object, *field), field->offset, field->type,
              convert_jvalue(thread, field->type, value));
  if (field->flags.is_volatile()) std::atomic_thread_fence(std::memory_order_seq_cst);
}

jvalue get_any_field(JNIEnv* env, jobject object, jfieldID field) {
  return run_jni_function<jvalue, load_field>(env, object, field);
}

void set_any_field(JNIEnv* env, jobject object, jfieldID field, jvalue value) {
  run_jni_function<void, store_field>(env, object, field, value);
}

template <class T, class Holder>
T get_field(JNIEnv* env, Holder object, jfieldID field) {
  return get_jvalue_member<T>(get_any_field(env, object, field));
}

template <class T, class Holder>
void set_field(JNIEnv* env, Holder object, jfieldID field, T value) {
  jvalue padded_value{.j = 0};
  // NOLINTNEXTLINE(bugprone-multi-level-implicit-pointer-conversion): T may be jobject
  std::memcpy(&padded_value, &value, sizeof value);
  set_any_field(env, object, field, padded_value);
}

jint register_natives(Thread& thread, Class* type, const JNINativeMethod* bindings, jint binding_count) {
  for (const JNINativeMethod& binding : std::span(bindings, binding_count)) {
    Method* method = look_up_method(type, {binding.name, binding.signature});
    if (method == nullptr || !method->flags.is_native()) {
      throw_java_exception(
          thread, "NoSuchMethodError",
          std::format("Method '{}.{}{}' {}", type->get_java_name(), binding.name, binding.signature,
                      method == nullptr ? "name or signature does not match" : "is not declared as native"));
    }
    method->jni_binding.store(binding.fnPtr, std::memory_order_release);
  }
  return JNI_OK;
}

jint unregister_natives(Thread&, Class* type) {
  for (Method& method : type->methods) method.jni_binding.store(nullptr, std::memory_order_release);
  return JNI_OK;
}

}  // namespace

Value convert_c_value(Type type, std::uint64_t bits) {
  switch (type) {
    case Type::kBoolean: return static_cast<jboolean>(bits) != 0;
    case Type::kByte: return static_cast<jbyte>(bits);
    case Type::kChar: return static_cast<jchar>(bits);
    case Type::kShort: return static_cast<jshort>(bits);
    default: return bits;
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TESSERA_ADD_CALLS(Name, T)                                                                                   \
  CallFunctions<T, CallKind::kVirtual, jobject>::install_functions(                                                  \
      table.Call##Name##Method, table.Call##Name##MethodV, table.Call##Name##MethodA);                               \
  CallFunctions<T, CallKind::kNonvirtual, jobject, jclass>::install_functions(                                       \
      table.CallNonvirtual##Name##Method, table.CallNonvirtual##Name##MethodV, table.CallNonvirtual##Name##MethodA); \
  CallFunctions<T, CallKind::kStatic, jclass>::install_functions(                                                    \
      table.CallStatic##Name##Method, table.CallStatic##Name##MethodV, table.CallStatic##Name##MethodA);
#define TESSERA_ADD_CALLS_AND_FIELDS(Name, T, type)    \
  TESSERA_ADD_CALLS(Name, T)                           \
  table.Get##Name##Field = get_field<T, jobject>;      \
  table.Set##Name##Field = set_field<T, jobject>;      \
  table.GetStatic##Name##Field = get_field<T, jclass>; \
  table.SetStatic##Name##Field = set_field<T, jclass>;
// NOLINTEND(bugprone-macro-parentheses)

void add_member_functions(JNINativeInterface_& table) {
  table.GetMethodID = jni_function<get_method_id<false>>;
  table.GetStaticMethodID = jni_function<get_method_id<true>>;
  table.GetFieldID = jni_function<get_field_id<false>>;
  table.GetStaticFieldID = jni_function<get_field_id<true>>;
  table.FromReflectedMethod = jni_function<get_member_id<get_reflected_method>>;
  table.FromReflectedField = jni_function<get_member_id<get_reflected_field>>;
  table.ToReflectedMethod = jni_function<to_reflected_method>;
  table.ToReflectedField = jni_function<to_reflected_field>;
  table.RegisterNatives = jni_function<register_natives>;
  table.UnregisterNatives = jni_function<unregister_natives>;
  CallFunctions<jobject, CallKind::kNew, jclass>::install_functions(table.NewObject, table.NewObjectV,
                                                                    table.NewObjectA);
  TESSERA_ADD_CALLS(Void, void)
  TESSERA_ADD_CALLS_AND_FIELDS(Object, jobject, Type::kRef)
  TESSERA_FOR_EACH_JNI_PRIMITIVE(TESSERA_ADD_CALLS_AND_FIELDS)
}

}  // namespace tessera::vm
