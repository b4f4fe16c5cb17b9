// JMX notifications of collections and of pools that cross a threshold. A lazily started thread sends them.
#include <deque>
#include <vector>

#include "base/mutex.h"
#include "gc/events/listener.h"
#include "vm/binding/native.h"
#include "vm/concurrency/thread_list.h"
#include "vm/config/runtime_state.h"
#include "vm/runtime/strings.h"
#include "vm/services/management/memory.h"

namespace tessera::vm {
namespace {

constinit KnownClass collector_class{"com/sun/management/internal/GarbageCollectorExtImpl"};
constinit KnownMethod gc_info_builder{collector_class, "getGcInfoBuilder",
                                      "()Lcom/sun/management/internal/GcInfoBuilder;"};
constinit KnownMethod send_gc_notification{
    collector_class, "createGCNotification",
    "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V"};
constinit KnownClass sensor_class{"sun/management/Sensor"};
constinit KnownMethod trigger_sensor{sensor_class, "trigger", "(ILjava/lang/management/MemoryUsage;)V"};
constinit KnownMethod clear_sensor{sensor_class, "clear", "()V"};

struct Threshold {
  std::atomic<const Ref*> sensor = nullptr;  // set before `bytes`
  std::atomic<std::int64_t> bytes = 0;       // 0: off
  bool is_exceeded = false;                  // accessed only by the notification thread

  // A usage threshold fires once each time that it is crossed, a collection threshold after every collection.
  void check_usage(Thread& thread, const gc::MemoryUsage& usage, bool is_repeating) {
    bool was_exceeded = std::exchange(is_exceeded, bytes > 0 && usage.used >= bytes);
    if (is_exceeded && (is_repeating || !was_exceeded)) {
      Local usage_object(thread, new_memory_usage(thread, usage));
      trigger_sensor(thread, Handle(sensor), 1, usage_object);
    } else if (was_exceeded && !is_exceeded) {
      clear_sensor(thread, Handle(sensor));
    }
  }
};

enum ThresholdKind { kUsage, kAfterCollection };

class Notifier final : public gc::Listener {
 public:
  // Never destroyed, as its thread outlives main.
  static Notifier& get_instance() {
    static Notifier& notifier = *new Notifier;
    return notifier;
  }

  void on_collection(const gc::CollectionInfo& collection) override {
    // If the program's listeners fall behind, the oldest notifications are dropped.
    constexpr std::size_t kMaxQueueLength = 10'000;
    if (!is_started_) return;
    std::lock_guard guard(mutex_);
    if (pending_collections_.size() == kMaxQueueLength) pending_collections_.pop_front();
    pending_collections_.push_back(collection);
    wakeup_.post_signal();
  }

  void wake_thread(Thread& thread) {
    auto start_notifier = [&] {
      start_service_thread(thread, "Notification Thread",
                           [](Thread& self) { get_instance().run_notification_loop(self); });
    };
    if (!is_started_.exchange(true) && !try_run_action(start_notifier)) {
      is_started_ = false;  // at the thread limit: the next request tries again
      throw JavaThrow{};
    }
    wakeup_.post_signal();
  }

  std::atomic<bool> has_listeners[gc::kBeanCount] = {};
  // By ThresholdKind, then by pool.
  std::vector<Threshold> thresholds[2] = {std::vector<Threshold>(get_memory_pool_count()),
                                          std::vector<Threshold>(get_memory_pool_count())};

 private:
  // A listener's exception, or a full heap, drops one notification.
  template <class Send>
  static void run_ignoring_exceptions(Thread& thread, Send send_notification) {
    if (!try_run_action(send_notification)) thread.take_exception();
  }

  [[noreturn]] void run_notification_loop(Thread& thread) {
    // Humongous objects and classes fill their pools between collections.
    constexpr std::int64_t kUsagePollMillis = 50;
    while (true) {
      std::optional<gc::CollectionInfo> collection = dequeue_collection();
      if (collection) report_collection(thread, *collection);
      bool has_usage_threshold = false;
      for (unsigned pool = 0; pool < get_memory_pool_count(); ++pool) {
        Threshold& threshold = thresholds[kUsage][pool];
        has_usage_threshold |= threshold.bytes > 0;
        run_ignoring_exceptions(thread,
                                [&] { threshold.check_usage(thread, get_memory_pool_status(pool).usage, false); });
      }
      if (!collection)
        wakeup_.wait_for_signal(
            thread, has_usage_threshold ? Deadline::from_timeout_ms(kUsagePollMillis) : Deadline::make_infinite());
    }
  }

  std::optional<gc::CollectionInfo> dequeue_collection() {
    std::lock_guard guard(mutex_);
    if (pending_collections_.empty()) return std::nullopt;
    gc::CollectionInfo collection = pending_collections_.front();
    pending_collections_.pop_front();
    return collection;
  }

  void report_collection(Thread& thread, const gc::CollectionInfo& collection) {
    gc::BeanStatus collector = runtime.heap->get_bean_status(collection.bean);
    for (unsigned pool = 0; pool < collection.usage_after.size(); ++pool) {
      if (!collector.manages_pool[pool] || !collection.covers_pool(pool)) continue;
      run_ignoring_exceptions(
          thread, [&] { thresholds[kAfterCollection][pool].check_usage(thread, collection.usage_after[pool], true); });
    }
    if (!has_listeners[collection.bean]) return;
    run_ignoring_exceptions(thread, [&] {
      Local bean(thread, get_collector_bean(thread, collection.bean));
      Local builder(thread, gc_info_builder(thread, bean).get_ref());
      Local info(thread, new_gc_info(thread, builder, collection));
      Local name(thread, new_string(thread, collector.name));
      Local action(thread,
                   new_string(thread, collection.bean == gc::kYoungBean ? "end of minor GC" : "end of major GC"));
      Local cause(thread, new_string(thread, gc::get_cause_name(collection.cause)));
      send_gc_notification(thread, bean, (base::get_start_time() + collection.end) / 1'000'000, name, action, cause,
                           info);
    });
  }

  std::atomic<bool> is_started_ = false;
  base::Mutex<base::LockRank::kNotifications> mutex_;
  std::deque<gc::CollectionInfo> pending_collections_;
  Event wakeup_;
};

void enable_gc_notifications(Thread& thread, Ref self, Ref, bool is_enabled) {
  Notifier::get_instance().has_listeners[get_collector_index(self)] = is_enabled;
  Notifier::get_instance().wake_thread(thread);
}

template <ThresholdKind kKind>
void set_sensor(Ref self, Ref sensor) {
  Notifier::get_instance().thresholds[kKind][get_pool_index(self)].sensor = runtime.strong_roots->add_root(sensor);
}

template <ThresholdKind kKind>
void set_threshold(Thread& thread, Ref self, std::int64_t, std::int64_t bytes) {
  Notifier::get_instance().thresholds[kKind][get_pool_index(self)].bytes = bytes;
  Notifier::get_instance().wake_thread(thread);
}

const NativeTable kCollectorNatives{"com/sun/management/internal/GarbageCollectorExtImpl",
                                    {make_native<enable_gc_notifications>("setNotificationEnabled")}};
const NativeTable kPoolNatives{"sun/management/MemoryPoolImpl",
                               {
                                   make_native<set_sensor<kUsage>>("setPoolUsageSensor"),
                                   make_native<set_sensor<kAfterCollection>>("setPoolCollectionSensor"),
                                   make_native<set_threshold<kUsage>>("setUsageThreshold0"),
                                   make_native<set_threshold<kAfterCollection>>("setCollectionThreshold0"),
                               }};

}  // namespace

void register_collection_listener() { runtime.heap->add_listener(Notifier::get_instance()); }

}  // namespace tessera::vm
