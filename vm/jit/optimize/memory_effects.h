// Which memory a loop may change.
#pragma once

#include <algorithm>

#include "vm/jit/ir/graph.h"

namespace tessera::vm::jit {

class MemoryEffects {
 public:
  explicit MemoryEffects(const Loop& loop) {
    for (const Block* block : loop.blocks) {
      for (const Node* node : block->nodes) {
        clobbers_all_ = node->clobbers_memory();
        if (clobbers_all_) return;
        if (node->is_op(Opcode::kStore)) alias_classes_.push_back(node->alias_class);
      }
    }
  }

  bool may_modify_memory(const void* alias_class) const {
    return clobbers_all_ || alias_class == nullptr ||
           std::ranges::find(alias_classes_, alias_class) != alias_classes_.end();
  }

 private:
  bool clobbers_all_ = false;
  std::vector<const void*> alias_classes_;
};

}  // namespace tessera::vm::jit
