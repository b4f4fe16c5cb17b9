// Records, for a return address, the reference map and the deoptimization data.
#pragma once

#include <unordered_map>

#include "vm/jit/code/compiled_code.h"
#include "vm/jit/regalloc/allocation.h"

namespace tessera::vm::jit {

class SiteRecorder {
 public:
  SiteRecorder(const RegisterAllocation& allocation, CompiledCode& code) : allocation_(allocation), code_(code) {}

  // In the order of their offsets.
  Site& record_site(const Node* node, std::uint32_t offset, Site::ResumeMode resume);

 private:
  SiteValue locate_value(const Node* value, const Node* node);
  std::int32_t record_frame(const DeoptState* state, const Node* node, unsigned depth);

  const RegisterAllocation& allocation_;
  CompiledCode& code_;
  std::unordered_map<const Node*, std::uint32_t> constants_;
  std::vector<std::int32_t> recent_frames_;  // by depth, for sharing
};

}  // namespace tessera::vm::jit
