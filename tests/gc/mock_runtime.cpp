#include "tests/gc/mock_runtime.h"

#include "base/text.h"
#include "gc/config/command_line.h"

namespace tessera::gc::testing {

const MockClasses& get_mock_classes() {
  static constexpr std::uint32_t kReferenceFields[] = {kReferenceQueueOffset, kReferenceNextOffset};
  const auto register_reference_class = [](ReferenceKind kind) {
    return register_layout({Shape::kReference, 32, 0, kind, kReferenceFields});
  };
  static const MockClasses classes{register_layout({.fixed_bytes = kNodeBytes, .ref_offsets = kNodeFieldOffsets}),
                                   register_layout({.fixed_bytes = 1024, .ref_offsets = kWideFieldOffsets}),
                                   register_layout({Shape::kPrimitiveArray, kArrayBase, 0}),
                                   register_layout({Shape::kRefArray, kArrayBase, 2}),
                                   register_reference_class(ReferenceKind::kSoft),
                                   register_reference_class(ReferenceKind::kWeak),
                                   register_reference_class(ReferenceKind::kFinal),
                                   register_reference_class(ReferenceKind::kPhantom)};
  return classes;
}

MockRuntime::MockRuntime(const std::string& options) {
  reset_options();
  const std::string all_options =
      "-XX:MaxRAM=1g -XX:+UnlockDiagnosticVMOptions -XX:+UnlockExperimentalVMOptions -XX:-PrintWarnings " + options;
  for (const std::string_view option : base::split_string(all_options, ' ')) {
    if (!option.empty() && !parse_option(option, "command line"))
      throw FlagError("unrecognized option: " + std::string(option));
  }
  heap = Heap::create_heap(*this);
}

void MockRuntime::scan_roots(Mutator& mutator, RootSink& sink) {
  if (drop_thread_roots) return;
  for (Ref& root : static_cast<MockThread&>(mutator).roots) sink.add_root(&root);
}

void MockRuntime::scan_running_classes(Mutator& mutator, RootSink& sink) {
  if (Ref* const mirror = static_cast<MockThread&>(mutator).running_class) sink.add_root(mirror);
}

Ref MockThread::allocate_node(std::int64_t value) {
  const Ref object = allocate_object(classes.node);
  if (object) get_node_value(object) = value;
  return object;
}

Ref MockThread::allocate_reference(ClassId id, const Ref& root) {
  const Ref object = allocate_object(id);
  if (object) store_field(object.get_slot(kReferentOffset), root);
  return object;
}

bool MockThread::grow_list(Ref& root, std::int64_t node_count) {
  for (std::int64_t value = 1; value <= node_count; ++value) {
    const Ref head = allocate_node(value);
    if (!head) return false;
    store_field(get_node_slot(head), root);
    root = head;
  }
  return true;
}

void MockThread::allocate_garbage(std::size_t garbage_bytes) {
  for (std::size_t allocated_byte_count = 0; allocated_byte_count < garbage_bytes; allocated_byte_count += kKiB)
    allocate_byte_array(kKiB - kArrayBase);
}

void MockThread::collect_young() {
  const SafepointScope stop(runtime_.get_parts(), *this, "Test");
  runtime_.get_parts().collector->collect({});
}

std::int64_t sum_list_values(Ref head) {
  std::int64_t sum = 0;
  for (; head; head = get_node_slot(head).load_raw()) sum += get_node_value(head);
  return sum;
}

std::vector<std::string> get_collector_options() {
  std::vector<std::string> options;
  for (const CollectorDescription& collector : get_registered_collectors()) {
    if (collector.name != std::string_view("Epsilon"))
      options.push_back(std::string("-XX:+") + collector.selected.get_name());
  }
  return options;
}

}  // namespace tessera::gc::testing
