// The life cycle of Java threads: starting, attaching, ending, and the list of live threads.
#pragma once

#include <string_view>

#include "vm/support/function_ref.h"
#include "vm/threads/thread.h"

namespace tessera::vm {

// The size set by -Xss.
std::size_t get_default_stack_bytes();

// Names the calling thread for the system's tools.
void set_native_thread_name(Ref name);

// Thread.start. Throws OutOfMemoryError if the native thread cannot be created.
void start_thread(Thread& thread, Handle object);

// A later start_thread of this java.lang.Thread does not call its run method.
void cancel_thread_start(Ref object);

// A daemon in the system group that runs `body` in the running state. An exception that escapes it is reported.
void start_service_thread(Thread& thread, std::string_view name, void (*body)(Thread&));

// Gives a `new Thread` on a foreign native thread its java.lang.Thread. A null group is the main group, and a null name
// is "Thread-N". If this throws, delete the Thread.
void attach_thread(Thread& thread, Handle name, Handle group, bool is_daemon);

// The first thread, with the system and main groups.
void attach_main_thread(Thread& thread);

// Dispatches a pending exception to its handler, runs Thread.exit, notifies joining threads, and deletes the current
// Thread.
void end_thread(Thread* thread);

// Returns when `thread` is the last non-daemon thread.
void wait_for_other_threads(Thread& thread);

// Holds the list's lock, so `visit` must not reach a safepoint. Reading another thread's stack or locks needs a
// gc::VmOperationScope as well, or a handshake.
void for_each_thread(FunctionRef<void(Thread&)> visit);

// These follow the rules in gc/threads/handshake.h. Thread::get_current() is the executor of `operation`.
// Returns false, without executing `operation`, if the java.lang.Thread `object` is not alive.
bool handshake_thread(Thread& thread, Handle object, const char* name, FunctionRef<void(Thread&)> operation);
// Includes the threads without a java.lang.Thread. `operation` may run for several threads concurrently.
void handshake_all_threads(Thread& thread, const char* name, FunctionRef<void(Thread&)> operation);

struct ThreadCounts {
  std::int64_t live_count, daemon_count, peak_count, started_count;
  std::uint64_t allocated_bytes;  // by all threads, ended ones too
};
ThreadCounts get_thread_counts();
void reset_peak_thread_count();

}  // namespace tessera::vm
