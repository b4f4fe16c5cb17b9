// The JDK classes with only a few natives each: Perf, ScopedMemoryAccess, VectorSupport, VMSupport and others.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <format>

#include "base/clock.h"
#include "vm/binding/native.h"
#include "vm/concurrency/blocking.h"
#include "vm/concurrency/thread_list.h"
#include "vm/config/runtime_state.h"
#include "vm/runtime/direct_buffers.h"
#include "vm/runtime/stack_walk.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/temporary_roots.h"

namespace tessera::vm {
namespace {

constinit KnownClass scoped_access_class{"jdk/internal/misc/ScopedMemoryAccess"};

// Performance counters are plain memory, which lasts as long as the process and which no tool reads.
Ref new_counter(Thread& thread, const void* initial_value, std::size_t initial_bytes, std::size_t capacity) {
  void* memory = std::calloc(1, capacity);
  if (memory == nullptr)
    throw_java_exception(thread, "OutOfMemoryError", std::format("performance counter: calloc({}) failed", capacity));
  std::memcpy(memory, initial_value, std::min(initial_bytes, capacity));
  return new_direct_buffer(thread, memory, static_cast<std::int64_t>(capacity));
}

Ref create_long(Thread& thread, Ref, Ref, std::int32_t, std::int32_t, std::int64_t value) {
  return new_counter(thread, &value, sizeof value, sizeof value);
}

Ref create_byte_array(Thread& thread, Ref, Ref, std::int32_t, std::int32_t, Ref value, std::int32_t capacity) {
  require_non_null(thread, value);
  return new_counter(thread, value.get_elements<char>(), value.get_length(), capacity);
}

void attach_counters(Thread& thread) {
  throw_java_exception(thread, "IllegalArgumentException",
                       "Tessera does not share performance counters between processes");
}

std::int64_t get_ticks_per_second() { return 1'000'000'000; }

bool is_in_scoped_access(Thread& thread) {
  constexpr int kMaxAccessDepth = 10;  // frames above ScopedMemoryAccess's own
  int depth = 0;
  bool is_found = false;
  walk_stack(thread, [&](const JavaFrame& frame) {
    is_found = frame.method->holder == scoped_access_class.get_if_loaded() && frame.method->name.ends_with("Internal");
    return !is_found && ++depth < kMaxAccessDepth;
  });
  return is_found;
}

// The scope is marked as closing, so new accesses fail. This waits until every thread has been seen outside one.
bool close_scope(Thread& thread) {
  TemporaryRoots roots;
  std::vector<Handle> objects;
  for_each_thread([&](Thread& java_thread) { objects.push_back(roots.add_root(java_thread.object)); });
  for (const Handle object : objects) {
    bool is_accessing = false;
    const auto check_access = [&](Thread& target) { is_accessing = is_in_scoped_access(target); };
    while (handshake_thread(thread, object, "CloseScopedMemory", check_access) && is_accessing) {
      thread.parker->wakeup.wait_for_signal(thread, Deadline::from_timeout_ns(100'000));
    }
  }
  return true;
}

std::int32_t get_max_lane_count() { return -1; }
Ref init_agent_properties(Ref properties) { return properties; }
Ref get_temporary_directory(Thread& thread) { return new_string(thread, "/tmp"); }
bool return_true() { return true; }

void throw_foreign_calls_unsupported(Thread& thread) {
  throw_java_exception(thread, "UnsupportedOperationException",
                       "Tessera does not support the incubating foreign linker");
}

const NativeTable kPerfNatives{"jdk/internal/perf/Perf",
                               {
                                   make_native<do_nothing>("registerNatives"),
                                   make_native<create_long>("createLong"),
                                   make_native<create_byte_array>("createByteArray"),
                                   make_native<attach_counters>("attach"),
                                   make_native<do_nothing>("detach"),
                                   make_native<base::get_uptime>("highResCounter"),
                                   make_native<get_ticks_per_second>("highResFrequency"),
                               }};
const NativeTable kScopedAccessNatives{
    "jdk/internal/misc/ScopedMemoryAccess",
    {make_native<do_nothing>("registerNatives"), make_native<close_scope>("closeScope0")}};
const NativeTable kVectorNatives{
    "jdk/internal/vm/vector/VectorSupport",
    {make_native<return_zero>("registerNatives"), make_native<get_max_lane_count>("getMaxLaneCount")}};
const NativeTable kDowncallNatives{"jdk/internal/foreign/abi/ProgrammableInvoker",
                                   {make_native<throw_foreign_calls_unsupported>("registerNatives")}};
const NativeTable kUpcallNatives{"jdk/internal/foreign/abi/ProgrammableUpcallHandler",
                                 {make_native<throw_foreign_calls_unsupported>("registerNatives")}};
const NativeTable kSupportNatives{"jdk/internal/vm/VMSupport",
                                  {make_native<init_agent_properties>("initAgentProperties"),
                                   make_native<get_temporary_directory>("getVMTemporaryDirectory")}};
const NativeTable kCgroupNatives{"jdk/internal/platform/CgroupMetrics",
                                 {make_native<return_true>("isUseContainerSupport")}};
const NativeTable kAtomicLongNatives{"java/util/concurrent/atomic/AtomicLong",
                                     {make_native<return_true>("VMSupportsCS8")}};

}  // namespace
}  // namespace tessera::vm
