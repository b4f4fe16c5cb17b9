// A Java thread's own runtime areas: its stack of frames, its handles and its locks.
//
// A thread is either running, when it may access the heap and must poll for safepoints, or in the blocked state, when
// it may not and counts as stopped. A mutex is never held across a safepoint or the end of a BlockedScope.
#pragma once

#include <atomic>
#include <utility>

#include "gc/threads/mutator.h"
#include "vm/threads/frame.h"
#include "vm/threads/handles.h"
#include "vm/threads/lock_stack.h"
#include "vm/threads/parker.h"

namespace tessera::vm {

class JniEnvironment;

// The native stack size in addition to the Java stack size, for the VM's own code and for native libraries.
inline constexpr std::size_t kNativeStackReserveBytes = 192 << 10;

// The values of java.lang.Thread.threadStatus.
enum class ThreadStatus : std::int32_t {
  kTerminated = 2,
  kRunnable = 5,
  kSleeping = 225,
  kWaiting = 401,
  kTimedWaiting = 417,
  kParked = 657,
  kTimedParked = 673,
  kBlocked = 1025,
};

class Thread : public gc::Mutator {
 public:
  // On the native thread itself, which becomes a running mutator. `stack_bytes` bounds the Java stack.
  explicit Thread(std::size_t stack_bytes);
  ~Thread();

  static Thread& get_current() { return *current_; }
  static Thread* get_current_or_null() { return current_; }

  Ref take_exception() { return std::exchange(pending_exception, Ref{}); }
  // Null if there is none. Polls that can throw call this after block_at_safepoint().
  Ref take_async_exception() {
    if (async_exception) clear_poll_request(gc::kHostRequest);
    return std::exchange(async_exception, Ref{});
  }
  bool is_native_stack_low() const { return __builtin_frame_address(0) < native_stack_limit; }
  // Each transition between interpreted and compiled code uses far more native stack than a call does. So calls that
  // would start in the last quarter of the native stack stay in the interpreter, which uses none.
  bool can_enter_compiled_code() const { return __builtin_frame_address(0) > compiled_entry_limit_; }

  Frame* top_frame = nullptr;  // up to date whenever the thread is outside the interpreter's fast paths
  Frame* stack_limit;          // no frame starts beyond it
  Frame* stack_base;
  void* native_stack_limit;  // the stack below it is reserved for the VM's own code and for throwing
  LockStack locks;
  LocalLink* local_list_head = nullptr;

  // Roots.
  Ref pending_exception{};
  Ref async_exception{};  // from Thread.stop, until it is thrown
  Ref object{};           // its java.lang.Thread
  Ref blocked_on{};       // the monitor that it is waiting to enter
  Ref waiting_on{};       // the monitor that it has released in Object.wait; its entries stay in `locks`

  Parker* const parker;
  JniEnvironment* jni = nullptr;  // created by vm/jni at first use
  std::uint32_t hash_state;
  bool is_daemon = false;
  bool is_exiting = false;    // Thread.stop has no effect any more
  bool is_in_native = false;  // in a JNI method
  const std::uintptr_t pthread;
  const int os_id;

  // For ThreadMXBean.
  std::int64_t blocked_count = 0, blocked_nanos = 0, waited_count = 0, waited_nanos = 0;

 private:
  [[gnu::tls_model("initial-exec")]] static constinit thread_local Thread* current_;
  std::size_t mapped_stack_bytes_;
  const void* compiled_entry_limit_;
};

inline Local::Local(Thread& thread, Ref value)
    : Handle(&link_.value), link_{value, thread.local_list_head}, list_head_(thread.local_list_head) {
  TESSERA_ASSERT(!thread.is_blocked.load(std::memory_order_relaxed));
  list_head_ = &link_;
}

}  // namespace tessera::vm
