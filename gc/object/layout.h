// The collectors' description of a class: plain data, indexed by the class id in an object's header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "gc/object/ref.h"

namespace tessera::gc {

enum class Shape : std::uint8_t {
  kInstance,
  kPrimitiveArray,
  kRefArray,
  kReference,  // an instance of java.lang.ref.Reference
  kMirror,     // an instance followed by its class's statics: see kMirrorRefCountOffset
};

enum class ReferenceKind : std::uint8_t { kNone, kSoft, kWeak, kFinal, kPhantom };

// A mirror's length field counts the 8-byte words after its `fixed_bytes`. The field at this offset counts the
// references at their start.
inline constexpr std::size_t kMirrorRefCountOffset = 12;

// The fields of java.lang.ref.Reference and SoftReference. A description lists neither `referent` nor `discovered`.
inline constexpr std::size_t kReferentOffset = 8;
inline constexpr std::size_t kReferenceQueueOffset = 12;
inline constexpr std::size_t kReferenceNextOffset = 16;
inline constexpr std::size_t kDiscoveredOffset = 20;
inline constexpr std::size_t kSoftTimestampOffset = 24;

struct alignas(32) Layout {
  std::uint32_t fixed_bytes;  // the size of an instance, or the offset of the tail of an array or a mirror
  Shape shape;
  std::uint8_t element_shift;
  ReferenceKind reference_kind;
  bool has_overflow_refs;  // references at offsets that ref_map cannot represent
  std::uint64_t ref_map;   // bit n: the 4 bytes at offset 4n hold a reference
  // For a class that can be unloaded, the root slot of its mirror: marking an instance marks that mirror too.
  Ref* mirror_slot;
  void* host_class;
};

struct LayoutDescription {
  Shape shape = Shape::kInstance;
  std::uint32_t fixed_bytes = 0;  // a multiple of kObjectAlignment
  std::uint8_t element_shift = 0;
  ReferenceKind reference_kind = ReferenceKind::kNone;
  std::span<const std::uint32_t> ref_offsets{};
  Ref* mirror_slot = nullptr;
  void* host_class = nullptr;
};

// Indexed by class id. Reserved in full and faulted in on demand, so entries never move.
[[gnu::visibility("hidden")]] extern Layout layout_table[Header::kClassIdLimit];

inline const Layout& layout_of(ClassId id) { return layout_table[static_cast<std::uint32_t>(id)]; }
inline const Layout& layout_of(Ref object) { return layout_of(object.get_class_id()); }

// Thread-safe. Returns the invalid ClassId{0} when the ids are exhausted.
ClassId register_layout(const LayoutDescription& description);

// Called when the class is unloaded. Its layout stays readable while dead instances may still be parsed; `id` is reused
// only after Host::invalidate_class_id_caches.
void retire_layout(ClassId id);

constexpr std::size_t align_object_size(std::size_t bytes) {
  return (bytes + kObjectAlignment - 1) & ~(kObjectAlignment - 1);
}

constexpr std::size_t compute_array_bytes(std::size_t length, unsigned element_shift) {
  return align_object_size(kArrayBase + (length << element_shift));
}

inline std::size_t get_object_bytes(Ref object, const Layout& layout) {
  if (layout.shape == Shape::kInstance || layout.shape == Shape::kReference) return layout.fixed_bytes;
  return align_object_size(layout.fixed_bytes +
                           (static_cast<std::size_t>(object.get_length()) << layout.element_shift));
}

inline std::size_t get_object_bytes(Ref object) { return get_object_bytes(object, layout_of(object)); }

}  // namespace tessera::gc
