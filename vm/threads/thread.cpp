#include "vm/threads/thread.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <new>

#include "vm/config/runtime_state.h"

namespace tessera::vm {
namespace {

// One mapping holds the signal stack, the Java stack, its slack and a guard, in this order.
//
// The signal stack lets a thread that has overflowed its native stack still report the crash.
constexpr std::size_t kSignalStackBytes = 128 << 10;
// A call checks only where the callee's frame starts, so the largest frame (512 KB) and the inlined frames that
// deoptimization adds to it must fit beyond the limit. It is never touched otherwise.
constexpr std::size_t kJavaStackSlackBytes = 1 << 20;
constexpr std::size_t kGuardBytes = 64 << 10;  // a multiple of every page size

std::atomic<std::uint32_t> created_thread_count;

void* find_native_stack_limit() {
  pthread_attr_t attributes;
  void* lowest_address = nullptr;
  std::size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) throw std::bad_alloc();
  pthread_attr_getstack(&attributes, &lowest_address, &bytes);
  pthread_attr_destroy(&attributes);
  return static_cast<std::byte*>(lowest_address) + std::min(kNativeStackReserveBytes, bytes / 2);
}

std::size_t get_mapping_bytes(std::size_t stack_bytes) {
  return kSignalStackBytes + (stack_bytes + kGuardBytes - 1) / kGuardBytes * kGuardBytes + kJavaStackSlackBytes +
         kGuardBytes;
}

Frame* map_java_stack(std::size_t bytes) {
  void* mapping = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  if (mprotect(mapping, bytes - kGuardBytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapping, bytes);
    throw std::bad_alloc();
  }
  return reinterpret_cast<Frame*>(static_cast<std::byte*>(mapping) + kSignalStackBytes);
}

// Does nothing if the creator of the native thread has installed another signal stack.
void replace_signal_stack(void* signal_stack, bool should_enable) {
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if (stack.ss_flags != SS_DISABLE && stack.ss_sp != signal_stack) return;
  stack = {.ss_sp = signal_stack, .ss_flags = should_enable ? 0 : SS_DISABLE, .ss_size = kSignalStackBytes};
  sigaltstack(&stack, nullptr);
}

void* get_mapping_start(Frame* stack_base) { return reinterpret_cast<std::byte*>(stack_base) - kSignalStackBytes; }

}  // namespace

constinit thread_local Thread* Thread::current_ = nullptr;

Thread::Thread(std::size_t stack_bytes)
    : stack_base(map_java_stack(get_mapping_bytes(stack_bytes))),
      native_stack_limit(find_native_stack_limit()),
      parker(Parker::acquire_from_pool()),
      hash_state(0x9e3779b9U * ++created_thread_count | 1),
      pthread(pthread_self()),
      os_id(gettid()),
      mapped_stack_bytes_(get_mapping_bytes(stack_bytes)) {
  const auto* limit = static_cast<std::byte*>(native_stack_limit);
  compiled_entry_limit_ = limit + (static_cast<std::byte*>(__builtin_frame_address(0)) - limit) / 4;
  stack_limit = stack_base->get_callee_frame(stack_bytes / sizeof(Value));
  runtime.heap->attach_mutator(*this);  // may throw, so nothing refers to the thread yet
  replace_signal_stack(get_mapping_start(stack_base), true);
  current_ = this;
}

Thread::~Thread() {
  TESSERA_ASSERT(local_list_head == nullptr && locks.get_entries().empty());
  runtime.heap->detach_mutator(*this);
  current_ = nullptr;
  Parker::release_to_pool(parker);
  replace_signal_stack(get_mapping_start(stack_base), false);
  munmap(get_mapping_start(stack_base), mapped_stack_bytes_);
}

}  // namespace tessera::vm
