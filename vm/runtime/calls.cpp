#include "vm/runtime/calls.h"

#include "vm/runtime/exceptions.h"
#include "vm/runtime/upcalls.h"
#include "vm/threads/thread.h"

namespace tessera::vm {

Value call_method(Thread& thread, Method* method, std::span<const Value> arguments) {
  // Two slots per argument always suffice. alloca uses less native stack than an array of the maximum size.
  auto* slots = static_cast<Value*>(__builtin_alloca(2 * arguments.size_bytes() + sizeof(Value)));
  Value* next_slot = slots;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    next_slot[0] = next_slot[1] = arguments[index];
    next_slot += get_type_slot_count(static_cast<Type>(method->argument_types[index]));
  }
  Value result = run_method(thread, method, slots);
  if (thread.pending_exception) throw JavaThrow{};
  return result;
}

Value call_virtual(Thread& thread, Method* method, std::span<const Value> arguments) {
  require_non_null(thread, arguments[0].get_ref());
  return call_method(thread, select_method(thread, *get_class_of(arguments[0].get_ref()), method), arguments);
}

}  // namespace tessera::vm
