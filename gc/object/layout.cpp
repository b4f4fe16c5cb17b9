#include "gc/object/layout.h"

#include <vector>

#include "base/mutex.h"
#include "gc/object/class_ids.h"
#include "gc/object/scan.h"

namespace tessera::gc {

Layout layout_table[Header::kClassIdLimit];

namespace {

constexpr std::uint32_t kRefMapBytes = 64 * sizeof(Ref);

const std::vector<std::uint32_t>* overflow_ref_offsets[Header::kClassIdLimit];

base::Mutex<base::LockRank::kLayoutTable> layout_table_lock;
std::uint32_t next_id = 1;
std::vector<ClassId> retired_ids;
std::vector<ClassId> free_ids;

ClassId allocate_class_id() {
  if (free_ids.empty()) return static_cast<ClassId>(next_id < Header::kClassIdLimit ? next_id++ : 0);
  const ClassId id = free_ids.back();
  free_ids.pop_back();
  return id;
}

ClassId add_layout(const LayoutDescription& description) {
  const ClassId id = allocate_class_id();
  if (id == ClassId{}) return id;
  std::uint64_t ref_map = description.shape == Shape::kReference ? 1U << kDiscoveredOffset / sizeof(Ref) : 0;
  std::vector<std::uint32_t> overflow_offsets;
  for (const std::uint32_t offset : description.ref_offsets) {
    if (offset < kRefMapBytes) {
      ref_map |= std::uint64_t{1} << offset / sizeof(Ref);
    } else {
      overflow_offsets.push_back(offset);
    }
  }
  const auto index = static_cast<std::uint32_t>(id);
  layout_table[index] = {
      .fixed_bytes = description.fixed_bytes,
      .shape = description.shape,
      .element_shift = description.shape == Shape::kMirror ? std::uint8_t{3} : description.element_shift,
      .reference_kind = description.reference_kind,
      .has_overflow_refs = !overflow_offsets.empty(),
      .ref_map = ref_map,
      .mirror_slot = description.mirror_slot,
      .host_class = description.host_class};
  if (!overflow_offsets.empty()) overflow_ref_offsets[index] = new std::vector(std::move(overflow_offsets));
  return id;
}

[[maybe_unused]] const bool are_fillers_registered =
    add_layout({.fixed_bytes = kHeaderBytes}) == kFillerWord &&
    add_layout({.shape = Shape::kPrimitiveArray, .fixed_bytes = kArrayBase, .element_shift = 3}) == kFillerArray;

}  // namespace

ClassId register_layout(const LayoutDescription& description) {
  const std::lock_guard guard(layout_table_lock);
  return add_layout(description);
}

void retire_layout(ClassId id) {
  const std::lock_guard guard(layout_table_lock);
  layout_table[static_cast<std::uint32_t>(id)].mirror_slot = nullptr;
  retired_ids.push_back(id);
}

bool recycle_class_ids(std::size_t min_retired_count) {
  const std::lock_guard guard(layout_table_lock);
  if (retired_ids.size() < min_retired_count) return false;
  for (const ClassId id : retired_ids) {
    const auto index = static_cast<std::uint32_t>(id);
    if (layout_table[index].has_overflow_refs) delete overflow_ref_offsets[index];
    layout_table[index] = {};
    free_ids.push_back(id);
  }
  retired_ids.clear();
  return true;
}

bool is_class_registered(ClassId id) { return layout_of(id).fixed_bytes != 0; }

std::span<const std::uint32_t> get_overflow_ref_offsets(const Layout& layout) {
  return *overflow_ref_offsets[&layout - layout_table];
}

}  // namespace tessera::gc
