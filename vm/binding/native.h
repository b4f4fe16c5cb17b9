// Java methods that the VM implements itself, written as plain C++ functions:
//
//   bool is_array(Class* self) { return self->is_array(); }
//   const NativeTable kClassNatives{"java/lang/Class", {make_native<is_array>("isArray")}};
//
// Parameters are primitives, Handle, Ref, or Class* for a java.lang.Class, with the receiver first; trailing ones may
// be omitted. The result is void, a primitive, Ref or Class*. A function that may throw or reach a safepoint takes
// Thread& as its first parameter. One that does not is a leaf, and may be called without a frame.
//
// An entry may also replace a method that has bytecode, where that is faster.
#pragma once

#include <initializer_list>
#include <utility>
#include <vector>

#include "base/native_resources.h"
#include "vm/metadata/class.h"
#include "vm/runtime/objects.h"
#include "vm/threads/thread.h"

namespace tessera::vm {

struct Native {
  std::string_view name;
  std::string_view descriptor;  // empty: every native method of that name
  // `slots` are laid out as locals are. Unless it is a leaf, they are roots. Throws JavaThrow.
  Value (*invoke)(Thread& thread, Value* slots);
  bool is_leaf;
};

// Registers a boot class's natives. Define each as a constant at namespace scope; a class may have several.
class NativeTable {
 public:
  NativeTable(std::string_view class_name, std::vector<Native> natives);

  // Sets Method::builtin throughout a boot class.
  static void bind_methods(Class& type);

 private:
  std::span<const Native> natives_;
};

namespace native_detail {

template <class T>
T unpack_argument(Value& slot) {
  if constexpr (std::is_same_v<T, Handle>) {
    return Handle(slot.get_ref_slot());
  } else if constexpr (std::is_same_v<T, Class*>) {
    return get_mirrored_class(slot.get_ref());
  } else {
    return slot.get_as<T>();
  }
}

template <class... Parameters>
constexpr unsigned get_first_slot(unsigned parameter_index) {
  constexpr bool kIsTwoSlots[] = {(std::is_arithmetic_v<Parameters> && sizeof(Parameters) == 8)..., false};
  unsigned slot = parameter_index;
  for (unsigned index = 0; index < parameter_index; ++index) slot += kIsTwoSlots[index] ? 1 : 0;
  return slot;
}

template <class... Parameters, class Function, std::size_t... kIndex>
Value call_with_slots(Function function, [[maybe_unused]] Value* slots, std::index_sequence<kIndex...>) {
  auto call_function = [&] {
    return function(unpack_argument<Parameters>(slots[get_first_slot<Parameters...>(kIndex)])...);
  };
  if constexpr (std::is_void_v<decltype(call_function())>) {
    call_function();
    return 0;
  } else if constexpr (std::is_same_v<decltype(call_function()), Class*>) {
    Class* result = call_function();
    return result != nullptr ? result->get_mirror() : Ref{};
  } else {
    return call_function();
  }
}

template <auto kFunction>
struct Adapter;

template <class Result, class... Parameters, Result (*kFunction)(Parameters...)>
  requires(!(std::is_same_v<Parameters, Thread&> || ...))
struct Adapter<kFunction> {
  static constexpr bool kIsLeaf = true;
  static Value invoke_function(Thread&, Value* slots) {
    const base::InfallibleAllocationScope infallible;  // there may be no frame to throw from
    const gc::NoSafepointScope no_safepoint;
    return call_with_slots<Parameters...>(kFunction, slots, std::index_sequence_for<Parameters...>{});
  }
};

template <class Result, class... Parameters, Result (*kFunction)(Thread&, Parameters...)>
struct Adapter<kFunction> {
  static constexpr bool kIsLeaf = false;
  static Value invoke_function(Thread& thread, Value* slots) {
    auto call_with_thread = [&](Parameters... parameters) { return kFunction(thread, parameters...); };
    return call_with_slots<Parameters...>(call_with_thread, slots, std::index_sequence_for<Parameters...>{});
  }
};

}  // namespace native_detail

template <auto kFunction>
Native make_native(std::string_view name, std::string_view descriptor = {}) {
  using Adapter = native_detail::Adapter<kFunction>;
  return {name, descriptor, Adapter::invoke_function, Adapter::kIsLeaf};
}

inline void do_nothing() {}

// False, zero or null.
inline std::int64_t return_zero() { return 0; }

}  // namespace tessera::vm
