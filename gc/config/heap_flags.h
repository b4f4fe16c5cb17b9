// The flags that several collectors read. A collector's own flags are in its directory.
#pragma once

#include "gc/flags/flag.h"

namespace tessera::gc {

extern SizeFlag max_heap_size, initial_heap_size, min_heap_size, max_ram, region_size;
extern DoubleFlag max_ram_percentage, initial_ram_percentage;
extern IntFlag min_heap_free_ratio, max_heap_free_ratio, gc_time_ratio, max_gc_pause_millis;

extern SizeFlag new_size, max_new_size, pretenure_size_threshold;
extern IntFlag new_ratio, survivor_ratio, target_survivor_ratio, max_tenuring_threshold;

extern IntFlag parallel_gc_threads, conc_gc_threads, active_processor_count, soft_ref_ms_per_mb;
extern BoolFlag use_dynamic_gc_threads, parallel_ref_proc, disable_explicit_gc, explicit_gc_invokes_concurrent;

extern BoolFlag use_tlab, resize_tlab, always_pre_touch, use_huge_pages, touch_ahead, eager_reclaim_humongous;

extern BoolFlag verify_before_gc, verify_after_gc, verify_during_gc, poison_freed_regions, stress_delays;
extern IntFlag stress_interval, stress_evacuation_failure, stress_cycle_interruption, stress_seed;

extern StringFlag event_log_file;
extern SizeFlag event_log_size;

// Computes the sizes and thread counts that the user did not set. Throws FlagError for a conflict.
void apply_heap_ergonomics();
// Warns of each flag that was set and has no effect under `collector`, and prints the flags on request.
void report_flags(std::string_view collector);

// The error for two settings that cannot both hold.
FlagError make_conflict_error(std::string_view message, const FlagBase& first, const FlagBase& second);

}  // namespace tessera::gc
