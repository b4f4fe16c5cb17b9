// ThreadMXBean. A thread id of 0 means the current thread.
#include <algorithm>
#include <optional>
#include <unordered_map>

#include "vm/binding/native.h"
#include "vm/concurrency/thread_list.h"
#include "vm/config/runtime_state.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/well_known.h"
#include "vm/services/dumps/thread_snapshot.h"

namespace tessera::vm {
namespace {

constinit KnownClass info_class{"java/lang/management/ThreadInfo"};
constinit KnownMethod info_constructor{info_class, "<init>",
                                       "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
                                       "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V"};

// The VM always measures these metrics. The switches only control what the bean reports.
std::atomic<bool> reports_cpu_time = true;
std::atomic<bool> reports_allocation = true;
std::atomic<bool> reports_contention = false;

template <std::atomic<bool>& kSwitch>
bool is_switch_enabled() {
  return kSwitch;
}

template <std::atomic<bool>& kSwitch>
void set_switch(bool is_enabled) {
  kSwitch = is_enabled;
}

template <class T, std::int64_t ThreadCounts::* kCount>
T get_thread_count() {
  return static_cast<T>(get_thread_counts().*kCount);
}

std::int64_t get_total_cpu_ns(const Thread& thread) { return get_thread_cpu_ns(thread.os_id, CpuClock::kTotal); }
std::int64_t get_user_cpu_ns(const Thread& thread) { return get_thread_cpu_ns(thread.os_id, CpuClock::kUser); }
std::int64_t get_thread_allocated_bytes(const Thread& thread) {
  return static_cast<std::int64_t>(thread.get_allocated_bytes());
}

// -1 if there is no such thread.
template <auto kMeasure>
std::int64_t measure_thread(std::int64_t id) {
  if (id == 0) return kMeasure(Thread::get_current());
  std::int64_t result = -1;
  for_each_thread([&](Thread& thread) {
    if (get_java_thread_id(thread) == id) result = kMeasure(thread);
  });
  return result;
}

template <auto kMeasure>
void measure_threads(Ref ids, Ref results) {
  std::unordered_map<std::int64_t, std::int64_t> values_by_id;
  for_each_thread([&](Thread& thread) { values_by_id[get_java_thread_id(thread)] = kMeasure(thread); });
  for (std::int32_t index = 0; index < ids.get_length(); ++index) {
    auto it = values_by_id.find(ids.get_elements<std::int64_t>()[index]);
    results.get_elements<std::int64_t>()[index] = it != values_by_id.end() ? it->second : -1;
  }
}

std::int64_t get_total_allocated_bytes() { return get_thread_counts().allocated_bytes; }

void reset_contention_times(Thread& thread) {
  handshake_all_threads(thread, "ResetContentionTimes",
                        [](Thread& java_thread) { java_thread.blocked_nanos = java_thread.waited_nanos = 0; });
}

Ref new_thread_array(Thread& thread, std::span<const ThreadRecord* const> records) {
  return build_array(thread, thread_class.get_class(thread), records.size(),
                     [&](std::size_t index) { return *records[index]->object; });
}

// The record of each id, null if there is none. Without ids, all the records.
std::vector<const ThreadRecord*> select_records(const ThreadSnapshot& snapshot, Ref ids) {
  std::vector<const ThreadRecord*> records;
  if (ids) {
    for (std::int64_t id : std::span(ids.get_elements<std::int64_t>(), ids.get_length()))
      records.push_back(snapshot.find_record(id));
  } else {
    for (const ThreadRecord& record : snapshot.get_threads()) records.push_back(&record);
  }
  return records;
}

Ref get_all_threads(Thread& thread) {
  ThreadSnapshot snapshot(thread, {.max_frame_count = 0});
  return new_thread_array(thread, select_records(snapshot, {}));
}

template <bool kMonitorsOnly>
Ref find_deadlocked_threads(Thread& thread) {
  ThreadSnapshot snapshot(thread, {.max_frame_count = 0});
  std::vector<const ThreadRecord*> deadlocked_records;
  for (const auto& cycle : snapshot.find_deadlocks(kMonitorsOnly))
    deadlocked_records.insert(deadlocked_records.end(), cycle.begin(), cycle.end());
  return deadlocked_records.empty() ? Ref{} : new_thread_array(thread, deadlocked_records);
}

Ref new_thread_info(Thread& thread, const ThreadRecord* record, bool with_monitors) {
  constexpr std::int32_t kSuspended = 0x100000;
  constexpr std::int32_t kInNative = 0x400000;
  if (record == nullptr) return {};
  std::vector<ThreadRecord::Monitor> held_monitors;
  for (const ThreadRecord::Monitor& monitor : record->monitors) {
    if (with_monitors && record->is_holding_monitor(monitor)) held_monitors.push_back(monitor);
  }
  Class* element_class = object_class.get_class(thread);
  Local trace(thread, new_stack_trace(thread, record->frames));
  Local monitors(thread, build_array(thread, element_class, held_monitors.size(),
                                     [&](std::size_t index) { return *held_monitors[index].object; }));
  Local depths(thread, new_array(thread, Type::kInt, static_cast<std::int32_t>(held_monitors.size())));
  std::ranges::transform(held_monitors, depths->get_elements<std::int32_t>(), &ThreadRecord::Monitor::depth);
  Local synchronizers(thread, build_array(thread, element_class, record->synchronizers.size(),
                                          [&](std::size_t index) { return *record->synchronizers[index]; }));
  auto to_reported_ms = [](std::int64_t nanos) { return reports_contention ? nanos / 1'000'000 : -1; };
  const std::int32_t state = static_cast<std::int32_t>(record->status) | (record->is_in_native ? kInNative : 0) |
                             (record->is_suspended ? kSuspended : 0);
  return info_constructor.construct_object(
      thread, record->object, state, record->awaited_object, record->awaited_owner_object, record->blocked_count,
      to_reported_ms(record->blocked_nanos), record->waited_count, to_reported_ms(record->waited_nanos), trace,
      monitors, depths, synchronizers);
}

// A depth of -1 means no limit.
Ref dump_threads(Thread& thread, Handle ids, bool with_monitors, bool with_synchronizers, std::int32_t depth) {
  const auto single_id =
      *ids && ids->get_length() == 1 ? std::optional(*ids->get_elements<std::int64_t>()) : std::nullopt;
  ThreadSnapshot snapshot(thread, {static_cast<std::uint32_t>(depth), with_synchronizers, single_id});
  std::vector<const ThreadRecord*> records = select_records(snapshot, *ids);
  return build_array(thread, info_class.get_class(thread), records.size(),
                     [&](std::size_t index) { return new_thread_info(thread, records[index], with_monitors); });
}

void fill_thread_infos(Thread& thread, Handle ids, std::int32_t depth, Handle results) {
  Local infos(thread, dump_threads(thread, ids, false, false, depth));
  copy_array(thread, infos, 0, results, 0, infos->get_length());
}

const NativeTable kManagementNatives{
    "sun/management/VMManagementImpl",
    {
        make_native<is_switch_enabled<reports_cpu_time>>("isThreadCpuTimeEnabled"),
        make_native<is_switch_enabled<reports_allocation>>("isThreadAllocatedMemoryEnabled"),
        make_native<is_switch_enabled<reports_contention>>("isThreadContentionMonitoringEnabled"),
        make_native<get_thread_count<std::int64_t, &ThreadCounts::started_count>>("getTotalThreadCount"),
        make_native<get_thread_count<std::int32_t, &ThreadCounts::live_count>>("getLiveThreadCount"),
        make_native<get_thread_count<std::int32_t, &ThreadCounts::peak_count>>("getPeakThreadCount"),
        make_native<get_thread_count<std::int32_t, &ThreadCounts::daemon_count>>("getDaemonThreadCount"),
    }};
const NativeTable kThreadNatives{
    "sun/management/ThreadImpl",
    {
        make_native<get_all_threads>("getThreads"),
        make_native<fill_thread_infos>("getThreadInfo1"),
        make_native<dump_threads>("dumpThreads0"),
        make_native<find_deadlocked_threads<true>>("findMonitorDeadlockedThreads0"),
        make_native<find_deadlocked_threads<false>>("findDeadlockedThreads0"),
        make_native<measure_thread<get_total_cpu_ns>>("getThreadTotalCpuTime0"),
        make_native<measure_threads<get_total_cpu_ns>>("getThreadTotalCpuTime1"),
        make_native<measure_thread<get_user_cpu_ns>>("getThreadUserCpuTime0"),
        make_native<measure_threads<get_user_cpu_ns>>("getThreadUserCpuTime1"),
        make_native<measure_thread<get_thread_allocated_bytes>>("getThreadAllocatedMemory0"),
        make_native<measure_threads<get_thread_allocated_bytes>>("getThreadAllocatedMemory1"),
        make_native<get_total_allocated_bytes>("getTotalThreadAllocatedMemory"),
        make_native<set_switch<reports_cpu_time>>("setThreadCpuTimeEnabled0"),
        make_native<set_switch<reports_allocation>>("setThreadAllocatedMemoryEnabled0"),
        make_native<set_switch<reports_contention>>("setThreadContentionMonitoringEnabled0"),
        make_native<reset_peak_thread_count>("resetPeakThreadCount0"),
        make_native<reset_contention_times>("resetContentionTimes0"),
    }};

}  // namespace
}  // namespace tessera::vm
