#include "vm/concurrency/thread_list.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>

#include "base/mutex.h"
#include "base/native_resources.h"
#include "base/print.h"
#include "gc/threads/handshake.h"
#include "vm/concurrency/blocking.h"
#include "vm/concurrency/monitors.h"
#include "vm/config/runtime_state.h"
#include "vm/config/vm_flags.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/upcalls.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownClass group_class{"java/lang/ThreadGroup"};
constinit KnownMethod make_system_group{group_class, "<init>", "()V"};
constinit KnownMethod make_group{group_class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
constinit KnownMethod add_to_group{group_class, "add", "(Ljava/lang/Thread;)V"};
constinit KnownMethod make_named_thread{thread_class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
constinit KnownMethod make_unnamed_thread{thread_class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V"};
constinit KnownMethod thread_run{thread_class, "run", "()V"};
constinit KnownMethod thread_exit{thread_class, "exit", "()V"};
constinit KnownMethod dispatch_uncaught{thread_class, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V"};
constinit KnownField<Thread*> thread_record{thread_class, "eetop"};
constinit KnownField<bool> thread_stillborn{thread_class, "stillborn"};
constinit KnownField<bool> thread_daemon{thread_class, "daemon"};
constinit KnownField<std::int32_t> thread_priority{thread_class, "priority"};
constinit KnownField<std::int64_t> thread_stack_size{thread_class, "stackSize"};

constexpr std::int32_t kNormalPriority = 5;
constexpr std::int64_t kMinStackBytes = 136 << 10;
constexpr std::int64_t kMaxStackBytes = 1 << 30;

struct ThreadList {
  base::Mutex<base::LockRank::kThreadList> mutex;
  std::condition_variable_any thread_ended;
  std::vector<Thread*> threads;
  ThreadCounts counts{};
  Ref* system_group = nullptr;
  Ref* main_group = nullptr;
};

ThreadList& thread_list = *new ThreadList;

void bind_thread_object(Thread& thread, Ref object) {
  thread.object = object;
  set_parker(object, thread.parker);
  thread_record.set_value(object, &thread);
}

void register_thread(Thread& thread) {
  const base::InfallibleAllocationScope infallible;
  set_thread_status(thread.object, ThreadStatus::kRunnable);
  thread.is_daemon = thread_daemon.get_value(thread.object);
  std::lock_guard guard(thread_list.mutex);
  thread_list.threads.push_back(&thread);
  ++thread_list.counts.started_count;
  thread_list.counts.daemon_count += thread.is_daemon ? 1 : 0;
  thread_list.counts.peak_count = std::max(thread_list.counts.peak_count, ++thread_list.counts.live_count);
}

void unregister_thread(Thread& thread) {
  std::lock_guard guard(thread_list.mutex);
  std::erase(thread_list.threads, &thread);
  --thread_list.counts.live_count;
  thread_list.counts.allocated_bytes += thread.get_allocated_bytes();
  thread_list.counts.daemon_count -= thread.is_daemon ? 1 : 0;
  thread_list.thread_ended.notify_all();
}

// Lives on the stack of the parent thread, which waits until the new thread is alive or has failed.
struct ThreadStartRequest {
  enum Outcome { kPending, kAlive, kFailed };

  Handle object;
  std::size_t stack_bytes;
  void (*body)(Thread&);
  Parker* parent_parker;
  std::atomic<Outcome> outcome = kPending;

  // The request may be destroyed before this returns.
  void report_outcome(Outcome result) {
    Parker* parker = parent_parker;
    outcome = result;
    parker->wakeup.post_signal();
  }
};

void* run_new_thread(void* argument) {
  ThreadStartRequest& request = *static_cast<ThreadStartRequest*>(argument);
  Thread* thread = nullptr;
  try {
    thread = new Thread(request.stack_bytes);
  } catch (const std::bad_alloc&) {
    request.report_outcome(ThreadStartRequest::kFailed);
    return nullptr;
  }
  bind_thread_object(*thread, *request.object);
  register_thread(*thread);
  auto body = request.body;
  request.report_outcome(ThreadStartRequest::kAlive);
  try_run_action([&] {
    set_native_thread_name(thread_name.get_value(thread->object));
    body(*thread);
  });
  end_thread(thread);
  return nullptr;
}

void launch_thread(Thread& thread, Handle object, void (*body)(Thread&)) {
  std::int64_t requested_bytes = thread_stack_size.get_value(*object);
  std::size_t stack_bytes =
      requested_bytes > 0 ? std::clamp(requested_bytes, kMinStackBytes, kMaxStackBytes) : get_default_stack_bytes();
  ThreadStartRequest request{object, stack_bytes, body, thread.parker};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stack_bytes + kNativeStackReserveBytes);
  if (pthread_t id{}; pthread_create(&id, &attributes, run_new_thread, &request) != 0)
    request.outcome = ThreadStartRequest::kFailed;
  pthread_attr_destroy(&attributes);
  while (request.outcome == ThreadStartRequest::kPending)
    thread.parker->wakeup.wait_for_signal(thread, Deadline::make_infinite());
  if (request.outcome == ThreadStartRequest::kFailed) {
    throw_java_exception(thread, "OutOfMemoryError",
                         "unable to create native thread: possibly out of memory or process/resource limits reached");
  }
}

// Thread's constructor copies settings from the current thread, which here is the object under construction.
void construct_thread_object(Thread& thread, Handle name, Handle group) {
  bind_thread_object(thread, new_instance(thread, thread_class.get_initialized_class(thread)));
  thread_priority.set_value(thread.object, kNormalPriority);
  (name ? make_named_thread : make_unnamed_thread)(thread, Handle(&thread.object), group, name);
}

}  // namespace

std::size_t get_default_stack_bytes() {
  return *flags::ThreadStackSize != 0 ? *flags::ThreadStackSize * 1024 : 1 << 20;
}

void set_native_thread_name(Ref name) {
  pthread_setname_np(pthread_self(), to_modified_utf8(name).substr(0, 15).c_str());
}

void start_thread(Thread& thread, Handle object) {
  launch_thread(thread, object, [](Thread& new_thread) {
    if (!thread_stillborn.get_value(new_thread.object)) thread_run(new_thread, Handle(&new_thread.object));
  });
}

void cancel_thread_start(Ref object) { thread_stillborn.set_value(object, true); }

void start_service_thread(Thread& thread, std::string_view name, void (*body)(Thread&)) {
  Local java_name(thread, new_string(thread, name));
  Local object(thread, make_named_thread.construct_object(thread, Handle(thread_list.system_group), java_name));
  thread_daemon.set_value(object, true);
  add_to_group(thread, Handle(thread_list.system_group), object);
  launch_thread(thread, object, body);
}

void attach_thread(Thread& thread, Handle name, Handle group, bool is_daemon) {
  if (!group) group = Handle(thread_list.main_group);
  construct_thread_object(thread, name, group);
  thread_daemon.set_value(thread.object, is_daemon);
  add_to_group(thread, group, Handle(&thread.object));
  register_thread(thread);
}

void attach_main_thread(Thread& thread) {
  thread_list.system_group = runtime.strong_roots->add_root(make_system_group.construct_object(thread));
  Local name(thread, new_string(thread, "main"));
  thread_list.main_group =
      runtime.strong_roots->add_root(make_group.construct_object(thread, Handle(thread_list.system_group), name));
  construct_thread_object(thread, name, Handle(thread_list.main_group));
  register_thread(thread);
}

void end_thread(Thread* thread) {
  Handle object(&thread->object);
  if (Local uncaught_exception(*thread, thread->take_exception());
      uncaught_exception && !try_run_action([&] { dispatch_uncaught(*thread, object, uncaught_exception); })) {
    const base::InfallibleAllocationScope infallible;
    base::print_to_stream(stderr, "\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                          get_class_of(thread->take_exception())->get_java_name(),
                          to_modified_utf8(thread_name.get_value(*object)));
  }
  thread->is_exiting = true;
  thread->take_async_exception();
  if (!try_run_action([&] { thread_exit(*thread, object); })) thread->take_exception();
  while (!thread->locks.get_entries().empty()) release_monitor(*thread, thread->locks.get_entries().back().object);
  release_jni_environment(*thread);
  {
    MonitorScope monitor_scope(*thread, object);
    // Unregister first: a thread that has been joined is no longer counted.
    unregister_thread(*thread);
    set_thread_status(*object, ThreadStatus::kTerminated);
    thread_record.set_value(object, nullptr);
    set_parker(*object, nullptr);
    notify_monitor(*thread, *object, true);
  }
  delete thread;
}

void wait_for_other_threads(Thread& thread) {
  gc::BlockedScope blocked_scope(thread);
  std::unique_lock guard(thread_list.mutex);
  thread_list.thread_ended.wait(guard, [&] {
    return thread_list.counts.live_count - thread_list.counts.daemon_count == (thread.is_daemon ? 0 : 1);
  });
}

void for_each_thread(FunctionRef<void(Thread&)> visit) {
  std::lock_guard guard(thread_list.mutex);
  for (Thread* thread : thread_list.threads) visit(*thread);
}

bool handshake_thread(Thread& thread, Handle object, const char* name, FunctionRef<void(Thread&)> operation) {
  const Thread* target = thread_record.get_value(*object);
  if (target == nullptr) return false;
  bool is_alive = false;
  gc::handshake_mutator(thread, target, name, [&](gc::Mutator& mutator, gc::Mutator&) {
    is_alive = thread_record.get_value(*object) == &mutator;
    if (is_alive) operation(static_cast<Thread&>(mutator));
  });
  return is_alive;
}

void handshake_all_threads(Thread& thread, const char* name, FunctionRef<void(Thread&)> operation) {
  gc::handshake_all_mutators(thread, name,
                             [&](gc::Mutator& target, gc::Mutator&) { operation(static_cast<Thread&>(target)); });
}

ThreadCounts get_thread_counts() {
  std::lock_guard guard(thread_list.mutex);
  ThreadCounts counts = thread_list.counts;
  for (const Thread* thread : thread_list.threads) counts.allocated_bytes += thread->get_allocated_bytes();
  return counts;
}

void reset_peak_thread_count() {
  std::lock_guard guard(thread_list.mutex);
  thread_list.counts.peak_count = thread_list.counts.live_count;
}

}  // namespace tessera::vm
