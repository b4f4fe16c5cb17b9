// Calls from C++ into Java.
#pragma once

#include <initializer_list>

#include "vm/metadata/class.h"

namespace tessera::vm {

// Runs exactly `method`, with one Value for each argument, the receiver first. No safepoint comes before the arguments
// are on the Java stack, so the class of a static method must have been initialized already. Throws JavaThrow.
Value call_method(Thread& thread, Method* method, std::span<const Value> arguments);

inline Value call_method(Thread& thread, Method* method, std::initializer_list<Value> arguments) {
  return call_method(thread, method, std::span(arguments.begin(), arguments.size()));
}

// Like call_method, but dispatches on the receiver's class. Throws NullPointerException for a null receiver.
Value call_virtual(Thread& thread, Method* method, std::span<const Value> arguments);

}  // namespace tessera::vm
