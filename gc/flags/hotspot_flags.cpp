#include "gc/flags/hotspot_flags.h"

#include <algorithm>
#include <format>
#include <utility>

#include "base/text.h"
#include "gc/flags/options.h"

namespace tessera::gc {
namespace {

// One string for each signature, so that the table needs few relocations and no initialization.
struct FlagGroup {
  ValueType type;
  FlagKind kind;
  std::string_view names;  // each followed by a space
};

constexpr FlagGroup kFlagGroups[] = {
#include "gc/flags/hotspot_flags.inc"
};

std::optional<std::string> keep_value(std::string_view value) { return std::string(value); }

template <int kTargetValue>
std::optional<std::string> convert_true_to(std::string_view value) {
  return value == "true" ? std::optional(std::to_string(kTargetValue)) : std::nullopt;
}

std::optional<std::string> keep_if_true(std::string_view value) {
  return value == "true" ? keep_value(value) : std::nullopt;
}

std::optional<std::string> convert_fraction_to_percentage(std::string_view value) {
  const std::size_t denominator = parse_size(value).value_or(0);
  if (denominator == 0) throw FlagError(std::format("A RAMFraction flag must be at least 1, not {}", value));
  return std::format("{}", 100.0 / static_cast<double>(denominator));
}

constexpr FlagAlias kAliases[] = {
    {"AlwaysTenure", "MaxTenuringThreshold", "0, if true", convert_true_to<0>},
    {"DefaultMaxRAMFraction", "MaxRAMPercentage", "100 divided by the value", convert_fraction_to_percentage},
    {"ExplicitGCInvokesConcurrentAndUnloadsClasses", "ExplicitGCInvokesConcurrent", "true, if true", keep_if_true},
    {"G1EagerReclaimHumongousObjects", "EagerReclaimHumongous", "the same value", keep_value},
    {"InitialRAMFraction", "InitialRAMPercentage", "100 divided by the value", convert_fraction_to_percentage},
    {"MaxRAMFraction", "MaxRAMPercentage", "100 divided by the value", convert_fraction_to_percentage},
    {"NeverTenure", "MaxTenuringThreshold", "16, if true", convert_true_to<16>},
    {"UseParallelOldGC", "UseParallelGC", "true, if true", keep_if_true},
};

constexpr std::string_view kNoArchives = "there are no class-data archives";
constexpr std::string_view kStandardLinking = "classes are always loaded and linked as the JVM specification requires";
constexpr std::string_view kNoFloatingPointRestore = "the floating-point control state is not restored after JNI calls";

constexpr RefusedFlag kRefusedFlags[] = {
    {"AOTMode", "auto off record", kNoArchives},
    {"AbortVMOnException", "", "the VM does not abort on an exception"},
    {"AllocateHeapAt", "", "the heap is always anonymous memory"},
    {"AllowNonVirtualCalls", "false", kStandardLinking},
    {"AllowParallelDefineClass", "false", kStandardLinking},
    {"AlwaysLockClassLoader", "false", kStandardLinking},
    {"AlwaysRestoreFPU", "false", kNoFloatingPointRestore},
    {"AlwaysSafeConstructors", "false", "only final fields are safely published by a constructor"},
    {"DiagnoseSyncOnValueBasedClasses", "0 2", "the VM does not abort when a value-based class is locked"},
    {"DumpSharedSpaces", "false", kNoArchives},
    {"IgnoreEmptyClassPaths", "false", "an empty class path entry always means the working directory"},
    {"JNIDetachReleasesMonitors", "true", "DetachCurrentThread follows the JNI specification"},
    {"MallocLimit", "", "native memory is not tracked, so it cannot be limited"},
    {"MustCallLoadClassInternal", "false", kStandardLinking},
    {"OverrideVMProperties", "false", "the java.vm properties are read-only"},
    {"PauseAtStartup", "false", "the VM does not wait before it runs the program"},
    {"PreserveAllAnnotations", "false", "reflection never returns annotations with class retention"},
    {"PrintSharedArchiveAndExit", "false", kNoArchives},
    {"ReflectionWrapResolutionErrors", "true", kStandardLinking},
    {"RelaxAccessControlCheck", "false", kStandardLinking},
    {"ReplayCompiles", "false", "HotSpot's compilations cannot be replayed"},
    {"RequireSharedSpaces", "false", kNoArchives},
    {"RestoreMXCSROnJNICalls", "false", kNoFloatingPointRestore},
    {"SelfDestructTimer", "0 0.0 0.000000", "the VM has no timer that terminates it"},
    {"UnsyncloadClass", "false", kStandardLinking},
    {"UseLegacyJNINameEscaping", "false", "native method names are always escaped as the JNI specification requires"},
    {"UseShenandoahGC", "false", "there is no Shenandoah collector; G1, the default, has the shortest pauses"},
    {"UseZGC", "false", "there is no ZGC collector; G1, the default, has the shortest pauses"},
    {"WhiteBoxAPI", "false", "HotSpot's WhiteBox test API is absent"},
    {"hashCode", "5", "identity hash codes are always pseudorandom"},
};

// The first row whose substring occurs in the flag's name applies.
constexpr std::pair<std::string_view, std::string_view> kNoEffectReasons[] = {
    {"Shenandoah", "there is no Shenandoah collector"},
    {"FlightRecord", "there is no Flight Recorder"},
    {"JVMCI", "there is no JVMCI"},
    {"AOT", kNoArchives},
    {"Archive", kNoArchives},
    {"SharedSpaces", kNoArchives},
    {"BiasedLocking", "locks are never biased"},
    {"StringDeduplication", "strings are not deduplicated"},
    {"PerfData", "there are no jstat counters"},
    {"Tier", "there is one compiler, with no tiers"},
    {"MinRAM", "the default heap limit is the same share of any amount of memory"},
};

}  // namespace

std::vector<FlagSignature> find_hotspot_signatures(std::string_view name) {
  std::vector<FlagSignature> signatures;
  for (const FlagGroup& group : kFlagGroups) {
    if (!name.empty() && base::contains_word(group.names, name)) signatures.push_back({group.type, group.kind});
  }
  return signatures;
}

std::vector<std::string_view> list_hotspot_flag_names() {
  std::vector<std::string_view> names;
  for (const FlagGroup& group : kFlagGroups) names.append_range(base::split_string(group.names, ' '));
  std::erase(names, "");
  return names;
}

std::span<const FlagAlias> get_flag_aliases() { return kAliases; }
std::span<const RefusedFlag> get_refused_flags() { return kRefusedFlags; }

std::string_view get_no_effect_reason(std::string_view name) {
  const auto* const row =
      std::ranges::find_if(kNoEffectReasons, [&](const auto& row) { return name.contains(row.first); });
  return row != std::end(kNoEffectReasons) ? row->second : "Tessera does not implement this HotSpot flag";
}

}  // namespace tessera::gc
