#include "gc/verify/verifier.h"

#include <format>

#include "gc/object/class_ids.h"
#include "gc/object/scan.h"
#include "gc/roots/root_tasks.h"
#include "gc/workers/work_stack.h"

namespace tessera::gc {
namespace {

using regions::Region;
using regions::RegionKind;

std::string describe_object(const RegionTable& table, Ref object) {
  const auto address = regions::to_uintptr(object.get_address());
  if (!table.get_heap_range().contains(object.get_address())) return std::format("{:#x}", address);
  const Region& region = table.get_region(object.get_address());
  return std::format("{:#x} (header {:#x}, class {}) in {} region {}", address, object.get_header().bits,
                     static_cast<std::uint32_t>(object.get_class_id()), get_region_kind_name(region.kind),
                     region.index);
}

// Calls check(holder, slot, target, is_first_visit) for each reachable reference, until it returns a violation.
// `holder` is null for a root. `collector` tells which referents are intact. If it is null, only strong references are
// followed.
template <class Check>
std::string trace_heap(const RegionTable& table, RootRegistry& roots, const Collector* collector,
                       base::FunctionRef<void(Ref)> visit, Check&& check) {
  const bool strong_only = collector == nullptr;
  const Block heap = table.get_heap_range();
  regions::HeapBitmap visited(Ref::at(heap.start).bits, regions::to_uintptr(heap.end) >> kRefShift);
  std::vector<Ref> stack;
  std::string failure;
  PrefetchQueue<32, std::pair<Ref, Ref*>> prefetch_queue;  // a holder and its slot
  const auto check_next_slot = [&] {
    const auto [holder, location] = prefetch_queue.pop_task();
    const Slot slot(location);
    const Ref target = slot.load_raw();
    if (!failure.empty()) return;
    const bool is_first_visit = !heap.contains(target.get_address()) || !visited.test_bit(target.bits);
    if (const char* const violation = check(holder, slot, target, is_first_visit)) {
      const std::string source =
          holder ? std::format("field +{} of {}", reinterpret_cast<std::byte*>(slot.address()) - holder.get_address(),
                               describe_object(table, holder))
                 : std::format("the root at {:#x}", regions::to_uintptr(slot.address()));
      failure = std::format("{} refers to {}: {}", source, describe_object(table, target), violation);
    } else if (is_first_visit) {
      visited.set_bit(target.bits);
      stack.push_back(target);
    }
  };
  const auto trace_slot = [&](Ref holder, Slot slot) {
    const Ref target = slot.load_raw();
    if (!target) return;
    __builtin_prefetch(target.get_address());
    __builtin_prefetch(visited.get_word_address(target.bits));
    prefetch_queue.push_task({holder, slot.address()});
    if (prefetch_queue.is_full()) check_next_slot();
  };

  RootTasks(
      roots,
      {.include_weak_in_marking = !strong_only, .include_weak = !strong_only, .include_running_classes = strong_only})
      .visit_roots([&](Slot slot) { trace_slot({}, slot); });
  while (failure.empty() && !(stack.empty() && prefetch_queue.empty())) {
    if (stack.empty()) {
      check_next_slot();
      continue;
    }
    const Ref object = stack.back();
    stack.pop_back();
    visit(object);
    const Layout& layout = layout_of(object);
    if (strong_only && layout.mirror_slot != nullptr) trace_slot({}, Slot(layout.mirror_slot));
    for_each_field(object, layout, [&](Slot slot) { trace_slot(object, slot); });
    for (Ref& location : get_tail_refs(object, layout)) trace_slot(object, Slot(&location));
    if (layout.shape != Shape::kReference || strong_only) continue;
    const Slot referent = object.get_slot(kReferentOffset);
    const bool is_in_heap = heap.contains(referent.load_raw().get_address());
    if (!is_in_heap || collector->is_live_after_marking(referent.load_raw())) trace_slot(object, referent);
  }
  return failure;
}

const char* find_object_violation(RegionTable& table, Ref object) {
  if (!table.get_heap_range().contains(object.get_address())) return "it is outside the heap";
  Region& region = table.get_region(object.get_address());
  if (region.kind == RegionKind::kFree) return "its region is free";
  if (object.get_address() >= region.top) return "it is above its region's top";
  if (region.is_humongous() && object.get_address() != region.humongous_start->bottom) {
    return "it is inside a humongous object";
  }
  if ((object.get_header().bits & (Header::kForwarded | Header::kSelfForwarded)) != 0)
    return "its header is still forwarded";
  if (!is_class_registered(object.get_class_id())) return "its class id is not registered";
  if (region.is_humongous()) {
    const bool is_uninitialized = object.get_class_id() == kFillerWord;
    return is_uninitialized || get_object_bytes(object) == table.get_humongous_range(region).size()
               ? nullptr
               : "its size differs from its humongous range";
  }
  if (object.get_class_id() == kFillerWord || object.get_class_id() == kFillerArray) return "it is a filler object";
  return object.get_address() + get_object_bytes(object) <= region.top ? nullptr : "it ends above its region's top";
}

}  // namespace

std::string find_heap_violation(RegionTable& table, RootRegistry& roots, Collector& collector) {
  const auto slot_check = collector.make_slot_check();
  return trace_heap(
      table, roots, &collector, [](Ref) {},
      [&](Ref holder, Slot slot, Ref target, bool is_first_visit) -> const char* {
        if (const char* const violation = is_first_visit ? find_object_violation(table, target) : nullptr)
          return violation;
        return holder && (get_region_state(holder) & regions::kYoung) == 0 ? slot_check->find_violation(slot, target)
                                                                           : nullptr;
      });
}

std::string find_unmarked_object(RegionTable& table, RootRegistry& roots, const MarkBitmap& marks) {
  return trace_heap(
      table, roots, nullptr, [](Ref) {},
      [&](Ref, Slot, Ref target, bool is_first_visit) -> const char* {
        if (!is_first_visit) return nullptr;
        if (const char* const violation = find_object_violation(table, target)) return violation;
        return marks.is_live(target) ? nullptr : "it is reachable but was not marked";
      });
}

void for_each_reachable_object(const RegionTable& table, RootRegistry& roots, const Collector& collector,
                               base::FunctionRef<void(Ref)> visit) {
  const auto visit_initialized = [&](Ref object) {
    if (object.get_class_id() != kFillerWord) visit(object);
  };
  trace_heap(table, roots, &collector, visit_initialized, [](Ref, Slot, Ref, bool) -> const char* { return nullptr; });
}

}  // namespace tessera::gc
