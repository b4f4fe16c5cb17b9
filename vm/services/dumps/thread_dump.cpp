#include "vm/services/dumps/thread_dump.h"

#include <ctime>
#include <format>

#include "base/clock.h"
#include "vm/config/runtime_state.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"
#include "vm/services/dumps/thread_snapshot.h"

namespace tessera::vm {
namespace {

constinit KnownField<bool> thread_is_daemon{thread_class, "daemon"};
constinit KnownField<std::int32_t> thread_priority{thread_class, "priority"};

struct StatusLabels {
  const char* activity;
  const char* state;
};

StatusLabels get_status_labels(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::kSleeping: return {"waiting on condition", "TIMED_WAITING (sleeping)"};
    case ThreadStatus::kWaiting: return {"in Object.wait()", "WAITING (on object monitor)"};
    case ThreadStatus::kTimedWaiting: return {"in Object.wait()", "TIMED_WAITING (on object monitor)"};
    case ThreadStatus::kParked: return {"waiting on condition", "WAITING (parking)"};
    case ThreadStatus::kTimedParked: return {"waiting on condition", "TIMED_WAITING (parking)"};
    case ThreadStatus::kBlocked: return {"waiting for monitor entry", "BLOCKED (on object monitor)"};
    case ThreadStatus::kTerminated: return {"runnable", "TERMINATED"};
    default: return {"runnable", "RUNNABLE"};
  }
}

std::string get_thread_name(const ThreadRecord& thread) {
  return to_modified_utf8(thread_name.get_value(*thread.object));
}

std::string describe_lock(Ref object) {
  std::string type = get_class_of(object)->get_java_name();
  if (class_class.has_instance(object)) type += " for " + get_mirrored_class(object)->get_java_name();
  return std::format("<{:#018x}> (a {})", reinterpret_cast<std::uintptr_t>(object.get_address()), type);
}

std::string describe_frame(const JavaFrame& frame) {
  const Class& holder = *frame.method->holder;
  std::string location;
  if (const Module* module = holder.module) {
    location = std::format("{}{}{}/", module->name, module->version.empty() ? "" : "@", module->version);
  }
  std::string_view file = holder.get_source_file();
  location += frame.method->flags.is_native() ? "Native Method" : file.empty() ? "Unknown Source" : file;
  if (int line = frame.method->find_line_number(frame.bci); line >= 0 && !file.empty())
    location += std::format(":{}", line);
  return std::format("{}.{}({})", holder.get_java_name(), frame.method->name, location);
}

std::string describe_stack(const ThreadRecord& thread) {
  std::string text;
  auto monitor = thread.monitors.begin();
  while (monitor != thread.monitors.end() && monitor->depth < 0) ++monitor;
  for (int depth = 0; depth < std::ssize(thread.frames); ++depth) {
    text += std::format("\tat {}\n", describe_frame(thread.frames[depth]));
    if (depth == 0 && thread.awaited_object) {
      const char* wait_label = thread.is_parked()                        ? "parking to wait for "
                               : thread.status == ThreadStatus::kBlocked ? "waiting to lock"
                                                                         : "waiting on";
      text += std::format("\t- {} {}\n", wait_label, describe_lock(*thread.awaited_object));
    }
    for (; monitor != thread.monitors.end() && monitor->depth == depth; ++monitor) {
      text += std::format("\t- locked {}\n", describe_lock(*monitor->object));
    }
  }
  return text;
}

std::string describe_thread(const ThreadRecord& thread) {
  auto [activity, state] = get_status_labels(thread.status);
  return std::format(
      "\"{}\" #{}{} prio={} os_prio=0 cpu={:.2f}ms tid={:#018x} nid={:#x} {}\n"
      "   java.lang.Thread.State: {}\n{}\n",
      get_thread_name(thread), thread.id, thread_is_daemon.get_value(*thread.object) ? " daemon" : "",
      thread_priority.get_value(*thread.object), base::to_ms(get_thread_cpu_ns(thread.os_id, CpuClock::kTotal)),
      thread.id, thread.os_id, activity, state, describe_stack(thread));
}

std::string describe_deadlock(std::span<const ThreadRecord* const> cycle) {
  std::string text = "Found one Java-level deadlock:\n=============================\n";
  for (const ThreadRecord* thread : cycle) {
    text += std::format("\"{}\":\n  waiting {} {},\n  which is held by \"{}\"\n\n", get_thread_name(*thread),
                        thread->is_parked() ? "for ownable synchronizer" : "to lock monitor",
                        describe_lock(*thread->awaited_object), get_thread_name(*thread->awaited_owner));
  }
  text += "Java stack information for the threads listed above:\n";
  text += "===================================================\n";
  for (const ThreadRecord* thread : cycle)
    text += std::format("\"{}\":\n{}", get_thread_name(*thread), describe_stack(*thread));
  return text + "\n";
}

std::string format_local_time() {
  std::time_t now = std::time(nullptr);
  std::tm calendar_time{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%F %T", localtime_r(&now, &calendar_time))};
}

}  // namespace

std::string format_thread_dump(Thread& thread) {
  ThreadSnapshot snapshot(thread, {});
  std::string text = std::format("{}\nFull thread dump Tessera ({}):\n\n", format_local_time(), TESSERA_VERSION);
  for (const ThreadRecord& record : snapshot.get_threads()) text += describe_thread(record);
  auto cycles = snapshot.find_deadlocks(false);
  for (const auto& cycle : cycles) text += describe_deadlock(cycle);
  if (!cycles.empty()) text += std::format("Found {} deadlock{}.\n\n", cycles.size(), cycles.size() > 1 ? "s" : "");
  const gc::Heap& heap = *runtime.heap;
  return text + std::format("Heap\n {} heap total {}K, used {}K\n\n", heap.get_collector_name(),
                            heap.get_committed_bytes() / 1024, heap.get_used_bytes() / 1024);
}

}  // namespace tessera::vm
