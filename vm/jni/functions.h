// How JNI's functions are written: as plain VM code that takes Thread& first and throws JavaThrow.
//
//   Ref get_object_class(Thread&, Handle object) { return class_of(*object)->mirror(); }
//   table.GetObjectClass = jni_function<get_object_class>;
//
// A jobject parameter is taken as a Handle, a Class* or itself, and an ID as a Method* or Field*. A result of Ref or
// Class* becomes a local reference.
#pragma once

#include "vm/jni/environment.h"
#include "vm/metadata/class.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/objects.h"

// Calls X(the name in JNI's functions, the C type, the Type) for each primitive type.
#define TESSERA_FOR_EACH_JNI_PRIMITIVE(X) \
  X(Boolean, jboolean, Type::kBoolean)    \
  X(Byte, jbyte, Type::kByte)             \
  X(Char, jchar, Type::kChar)             \
  X(Short, jshort, Type::kShort)          \
  X(Int, jint, Type::kInt)                \
  X(Long, jlong, Type::kLong)             \
  X(Float, jfloat, Type::kFloat)          \
  X(Double, jdouble, Type::kDouble)

namespace tessera::vm {

void add_object_functions(JNINativeInterface_& table);
void add_member_functions(JNINativeInterface_& table);
void add_array_functions(JNINativeInterface_& table);

// Converts a primitive as C passes it, in the low bytes of `bits`. The high bytes are undefined.
Value convert_c_value(Type type, std::uint64_t bits);

// Transitions the thread from native code into the VM for the duration of one JNI function.
class VmEntryScope {
 public:
  explicit VmEntryScope(JNIEnv* env) : thread(static_cast<JniEnvironment*>(env)->get_thread()) {
    leave_native_code(thread);
  }
  ~VmEntryScope() { enter_native_code(thread); }
  VmEntryScope(const VmEntryScope&) = delete;
  VmEntryScope& operator=(const VmEntryScope&) = delete;

  Thread& thread;
};

// Saves and restores a pending exception, since Java code cannot run with one. A newer exception replaces it.
class PreserveExceptionScope {
 public:
  explicit PreserveExceptionScope(Thread& thread)
      : thread_(thread), saved_exception_(thread, thread.take_exception()) {}
  ~PreserveExceptionScope() {
    if (!thread_.pending_exception) thread_.pending_exception = *saved_exception_;
  }

 private:
  Thread& thread_;
  Local saved_exception_;
};

namespace jni_detail {

class ObjectArgument : public Local {
 public:
  ObjectArgument(Thread& thread, jobject object) : Local(thread, resolve_jobject(thread, object)), object_(object) {}
  operator Class*() const { return get_mirrored_class(**this); }
  operator jobject() const { return object_; }

 private:
  jobject object_;
};

template <class T>
auto to_vm_argument(Thread& thread, T argument) {
  if constexpr (std::is_convertible_v<T, jobject>) {
    return ObjectArgument(thread, argument);
  } else if constexpr (std::is_same_v<T, jmethodID>) {
    return reinterpret_cast<Method*>(argument);
  } else if constexpr (std::is_same_v<T, jfieldID>) {
    return reinterpret_cast<Field*>(argument);
  } else {
    return argument;
  }
}

template <class Result, class T>
Result to_c_result(Thread& thread, T result) {
  if constexpr (std::is_same_v<T, Ref>) {
    return static_cast<Result>(thread.jni->add_local(result));
  } else if constexpr (std::is_same_v<T, Class*>) {
    return to_c_result<Result>(thread, result != nullptr ? result->get_mirror() : Ref{});
  } else if constexpr (std::is_same_v<T, Method*> || std::is_same_v<T, Field*>) {
    return reinterpret_cast<Result>(result);
  } else {
    return static_cast<Result>(result);
  }
}

template <auto kFunction, bool kAccessesException>
struct FunctionAdapter {
  template <class Result, class... Arguments>
  using Pointer = Result (*)(JNIEnv*, Arguments...);

  template <class Result, class... Arguments>
  static Result call_function(JNIEnv* env, Arguments... arguments) {
    VmEntryScope entry_scope(env);
    Thread& thread = entry_scope.thread;
    std::optional<PreserveExceptionScope> preserve_scope;
    if (!kAccessesException && thread.pending_exception) preserve_scope.emplace(thread);
    if constexpr (std::is_void_v<Result>) {
      try_run_action([&] { kFunction(thread, to_vm_argument(thread, arguments)...); });
    } else {
      Result result{};
      if constexpr (std::is_same_v<Result, jint>) result = JNI_ERR;
      try_run_action(
          [&] { result = to_c_result<Result>(thread, kFunction(thread, to_vm_argument(thread, arguments)...)); });
      return result;
    }
  }

  template <class Result, class... Arguments>
  constexpr operator Pointer<Result, Arguments...>() const {
    return call_function<Result, Arguments...>;
  }
};

}  // namespace jni_detail

template <auto kFunction>
inline constexpr jni_detail::FunctionAdapter<kFunction, false> jni_function{};
// For the functions that access the pending exception.
template <auto kFunction>
inline constexpr jni_detail::FunctionAdapter<kFunction, true> jni_exception_function{};

// Runs such a function from an export that is in no table.
template <class Result, auto kFunction, class... Arguments>
Result run_jni_function(JNIEnv* env, Arguments... arguments) {
  return jni_detail::FunctionAdapter<kFunction, false>::template call_function<Result>(env, arguments...);
}

}  // namespace tessera::vm
