// From a Java native method to its C function: finding it by name, and calling it.
#include <dlfcn.h>
#include <ffi.h>

#include <algorithm>
#include <cctype>
#include <format>

#include "base/fatal.h"
#include "vm/config/runtime_state.h"
#include "vm/jni/functions.h"
#include "vm/jni/jni_bridge.h"
#include "vm/linking/call_sites.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownMethod find_native{class_loader_class, "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J"};

std::string mangle_name(std::string_view name) {
  std::string result;
  for (char16_t character : decode_utf8(name)) {
    if (character < 0x80 && std::isalnum(character) != 0) {
      result += static_cast<char>(character);
      continue;
    }
    switch (character) {
      case '/': result += '_'; break;
      case '_': result += "_1"; break;
      case ';': result += "_2"; break;
      case '[': result += "_3"; break;
      default: result += std::format("_0{:04x}", static_cast<unsigned>(character));
    }
  }
  return result;
}

void* find_function(Thread& thread, const Method& method) {
  std::string short_name = std::format("Java_{}_{}", mangle_name(method.holder->name), mangle_name(method.name));
  std::string_view parameters = method.descriptor.substr(1, std::string_view(method.descriptor).rfind(')') - 1);
  const std::string names[] = {short_name, std::format("{}__{}", short_name, mangle_name(parameters))};
  Loader& loader = *method.holder->loader;
  for (const std::string& name : names) {
    if (void* function = loader.is_boot() ? dlsym(runtime.java_library, name.c_str()) : nullptr) return function;
  }
  for (const std::string& name : names) {
    Local loader_object(thread, loader.get_object());
    Local symbol(thread, new_string(thread, name));
    if (auto address = find_native(thread, loader_object, symbol).get_as<std::int64_t>(); address != 0) {
      return reinterpret_cast<void*>(address);
    }
  }
  return nullptr;
}

void* bind_native_method(Thread& thread, Method& method) {
  if (is_signature_polymorphic(method)) {
    throw_java_exception(
        thread, "UnsupportedOperationException",
        std::format("{}.{} cannot be invoked reflectively", method.holder->get_java_name(), method.name));
  }
  void* function = find_function(thread, method);
  if (function == nullptr)
    throw_java_exception(thread, "UnsatisfiedLinkError", std::format("'{}'", method.format_name()));
  method.jni_binding.store(function, std::memory_order_release);
  return function;
}

bool is_floating_point(Type type) { return type == Type::kFloat || type == Type::kDouble; }

// A C call's arguments, each in the low bytes of a word. The 64-bit ABIs pass integers and floating-point values in
// separate registers, so a call whose arguments all fit them needs no libffi.
class RegisterArguments {
 public:
  static bool can_pass_arguments(const Method& method) {
    return method.argument_types.size() + (method.is_static() ? 2 : 1) <= kRegisterCount;
  }

  void add_argument(Type type, std::uint64_t bits) {
    if (is_floating_point(type)) {
      *next_float_++ = std::bit_cast<double>(bits);
    } else {
      *next_int_++ = bits;
    }
  }

  // A C++ exception from the library cannot be handled, as the thread is in the blocked state.
  std::uint64_t invoke_function(void* function, Type result) noexcept {
    auto call_with_result_type = [&]<class Result, std::size_t... kIndex>(Result, std::index_sequence<kIndex...>) {
      using Function = Result (*)(std::remove_reference_t<decltype(ints_[kIndex])>...,
                                  std::remove_reference_t<decltype(floats_[kIndex])>...);
      return std::bit_cast<std::uint64_t>(reinterpret_cast<Function>(function)(ints_[kIndex]..., floats_[kIndex]...));
    };
    constexpr std::make_index_sequence<kRegisterCount> kRegisterIndices;
    return is_floating_point(result) ? call_with_result_type(0.0, kRegisterIndices)
                                     : call_with_result_type(std::uint64_t{}, kRegisterIndices);
  }

 private:
  // x86-64 has six for integers, and the callee finds the other two on the stack as it expects.
  static constexpr unsigned kRegisterCount = 8;

  std::uint64_t ints_[kRegisterCount] = {};
  std::uint64_t* next_int_ = ints_;
  double floats_[kRegisterCount] = {};
  double* next_float_ = floats_;
};

class FfiArguments {
 public:
  void add_argument(Type type, std::uint64_t bits) {
    types_[argument_count_] = get_ffi_type(type);
    values_[argument_count_] = &words_[argument_count_];
    words_[argument_count_++] = bits;
  }

  [[gnu::noinline]] std::uint64_t invoke_function(void* function, Type result_type) noexcept {
    ffi_cif signature;
    if (ffi_prep_cif(&signature, FFI_DEFAULT_ABI, argument_count_, get_ffi_type(result_type), types_) != FFI_OK) {
      base::report_fatal_error(
          std::format("ffi_prep_cif failed for a native method with {} arguments", argument_count_));
    }
    std::uint64_t result = 0;
    ffi_call(&signature, FFI_FN(function), &result, values_);
    return result;
  }

 private:
  static ffi_type* get_ffi_type(Type type) {
    return type == Type::kFloat ? &ffi_type_float : type == Type::kDouble ? &ffi_type_double : &ffi_type_uint64;
  }

  static constexpr unsigned kMaxArgumentCount = 257;  // JNIEnv*, the class and 255 parameters

  unsigned argument_count_ = 0;
  ffi_type* types_[kMaxArgumentCount];
  void* values_[kMaxArgumentCount];
  std::uint64_t words_[kMaxArgumentCount];
};

template <class Arguments>
std::uint64_t call_function(JniEnvironment& env, void* function, const Method& method, Value* slots) {
  Arguments arguments;
  auto add_pointer = [&](const void* pointer) {
    arguments.add_argument(Type::kRef, reinterpret_cast<std::uintptr_t>(pointer));
  };
  add_pointer(static_cast<JNIEnv*>(&env));
  if (method.is_static()) add_pointer(make_jobject(method.holder->mirror_slot, JniKind::kClass));
  for (char type_code : method.argument_types) {
    auto type = static_cast<Type>(type_code);
    if (type == Type::kRef) {
      add_pointer(slots->get_ref() ? make_jobject(slots->get_ref_slot(), JniKind::kLocal) : nullptr);
    } else {
      arguments.add_argument(type, slots->get_as<std::uint64_t>());
    }
    slots += get_type_slot_count(type);
  }
  enter_native_code(env.get_thread());
  const std::uint64_t bits = arguments.invoke_function(function, method.result_type);
  leave_native_code(env.get_thread());
  return bits;
}

}  // namespace

Value call_jni_method(Thread& thread, Method* method, Value* slots) {
  void* function = method->jni_binding.load(std::memory_order_acquire);
  if (function == nullptr) function = bind_native_method(thread, *method);

  JniEnvironment& env = JniEnvironment::get_or_create(thread);
  std::size_t outer_frame_count = env.get_frame_count();
  env.push_frame();
  const std::uint64_t bits = RegisterArguments::can_pass_arguments(*method)
                                 ? call_function<RegisterArguments>(env, function, *method, slots)
                                 : call_function<FfiArguments>(env, function, *method, slots);

  // With an exception pending, the result may be anything.
  bool returns_object = method->result_type == Type::kRef && !thread.pending_exception;
  Value result = returns_object ? resolve_jobject(thread, reinterpret_cast<jobject>(bits))
                                : convert_c_value(method->result_type, bits);
  if (env.get_frame_count() > outer_frame_count) env.pop_frames_to(outer_frame_count);
  if (thread.async_exception) check_async_exception(thread);
  if (thread.pending_exception) throw JavaThrow{};
  return result;
}

}  // namespace tessera::vm
