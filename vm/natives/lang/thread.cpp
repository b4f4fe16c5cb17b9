// java.lang.Thread.
#include <sched.h>

#include <optional>
#include <vector>

#include "gc/threads/suspension.h"
#include "vm/binding/native.h"
#include "vm/concurrency/blocking.h"
#include "vm/concurrency/monitors.h"
#include "vm/concurrency/thread_list.h"
#include "vm/config/runtime_state.h"
#include "vm/linking/loading.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/temporary_roots.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownClass element_class{"java/lang/StackTraceElement"};

Ref get_current_thread_object() { return Thread::get_current().object; }

void yield_processor(Thread& thread) {
  gc::BlockedScope blocked_scope(thread);
  sched_yield();
}

bool holds_lock(Thread& thread, Ref object) {
  require_non_null(thread, object);
  return holds_monitor(thread, object);
}

void set_native_name(Thread& thread, Ref self, Ref name) {
  if (self == thread.object) set_native_thread_name(name);
}

Ref get_threads(Thread& thread) {
  TemporaryRoots roots;
  std::vector<Handle> objects;
  for_each_thread([&](Thread& java_thread) { objects.push_back(roots.add_root(java_thread.object)); });
  return build_array(thread, thread_class.get_class(thread), objects.size(),
                     [&](std::size_t index) { return *objects[index]; });
}

Ref dump_threads(Thread& thread, Handle objects) {
  TemporaryRoots mirrors;
  std::vector<std::optional<std::vector<JavaFrame>>> stacks(objects->get_length());
  for (std::size_t index = 0; index < stacks.size(); ++index) {
    const Local object(thread, load_element(thread, *objects, index));
    handshake_thread(thread, object, "GetStackTrace", [&](Thread& target) {
      for (const JavaFrame& frame :
           stacks[index].emplace(collect_visible_frames(target, get_max_stack_trace_depth()))) {
        if (!frame.method->holder->metaspace->is_permanent()) mirrors.add_root(frame.method->holder->get_mirror());
      }
    });
  }
  return build_array(thread, get_or_create_array_class(thread, element_class.get_class(thread)), stacks.size(),
                     [&](std::size_t index) {
                       const auto& stack = stacks[index];
                       return stack ? new_stack_trace(thread, *stack) : Ref{};
                     });
}

// The target throws `exception` at its next poll in Java code, or when it returns from a blocking or native method.
void stop_thread(Thread& thread, Handle object, Handle exception) {
  if (*object == thread.object) throw_object(thread, *exception);
  const bool is_alive = handshake_thread(thread, object, "StopThread", [&](Thread& target) {
    if (target.is_exiting) return;
    target.async_exception = *exception;
    target.set_poll_request(gc::kHostRequest);
    set_interrupted(target.object);
  });
  if (!is_alive) cancel_thread_start(*object);
}

void suspend_thread(Thread& thread, Handle object) {
  handshake_thread(thread, object, "SuspendThread", [](Thread& target) { gc::suspend_mutator(target); });
}

void resume_thread(Thread& thread, Handle object) {
  handshake_thread(thread, object, "ResumeThread", [](Thread& target) { gc::resume_mutator(target); });
}

const NativeTable kThread{"java/lang/Thread",
                          {
                              make_native<do_nothing>("registerNatives"),
                              make_native<get_current_thread_object>("currentThread"),
                              make_native<yield_processor>("yield"),
                              make_native<static_cast<void (*)(Thread&, std::int64_t)>(sleep_current_thread)>("sleep"),
                              make_native<start_thread>("start0"),
                              make_native<holds_lock>("holdsLock"),
                              make_native<dump_threads>("dumpThreads"),
                              make_native<get_threads>("getThreads"),
                              make_native<interrupt_thread>("interrupt0"),
                              make_native<set_native_name>("setNativeName"),
                              make_native<do_nothing>("setPriority0"),  // as on HotSpot for Linux
                              make_native<do_nothing>("clearInterruptEvent"),
                              make_native<stop_thread>("stop0"),
                              make_native<suspend_thread>("suspend0"),
                              make_native<resume_thread>("resume0"),
                          }};

}  // namespace
}  // namespace tessera::vm
