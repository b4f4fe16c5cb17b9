// Jumps, conditional branches and switches.
#include <algorithm>
#include <functional>

#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"

namespace tessera::vm::handlers {
namespace {

template <Comparison kComparison, class Predicate, bool kPolls>
void execute_branch(const Instruction* pc, Frame& frame, Thread& thread) {
  using T = std::conditional_t<kComparison == Comparison::kLongs, std::int64_t, std::int32_t>;
  if (kPolls && thread.is_poll_requested()) [[gnu::musttail]]
    return poll_and_retry(pc, frame, thread);
  T rhs = kComparison == Comparison::kIntAndImmediate ? static_cast<std::int16_t>(pc->b) : frame[pc->b].get_as<T>();
  if (!Predicate{}(frame[pc->a].get_as<T>(), rhs)) [[gnu::musttail]]
    return dispatch_instruction(pc + 1, frame, thread);
  // Prevents merging the two jumps into a conditional move, on which later loads would have a data dependency.
  asm volatile("");
  [[gnu::musttail]] return dispatch_instruction(pc->add_offset(pc->c), frame, thread);
}

template <Comparison kComparison, bool kPolls>
constexpr Handler kBranches[] = {
    execute_branch<kComparison, std::equal_to<>, kPolls>, execute_branch<kComparison, std::not_equal_to<>, kPolls>,
    execute_branch<kComparison, std::less<>, kPolls>,     execute_branch<kComparison, std::greater_equal<>, kPolls>,
    execute_branch<kComparison, std::greater<>, kPolls>,  execute_branch<kComparison, std::less_equal<>, kPolls>,
};

template <bool kPolls>
constexpr const Handler* kBranchesByComparison[] = {kBranches<Comparison::kInts, kPolls>,
                                                    kBranches<Comparison::kIntAndImmediate, kPolls>,
                                                    kBranches<Comparison::kLongs, kPolls>};

template <bool kPolls>
void execute_goto(const Instruction* pc, Frame& frame, Thread& thread) {
  if (kPolls && thread.is_poll_requested()) [[gnu::musttail]]
    return poll_and_retry(pc, frame, thread);
  [[gnu::musttail]] return dispatch_instruction(pc->add_offset(pc->c), frame, thread);
}

}  // namespace

Handler select_branch_handler(Comparison comparison, Condition condition, bool is_backward) {
  const auto* table = is_backward ? kBranchesByComparison<true> : kBranchesByComparison<false>;
  return table[static_cast<int>(comparison)][static_cast<int>(condition)];
}

Handler select_jump_handler(bool is_backward) { return is_backward ? execute_goto<true> : execute_goto<false>; }

void execute_tableswitch(const Instruction* pc, Frame& frame, Thread& thread) {
  if (thread.is_poll_requested()) [[gnu::musttail]]
    return poll_and_retry(pc, frame, thread);
  const auto& table = pc->cast_to<SwitchInstruction>();
  std::uint32_t index = frame[pc->a].get_as<std::uint32_t>() - table.get_cases()[0].key;
  [[gnu::musttail]] return dispatch_instruction(
      pc->add_offset(index < table.case_count ? table.get_cases()[index].displacement : pc->c), frame, thread);
}

void execute_lookupswitch(const Instruction* pc, Frame& frame, Thread& thread) {
  if (thread.is_poll_requested()) [[gnu::musttail]]
    return poll_and_retry(pc, frame, thread);
  const auto& table = pc->cast_to<SwitchInstruction>();
  auto key = frame[pc->a].get_as<std::int32_t>();
  auto* end = table.get_cases() + table.case_count;
  const auto* match = std::partition_point(table.get_cases(), end, [key](auto entry) { return entry.key < key; });
  [[gnu::musttail]] return dispatch_instruction(
      pc->add_offset(match != end && match->key == key ? match->displacement : pc->c), frame, thread);
}

}  // namespace tessera::vm::handlers
