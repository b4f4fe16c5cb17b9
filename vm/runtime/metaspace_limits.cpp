// Enforces MetaspaceSize and MaxMetaspaceSize.
#include "vm/config/runtime_state.h"
#include "vm/config/vm_flags.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/metaspace.h"
#include "vm/runtime/metaspace_sizing.h"
#include "vm/threads/thread.h"

namespace tessera::vm {
namespace {

std::atomic<std::size_t> adjusted_threshold_bytes;  // 0 until the first adjustment

MetaspaceSizing make_sizing() {
  return {*flags::MetaspaceSize, *flags::MinMetaspaceExpansion, *flags::MaxMetaspaceExpansion,
          static_cast<unsigned>(*flags::MinMetaspaceFreeRatio), static_cast<unsigned>(*flags::MaxMetaspaceFreeRatio)};
}

std::size_t get_threshold_bytes() {
  return adjusted_threshold_bytes != 0 ? adjusted_threshold_bytes.load() : *flags::MetaspaceSize;
}

}  // namespace

void resize_metaspace() {
  adjusted_threshold_bytes =
      make_sizing().compute_next_threshold(get_threshold_bytes(), Arena::get_total_committed_bytes());
}

void reserve_metaspace(Thread& thread, std::size_t bytes) {
  auto is_within_limit = [bytes](std::size_t limit_bytes) {
    return Arena::get_total_committed_bytes() + bytes <= limit_bytes;
  };
  if (!is_within_limit(get_threshold_bytes()) && runtime.is_booted) {
    // The collection may be a concurrent one, which frees nothing yet.
    runtime.heap->collect_garbage(thread, gc::Cause::kMetadataThreshold);
    if (!is_within_limit(get_threshold_bytes()))
      adjusted_threshold_bytes = Arena::get_total_committed_bytes() + make_sizing().compute_expansion(bytes);
  }
  if (is_within_limit(*flags::MaxMetaspaceSize)) return;
  runtime.heap->collect_garbage(thread, gc::Cause::kMetadataClearSoft);
  if (!is_within_limit(*flags::MaxMetaspaceSize)) throw_metaspace_exhausted(thread);
}

}  // namespace tessera::vm
