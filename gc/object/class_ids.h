// The collectors' interface to the layout table: filler objects, and the reuse of class ids.
#pragma once

#include "gc/object/layout.h"
#include "regions/block.h"

namespace tessera::gc {

inline constexpr ClassId kFillerWord{1};
inline constexpr ClassId kFillerArray{2};

// Formats `block` as one filler object without references, so that the heap stays parsable.
inline void write_filler(regions::Block block) {
  if (!block) return;
  const Ref filler = Ref::at(block.start);
  const bool is_word = block.size() == kHeaderBytes;
  if (!is_word) filler.get_field<std::int32_t>(kLengthOffset) = (block.size() - kArrayBase) / kObjectAlignment;
  *filler.get_header_address() = Header::make_initial(is_word ? kFillerWord : kFillerArray).bits;
}

bool is_class_registered(ClassId id);

// Makes the retired ids reusable, unless there are fewer than `min_retired_count`. Call it in a pause, once no dead
// object will be parsed again. If it returns true, call Host::invalidate_class_id_caches in the same pause.
[[nodiscard]] bool recycle_class_ids(std::size_t min_retired_count = 1);

}  // namespace tessera::gc
