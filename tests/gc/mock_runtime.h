// A mock runtime with no JDK: a few classes, and threads whose roots are a small array.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gc/barrier/access.h"
#include "gc/heap/heap.h"
#include "gc/pause/pause.h"

namespace tessera::gc::testing {

using regions::kKiB;
using regions::kMiB;

// A node has four references and 8 bytes of data. A wide node's last two references are beyond Layout::ref_map.
inline constexpr std::size_t kNodeBytes = 32;
inline constexpr std::array<std::uint32_t, 4> kNodeFieldOffsets{16, 20, 24, 28};
inline constexpr std::array<std::uint32_t, 4> kWideFieldOffsets{16, 252, 256, 1020};

struct MockClasses {
  ClassId node, wide_node, byte_array, ref_array, soft, weak, final, phantom;
};
const MockClasses& get_mock_classes();

class MockRuntime final : public Host {
 public:
  // `options` are separated by spaces. Diagnostic and experimental flags are unlocked.
  explicit MockRuntime(const std::string& options);

  void scan_roots(Mutator& mutator, RootSink& sink) override;
  void scan_running_classes(Mutator& mutator, RootSink& sink) override;
  void unload_classes() override { ++unload_count; }
  void invalidate_class_id_caches() override {}
  void notify_pending_references() override {}
  std::int64_t advance_soft_reference_clock(std::int64_t) override { return soft_clock_ms; }

  HeapParts& get_parts() const { return heap->get_parts(); }

  std::atomic<int> unload_count = 0;
  std::atomic<std::int64_t> soft_clock_ms = 0;
  bool drop_thread_roots = false;
  std::unique_ptr<Heap> heap;
};

// Attached to the heap for its lifetime.
class MockThread : public Mutator {
 public:
  explicit MockThread(MockRuntime& runtime) : runtime_(runtime) { runtime.heap->attach_mutator(*this); }
  ~MockThread() { runtime_.heap->detach_mutator(*this); }

  // These return null when the heap is full.
  Ref allocate_object(ClassId id, std::int32_t length = 0) {
    assert_safepoint_allowed();
    const Layout& layout = layout_of(id);
    const std::size_t size_bytes =
        align_object_size(layout.fixed_bytes + (static_cast<std::size_t>(length) << layout.element_shift));
    std::byte* const address = try_allocate(size_bytes);
    if (address == nullptr) return runtime_.heap->allocate_slow(*this, Header::make_initial(id), size_bytes, length);
    const Ref object = Ref::at(address);
    *object.get_header_address() = Header::make_initial(id).bits;
    if (length != 0) object.get_field<std::int32_t>(kLengthOffset) = length;
    return object;
  }
  Ref allocate_node(std::int64_t value = 0);
  Ref allocate_byte_array(std::size_t length) {
    return allocate_object(classes.byte_array, static_cast<std::int32_t>(length));
  }
  Ref allocate_ref_array(std::size_t length) {
    return allocate_object(classes.ref_array, static_cast<std::int32_t>(length));
  }
  Ref allocate_reference(ClassId id, const Ref& root);

  // Prepends `node_count` nodes, with the values 1 to `node_count`, to the list in `root`. False if the heap is full.
  bool grow_list(Ref& root, std::int64_t node_count);
  void allocate_garbage(std::size_t garbage_bytes);
  void store_field(Slot slot, Ref value) { store_ref(*this, slot, value); }

  void collect_young();
  void collect_full() { runtime_.heap->collect_garbage(*this, Cause::kDiagnosticCommand); }

  const MockClasses& classes = get_mock_classes();
  std::array<Ref, 8> roots{};
  Ref* running_class = nullptr;

 private:
  MockRuntime& runtime_;
};

inline Slot get_node_slot(Ref node, std::size_t index = 0) { return node.get_slot(kNodeFieldOffsets[index]); }
inline std::int64_t& get_node_value(Ref node) { return node.get_field<std::int64_t>(8); }
inline Ref get_referent(Ref reference) { return reference.get_slot(kReferentOffset).load_raw(); }
inline bool is_young(Ref object) { return (get_region_state(object) & regions::kYoung) != 0; }
std::int64_t sum_list_values(Ref head);

// The option that selects each registered collector, except Epsilon.
std::vector<std::string> get_collector_options();

}  // namespace tessera::gc::testing
