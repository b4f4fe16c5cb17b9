#include "vm/jit/code/method_analysis.h"

#include <algorithm>
#include <utility>

namespace tessera::vm::jit {
namespace {

template <class Visit>
void for_each_bytecode(const Method& method, const BasicBlock& block, Visit visit) {
  for (int bci = block.start_bci; bci < block.end_bci;) {
    const Bytecode bytecode = decode_bytecode(method.bytecode, bci);
    visit(bytecode);
    bci = bytecode.next_bci;
  }
}

unsigned get_edge_target(const BasicBlock& block, unsigned edge) {
  return edge < block.successors.size() ? block.successors[edge] : block.catches[edge - block.successors.size()].block;
}

}  // namespace

MethodAnalysis::MethodAnalysis(const Method& method)
    : method_(method), control_flow_(build_control_flow(method)), bitmap_word_count_(method.max_locals / 64 + 1) {
  plan_.is_supported = !control_flow_.has_subroutines;
  if (!plan_.is_supported) return;
  plan_ = make_plan(0, 1, [](unsigned, unsigned) { return 0U; });
  find_live_locals();
}

// A step is a block in a phase. `get_next_phase(phase, block)` returns the phase in which a block is entered.
template <class NextPhase>
ParsePlan MethodAnalysis::make_plan(unsigned entry, unsigned phase_count, NextPhase get_next_phase) const {
  const unsigned total_block_count = control_flow_.blocks.size();
  auto follow_edge = [&](unsigned from, unsigned edge) {
    const unsigned block = get_edge_target(control_flow_.blocks[from % total_block_count], edge);
    return get_next_phase(from / total_block_count, block) * total_block_count + block;
  };

  std::vector<int> step_by_key(total_block_count * phase_count, ParsePlan::kNoStep);
  std::vector<unsigned> order;
  std::vector<std::pair<unsigned, unsigned>> stack{{entry, 0}};
  step_by_key[entry] = 0;
  while (!stack.empty()) {
    const auto [from, edge] = stack.back();
    const BasicBlock& block = control_flow_.blocks[from % total_block_count];
    if (stack.back().second++ == block.successors.size() + block.catches.size()) {
      order.push_back(from);
      stack.pop_back();
    } else if (const unsigned to = follow_edge(from, edge); std::exchange(step_by_key[to], 0) == ParsePlan::kNoStep) {
      stack.emplace_back(to, 0);
    }
  }
  std::ranges::reverse(order);

  ParsePlan plan;
  for (const unsigned key : order) {
    step_by_key[key] = static_cast<int>(plan.steps.size());
    plan.steps.push_back({key % total_block_count});
  }
  for (const unsigned key : order) {
    ParsePlan::Step& step = plan.steps[step_by_key[key]];
    const BasicBlock& from = get_block(step);
    for (unsigned edge = 0; edge < from.successors.size() + from.catches.size(); ++edge) {
      const int to = step_by_key[follow_edge(key, edge)];
      ++plan.steps[to].predecessor_count;
      if (edge < from.successors.size()) {
        step.successors.push_back(to);
      } else {
        step.handler_steps.push_back(to > step_by_key[key] ? to : ParsePlan::kNoStep);
      }
    }
  }
  find_loops(plan);
  return plan;
}

void MethodAnalysis::find_loops(ParsePlan& plan) const {
  const int step_count = static_cast<int>(plan.steps.size());
  std::vector<std::vector<int>> predecessors(step_count);
  for (int from = 0; from < step_count; ++from) {
    for (const int to : plan.steps[from].successors) predecessors[to].push_back(from);
    for (const int to : plan.steps[from].handler_steps) {
      if (to != ParsePlan::kNoStep) predecessors[to].push_back(from);
    }
  }
  for (int header = 0; header < step_count; ++header) {
    std::vector<int> worklist;
    std::ranges::copy_if(predecessors[header], std::back_inserter(worklist), [&](int from) { return from >= header; });
    if (worklist.empty()) continue;
    ParsePlan::Step& loop = plan.steps[header];
    loop.loop_steps.resize(step_count);
    loop.assigned_locals.resize(method_.max_locals);
    // The interpreter cannot resume at a store.
    plan.is_supported &= !decode_bytecode(method_.bytecode, get_block(loop).start_bci).is_store();
    while (!worklist.empty()) {
      const int member = worklist.back();
      worklist.pop_back();
      plan.is_supported &= member >= header;
      if (member < header || loop.loop_steps[member]) continue;
      loop.loop_steps[member] = true;
      if (member != header) worklist.insert(worklist.end(), predecessors[member].begin(), predecessors[member].end());
      for_each_bytecode(method_, get_block(plan.steps[member]), [&](const Bytecode& bytecode) {
        if (bytecode.is_store() || bytecode.op == Op::kIinc) loop.assigned_locals[bytecode.operand] = true;
      });
    }
  }
}

// With the enclosing loops numbered from the innermost, phase 2n is all of loop n and phase 2n-1 the remainder of its
// iteration.
ParsePlan MethodAnalysis::make_osr_plan(int bci) const {
  const auto& steps = plan_.steps;
  const auto entry =
      std::ranges::find_if(steps, [&](const ParsePlan::Step& step) { return get_block(step).start_bci == bci; });
  if (entry == steps.end()) return {.steps = {}, .is_supported = false};
  std::vector<unsigned> earliest_phase(control_flow_.blocks.size(), ~0U);
  unsigned phase = 0;
  for (auto loop = std::make_reverse_iterator(entry + 1); loop != steps.rend(); ++loop) {
    if (!loop->is_header() || !loop->loop_steps[entry - steps.begin()]) continue;
    phase += 2;
    for (unsigned member = 0; member < steps.size(); ++member) {
      unsigned& min_phase = earliest_phase[steps[member].block];
      if (loop->loop_steps[member]) min_phase = std::min(min_phase, &steps[member] == &*loop ? phase : phase - 1);
    }
  }
  auto get_next_phase = [&](unsigned from, unsigned to) {
    return std::max(from, std::min(earliest_phase[to], phase + 1));
  };
  return make_plan(get_next_phase(0, entry->block) * control_flow_.blocks.size() + entry->block, phase + 2,
                   get_next_phase);
}

void MethodAnalysis::find_live_locals() {
  live_locals_.resize(method_.bytecode.size() * bitmap_word_count_);
  std::vector<std::uint64_t> live(bitmap_word_count_);
  std::vector<Bytecode> bytecodes;
  auto add_live_in = [&](unsigned block) {
    for (unsigned word = 0; word < bitmap_word_count_; ++word)
      live[word] |= live_locals_[control_flow_.blocks[block].start_bci * bitmap_word_count_ + word];
  };
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (auto step = plan_.steps.rbegin(); step != plan_.steps.rend(); ++step) {
      const BasicBlock& from = get_block(*step);
      std::ranges::fill(live, 0);
      for (const unsigned successor : from.successors) add_live_in(successor);
      bytecodes.clear();
      for_each_bytecode(method_, from, [&](const Bytecode& bytecode) { bytecodes.push_back(bytecode); });
      for (auto bytecode = bytecodes.rbegin(); bytecode != bytecodes.rend(); ++bytecode) {
        const unsigned local = bytecode->operand;
        if (bytecode->is_store()) live[local / 64] &= ~(1ULL << local % 64);
        if (bytecode->is_load() || bytecode->op == Op::kIinc) live[local / 64] |= 1ULL << local % 64;
        for (const BasicBlock::Catch& handler : from.catches) add_live_in(handler.block);
        const auto recorded_bits = live_locals_.begin() + bytecode->bci * bitmap_word_count_;
        has_changed |= !std::equal(live.begin(), live.end(), recorded_bits);
        std::ranges::copy(live, recorded_bits);
      }
    }
  }
}

}  // namespace tessera::vm::jit
