// The base class of every barrier set: owns the per-thread state, and evaluates the fast paths in C++.
#pragma once

#include <atomic>
#include <memory>
#include <new>
#include <type_traits>

#include "gc/barrier/barrier_set.h"

namespace tessera::gc {

// Offsets in kFastPaths are offsets in ThreadState. The descriptions are template arguments, so that evaluating them
// compiles to the same code as a hand-written barrier.
template <class ThreadState, const FastPaths& kFastPaths>
class BasicBarrierSet : public BarrierSet {
  static_assert(std::is_standard_layout_v<ThreadState> && sizeof(ThreadState) <= sizeof(Mutator::barrier_state) &&
                    alignof(ThreadState) <= alignof(void*),
                "ThreadState must fit Mutator::barrier_state; hold larger state by pointer");
  static_assert(!kFastPaths.load_filter.uses_operand(BarrierOperand::kPrevious) &&
                    !kFastPaths.weak_load_filter.uses_operand(BarrierOperand::kPrevious) &&
                    !kFastPaths.store_filter.uses_operand(BarrierOperand::kPrevious),
                "a filter cannot use BarrierOperand::kPrevious");

 public:
  BasicBarrierSet() : BarrierSet(kFastPaths) {}

  static ThreadState& get_thread_state(Mutator& thread) { return get_member<ThreadState>(thread, 0); }

  void attach_thread(Mutator& thread) final { initialize_thread_state(*new (thread.barrier_state) ThreadState()); }
  void detach_thread(Mutator& thread) final { std::destroy_at(&get_thread_state(thread)); }

  Ref load_ref(Mutator& self, Slot slot) final {
    const Access access{self, slot, slot.load_raw()};
    return passes_filter<kFastPaths.load_filter>(access) ? load_ref_slow(self, slot) : access.value;
  }

  Ref load_weak(Mutator& self, Slot slot, WeakAccess weak_access) final {
    const Access access{self, slot, slot.load_raw()};
    const bool is_slow =
        passes_filter<kFastPaths.load_filter>(access) || passes_filter<kFastPaths.weak_load_filter>(access);
    return is_slow ? load_weak_slow(self, slot, weak_access) : access.value;
  }

  void store_ref(Mutator& self, Slot slot, Ref value) final {
    Access access{self, slot, value};
    if (!needs_store_barrier(access)) return slot.store_raw(value);
    if constexpr (!kFastPaths.has_store_rules()) return store_ref_slow(self, slot, value);
    if constexpr (kFastPaths.uses_previous()) access.previous = slot.load_raw();
    slot.store_raw(value);
    apply_store_rules(access);
  }

  void apply_store_barrier(Mutator& self, Slot slot, Ref previous, Ref value) final {
    const Access access{self, slot, value, previous};
    if (!needs_store_barrier(access)) return;
    if constexpr (!kFastPaths.has_store_rules()) return apply_store_barrier_slow(self, slot, previous, value);
    apply_store_rules(access);
  }

 protected:
  // Sets the flags, tables and buffers of a thread that is being attached.
  virtual void initialize_thread_state(ThreadState& /*state*/) {}

  template <class Entry>
  void append_entry(Mutator& self, BarrierBuffer<Entry>& buffer, Entry entry) {
    *buffer.next++ = entry;
    if (buffer.next == buffer.end) [[unlikely]] {
      flush_thread(self);
    }
  }

 private:
  struct Access {
    Mutator& self;
    Slot slot;
    Ref value;
    Ref previous{};

    Ref get_reference(BarrierOperand operand) const { return operand == BarrierOperand::kValue ? value : previous; }
    std::uintptr_t get_address(BarrierOperand operand) const {
      return operand == BarrierOperand::kSlot ? reinterpret_cast<std::uintptr_t>(slot.address())
                                              : reinterpret_cast<std::uintptr_t>(get_reference(operand).get_address());
    }
    std::atomic_ref<std::uint8_t> get_table_entry(BarrierTable table, BarrierOperand operand) const {
      return std::atomic_ref(get_member<std::uint8_t*>(self, table.base_offset)[get_address(operand) >> table.shift]);
    }
  };

  template <class T>
  static T& get_member(Mutator& thread, std::size_t offset) {
    return *std::launder(reinterpret_cast<T*>(thread.barrier_state + offset));
  }

  template <BarrierTest kTest>
  [[gnu::always_inline]] static bool evaluate_test(const Access& access) {
    using enum BarrierTest::Kind;
    bool result = true;
    if constexpr (kTest.kind == kNonNull) {
      result = access.get_address(kTest.operand) != 0;
    } else if constexpr (kTest.kind == kThreadBits) {
      result = (get_member<std::uint8_t>(access.self, kTest.flags_offset) & kTest.mask) != 0;
    } else if constexpr (kTest.kind == kTableBits) {
      result = (access.get_table_entry(kTest.table, kTest.operand).load(std::memory_order_relaxed) & kTest.mask) != 0;
    }
    return result != kTest.is_negated;
  }

  template <BarrierCondition kCondition, std::size_t kIndex = 0>
  [[gnu::always_inline]] static bool evaluate_condition(const Access& access) {
    if constexpr (kIndex == std::size(kCondition.tests)) {
      return true;
    } else {
      return evaluate_test<kCondition.tests[kIndex]>(access) && evaluate_condition<kCondition, kIndex + 1>(access);
    }
  }

  template <BarrierCondition kFilter>
  [[gnu::always_inline]] static bool passes_filter(const Access& access) {
    return !kFilter.is_empty() && evaluate_condition<kFilter>(access);
  }

  [[gnu::always_inline]] static bool needs_store_barrier(const Access& access) {
    return kFastPaths.has_store_barrier() && evaluate_condition<kFastPaths.store_filter>(access);
  }

  template <BarrierAction kAction>
  [[gnu::always_inline]] void run_action(const Access& access) {
    Mutator& self = access.self;
    if constexpr (kAction.kind == BarrierAction::Kind::kSetTableEntry) {
      access.get_table_entry(kAction.table, kAction.operand).store(kAction.bits, std::memory_order_release);
    } else if constexpr (kAction.kind == BarrierAction::Kind::kAppend && kAction.operand == BarrierOperand::kSlot) {
      append_entry(self, get_member<BarrierBuffer<std::uintptr_t>>(self, kAction.buffer_offset),
                   access.get_address(kAction.operand) | kAction.bits);
    } else if constexpr (kAction.kind == BarrierAction::Kind::kAppend) {
      append_entry(self, get_member<BarrierBuffer<Ref>>(self, kAction.buffer_offset),
                   access.get_reference(kAction.operand));
    }
  }

  template <std::size_t kIndex = 0>
  [[gnu::always_inline]] void apply_store_rules(const Access& access) {
    if constexpr (kIndex < std::size(kFastPaths.store_rules)) {
      constexpr BarrierRule kRule = kFastPaths.store_rules[kIndex];
      if (evaluate_condition<kRule.condition>(access)) run_action<kRule.action>(access);
      apply_store_rules<kIndex + 1>(access);
    }
  }
};

}  // namespace tessera::gc
