// The target-neutral description of a barrier's fast path. BasicBarrierSet compiles it to C++ for the interpreter and
// the runtime, and the JIT expands it to machine code, so a collector writes each barrier once.
//
// A description refers to flags, tables and buffers by their offsets in the collector's per-thread state.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace tessera::gc {

enum class BarrierOperand : std::uint8_t {
  kSlot,      // the address that is accessed
  kValue,     // the reference that is loaded or stored
  kPrevious,  // the reference that a store overwrites; it is read before the store, not atomically with it
};

// A byte table whose entry for an address is base[address >> shift]. The entry for null must exist if kValue or
// kPrevious indexes the table without a preceding is_non_null test.
struct BarrierTable {
  std::size_t base_offset = 0;  // of a `std::uint8_t*`
  unsigned shift = 0;
};

// A thread-local buffer. It is never full between barriers: the append that fills it calls flush_thread.
template <class Entry>
struct BarrierBuffer {
  Entry* next = nullptr;
  Entry* end = nullptr;
};

struct BarrierTest {
  enum class Kind : std::uint8_t { kNone, kAlways, kNonNull, kThreadBits, kTableBits };

  Kind kind = Kind::kNone;
  bool is_negated = false;
  BarrierOperand operand = BarrierOperand::kSlot;
  std::size_t flags_offset = 0;
  BarrierTable table{};
  std::uint8_t mask = 0;

  constexpr BarrierTest operator!() const {
    BarrierTest negation = *this;
    negation.is_negated = !is_negated;
    return negation;
  }
};

inline constexpr BarrierTest kAlways{.kind = BarrierTest::Kind::kAlways};

constexpr BarrierTest is_non_null(BarrierOperand operand) {
  return {.kind = BarrierTest::Kind::kNonNull, .operand = operand};
}

// True if the byte at `flags_offset` has any bit of `mask`.
constexpr BarrierTest has_thread_bits(std::size_t flags_offset, std::uint8_t mask) {
  return {.kind = BarrierTest::Kind::kThreadBits, .flags_offset = flags_offset, .mask = mask};
}

// True if the table entry for `operand` has any bit of `mask`.
constexpr BarrierTest has_table_bits(BarrierTable table, BarrierOperand operand, std::uint8_t mask) {
  return {.kind = BarrierTest::Kind::kTableBits, .operand = operand, .table = table, .mask = mask};
}

// The conjunction of its tests, which are evaluated in order. Unused elements have Kind::kNone.
struct BarrierCondition {
  BarrierTest tests[4] = {};

  constexpr bool is_empty() const { return tests[0].kind == BarrierTest::Kind::kNone; }
  constexpr bool uses_operand(BarrierOperand operand) const {
    return std::ranges::contains(tests, operand, &BarrierTest::operand);
  }
};

template <class... Tests>
constexpr BarrierCondition require_all(Tests... tests) {
  return {{tests...}};
}

struct BarrierAction {
  enum class Kind : std::uint8_t { kNone, kSetTableEntry, kAppend };

  Kind kind = Kind::kNone;
  BarrierOperand operand = BarrierOperand::kSlot;
  BarrierTable table{};
  std::size_t buffer_offset = 0;
  std::uint8_t bits = 0;
};

// A release store: a thread that reads the entry also sees the stored reference.
constexpr BarrierAction set_table_entry(BarrierTable table, BarrierOperand operand, std::uint8_t entry) {
  return {.kind = BarrierAction::Kind::kSetTableEntry, .operand = operand, .table = table, .bits = entry};
}

// Appends kValue or kPrevious to a BarrierBuffer<Ref>.
constexpr BarrierAction append_reference(std::size_t buffer_offset, BarrierOperand operand) {
  return {.kind = BarrierAction::Kind::kAppend, .operand = operand, .buffer_offset = buffer_offset};
}

// Appends `slot address | tag` to a BarrierBuffer<std::uintptr_t>. `tag` is below sizeof(Ref).
constexpr BarrierAction append_slot(std::size_t buffer_offset, std::uint8_t tag = 0) {
  return {.kind = BarrierAction::Kind::kAppend, .buffer_offset = buffer_offset, .bits = tag};
}

struct BarrierRule {
  BarrierCondition condition{};  // empty: the action is unconditional
  BarrierAction action{};
};

// An access for which a filter does not hold is a plain load or store. Filters cannot use kPrevious.
struct FastPaths {
  // Selects the loads that call load_ref_slow. Empty: there is no load barrier.
  BarrierCondition load_filter{};
  // A weak load calls load_weak_slow if this or load_filter holds.
  BarrierCondition weak_load_filter{};
  // Selects the stores to which store_rules apply, or, without rules, that call store_ref_slow. Empty: the rules apply
  // to every store.
  BarrierCondition store_filter{};
  // Evaluated in order after the store.
  BarrierRule store_rules[4] = {};
  // The JIT may omit the barrier of a store of constant null.
  bool ignores_null_stores = false;
  // Initializing stores may skip the barrier: see kUnbarrieredElements. If the object is not in a young region,
  // apply_store_barrier is called for its slots at the start of the next pause.
  bool ignores_initializing_stores = false;

  constexpr bool has_load_barrier() const { return !load_filter.is_empty(); }
  constexpr bool has_store_rules() const { return store_rules[0].action.kind != BarrierAction::Kind::kNone; }
  constexpr bool has_store_barrier() const { return !store_filter.is_empty() || has_store_rules(); }
  constexpr bool uses_previous() const {
    return std::ranges::any_of(store_rules, [](const BarrierRule& rule) {
      return rule.condition.uses_operand(BarrierOperand::kPrevious) || rule.action.operand == BarrierOperand::kPrevious;
    });
  }
};

}  // namespace tessera::gc
