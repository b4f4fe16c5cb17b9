// Safepoints, and the logged pauses within one.
#pragma once

#include <cstddef>

#include "base/native_resources.h"
#include "gc/events/events.h"
#include "gc/heap_parts.h"

namespace tessera::gc {

// The other threads are stopped for the lifetime of this scope. Construction and destruction are safepoints for `self`,
// which is running. Listeners are notified of its pauses after the other threads have resumed.
class SafepointScope {
 public:
  SafepointScope(HeapParts& parts, Mutator& self, const char* operation);
  // Stops no thread if `is_needed`, called with the safepoint lock held, returns false.
  SafepointScope(HeapParts& parts, Mutator& self, const char* operation, base::FunctionRef<bool()> is_needed);
  ~SafepointScope();
  SafepointScope(const SafepointScope&) = delete;
  SafepointScope& operator=(const SafepointScope&) = delete;

  explicit operator bool() const { return record_.stopped != 0; }

 private:
  HeapParts& parts_;
  const char* operation_;
  SafepointRecord record_;
};

// One "Pause" line of the log. Inside it no mutator has a TLAB or entries in its barrier buffers, and the young
// generation is parsable. It verifies the heap under VerifyBeforeGC and VerifyAfterGC.
class Pause {
 public:
  // Pass `id` for a pause that belongs to a concurrent cycle.
  Pause(HeapParts& parts, PauseKind kind, Cause cause, int id = -1);
  ~Pause();
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  // Ends the previous phase and returns its duration.
  base::Nanos begin_phase(const char* name);
  // Time since the safepoint request, excluding verification.
  base::Nanos get_elapsed_time() const { return base::get_uptime() - event.start - verification_time_; }
  // Checks the marking that has just ended, under VerifyDuringGC.
  void verify_marking();

  // Sets event.copied_bytes, from which the pager predicts how much memory the next evacuation touches.
  void record_copied_bytes(std::size_t bytes);

  TracingServices& services;
  PauseEvent& event;

 private:
  void verify_heap(const char* phase_name, bool check_marking);

  HeapParts& parts_;
  const base::InfallibleAllocationScope infallible_;
  base::Nanos phase_start_ = 0;
  base::Nanos verification_time_ = 0;
};

}  // namespace tessera::gc
