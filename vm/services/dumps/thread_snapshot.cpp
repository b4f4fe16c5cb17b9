#include "vm/services/dumps/thread_snapshot.h"

#include <algorithm>
#include <ctime>
#include <unordered_map>

#include "gc/threads/suspension.h"
#include "vm/bytecode/control_flow.h"
#include "vm/concurrency/blocking.h"
#include "vm/concurrency/thread_list.h"
#include "vm/config/runtime_state.h"
#include "vm/runtime/metaspace.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<std::int64_t> thread_id{thread_class, "tid"};
constinit KnownField<Ref> park_blocker{thread_class, "parkBlocker"};
constinit KnownClass synchronizer_class{"java/util/concurrent/locks/AbstractOwnableSynchronizer"};
constinit KnownField<Ref> synchronizer_owner{synchronizer_class, "exclusiveOwnerThread"};

// How many `synchronized` blocks enclose a frame's instruction.
int count_enclosing_monitors(const JavaFrame& frame) {
  const Method& method = *frame.method;
  if (std::ranges::count(method.bytecode, static_cast<std::uint8_t>(Op::kMonitorenter)) == 0) return 0;
  ControlFlow flow = build_control_flow(method);
  std::vector<bool> is_seen(flow.blocks.size());
  std::vector<std::pair<unsigned, int>> queue{{0, 0}};
  for (std::size_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
    auto [index, monitor_count] = queue[queue_index];
    if (is_seen[index]) continue;
    is_seen[index] = true;
    const BasicBlock& block = flow.blocks[index];
    for (const BasicBlock::Catch& clause : block.catches) queue.emplace_back(clause.block, monitor_count);
    for (int bci = block.start_bci; bci < block.end_bci;) {
      if (bci == frame.bci) return monitor_count;
      Bytecode bytecode = decode_bytecode(method.bytecode, bci);
      monitor_count += bytecode.op == Op::kMonitorenter ? 1 : bytecode.op == Op::kMonitorexit ? -1 : 0;
      bci = bytecode.next_bci;
    }
    for (unsigned successor : block.successors) queue.emplace_back(successor, monitor_count);
  }
  return 0;
}

// The lock stack does not record which frame pushed an entry, so entries are assigned to frames, oldest first, by the
// number of monitors that each frame should hold. Returns the frame depth of each entry.
std::vector<int> compute_lock_depths(std::span<const JavaFrame> frames, std::size_t lock_count) {
  std::vector<int> depths;
  for (int depth = static_cast<int>(frames.size()) - 1; depth >= 0 && depths.size() < lock_count; --depth) {
    int monitor_count =
        count_enclosing_monitors(frames[depth]) + (frames[depth].method->flags.is_synchronized() ? 1 : 0);
    depths.insert(depths.end(), std::max(monitor_count, 0), depth);
  }
  depths.resize(lock_count, -1);
  return depths;
}

}  // namespace

ThreadSnapshot::ThreadSnapshot(Thread& thread, SnapshotOptions options) {
  if (options.thread_id && !options.include_synchronizers &&
      try_record_by_handshake(thread, *options.thread_id, options.max_frame_count))
    return;
  gc::VmOperationScope operation_scope(*runtime.heap, thread, "ThreadDump");
  for_each_thread([&](Thread& java_thread) {
    if (get_java_thread_id(java_thread) != 0) threads_.push_back(create_record(java_thread, options.max_frame_count));
  });
  std::ranges::sort(threads_, {}, &ThreadRecord::id);
  find_owners();
  if (!options.include_synchronizers || synchronizer_class.get_if_loaded() == nullptr) return;
  operation_scope.for_each_object([&](Ref object) {
    if (!synchronizer_class.has_instance(object)) return;
    if (ThreadRecord* owner = find_record_by_object(synchronizer_owner.get_value(object)))
      owner->synchronizers.push_back(add_root(object));
  });
}

// Fails if another thread holds the awaited monitor, because only the lock stacks of all threads identify the owner.
bool ThreadSnapshot::try_record_by_handshake(Thread& thread, std::int64_t id, std::size_t max_frame_count) {
  Local object(thread);
  for_each_thread([&](Thread& java_thread) {
    if (get_java_thread_id(java_thread) == id) object.set_value(java_thread.object);
  });
  if (!*object) return true;
  bool needs_owner = false;
  handshake_thread(thread, object, "GetThreadInfo", [&](Thread& target) {
    const Ref monitor = target.blocked_on ? target.blocked_on : target.waiting_on;
    needs_owner = monitor && (monitor.get_header().bits & gc::Header::kLocked) != 0;
    if (!needs_owner) threads_.push_back(create_record(target, max_frame_count));
  });
  return !needs_owner;
}

Handle ThreadSnapshot::add_root(Ref object) {
  if (!object) return {};
  gc::keep_alive(Thread::get_current(), object);
  return roots_.add_root(object);
}

ThreadRecord ThreadSnapshot::create_record(Thread& thread, std::size_t frame_limit) {
  ThreadRecord record{};
  record.object = add_root(thread.object);
  record.id = get_java_thread_id(thread);
  record.os_id = thread.os_id;
  record.status = get_thread_status(thread.object);
  record.is_in_native = thread.is_in_native;
  record.is_suspended = gc::is_suspended(thread);
  record.blocked_count = thread.blocked_count;
  record.blocked_nanos = thread.blocked_nanos;
  record.waited_count = thread.waited_count;
  record.waited_nanos = thread.waited_nanos;
  record.awaited_object = add_root(record.is_parked()  ? park_blocker.get_value(thread.object)
                                   : thread.blocked_on ? thread.blocked_on
                                                       : thread.waiting_on);
  if (record.is_parked() && synchronizer_class.has_instance(*record.awaited_object))
    record.awaited_owner_object = add_root(synchronizer_owner.get_value(*record.awaited_object));

  std::span<HeldLock> locks = thread.locks.get_entries();
  if (frame_limit > 0) {
    walk_stack(thread, [&](const JavaFrame& frame) {
      record.frames.push_back(frame);
      return !locks.empty() || record.frames.size() < frame_limit;
    });
  }
  std::vector<int> depths = compute_lock_depths(record.frames, locks.size());
  record.frames.resize(std::min(record.frames.size(), frame_limit));
  for (std::size_t index = locks.size(); index-- > 0;) {
    int depth = depths[index] < std::ssize(record.frames) ? depths[index] : -1;
    record.monitors.push_back({add_root(locks[index].object), depth});
  }
  for (const JavaFrame& frame : record.frames) {
    if (!frame.method->holder->metaspace->is_permanent()) add_root(frame.method->holder->get_mirror());
  }
  return record;
}

const ThreadRecord* ThreadSnapshot::find_record(std::int64_t id) const {
  auto it = std::ranges::lower_bound(threads_, id, {}, &ThreadRecord::id);
  return it != threads_.end() && it->id == id ? &*it : nullptr;
}

ThreadRecord* ThreadSnapshot::find_record_by_object(Ref thread_object) {
  return thread_object ? const_cast<ThreadRecord*>(find_record(thread_id.get_value(thread_object))) : nullptr;
}

void ThreadSnapshot::find_owners() {
  std::unordered_map<std::uint32_t, const ThreadRecord*> monitor_owners;
  for (const ThreadRecord& thread : threads_) {
    for (const ThreadRecord::Monitor& monitor : thread.monitors) {
      if (thread.is_holding_monitor(monitor)) monitor_owners[monitor.object->bits] = &thread;
    }
  }
  for (ThreadRecord& thread : threads_) {
    if (thread.is_parked()) {
      thread.awaited_owner = find_record_by_object(*thread.awaited_owner_object);
    } else if (const ThreadRecord* owner = monitor_owners[thread.awaited_object->bits]) {
      thread.awaited_owner = owner;
      thread.awaited_owner_object = owner->object;
    }
  }
}

std::vector<std::vector<const ThreadRecord*>> ThreadSnapshot::find_deadlocks(bool monitors_only) const {
  auto get_blocking_thread = [&](const ThreadRecord* thread) {
    bool is_waiting_for_lock = thread->status == ThreadStatus::kBlocked || (thread->is_parked() && !monitors_only);
    return is_waiting_for_lock ? thread->awaited_owner : nullptr;
  };
  std::vector<std::vector<const ThreadRecord*>> cycles;
  std::vector<bool> is_seen(threads_.size());
  for (const ThreadRecord& start_thread : threads_) {
    std::vector<const ThreadRecord*> path;
    const ThreadRecord* thread = &start_thread;
    for (; thread != nullptr && !is_seen[thread - threads_.data()]; thread = get_blocking_thread(thread)) {
      is_seen[thread - threads_.data()] = true;
      path.push_back(thread);
    }
    if (auto start = std::ranges::find(path, thread); start != path.end()) cycles.emplace_back(start, path.end());
  }
  return cycles;
}

std::int64_t get_java_thread_id(const Thread& thread) { return thread.object ? thread_id.get_value(thread.object) : 0; }

// Linux derives a thread's clock ids from its id. Unlike pthread_getcpuclockid, this is safe once the thread has ended.
std::int64_t get_thread_cpu_ns(int os_id, CpuClock clock) {
  constexpr unsigned kPerThread = 4;
  auto id = static_cast<clockid_t>(~static_cast<unsigned>(os_id) << 3 | kPerThread | static_cast<unsigned>(clock));
  timespec time{};
  return clock_gettime(id, &time) == 0 ? time.tv_sec * 1'000'000'000 + time.tv_nsec : -1;
}

}  // namespace tessera::vm
