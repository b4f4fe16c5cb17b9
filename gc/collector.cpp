#include "gc/collector.h"

#include <algorithm>
#include <list>

#include "gc/allocate/humongous.h"
#include "gc/config/heap_flags.h"
#include "gc/heap_parts.h"

namespace tessera::gc {
namespace {

constexpr std::string_view kDefaultCollector = "G1";

std::list<CollectorDescription>& get_registry() {
  static std::list<CollectorDescription> collectors;
  return collectors;
}

bool implies_collector(const CollectorDescription& collector, const CollectorDescription& implied) {
  return collector.implied_flag != nullptr && std::string_view(collector.implied_flag) == implied.selected.get_name();
}

}  // namespace

Collector::Collector(HeapParts& parts)
    : parts_(parts), predefined_barrier_set_(make_barrier_set(parts.description.barrier, *this)) {}

Block Collector::allocate_humongous(std::size_t bytes, bool) { return allocate_humongous_block(parts_.regions, bytes); }

CollectorRegistration::CollectorRegistration(const CollectorDescription& description) {
  const auto sorts_after = [&](const CollectorDescription& other) {
    return std::string_view(other.name) > description.name;
  };
  get_registry().insert(std::ranges::find_if(get_registry(), sorts_after), description);
}

const std::list<CollectorDescription>& get_registered_collectors() { return get_registry(); }

const CollectorDescription& select_collector() {
  const CollectorDescription* selected_collector = nullptr;
  for (const CollectorDescription& collector : get_registry()) {
    if (!*collector.selected || (selected_collector != nullptr && implies_collector(*selected_collector, collector)))
      continue;
    if (selected_collector != nullptr && !implies_collector(collector, *selected_collector)) {
      throw make_conflict_error("Multiple garbage collectors selected", selected_collector->selected,
                                collector.selected);
    }
    selected_collector = &collector;
  }
  if (selected_collector != nullptr) return *selected_collector;
  const auto default_collector = std::ranges::find(get_registry(), kDefaultCollector, &CollectorDescription::name);
  if (default_collector == get_registry().end() || default_collector->selected.is_set()) {
    throw FlagError("Garbage collector not selected: the default is turned off, so turn another on");
  }
  default_collector->selected.set_ergonomic_value(true);
  return *default_collector;
}

}  // namespace tessera::gc
