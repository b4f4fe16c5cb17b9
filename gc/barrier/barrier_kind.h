// The predefined barrier sets, and what they require of the collector that selects one.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "gc/barrier/barrier_set.h"
#include "gc/object/ref.h"
#include "regions/block.h"

namespace tessera::gc {

enum class BarrierKind : std::uint8_t {
  kNone,
  kCard,         // CardBarrierSet
  kSnapshotLog,  // SatbBarrierSet
};

class BarrierClient {
 public:
  virtual ~BarrierClient() = default;

  // For BarrierKind::kCard: the card of an address is base[address >> kCardShift].
  virtual std::uint8_t* get_card_base() const { return nullptr; }

  // For BarrierKind::kSnapshotLog. Any mutator may call these, and they must not reach a safepoint.
  virtual void process_satb_buffer(std::span<const Ref> /*references*/) {}
  // Each entry is a slot address, tagged with the AddressState (kYoung or kHasRememberedSet) of the stored reference.
  virtual void process_store_buffer(std::span<const std::uintptr_t> /*entries*/) {}
  // Called before an array copy overwrites `slots`, which are on one old card. True if the copy needs no barrier.
  virtual bool try_dirty_card(regions::Block /*slots*/) { return false; }
  // False if a completed marking found `object` dead.
  virtual bool is_live_after_marking(Ref /*object*/) const { return true; }
};

std::unique_ptr<BarrierSet> make_barrier_set(BarrierKind kind, BarrierClient& client);

}  // namespace tessera::gc
