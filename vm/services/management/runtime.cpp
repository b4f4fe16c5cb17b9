// RuntimeMXBean, CompilationMXBean and ClassLoadingMXBean, and which optional parts of management this VM has.
#include <unistd.h>

#include "gc/config/available_resources.h"
#include "gc/log/configuration.h"
#include "gc/log/log.h"
#include "vm/binding/native.h"
#include "vm/config/runtime_state.h"
#include "vm/jit/driver/jit.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownClass management_class{"sun/management/VMManagementImpl"};

gc::LogTags collection_log("gc");
gc::LogTags class_load_log("class,load");

Ref get_management_version(Thread& thread) { return new_string(thread, "3.0"); }

// Only diagnostic commands are left out.
void declare_optional_support(Thread& thread) {
  const Class& type = *management_class.get_class(thread);
  for (const char* name : {"compTimeMonitoringSupport", "threadContentionMonitoringSupport",
                           "currentThreadCpuTimeSupport", "otherThreadCpuTimeSupport", "objectMonitorUsageSupport",
                           "synchronizerUsageSupport", "threadAllocatedMemorySupport", "gcNotificationSupport"}) {
    store_value(thread, type.get_mirror(), type.find_field(name)->offset, Type::kBoolean, true);
  }
}

Ref get_vm_arguments(Thread& thread) { return new_string_array(thread, runtime.settings.arguments); }

std::int32_t get_vm_process_id() { return getpid(); }
std::int32_t get_vm_processor_count() { return static_cast<std::int32_t>(gc::count_available_processors()); }
std::int64_t get_start_time_ms() { return base::get_start_time() / 1'000'000; }
std::int64_t get_uptime_ms() { return base::get_uptime() / 1'000'000; }
std::int64_t get_loaded_class_count() { return get_class_counts().loaded_count; }
std::int64_t get_unloaded_class_count() { return get_class_counts().unloaded_count; }
std::int64_t get_compile_time_ms() { return jit::get_statistics().compile_nanos / 1'000'000; }
bool is_verbose_gc() { return gc::is_logged_to_stdout(collection_log); }
bool is_verbose_class() { return gc::is_logged_to_stdout(class_load_log); }
void set_verbose_gc(Ref, bool is_enabled) { gc::configure_log(is_enabled ? "gc" : "gc=off"); }
void set_verbose_class(bool is_enabled) { gc::configure_log(is_enabled ? "class+load" : "class+load=off"); }

// For HotSpot's internal beans, which no platform MBean server lists.
void throw_counter_unsupported(Thread& thread) {
  throw_java_exception(thread, "UnsupportedOperationException", "Tessera does not keep HotSpot's internal counters");
}

const NativeTable kManagementNatives{"sun/management/VMManagementImpl",
                                     {
                                         make_native<get_management_version>("getVersion0"),
                                         make_native<declare_optional_support>("initOptionalSupportFields"),
                                         make_native<get_vm_arguments>("getVmArguments0"),
                                         make_native<get_vm_process_id>("getProcessId"),
                                         make_native<get_vm_processor_count>("getAvailableProcessors"),
                                         make_native<get_start_time_ms>("getStartupTime"),
                                         make_native<get_uptime_ms>("getUptime0"),
                                         make_native<get_loaded_class_count>("getTotalClassCount"),
                                         make_native<get_unloaded_class_count>("getUnloadedClassCount"),
                                         make_native<get_compile_time_ms>("getTotalCompileTime"),
                                         make_native<is_verbose_gc>("getVerboseGC"),
                                         make_native<is_verbose_class>("getVerboseClass"),
                                         make_native<throw_counter_unsupported>("getSafepointCount"),
                                         make_native<throw_counter_unsupported>("getTotalSafepointTime"),
                                         make_native<throw_counter_unsupported>("getSafepointSyncTime"),
                                         make_native<throw_counter_unsupported>("getTotalApplicationNonStoppedTime"),
                                         make_native<throw_counter_unsupported>("getLoadedClassSize"),
                                         make_native<throw_counter_unsupported>("getUnloadedClassSize"),
                                         make_native<throw_counter_unsupported>("getClassLoadingTime"),
                                         make_native<throw_counter_unsupported>("getMethodDataSize"),
                                         make_native<throw_counter_unsupported>("getInitializedClassCount"),
                                         make_native<throw_counter_unsupported>("getClassInitializationTime"),
                                         make_native<throw_counter_unsupported>("getClassVerificationTime"),
                                     }};
const NativeTable kInternalThreadNatives{"sun/management/HotspotThread",
                                         {make_native<throw_counter_unsupported>("getInternalThreadCount"),
                                          make_native<throw_counter_unsupported>("getInternalThreadTimes0")}};
const NativeTable kMemoryNatives{"sun/management/MemoryImpl", {make_native<set_verbose_gc>("setVerboseGC")}};
const NativeTable kClassLoadingNatives{"sun/management/ClassLoadingImpl",
                                       {make_native<set_verbose_class>("setVerboseClass")}};

}  // namespace
}  // namespace tessera::vm
