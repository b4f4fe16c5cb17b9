#include "gc/pause/pause.h"

#include <algorithm>
#include <format>

#include "base/fatal.h"
#include "gc/allocate/tlab.h"
#include "gc/barrier/access.h"
#include "gc/config/heap_flags.h"
#include "gc/log/log.h"
#include "gc/verify/verifier.h"

namespace tessera::gc {
namespace {

LogTags safepoint_log("safepoint");

}  // namespace

SafepointScope::SafepointScope(HeapParts& parts, Mutator& self, const char* operation)
    : SafepointScope(parts, self, operation, [] { return true; }) {}

SafepointScope::SafepointScope(HeapParts& parts, Mutator& self, const char* operation,
                               base::FunctionRef<bool()> is_needed)
    : parts_(parts), operation_(operation), record_{.requester = self} {
  parts.safepoints.lock(self);
  if (!is_needed()) {
    parts.safepoints.unlock();
    return;
  }
  parts.reporter.phase = "reaching a safepoint";
  record_.requested = base::get_uptime();
  parts.safepoints.stop_other_threads(self);
  record_.stopped = base::get_uptime();
  parts.safepoint_scope = &record_;
  parts.reporter.phase = operation;
}

SafepointScope::~SafepointScope() {
  if (!*this) return;
  const base::InfallibleAllocationScope infallible;
  if (!record_.pauses.empty() && parts_.regions.is_epoch_near_limit()) {
    parts_.collector->collect({Cause::kErgonomics, Effort::kFull});
  }
  parts_.safepoint_scope = nullptr;
  parts_.reporter.phase = nullptr;
  const base::Nanos end = base::get_uptime();
  const base::Nanos time_since_last_safepoint = record_.requested - parts_.reporter.exchange_last_resume(end);
  if (!record_.pauses.empty()) record_.pauses.back().end = end;
  for (PauseEvent& pause : record_.pauses) parts_.reporter.record_event(std::move(pause));
  parts_.safepoints.resume_other_threads();
  parts_.safepoints.unlock();

  if (!record_.pauses.empty()) {
    const BlockedScope blocked(record_.requester);
    if (!parts_.roots.pending_references.empty()) parts_.host.notify_pending_references();
    parts_.reporter.publish_events();
    base::InfallibleAllocationScope::replenish_reserve();
  }
  if (safepoint_log.is_enabled()) {
    safepoint_log.write_line_at(end,
                                std::format("Safepoint \"{}\", Time since last: {} ns, Reaching safepoint: {} ns, "
                                            "Cleanup: 0 ns, At safepoint: {} ns, Total: {} ns",
                                            operation_, time_since_last_safepoint, record_.stopped - record_.requested,
                                            end - record_.stopped, end - record_.requested));
  }
}

Pause::Pause(HeapParts& parts, PauseKind kind, Cause cause, int id)
    : services(parts), event(parts.safepoint_scope->pauses.emplace_back()), parts_(parts) {
  const SafepointRecord& safepoint_scope = *parts.safepoint_scope;
  TESSERA_ASSERT(std::ranges::all_of(parts.safepoints.get_threads(), [&](const Mutator* thread) {
    return thread == &safepoint_scope.requester || thread->has_poll_request(kSafepointRequest);
  }));
  const bool is_first = safepoint_scope.pauses.size() == 1;
  event.id = id >= 0 ? id : parts.reporter.allocate_event_id();
  event.kind = kind;
  event.cause = cause;
  event.start = is_first ? safepoint_scope.requested : safepoint_scope.pauses.end()[-2].end;
  event.time_to_safepoint = is_first ? safepoint_scope.stopped - safepoint_scope.requested : 0;

  parts.pager.on_pause_start();
  active_barrier_set->flush_all_threads(safepoint_scope.requester, parts.safepoints.get_threads());
  for (Mutator* thread : parts.safepoints.get_threads()) retire_tlab(*thread);
  parts.regions.advance_epoch();
  parts.reporter.capture_pause_start(event, parts.host);
  if (*verify_before_gc) verify_heap("before", false);
}

Pause::~Pause() {
  begin_phase(nullptr);
  parts_.regions.advance_epoch();
  if (is_eden_collected(event.kind)) ++parts_.collection_count;
  if (*verify_after_gc) verify_heap("after", false);
  parts_.reporter.set_sizing(parts_.collector->sizing());
  parts_.reporter.capture_pause_end(event, parts_.host);
  parts_.pager.on_pause_end();
  event.end = base::get_uptime();
}

base::Nanos Pause::begin_phase(const char* name) {
  const base::Nanos now = get_elapsed_time();
  const base::Nanos duration = now - std::exchange(phase_start_, now);
  if (!event.phases.empty()) event.phases.back().duration = duration;
  if (name != nullptr) {
    event.phases.push_back({name, 0});
    parts_.reporter.phase = name;
  }
  return duration;
}

void Pause::record_copied_bytes(std::size_t bytes) {
  event.copied_bytes = bytes;
  parts_.pager.record_copied_bytes(bytes);
}

void Pause::verify_marking() {
  if (*verify_during_gc) verify_heap("during", true);
}

void Pause::verify_heap(const char* phase_name, bool check_marking) {
  const base::Nanos start = base::get_uptime();
  const char* const phase = parts_.reporter.phase.exchange("verifying the heap");
  const std::string failure = check_marking ? find_unmarked_object(parts_.regions, parts_.roots, parts_.mark_bitmap)
                                            : find_heap_violation(parts_.regions, parts_.roots, *parts_.collector);
  if (!failure.empty())
    base::report_fatal_error(std::format("heap verification failed {} GC({}): {}", phase_name, event.id, failure));
  parts_.reporter.phase = phase;
  verification_time_ += base::get_uptime() - start;
}

}  // namespace tessera::gc
