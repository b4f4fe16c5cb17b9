// Sleeping, parking and interrupts.
#pragma once

#include "vm/threads/thread.h"

namespace tessera::vm {

// Sets the status of the java.lang.Thread for the duration of the scope, and accumulates the blocked or waited time.
class ThreadStatusScope {
 public:
  ThreadStatusScope(Thread& thread, ThreadStatus status);
  ~ThreadStatusScope();

 private:
  Thread& thread_;
  ThreadStatus status_;
  std::int64_t start_nanos_;
};

ThreadStatus get_thread_status(Ref thread_object);
void set_thread_status(Ref thread_object, ThreadStatus status);
void set_parker(Ref thread_object, Parker* parker);

// Also true while an asynchronous exception is pending.
bool is_interrupted(const Thread& thread);
// If the thread was interrupted, clears that and throws InterruptedException. An asynchronous exception takes
// precedence.
void check_interrupt(Thread& thread, std::string_view message = {});
// Wakes a thread whose `interrupted` field has been set.
void interrupt_thread(Ref thread_object);
// Sets that field and wakes the thread.
void set_interrupted(Ref thread_object);

void sleep_current_thread(Thread& thread, std::int64_t timeout_ms);
void park_current_thread(Thread& thread, Deadline deadline);
void unpark_java_thread(Ref thread_object);

}  // namespace tessera::vm
