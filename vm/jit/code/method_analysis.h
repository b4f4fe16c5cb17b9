// The bytecode analysis that precedes parsing: a method's block order, loops and live locals.
#pragma once

#include <vector>

#include "vm/bytecode/control_flow.h"

namespace tessera::vm::jit {

// The blocks that can be reached from one entry, in reverse postorder.
struct ParsePlan {
  static constexpr int kNoStep = -1;

  struct Step {
    unsigned block;                    // in the ControlFlow
    std::vector<int> successors{};     // steps, in the order of the block's
    std::vector<int> handler_steps{};  // kNoStep for a handler that does not come later
    unsigned predecessor_count = 0;
    // Empty unless the step is a loop's header.
    std::vector<bool> loop_steps{};
    std::vector<bool> assigned_locals{};

    bool is_header() const { return !loop_steps.empty(); }
  };

  std::vector<Step> steps;
  bool is_supported = true;  // no subroutines and no irreducible loop
};

class MethodAnalysis {
 public:
  explicit MethodAnalysis(const Method& method);

  const BasicBlock& get_block(const ParsePlan::Step& step) const { return control_flow_.blocks[step.block]; }
  const ParsePlan& get_plan() const { return plan_; }
  // Starts at the loop header `bci`. The remainder of each enclosing loop's iteration is peeled into steps of its own,
  // so that all loops stay reducible.
  ParsePlan make_osr_plan(int bci) const;

  // Just before the bytecode.
  bool is_live(int bci, unsigned local) const {
    return (live_locals_[bci * bitmap_word_count_ + local / 64] >> local % 64 & 1) != 0;
  }

 private:
  template <class NextPhase>
  ParsePlan make_plan(unsigned entry, unsigned phase_count, NextPhase get_next_phase) const;
  void find_loops(ParsePlan& plan) const;
  void find_live_locals();

  const Method& method_;
  ControlFlow control_flow_;
  ParsePlan plan_;
  unsigned bitmap_word_count_;
  std::vector<std::uint64_t> live_locals_;
};

}  // namespace tessera::vm::jit
