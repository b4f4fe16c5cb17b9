#include "vm/linking/pool_entries.h"

#include "vm/linking/recorded_errors.h"
#include "vm/runtime/exceptions.h"
#include "vm/threads/thread.h"

namespace tessera::vm {

void* resolve_entry(Thread& thread, Class* referrer, unsigned index, FunctionRef<void*()> resolve) {
  std::atomic<void*>& entry = referrer->pool.resolved[index];
  void* value = entry.load(std::memory_order_acquire);
  if (value == nullptr) {
    void* result = nullptr;
    if (!try_run_action([&] { result = resolve(); })) {
      result =
          reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(record_resolution_error(thread, *referrer)) | 1);
    }
    if (entry.compare_exchange_strong(value, result)) {
      if (thread.pending_exception) throw JavaThrow{};
      return result;
    }
    thread.take_exception();
  }
  auto bits = reinterpret_cast<std::uintptr_t>(value);
  if ((bits & 1) != 0) throw_resolution_error(thread, reinterpret_cast<const Ref*>(bits - 1));
  return value;
}

}  // namespace tessera::vm
