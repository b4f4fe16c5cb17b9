// Method.invoke and Constructor.newInstance, until Java replaces them with generated accessors.
#include "vm/binding/native.h"
#include "vm/linking/initialization.h"
#include "vm/linking/reflected_members.h"
#include "vm/runtime/boxing.h"
#include "vm/runtime/calls.h"
#include "vm/runtime/objects.h"

namespace tessera::vm {
namespace {

[[noreturn]] void throw_illegal_argument(Thread& thread, std::string_view message) {
  throw_java_exception(thread, "IllegalArgumentException", message);
}

Value unbox_argument(Thread& thread, Ref argument, Type type) {
  if (!argument) throw_illegal_argument(thread, {});
  std::optional<UnboxedValue> unboxed = unbox_object(thread, argument);
  std::optional<Value> widened = unboxed ? widen_value(*unboxed, type) : std::nullopt;
  if (!widened) throw_illegal_argument(thread, "argument type mismatch");
  return *widened;
}

Value invoke_executable(Thread& thread, Handle executable, Handle receiver, Handle arguments) {
  Method* method = get_reflected_method(*executable);
  std::size_t receiver_count = method->is_static() ? 0 : 1;
  std::string_view types = method->argument_types.substr(receiver_count);
  if (static_cast<std::size_t>(arguments ? arguments->get_length() : 0) != types.size()) {
    throw_illegal_argument(thread, "wrong number of arguments");
  }

  // Unboxing may reach a safepoint, so the references are read after all the primitives.
  std::vector<Value> values(receiver_count + types.size());
  for (std::size_t index = 0; index < types.size(); ++index) {
    auto type = static_cast<Type>(types[index]);
    if (type != Type::kRef)
      values[receiver_count + index] = unbox_argument(thread, load_element(thread, *arguments, index), type);
  }
  if (receiver_count != 0) values[0] = *receiver;
  Ref parameter_types = get_reflected_parameter_types(*executable);
  for (std::size_t index = 0; index < types.size(); ++index) {
    if (static_cast<Type>(types[index]) != Type::kRef) continue;
    Ref argument = load_element(thread, *arguments, index);
    if (argument && !is_instance(argument, get_mirrored_class(load_element(thread, parameter_types, index)))) {
      throw_illegal_argument(thread, "argument type mismatch");
    }
    values[receiver_count + index] = argument;
  }

  Value result;
  if (!try_run_action([&] {
        result = receiver_count == 0 ? call_method(thread, method, values) : call_virtual(thread, method, values);
      })) {
    Local cause(thread, thread.take_exception());
    throw_wrapped_exception(thread, "java/lang/reflect/InvocationTargetException", cause);
  }
  return result;
}

Ref invoke_reflected_method(Thread& thread, Handle executable, Handle receiver, Handle arguments) {
  Method* method = get_reflected_method(*executable);
  initialize_class(thread, method->holder);
  if (!method->is_static()) {
    require_non_null(thread, *receiver);
    if (!is_instance(*receiver, method->holder)) {
      throw_illegal_argument(thread, "object is not an instance of declaring class");
    }
  }
  return box_value(thread, method->result_type, invoke_executable(thread, executable, receiver, arguments));
}

Ref invoke_reflected_constructor(Thread& thread, Handle executable, Handle arguments) {
  Local object(thread, new_initialized_instance(thread, get_reflected_method(*executable)->holder));
  invoke_executable(thread, executable, object, arguments);
  return *object;
}

const NativeTable kMethodNatives{"jdk/internal/reflect/NativeMethodAccessorImpl",
                                 {make_native<invoke_reflected_method>("invoke0")}};
const NativeTable kConstructorNatives{"jdk/internal/reflect/NativeConstructorAccessorImpl",
                                      {make_native<invoke_reflected_constructor>("newInstance0")}};

}  // namespace
}  // namespace tessera::vm
