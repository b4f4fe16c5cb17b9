#include "gc/barrier/barrier_kind.h"

#include <variant>

#include "gc/barrier/card_barrier_set.h"
#include "gc/barrier/satb_barrier_set.h"

namespace tessera::gc {
namespace {

constexpr FastPaths kNoFastPaths;

}  // namespace

std::unique_ptr<BarrierSet> make_barrier_set(BarrierKind kind, BarrierClient& client) {
  if (kind == BarrierKind::kCard) return std::make_unique<CardBarrierSet>(client);
  if (kind == BarrierKind::kSnapshotLog) return std::make_unique<SatbBarrierSet>(client);
  return std::make_unique<BasicBarrierSet<std::monostate, kNoFastPaths>>();
}

}  // namespace tessera::gc
