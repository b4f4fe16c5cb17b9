// For each card of the old generation, the object that covers its first byte. Only card scanning needs it.
#pragma once

#include "gc/object/class_ids.h"
#include "regions/card_table.h"

namespace tessera::gc {

using regions::Block;

class ObjectStartTable {
 public:
  explicit ObjectStartTable(Block heap) : table_(heap) {}

  void record_object(Block object) {
    using regions::kCardBytes;
    const std::uintptr_t first_card = (regions::to_uintptr(object.start) + kCardBytes - 1) & ~(kCardBytes - 1);
    for (auto* card = reinterpret_cast<std::byte*>(first_card); card < object.end; card += kCardBytes) {
      table_.get_entry(card) = Ref::at(object.start);
    }
  }
  Ref find_covering_object(const std::byte* card) const { return table_.get_entry(card); }

 private:
  regions::PerCard<Ref> table_;
};

// `starts` may be null.
inline void write_and_record_filler(Block gap, ObjectStartTable* starts) {
  write_filler(gap);
  if (starts != nullptr) starts->record_object(gap);
}

}  // namespace tessera::gc
