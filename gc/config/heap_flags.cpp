#include "gc/config/heap_flags.h"

namespace tessera::gc {
namespace {

constexpr FlagTraits kGenerational{.collectors = "G1 Serial ParNew Parallel CMS"};
constexpr FlagTraits kWithWorkers{.excluded_collectors = "Serial Epsilon"};
constexpr FlagTraits kCollecting{.excluded_collectors = "Epsilon"};
constexpr FlagTraits kConcurrent{.collectors = "G1 CMS"};
constexpr FlagTraits kAdaptive{.collectors = "G1 Parallel"};
constexpr FlagTraits kDiagnostic{.kind = FlagKind::kDiagnostic, .excluded_collectors = "Epsilon"};

}  // namespace

// Sizes
SizeFlag max_heap_size("MaxHeapSize", 0, "The largest heap (-Xmx); by default MaxRAMPercentage of memory");
SizeFlag initial_heap_size("InitialHeapSize", 0, "The starting heap (-Xms); by default InitialRAMPercentage of memory");
SizeFlag min_heap_size("MinHeapSize", 0, "The heap never shrinks below this (-Xms)");
SizeFlag max_ram("MaxRAM", 0, "The memory to assume; by default the machine's or the container's");
DoubleFlag max_ram_percentage("MaxRAMPercentage", 25, {0, 100}, "The largest heap as a share of memory");
DoubleFlag initial_ram_percentage("InitialRAMPercentage", 1.5625, {0, 100}, "The starting heap as a share of memory");
SizeFlag region_size("G1HeapRegionSize", 0, {0, 32 << 20},
                     "Region size for every collector, a power of two from 256k; larger than half is humongous");
IntFlag min_heap_free_ratio("MinHeapFreeRatio", 40, {0, 99}, "Grow if less is free after a whole-heap collection (%)",
                            kGenerational);
IntFlag max_heap_free_ratio("MaxHeapFreeRatio", 70, {0, 100}, "Shrink if more is free after such a collection (%)",
                            kGenerational);
IntFlag gc_time_ratio("GCTimeRatio", 99, {0}, "Grow when collecting takes over 1/(1+N) of the time", kAdaptive);
IntFlag max_gc_pause_millis("MaxGCPauseMillis", 200, {1, 1'000'000'000},
                            "The pause goal; Parallel has none unless it is set", kAdaptive);

// Generations
SizeFlag new_size("NewSize", 0, "The smallest young generation (-Xmn)", kGenerational);
SizeFlag max_new_size("MaxNewSize", 0, "The largest young generation (-Xmn)", kGenerational);
IntFlag new_ratio("NewRatio", 2, {1, 1 << 30}, "Old to young; under G1, setting it fixes the young size",
                  kGenerational);
IntFlag survivor_ratio("SurvivorRatio", 8, {1, 1 << 30}, "Eden to one survivor space", kGenerational);
IntFlag target_survivor_ratio("TargetSurvivorRatio", 50, {0, 100},
                              "Survivor fill above which the tenuring age drops (%)", kGenerational);
IntFlag max_tenuring_threshold("MaxTenuringThreshold", 15, {0, 16},
                               "The age at which an object is promoted at the latest; 16 is never", kGenerational);
SizeFlag pretenure_size_threshold("PretenureSizeThreshold", 0, "Larger objects start old; 0 is off",
                                  {.collectors = "Serial ParNew CMS"});

// Threads and references
IntFlag parallel_gc_threads("ParallelGCThreads", 0, {1, 256}, "Workers in a pause; by default from the processors",
                            kWithWorkers);
IntFlag conc_gc_threads("ConcGCThreads", 0, {0, 256}, "Marking threads; 0 is a quarter of the workers", kConcurrent);
IntFlag active_processor_count("ActiveProcessorCount", -1, {-1, 1 << 16}, "The processors to assume");
BoolFlag use_dynamic_gc_threads("UseDynamicNumberOfGCThreads", true, "Use fewer workers for small jobs", kWithWorkers);
BoolFlag parallel_ref_proc("ParallelRefProcEnabled", true, "Process references on several workers", kWithWorkers);
IntFlag soft_ref_ms_per_mb("SoftRefLRUPolicyMSPerMB", 1000, {0, 1LL << 40},
                           "How long an unused soft reference lasts for each free megabyte", kCollecting);
BoolFlag disable_explicit_gc("DisableExplicitGC", false, "System.gc() does nothing", kCollecting);
BoolFlag explicit_gc_invokes_concurrent("ExplicitGCInvokesConcurrent", false,
                                        "System.gc() runs a concurrent cycle instead of a full pause", kConcurrent);

// Allocation and memory
BoolFlag use_tlab("UseTLAB", true, "Allocate from thread-local buffers");
BoolFlag resize_tlab("ResizeTLAB", true, "Give larger buffers to threads that allocate more");
BoolFlag always_pre_touch("AlwaysPreTouch", false, "Take the page faults of the committed heap at once");
BoolFlag use_huge_pages("UseTransparentHugePages", true, "Ask for huge pages for the heap and its side tables");
BoolFlag touch_ahead("TouchAhead", true, "Take the page faults of the next regions on a background thread");
BoolFlag eager_reclaim_humongous("EagerReclaimHumongous", true, "Free dead humongous objects in young pauses",
                                 {.collectors = "G1"});

// Checks
BoolFlag verify_before_gc("VerifyBeforeGC", false, "Verify the heap and remembered sets before pauses", kDiagnostic);
BoolFlag verify_after_gc("VerifyAfterGC", false, "Verify the heap and remembered sets after pauses", kDiagnostic);
BoolFlag verify_during_gc("VerifyDuringGC", false, "Verify every complete marking by a second trace", kDiagnostic);
BoolFlag poison_freed_regions("PoisonFreedRegions", false, "Overwrite freed regions with 0xdb", kDiagnostic);
IntFlag stress_interval("GCStressInterval", 0, {0}, "Collect every N allocations; 0 is off", kDiagnostic);
IntFlag stress_evacuation_failure("GCStressEvacuationFailure", 0, {0, 100},
                                  "The share of evacuations in which random objects fail to evacuate (%)", kDiagnostic);
IntFlag stress_cycle_interruption("GCStressCycleInterruption", 0, {0, 100},
                                  "The chance of a full collection at each end of a concurrent phase (%)",
                                  {.kind = FlagKind::kDiagnostic, .collectors = "G1 CMS"});
BoolFlag stress_delays("GCStressDelays", false, "Delay threads at random where they race", kDiagnostic);
IntFlag stress_seed("GCStressSeed", 1, "The seed of the stress flags' choices", kDiagnostic);

// The event log
StringFlag event_log_file("EventLog", "", "Write the collector's events to this file, as JSON Lines");
SizeFlag event_log_size("EventLogSize", 64 << 20, {64 << 10}, "The size at which the event log ends");

namespace {

// Common in scripts, so they must not stop a launch.
BoolFlag use_compressed_oops("UseCompressedOops", true, "32-bit references",
                             {.unsupported = "references are always 32 bits"});
IntFlag object_alignment("ObjectAlignmentInBytes", 8, "The alignment of objects",
                         {.unsupported = "objects are always aligned to 8 bytes"});
BoolFlag use_string_deduplication("UseStringDeduplication", false, "Share the bytes of equal strings",
                                  {.unsupported = "strings are not deduplicated"});
BoolFlag use_large_pages("UseLargePages", false, "Use reserved huge pages",
                         {.unsupported = "the heap uses transparent huge pages"});
BoolFlag use_numa("UseNUMA", false, "Place memory by node", {.unsupported = "the heap does not know of nodes"});

}  // namespace

}  // namespace tessera::gc
