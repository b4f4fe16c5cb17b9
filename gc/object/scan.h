// Iterates over the reference slots of an object.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "gc/object/layout.h"
#include "regions/block.h"

namespace tessera::gc {

using regions::Block;

// The reference offsets that the layout's ref_map cannot represent.
std::span<const std::uint32_t> get_overflow_ref_offsets(const Layout& layout);

inline bool can_hold_refs(const Layout& layout) {
  return layout.ref_map != 0 || layout.has_overflow_refs || layout.shape == Shape::kRefArray ||
         layout.shape == Shape::kMirror;
}

// The contiguous references after the fixed part: an array's elements or a mirror's statics.
inline std::span<Ref> get_tail_refs(Ref object, const Layout& layout) {
  if (layout.shape == Shape::kRefArray)
    return {object.get_elements<Ref>(), static_cast<std::size_t>(object.get_length())};
  if (layout.shape != Shape::kMirror) return {};
  return {&object.get_field<Ref>(layout.fixed_bytes), object.get_field<std::uint32_t>(kMirrorRefCountOffset)};
}

// `block` must contain only references.
inline std::span<Ref> to_ref_span(Block block) {
  return {reinterpret_cast<Ref*>(block.start), block.size() / sizeof(Ref)};
}

// The references in the fixed part, except a referent.
template <class Visit>
[[gnu::always_inline]] inline void for_each_field(Ref object, const Layout& layout, Visit&& visit) {
  Ref* const words = &object.get_field<Ref>(0);
  for (std::uint64_t remaining_bits = layout.ref_map; remaining_bits != 0; remaining_bits &= remaining_bits - 1)
    visit(Slot(words + std::countr_zero(remaining_bits)));
  if (layout.has_overflow_refs) [[unlikely]] {
    for (const std::uint32_t offset : get_overflow_ref_offsets(layout)) visit(object.get_slot(offset));
  }
}

// Visits every reference slot, including a referent.
template <class Visit>
[[gnu::always_inline]] inline void for_each_slot(Ref object, const Layout& layout, Visit&& visit) {
  for_each_field(object, layout, visit);
  if (layout.shape == Shape::kInstance) return;
  if (layout.shape == Shape::kReference) visit(object.get_slot(kReferentOffset));
  for (Ref& element : get_tail_refs(object, layout)) visit(Slot(&element));
}

// Like for_each_slot, restricted to the slots in `block`.
template <class Visit>
[[gnu::always_inline]] inline void for_each_slot_in_range(Block block, Ref object, const Layout& layout,
                                                          Visit&& visit) {
  const auto visit_if_inside = [&](Slot slot) {
    if (block.contains(slot.address())) visit(slot);
  };
  for_each_field(object, layout, visit_if_inside);
  if (layout.shape == Shape::kInstance) return;
  if (layout.shape == Shape::kReference) visit_if_inside(object.get_slot(kReferentOffset));
  const std::span<Ref> tail = get_tail_refs(object, layout);
  Ref* const end = std::min(tail.data() + tail.size(), reinterpret_cast<Ref*>(block.end));
  for (Ref* element = std::max(tail.data(), reinterpret_cast<Ref*>(block.start)); element < end; ++element)
    visit(Slot(element));
}

// Calls visit(object, layout) for each object that starts in `block`, which starts at an object and is parsable.
template <class Visit>
[[gnu::always_inline]] inline void for_each_object_in_range(Block block, Visit&& visit) {
  for (std::byte* cursor = block.start; cursor < block.end;) {
    const Ref object = Ref::at(cursor);
    const Layout& layout = layout_of(object);
    cursor += get_object_bytes(object, layout);
    visit(object, layout);
  }
}

}  // namespace tessera::gc
