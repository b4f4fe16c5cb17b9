// MemoryMXBean, and the beans of the pools and collectors. Each bean is a singleton, identified by its name.
#include "vm/services/management/memory.h"

#include <algorithm>

#include "gc/config/heap_flags.h"
#include "vm/binding/native.h"
#include "vm/config/runtime_state.h"
#include "vm/config/vm_flags.h"
#include "vm/jit/driver/jit.h"
#include "vm/linking/loading.h"
#include "vm/runtime/boxing.h"
#include "vm/runtime/strings.h"

namespace tessera::vm {
namespace {

constinit KnownClass usage_class{"java/lang/management/MemoryUsage"};
constinit KnownMethod usage_constructor{usage_class, "<init>", "(JJJJ)V"};
constinit KnownClass pool_interface{"java/lang/management/MemoryPoolMXBean"};
constinit KnownClass pool_class{"sun/management/MemoryPoolImpl"};
constinit KnownMethod pool_constructor{pool_class, "<init>", "(Ljava/lang/String;ZJJ)V"};
constinit KnownField<Ref> pool_name{pool_class, "name"};
constinit KnownClass manager_interface{"java/lang/management/MemoryManagerMXBean"};
constinit KnownClass manager_class{"sun/management/MemoryManagerImpl"};
constinit KnownMethod manager_constructor{manager_class, "<init>", "(Ljava/lang/String;)V"};
constinit KnownField<Ref> manager_name{manager_class, "name"};
constinit KnownClass collector_class{"sun/management/GarbageCollectorImpl"};
constinit KnownMethod collector_constructor{collector_class, "<init>", "(Ljava/lang/String;)V"};
constexpr const char* kExtendedCollectorName = "com/sun/management/internal/GarbageCollectorExtImpl";
constinit KnownClass extended_collector_class{kExtendedCollectorName};
constinit KnownMethod extended_collector_constructor{extended_collector_class, "<init>", "(Ljava/lang/String;)V"};
constinit KnownClass gc_info_class{"com/sun/management/GcInfo"};
constinit KnownMethod gc_info_constructor{gc_info_class, "<init>",
                                          "(Lcom/sun/management/internal/GcInfoBuilder;JJJ"
                                          "[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;"
                                          "[Ljava/lang/Object;)V"};

// Each pool outside the heap has a manager of its own, numbered after the collectors.
constexpr const char* kNonHeapManagers[] = {"Metaspace Manager", "CodeCacheManager", "Translated Code Manager"};
constexpr const char* kNonHeapPools[] = {"Metaspace", "CodeCache", "Translated Code"};
constexpr unsigned kManagerCount = gc::kBeanCount + std::size(kNonHeapManagers);

enum NonHeapPool : std::uint8_t { kMetaspacePool, kCodeCachePool, kTranslatedCodePool };

unsigned get_heap_pool_count() { return runtime.heap->get_pool_count(); }
bool is_heap_pool(unsigned pool) { return pool < get_heap_pool_count(); }
unsigned get_non_heap_manager_pool(unsigned manager) { return manager - gc::kBeanCount + get_heap_pool_count(); }

// A non-heap pool's peak is the highest value sampled.
struct Peak {
  std::atomic<std::int64_t> used, committed;
};
Peak sampled_peaks[std::size(kNonHeapPools)];

std::int64_t update_peak(std::atomic<std::int64_t>& peak, std::int64_t value) {
  std::int64_t old_peak = peak;
  while (old_peak < value && !peak.compare_exchange_weak(old_peak, value)) continue;
  return std::max(old_peak, value);
}

gc::MemoryUsage get_metaspace_pool_usage() {
  return {.used = static_cast<std::int64_t>(Arena::get_total_used_bytes()),
          .committed = static_cast<std::int64_t>(Arena::get_total_committed_bytes()),
          .max = flags::MaxMetaspaceSize.is_set() ? static_cast<std::int64_t>(*flags::MaxMetaspaceSize) : -1};
}

gc::MemoryUsage get_translated_code_usage() {
  return {.used = static_cast<std::int64_t>(Arena::get_total_used_bytes(ArenaKind::kTranslatedCode)),
          .committed = static_cast<std::int64_t>(Arena::get_total_committed_bytes(ArenaKind::kTranslatedCode)),
          .max = -1};
}

gc::MemoryUsage get_code_cache_usage() {
  jit::Statistics code = jit::get_statistics();
  return {.used = code.code_used_bytes, .committed = code.code_committed_bytes, .max = code.code_max_bytes};
}

gc::PoolStatus get_non_heap_pool_status(unsigned pool) {
  if (pool == kCodeCachePool && !jit::is_enabled()) return {};
  gc::MemoryUsage usage = pool == kMetaspacePool   ? get_metaspace_pool_usage()
                          : pool == kCodeCachePool ? get_code_cache_usage()
                                                   : get_translated_code_usage();
  Peak& peak = sampled_peaks[pool];
  return {kNonHeapPools[pool],
          usage,
          {0, update_peak(peak.used, usage.used), update_peak(peak.committed, usage.committed), usage.max},
          {}};
}

// Null if there is no such manager.
const char* get_manager_name(unsigned manager) {
  if (manager < gc::kBeanCount) return runtime.heap->get_bean_status(gc::Bean(manager)).name;
  bool has_pool = get_memory_pool_status(get_non_heap_manager_pool(manager)).name != nullptr;
  return has_pool ? kNonHeapManagers[manager - gc::kBeanCount] : nullptr;
}

bool is_pool_managed_by(unsigned manager, unsigned pool) {
  if (manager >= gc::kBeanCount) return pool == get_non_heap_manager_pool(manager);
  return is_heap_pool(pool) && runtime.heap->get_bean_status(gc::Bean(manager)).manages_pool[pool];
}

unsigned get_manager_index(Ref bean) {
  std::string name = to_modified_utf8(manager_name.get_value(bean));
  unsigned manager = 0;
  while (get_manager_name(manager) == nullptr || name != get_manager_name(manager)) ++manager;
  return manager;
}

// Returns the object in `root`, which `create_object` supplies at first use. In a race, the first store wins.
template <class Factory>
Ref get_or_create_root(std::atomic<Ref*>& root, Factory create_object) {
  if (root == nullptr) {
    Ref* new_root = runtime.strong_roots->add_root(create_object());
    Ref* expected = nullptr;
    if (!root.compare_exchange_strong(expected, new_root)) runtime.strong_roots->remove_root(new_root);
  }
  return *root.load();
}

Ref get_pool_bean(Thread& thread, unsigned pool) {
  static std::vector<std::atomic<Ref*>> beans(get_memory_pool_count());
  return get_or_create_root(beans[pool], [&] {
    constexpr std::int64_t kUnset = 0, kUnsupported = -1;
    Local name(thread, new_string(thread, get_memory_pool_status(pool).name));
    bool has_usage_threshold = !is_heap_pool(pool) || pool >= gc::kOldPool;
    return pool_constructor.construct_object(thread, name, is_heap_pool(pool),
                                             has_usage_threshold ? kUnset : kUnsupported,
                                             is_heap_pool(pool) ? kUnset : kUnsupported);
  });
}

Ref get_manager_bean(Thread& thread, unsigned manager) {
  static std::atomic<Ref*> beans[kManagerCount];
  return get_or_create_root(beans[manager], [&] {
    Local name(thread, new_string(thread, get_manager_name(manager)));
    if (manager >= gc::kBeanCount) return manager_constructor.construct_object(thread, name);
    bool has_extensions = try_load_class(thread, Loader::get_boot_loader(), kExtendedCollectorName) != nullptr;
    return (has_extensions ? extended_collector_constructor : collector_constructor).construct_object(thread, name);
  });
}

// An array of `create_object(pool)` for the pools that exist, and that `manager` manages if one is given.
template <class Factory>
Ref map_pools(Thread& thread, const KnownClass& component, std::optional<unsigned> manager, Factory create_object) {
  std::vector<unsigned> pools;
  for (unsigned pool = 0; pool < get_memory_pool_count(); ++pool) {
    if (get_memory_pool_status(pool).name != nullptr && (!manager || is_pool_managed_by(*manager, pool)))
      pools.push_back(pool);
  }
  return build_array(thread, component.get_class(thread), pools.size(),
                     [&](std::size_t index) { return create_object(pools[index]); });
}

Ref collect_pool_beans(Thread& thread, std::optional<unsigned> manager) {
  return map_pools(thread, pool_interface, manager, [&](unsigned pool) { return get_pool_bean(thread, pool); });
}

Ref collect_manager_beans(Thread& thread, std::optional<unsigned> pool) {
  std::vector<unsigned> managers;
  for (unsigned manager = 0; manager < kManagerCount; ++manager) {
    if (get_manager_name(manager) != nullptr && (!pool || is_pool_managed_by(manager, *pool)))
      managers.push_back(manager);
  }
  return build_array(thread, manager_interface.get_class(thread), managers.size(),
                     [&](std::size_t index) { return get_manager_bean(thread, managers[index]); });
}

Ref get_all_pools(Thread& thread) { return collect_pool_beans(thread, std::nullopt); }
Ref get_all_managers(Thread& thread) { return collect_manager_beans(thread, std::nullopt); }
Ref get_manager_pools(Thread& thread, Ref self) { return collect_pool_beans(thread, get_manager_index(self)); }
Ref get_pool_managers(Thread& thread, Ref self) { return collect_manager_beans(thread, get_pool_index(self)); }

Ref get_total_usage(Thread& thread, Ref, bool for_heap) {
  if (!for_heap) {
    gc::MemoryUsage classes = get_non_heap_pool_status(kMetaspacePool).usage;
    gc::MemoryUsage code = get_non_heap_pool_status(kCodeCachePool).usage;
    gc::MemoryUsage translated =
        get_non_heap_pool_status(kTranslatedCodePool).usage;  // has no maximum, so the sum has none
    return new_memory_usage(thread, {0, classes.used + code.used + translated.used,
                                     classes.committed + code.committed + translated.committed, -1});
  }
  const gc::Heap& heap = *runtime.heap;
  auto to_signed = [](std::size_t byte_count) { return static_cast<std::int64_t>(byte_count); };
  return new_memory_usage(thread, {to_signed(heap.get_initial_bytes()), to_signed(heap.get_used_bytes()),
                                   to_signed(heap.get_committed_bytes()), to_signed(heap.get_max_bytes())});
}

template <gc::MemoryUsage gc::PoolStatus::* kUsageMember>
Ref get_pool_usage(Thread& thread, Ref self) {
  return new_memory_usage(thread, get_memory_pool_status(get_pool_index(self)).*kUsageMember);
}

Ref get_usage_after_collection(Thread& thread, Ref self) {
  return is_heap_pool(get_pool_index(self)) ? get_pool_usage<&gc::PoolStatus::after_collection>(thread, self) : Ref{};
}

void reset_peak(Ref self) {
  unsigned pool = get_pool_index(self);
  if (is_heap_pool(pool)) return runtime.heap->reset_peak_usage(pool);
  Peak& peak = sampled_peaks[pool - get_heap_pool_count()];
  peak.used = peak.committed = 0;
}

gc::BeanStatus get_collector_status(Ref bean) { return runtime.heap->get_bean_status(get_collector_index(bean)); }
std::int64_t truncate_to_ms(base::Nanos time) { return time / 1'000'000; }
std::int64_t get_collection_count(Ref self) {
  return static_cast<std::int64_t>(get_collector_status(self).collection_count);
}
std::int64_t get_collection_time_ms(Ref self) { return truncate_to_ms(get_collector_status(self).collection_time); }

// GcInfo has one collector-specific item.
std::int32_t get_extra_item_count() { return 1; }

void describe_extra_items(Thread& thread, Ref, Ref, std::int32_t, Handle names, Handle types, Handle descriptions) {
  (*types).get_elements<char16_t>()[0] = u'I';
  store_element(thread, names, 0, new_string(thread, "GcThreadCount"));
  store_element(thread, descriptions, 0, new_string(thread, "Number of GC threads"));
}

Ref get_last_gc_info(Thread& thread, Handle builder, Ref collector) {
  gc::CollectionInfo last_collection = get_collector_status(collector).last_collection;
  return last_collection.collection_number != 0 ? new_gc_info(thread, builder, last_collection) : Ref{};
}

const NativeTable kMemoryNatives{"sun/management/MemoryImpl",
                                 {
                                     make_native<get_all_pools>("getMemoryPools0"),
                                     make_native<get_all_managers>("getMemoryManagers0"),
                                     make_native<get_total_usage>("getMemoryUsage0"),
                                 }};
const NativeTable kPoolNatives{"sun/management/MemoryPoolImpl",
                               {
                                   make_native<get_pool_usage<&gc::PoolStatus::usage>>("getUsage0"),
                                   make_native<get_pool_usage<&gc::PoolStatus::peak>>("getPeakUsage0"),
                                   make_native<get_usage_after_collection>("getCollectionUsage0"),
                                   make_native<reset_peak>("resetPeakUsage0"),
                                   make_native<get_pool_managers>("getMemoryManagers0"),
                               }};
const NativeTable kManagerNatives{"sun/management/MemoryManagerImpl",
                                  {make_native<get_manager_pools>("getMemoryPools0")}};
const NativeTable kCollectorNatives{"sun/management/GarbageCollectorImpl",
                                    {make_native<get_collection_count>("getCollectionCount"),
                                     make_native<get_collection_time_ms>("getCollectionTime")}};
const NativeTable kGcInfoNatives{"com/sun/management/internal/GcInfoBuilder",
                                 {
                                     make_native<get_extra_item_count>("getNumGcExtAttributes"),
                                     make_native<describe_extra_items>("fillGcAttributeInfo"),
                                     make_native<get_last_gc_info>("getLastGcInfo0"),
                                 }};

}  // namespace

gc::PoolStatus get_memory_pool_status(unsigned pool) {
  if (is_heap_pool(pool)) return runtime.heap->get_pool_status(pool);
  return get_non_heap_pool_status(pool - get_heap_pool_count());
}

unsigned get_memory_pool_count() { return get_heap_pool_count() + std::size(kNonHeapPools); }

// The values are read while they change, and MemoryUsage requires used <= committed <= max.
Ref new_memory_usage(Thread& thread, const gc::MemoryUsage& usage) {
  std::int64_t committed = std::max(usage.used, usage.committed);
  return usage_constructor.construct_object(thread, usage.initial, usage.used, committed,
                                            usage.max < 0 ? usage.max : std::max(usage.max, committed));
}

Ref get_collector_bean(Thread& thread, gc::Bean collector) { return get_manager_bean(thread, collector); }
gc::Bean get_collector_index(Ref bean) { return gc::Bean(get_manager_index(bean)); }

unsigned get_pool_index(Ref bean) {
  std::string name = to_modified_utf8(pool_name.get_value(bean));
  unsigned pool = 0;
  while (get_memory_pool_status(pool).name == nullptr || name != get_memory_pool_status(pool).name) ++pool;
  return pool;
}

// Collections record only the heap, so the current usage of the other pools is reported for both before and after.
Ref new_gc_info(Thread& thread, Handle builder, const gc::CollectionInfo& collection) {
  auto create_usage_array = [&](const std::vector<gc::MemoryUsage>& heap) {
    return map_pools(thread, usage_class, std::nullopt, [&](unsigned pool) {
      return new_memory_usage(thread, is_heap_pool(pool) ? heap[pool] : get_memory_pool_status(pool).usage);
    });
  };
  Local before(thread, create_usage_array(collection.usage_before));
  Local after(thread, create_usage_array(collection.usage_after));
  Local extras(thread, new_object_array(thread, get_extra_item_count()));
  store_element(thread, extras, 0, box_value(thread, Type::kInt, static_cast<std::int32_t>(*gc::parallel_gc_threads)));
  return gc_info_constructor.construct_object(thread, builder, static_cast<std::int64_t>(collection.collection_number),
                                              truncate_to_ms(collection.start), truncate_to_ms(collection.end), before,
                                              after, extras);
}

}  // namespace tessera::vm
