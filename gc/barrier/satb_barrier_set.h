// G1's barrier: snapshot-at-the-beginning (SATB) marking, and a store buffer for the remembered sets.
//
// A store into a young object costs one test: the object is newer than any marking snapshot, and every pause traces it.
// A store into an old object needs no fence and no card refinement.
#pragma once

#include <cstddef>
#include <span>

#include "gc/barrier/barrier_kind.h"
#include "gc/barrier/basic_barrier_set.h"
#include "regions/address_states.h"

namespace tessera::gc {

enum MarkingState : std::uint8_t {
  kNotMarking = 0,
  kSatbMarking = 1U << 0,   // overwritten and weakly loaded references go to the SATB buffer
  kClearingWeak = 1U << 1,  // marking is complete, and a weak load of an unmarked object yields null
};

struct SatbThreadState {
  static constexpr std::size_t kBufferEntryCount = 256;

  SatbThreadState();
  ~SatbThreadState();
  SatbThreadState(const SatbThreadState&) = delete;
  SatbThreadState& operator=(const SatbThreadState&) = delete;

  std::uint8_t* address_states = regions::address_states;
  std::uint8_t marking_state = kNotMarking;
  BarrierBuffer<Ref> satb_buffer;
  BarrierBuffer<std::uintptr_t> store_buffer;
};

inline constexpr FastPaths kSatbFastPaths = [] {
  using enum BarrierOperand;
  using regions::kHasRememberedSet, regions::kYoung;
  constexpr BarrierTable kStates{offsetof(SatbThreadState, address_states), regions::kGranuleShift};
  constexpr std::size_t kMarkingState = offsetof(SatbThreadState, marking_state);
  constexpr std::size_t kStoreBuffer = offsetof(SatbThreadState, store_buffer);
  return FastPaths{
      .weak_load_filter = require_all(has_thread_bits(kMarkingState, kSatbMarking | kClearingWeak)),
      .store_filter = require_all(!has_table_bits(kStates, kSlot, kYoung)),
      .store_rules =
          {
              {require_all(has_thread_bits(kMarkingState, kSatbMarking), is_non_null(kPrevious)),
               append_reference(offsetof(SatbThreadState, satb_buffer), kPrevious)},
              // A slot that held a young reference is already in the store buffer.
              {require_all(has_table_bits(kStates, kValue, kYoung), !has_table_bits(kStates, kPrevious, kYoung)),
               append_slot(kStoreBuffer, kYoung)},
              {require_all(has_table_bits(kStates, kValue, kHasRememberedSet)),
               append_slot(kStoreBuffer, kHasRememberedSet)},
          },
      .ignores_initializing_stores = true,
  };
}();

class SatbBarrierSet final : public BasicBarrierSet<SatbThreadState, kSatbFastPaths> {
 public:
  explicit SatbBarrierSet(BarrierClient& client) : client_(client) {}

  // Call it in a pause. `threads` are all attached threads.
  void set_marking_state(std::span<Mutator* const> threads, MarkingState state);

  void flush_thread(Mutator& thread) override;
  Ref load_weak_slow(Mutator& self, Slot slot, WeakAccess access) override;
  void copy_array(Mutator& self, Slot source, Slot destination, std::size_t count) override;
  // The store barrier would keep the referent alive.
  void clear_referent(Mutator& /*self*/, Slot slot) override { slot.store_raw({}); }
  void keep_alive(Mutator& self, Ref object) override;

 private:
  void initialize_thread_state(SatbThreadState& state) override { state.marking_state = marking_state_; }

  BarrierClient& client_;
  MarkingState marking_state_ = kNotMarking;
};

}  // namespace tessera::gc
