// The reachable basic blocks of a verified method.
//
// A block never crosses the boundary of an exception handler's range. Subroutines are inlined: each `jsr` leads to its
// own copy of the subroutine's blocks, so `jsr` and `ret` are plain jumps, and only such copies share a bci.
#pragma once

#include <vector>

#include "vm/bytecode/bytecode.h"
#include "vm/metadata/method.h"

namespace tessera::vm {

struct BasicBlock {
  struct Catch {
    unsigned handler_index;  // in Method::handlers
    unsigned block;
    bool operator==(const Catch&) const = default;
  };

  int start_bci;
  int end_bci;
  // The last instruction's targets in the order of Bytecode::for_each_target, then the fall-through block.
  std::vector<unsigned> successors;
  std::vector<Catch> catches;   // in the order that they are tried
  bool is_loop_header = false;  // the target of a back edge
};

struct ControlFlow {
  std::vector<BasicBlock> blocks;  // in the order of the bytecode; the first is the entry
  bool has_subroutines = false;
};

// Throws BadClassFile for subroutines that cannot be inlined.
ControlFlow build_control_flow(const Method& method);

}  // namespace tessera::vm
