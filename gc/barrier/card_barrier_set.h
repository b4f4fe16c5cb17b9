// The card-marking barrier: a store dirties the card of the slot, not that of the object's header.
#pragma once

#include <cstddef>

#include "gc/barrier/barrier_kind.h"
#include "gc/barrier/basic_barrier_set.h"
#include "regions/address_states.h"

namespace tessera::gc {

struct CardThreadState {
  std::uint8_t* cards = nullptr;
};

inline constexpr BarrierTable kCardTable{offsetof(CardThreadState, cards), regions::kCardShift};

inline constexpr FastPaths kCardFastPaths{
    .store_rules = {{.action = set_table_entry(kCardTable, BarrierOperand::kSlot, regions::kDirtyCard)}},
    .ignores_null_stores = true,
    .ignores_initializing_stores = true,
};

class CardBarrierSet final : public BasicBarrierSet<CardThreadState, kCardFastPaths> {
 public:
  explicit CardBarrierSet(const BarrierClient& client) : client_(client) {}

  void copy_array(Mutator& self, Slot source, Slot destination, std::size_t count) override;
  void clear_referent(Mutator& /*self*/, Slot slot) override { slot.store_raw({}); }

 private:
  void initialize_thread_state(CardThreadState& state) override { state.cards = client_.get_card_base(); }

  const BarrierClient& client_;
};

}  // namespace tessera::gc
