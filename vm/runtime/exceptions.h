// Java exceptions in C++. The throwable is the thread's pending exception, and JavaThrow unwinds the C++ frames up to
// the interpreter, compiled code or JNI, none of which it may cross.
#pragma once

#include <new>
#include <string_view>

#include "vm/threads/handles.h"

namespace tessera::vm {

struct Class;

struct JavaThrow {};

[[noreturn]] void throw_object(Thread& thread, Ref throwable);

// Throws the exception of a Thread.stop, if there is one, in place of any pending exception.
void check_async_exception(Thread& thread);

// `class_name` is in internal form; without a package it is in java.lang. An empty `message` becomes null.
Ref new_throwable(Thread& thread, std::string_view class_name, std::string_view message = {}, Handle cause = {});
[[noreturn]] void throw_java_exception(Thread& thread, std::string_view class_name, std::string_view message = {});
// For wrappers with a constructor that takes only the cause, such as InvocationTargetException.
[[noreturn]] void throw_wrapped_exception(Thread& thread, std::string_view class_name, Handle cause);

[[noreturn]] void throw_out_of_memory(Thread& thread, std::string_view message);
[[noreturn]] void throw_heap_exhausted(Thread& thread);
[[noreturn]] void throw_metaspace_exhausted(Thread& thread);
Ref new_stack_overflow_error(Thread& thread);  // runs no Java code

// The errors of failed bytecodes, with HotSpot's messages.
Ref new_index_error(Thread& thread, std::int32_t index, std::int32_t length);
Ref new_cast_error(Thread& thread, const Class& actual, const Class& expected);

inline void require_non_null(Thread& thread, Ref object) {
  if (!object) throw_java_exception(thread, "NullPointerException");
}

// Whether `throwable` is an instance of a boot class, named as for new_throwable. Reaches no safepoint.
bool is_throwable_instance(Ref throwable, std::string_view class_name);

// Makes an OutOfMemoryError for native memory pending on the current thread. Allocates nothing.
void set_pending_native_memory_error();

// Runs `action`. Returns false, with the exception left pending, if it throws. std::bad_alloc is an OutOfMemoryError.
template <class Action>
bool try_run_action(Action action) {
  try {
    action();
    return true;
  } catch (const JavaThrow&) {
    return false;
  } catch (const std::bad_alloc&) {
    set_pending_native_memory_error();
    return false;
  }
}

// Called once, at boot: allocates the errors that cannot be allocated when they are thrown.
void preallocate_errors(Thread& thread);

}  // namespace tessera::vm
