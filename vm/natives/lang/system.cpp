// The natives of System, Runtime, Shutdown, VM, SystemProps and CDS.
#include "base/clock.h"
#include "gc/config/available_resources.h"
#include "vm/binding/native.h"
#include "vm/config/runtime_state.h"
#include "vm/runtime/lifecycle.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/stack_walk.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

const NativeTable kSystem{
    "java/lang/System",
    {make_native<do_nothing>("registerNatives"), make_native<base::get_epoch_millis>("currentTimeMillis"),
     make_native<base::get_monotonic_nanos>("nanoTime"), make_native<copy_array>("arraycopy")}};

std::int32_t get_processor_count() { return static_cast<std::int32_t>(gc::count_available_processors()); }
std::uint64_t get_total_memory() { return runtime.heap->get_committed_bytes(); }
std::uint64_t get_free_memory() {
  return get_total_memory() - std::min(get_total_memory(), runtime.heap->get_used_bytes());
}
std::uint64_t get_max_memory() { return runtime.heap->get_max_bytes(); }
void run_system_gc(Thread& thread) { runtime.heap->collect_garbage(thread, gc::Cause::kSystemGc); }

const NativeTable kRuntime{"java/lang/Runtime",
                           {make_native<get_processor_count>("availableProcessors"),
                            make_native<get_free_memory>("freeMemory"), make_native<get_total_memory>("totalMemory"),
                            make_native<get_max_memory>("maxMemory"), make_native<run_system_gc>("gc")}};

const NativeTable kShutdown{"java/lang/Shutdown",
                            {make_native<do_nothing>("beforeHalt"), make_native<exit_vm>("halt0")}};

// Nanoseconds since `seconds` after the epoch, or -1 if that is over 2^32 seconds away.
std::int64_t get_nano_time_adjustment(std::int64_t seconds) {
  std::int64_t now_ns = base::get_epoch_nanos();
  std::int64_t now_seconds = now_ns / 1'000'000'000;
  if (seconds <= now_seconds - (1LL << 32) || seconds >= now_seconds + (1LL << 32)) return -1;
  return (now_seconds - seconds) * 1'000'000'000 + now_ns % 1'000'000'000;
}

Ref get_runtime_arguments(Thread& thread) { return new_string_array(thread, runtime.settings.arguments); }

Ref find_latest_user_loader(Thread& thread) {
  Ref user_loader{};
  walk_stack(thread, [&](const JavaFrame& frame) {
    const Class& holder = *frame.method->holder;
    if (!holder.loader->is_trusted() && !holder.is_magic_accessor) user_loader = holder.loader->get_object();
    return !user_loader;
  });
  return user_loader;
}

const NativeTable kVm{
    "jdk/internal/misc/VM",
    {make_native<do_nothing>("initialize"), make_native<get_nano_time_adjustment>("getNanoTimeAdjustment"),
     make_native<get_runtime_arguments>("getRuntimeArguments"),
     make_native<find_latest_user_loader>("latestUserDefinedLoader0")}};

// Names and values alternate. Java reads up to a null name.
Ref get_vm_properties(Thread& thread) {
  const auto& properties = runtime.settings.properties;
  return build_array(thread, string_class.get_class(thread), 2 * properties.size() + 2, [&](std::size_t index) {
    if (index / 2 == properties.size()) return Ref{};
    return new_string(thread, index % 2 == 0 ? properties[index / 2].first : properties[index / 2].second);
  });
}

const NativeTable kProperties{"jdk/internal/util/SystemProps$Raw", {make_native<get_vm_properties>("vmProperties")}};

// Any fixed seed gives Set.of and Map.of the same order in every run, so that experiments repeat.
std::int64_t get_collection_order_seed() { return 0x7e55e7a; }

// There is no class-data archive.
const NativeTable kArchive{
    "jdk/internal/misc/CDS",
    {make_native<return_zero>("isDumpingClassList0"), make_native<return_zero>("isDumpingArchive0"),
     make_native<return_zero>("isSharingEnabled0"), make_native<do_nothing>("initializeFromArchive"),
     make_native<get_collection_order_seed>("getRandomSeedForDumping")}};

}  // namespace
}  // namespace tessera::vm
