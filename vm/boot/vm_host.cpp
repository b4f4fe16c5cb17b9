#include "vm/boot/vm_host.h"

#include <span>

#include "vm/config/runtime_state.h"
#include "vm/interpreter/inline_caches.h"
#include "vm/jit/driver/jit.h"
#include "vm/jni/jni_bridge.h"
#include "vm/linking/loader_constraints.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/pending_references.h"
#include "vm/runtime/stack_walk.h"
#include "vm/runtime/well_known.h"
#include "vm/translated_code/code.h"

namespace tessera::vm {
namespace {

constinit KnownClass soft_reference_class{"java/lang/ref/SoftReference"};
constinit KnownField<std::int64_t> soft_reference_clock{soft_reference_class, "clock"};

class VmHost final : public gc::Host, public UnloadListener {
 public:
  void scan_roots(gc::Mutator& mutator, gc::RootSink& sink) override {
    auto& thread = static_cast<Thread&>(mutator);
    for (Ref* slot :
         {&thread.pending_exception, &thread.async_exception, &thread.object, &thread.blocked_on, &thread.waiting_on})
      sink.add_root(slot);
    for (LocalLink* local = thread.local_list_head; local != nullptr; local = local->previous)
      sink.add_root(&local->value);
    for (HeldLock& lock : thread.locks.get_entries()) sink.add_root(&lock.object);
    scan_jni_roots(thread, sink);
    scan_stack_roots(thread, sink);
  }

  void scan_running_classes(gc::Mutator& mutator, gc::RootSink& sink) override {
    auto& thread = static_cast<Thread&>(mutator);
    auto add_mirror_root = [&](const Class& type) {
      if (!type.metaspace->is_permanent()) sink.add_root(type.mirror_slot);
    };
    walk_stack(thread, [&](const JavaFrame& frame) {
      add_mirror_root(*frame.method->holder);
      return true;
    });
    for (Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
      if (frame->pc == &kCompiledFrames) jit::visit_classes_of_virtual_values(*frame, add_mirror_root);
    }
  }

  void unload_classes() override { unload_dead_classes(*this); }

  void on_classes_unloading(std::span<Class* const> classes) override {
    jit::notify_classes_unloading(classes);
    for (const Class* type : classes) record_dead_class_id(type->id);
  }

  void on_loader_unloading(const Loader& loader) override { remove_loader_constraints(loader); }

  void invalidate_class_id_caches() override {
    jit::clear_subtype_cache();
    purge_dead_class_ids();
  }

  void notify_pending_references() override { signal_pending_references(); }

  std::int64_t advance_soft_reference_clock(std::int64_t now_ms) override {
    const Class* type = soft_reference_class.get_if_loaded();
    if (type == nullptr) return now_ms;
    std::int64_t previous_ms = soft_reference_clock.get_value(type->get_mirror());
    soft_reference_clock.set_value(type->get_mirror(), now_ms);
    return previous_ms;
  }

  gc::MetaspaceUsage get_metaspace_usage() override {
    return {Arena::get_total_used_bytes(), Arena::get_total_committed_bytes()};
  }
};

}  // namespace

gc::Host& get_vm_host() {
  static VmHost& host = *new VmHost;
  return host;
}

}  // namespace tessera::vm
