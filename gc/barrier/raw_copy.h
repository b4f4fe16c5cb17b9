// Copies of reference ranges that apply no barrier. The ranges may overlap, and no reference is ever torn.
#pragma once

#include <algorithm>
#include <cstddef>

#include "gc/object/ref.h"
#include "regions/card_table.h"

namespace tessera::gc {

void copy_refs_raw(Ref* source, Ref* destination, std::size_t count);

inline bool can_copy_forward(const Ref* source, const Ref* destination, std::size_t count) {
  return destination < source || destination >= source + count;
}

// Calls copy(source slot, destination slot) in an order that is safe for overlapping ranges.
template <class Copy>
void for_each_slot_pair(Ref* source, Ref* destination, std::size_t count, Copy copy) {
  if (can_copy_forward(source, destination, count)) {
    for (std::size_t i = 0; i < count; ++i) copy(Slot(source + i), Slot(destination + i));
  } else {
    for (std::size_t i = count; i-- > 0;) copy(Slot(source + i), Slot(destination + i));
  }
}

// Calls copy(source, destination, count) for the part of the range on each card of the destination, likewise.
template <class Copy>
void for_each_destination_card(Ref* source, Ref* destination, std::size_t count, Copy copy) {
  constexpr std::size_t kRefsPerCard = regions::kCardBytes / sizeof(Ref);
  const std::size_t misalignment = regions::to_uintptr(destination) / sizeof(Ref) % kRefsPerCard;
  const std::size_t card_count = regions::divide_round_up(misalignment + count, kRefsPerCard);
  const bool is_forward = can_copy_forward(source, destination, count);
  for (std::size_t i = 0; i < card_count; ++i) {
    const std::size_t card = is_forward ? i : card_count - 1 - i;
    const std::size_t begin = regions::excess(card * kRefsPerCard, misalignment);
    const std::size_t end = std::min((card + 1) * kRefsPerCard - misalignment, count);
    copy(source + begin, destination + begin, end - begin);
  }
}

}  // namespace tessera::gc
