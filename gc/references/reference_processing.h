// Discovery and processing of java.lang.ref references, shared by all traces.
#pragma once

#include <span>
#include <vector>

#include "gc/host/host.h"
#include "gc/object/layout.h"
#include "gc/roots/pending_references.h"
#include "gc/workers/workers.h"

namespace tessera::gc {

// Which soft references keep their referents in this collection.
class SoftReferencePolicy {
 public:
  // In a pause. Advances the host's clock.
  SoftReferencePolicy(Host& host, std::size_t free_bytes, bool clear_all);

  bool should_keep_referent(Ref reference) const {
    // The mutators of a concurrent marking may be writing the timestamp.
    return __atomic_load_n(&reference.get_field<std::int64_t>(kSoftTimestampOffset), __ATOMIC_RELAXED) >=
           min_timestamp_ms_;
  }

 private:
  std::int64_t min_timestamp_ms_;
};

// The references that one worker has discovered.
struct DiscoveredReferences {
  // False if the referent must be traced like any other field instead.
  bool discover_reference(Ref reference, const Layout& layout, const SoftReferencePolicy& soft_policy) {
    if (layout.reference_kind == ReferenceKind::kFinal) {
      if (reference.get_slot(kReferenceNextOffset).load_raw()) return false;  // it is already being finalized
      final_references.push_back(reference);
    } else if (layout.reference_kind == ReferenceKind::kPhantom) {
      phantom_references.push_back(reference);
    } else {
      const bool is_expired =
          layout.reference_kind == ReferenceKind::kSoft && !soft_policy.should_keep_referent(reference);
      if (!is_expired && layout.reference_kind != ReferenceKind::kWeak) return false;
      weak_references.push_back(reference);
    }
    return true;
  }

  std::vector<Ref> weak_references;  // includes soft references
  std::vector<Ref> final_references;
  std::vector<Ref> phantom_references;
};

// The interface of a finished trace to reference processing.
class ReferenceTracer {
 public:
  virtual std::vector<DiscoveredReferences*> get_discovered_lists() = 0;
  // Appends to `dead_references` the `references` whose referent the trace did not reach, and updates the others.
  virtual void find_dead_references(unsigned worker, std::span<const Ref> references,
                                    std::vector<Ref>& dead_references) = 0;
  // Traces from the referents, with discovery disabled.
  virtual void trace_referents(std::span<const Ref> references) = 0;

 protected:
  ~ReferenceTracer() = default;
};

// Clears the referents and makes the references pending. It is safe while mutators run.
void clear_references(PendingReferences& pending_references, std::vector<Ref>& dead_references);

// In a pause: soft and weak, then final, then phantom.
void process_references(Workers& pool, PendingReferences& pending_references, ReferenceTracer& tracer,
                        unsigned worker_count);

}  // namespace tessera::gc
