#include "experiments/report/findings.h"

#include <algorithm>
#include <format>
#include <functional>
#include <map>

namespace tessera::lab {
namespace {

constexpr std::size_t kMaxEvidenceLines = 4;

struct FullCollectionCause {
  std::string_view cause_substring;
  std::string_view title;
  std::string_view advice;
  bool is_exhaustion = false;
};

constexpr FullCollectionCause kConcurrentCycleTooSlow = {"",
                                                         "The program allocates faster than the concurrent cycle frees",
                                                         "Try a larger -Xmx or more -XX:ConcGCThreads.", true};
constexpr FullCollectionCause kOldGenerationFull = {
    "", "The old generation fills up and is collected in one pause",
    "Try a larger -Xmx, or -XX:+UseG1GC, which collects the old generation a part at a time.", true};
constexpr FullCollectionCause kRegionsExhausted = {"", "G1 runs out of regions and compacts the whole heap",
                                                   "Try a larger -Xmx, or a lower -XX:InitiatingHeapOccupancyPercent.",
                                                   true};
constexpr FullCollectionCause kHeapExpansion = {"", "Full collections expand a heap that starts small",
                                                "Try a larger -Xms."};
constexpr FullCollectionCause kUnexplained = {
    "", "The log does not explain some full collections",
    "Neither the cause nor the occupancy shows exhaustion. Log causes and generations with -Xlog:gc,gc+heap, or on JDK "
    "8 with -XX:+PrintGCCause -XX:+PrintGCDetails."};

// The causes that mean exhaustion if the occupancy confirms it.
const StringList kAllocationCauses = {"Allocation Failure",
                                      "Ergonomics",
                                      "G1 Compaction Pause",
                                      "G1 Evacuation Pause",
                                      "G1 Preventive Collection",
                                      "GCLocker Initiated GC",
                                      "Last ditch collection",
                                      "Collect on allocation",
                                      "Full",
                                      "not logged"};

// The causes that explain a full collection by themselves. The first match applies.
constexpr FullCollectionCause kFullCollectionCauses[] = {
    {"System.gc", "The program asks for full collections",
     "Remove the call of System.gc(), or try -XX:+ExplicitGCInvokesConcurrent or -XX:+DisableExplicitGC."},
    {"Metadata", "Class metadata triggers full collections", "Try a larger -XX:MetaspaceSize, such as 256m."},
    {"Concurrent mode", "The old generation fills before CMS has swept it",
     "Try a lower -XX:CMSInitiatingOccupancyFraction with -XX:+UseCMSInitiatingOccupancyOnly, or a larger -Xmx.", true},
    {"Promotion failed", "Promotion fails, so the old generation is full or fragmented",
     "Try a larger -Xmx, a smaller -Xmn or, with CMS, a lower -XX:CMSInitiatingOccupancyFraction.", true},
    {"Humongous", "No contiguous free regions fit a humongous object", "Try a larger -XX:G1HeapRegionSize or -Xmx.",
     true},
    {"Periodic", "Periodic full collections run on an idle heap",
     "Try -XX:+G1PeriodicGCInvokesConcurrent, or -XX:G1PeriodicGCInterval=0."},
    {"CodeCache", "The code cache triggers full collections", "Try a larger -XX:ReservedCodeCacheSize."},
    {"Heap ", "A heap dump or inspection stops the program", "Take dumps and histograms outside the measured time."},
    {"Diagnostic", "A diagnostic command triggers full collections", "Avoid jcmd GC.run during the measured time."},
    {"Degenerated", kConcurrentCycleTooSlow.title, kConcurrentCycleTooSlow.advice, true},
};

class LogDiagnoser {
 public:
  LogDiagnoser(const GcLog& log, std::optional<double> goal_ms) : log_(log), goal_ms_(goal_ms) {
    heap_mb_ = get_flag_value("MaxHeapSize", 0) / (1 << 20);
    const auto& pauses = log.pauses;
    for (std::size_t i = 0; i < pauses.size(); ++i) {
      heap_mb_ = std::fmax(heap_mb_, pauses[i].heap.committed_mb);
      const bool ends_mixed =
          pauses[i].kind == PauseKind::kMixed && i + 1 < pauses.size() && pauses[i + 1].kind != PauseKind::kMixed;
      if ((pauses[i].kind == PauseKind::kFull || ends_mixed) && is_logged(pauses[i].heap.after_mb))
        post_collection_mb_.push_back(pauses[i].heap.after_mb);
    }
  }

  std::vector<Finding> collect_findings() {
    check_full_collections();
    check_late_marking();
    check_evacuation_failures();
    check_heap_size();
    check_live_data_growth();
    check_young_size();
    check_humongous_allocation();
    check_premature_promotion();
    check_stalls();
    check_safepoints();
    check_pause_cpu_time();
    check_steady_state();
    check_log_completeness();
    return findings_;
  }

 private:
  using PausePredicate = std::function<bool(const Pause&)>;

  void add_finding(std::string_view title, const std::string& evidence, std::string_view advice) {
    findings_.push_back({std::string(title), {evidence}, std::string(advice)});
  }

  double get_flag_value(const std::string& name, double default_value) const {
    const auto found = log_.flags.find(name);
    return found == log_.flags.end() ? default_value : parse_number(found->second).value_or(default_value);
  }

  std::size_t count_pauses(const PausePredicate& predicate) const {
    return std::count_if(log_.pauses.begin(), log_.pauses.end(), predicate);
  }

  double find_max_pause_ms(const PausePredicate& predicate) const {
    double max_ms = 0;
    for (const Pause& pause : log_.pauses) max_ms = std::max(max_ms, predicate(pause) ? pause.duration_ms : 0);
    return max_ms;
  }

  bool is_g1() const { return log_.collector == "G1"; }

  const FullCollectionCause& classify_full_collection(const Pause& pause) const {
    constexpr double kMinExhaustedOccupancy = 0.5;
    const std::string& cause = log_.get_cause(pause);
    for (const FullCollectionCause& entry : kFullCollectionCauses) {
      if (contains(cause, entry.cause_substring)) return entry;
    }
    if (!is_one_of(cause, kAllocationCauses)) return kUnexplained;
    if (pause.heap.committed_mb < kMinExhaustedOccupancy * heap_mb_ && cause != "not logged") return kHeapExpansion;
    if (!pause.evacuation_failed && !(pause.heap.before_mb >= kMinExhaustedOccupancy * pause.heap.committed_mb))
      return kUnexplained;
    return is_g1() ? kRegionsExhausted : log_.collector == "Shenandoah" ? kConcurrentCycleTooSlow : kOldGenerationFull;
  }

  void check_full_collections() {
    struct Group {
      std::string_view advice;
      std::size_t pause_count = 0;
      double max_ms = 0;
      double max_occupancy = kNotLogged;
    };
    std::map<std::pair<std::string_view, std::string_view>, Group> groups;  // by cause and title
    for (const Pause& pause : log_.pauses) {
      if (pause.kind != PauseKind::kFull) continue;
      const FullCollectionCause& classification = classify_full_collection(pause);
      Group& group = groups[{log_.get_cause(pause), classification.title}];
      group.advice = classification.advice;
      ++group.pause_count;
      group.max_ms = std::max(group.max_ms, pause.duration_ms);
      if (heap_mb_ > 0) group.max_occupancy = std::fmax(group.max_occupancy, pause.heap.before_mb / heap_mb_);
    }
    for (const auto& [key, group] : groups) {
      std::string evidence =
          std::format("{} ({}), the longest {} ms", format_count(group.pause_count, "full collection"), key.first,
                      format_rounded(group.max_ms));
      if (is_logged(group.max_occupancy))
        evidence += std::format(", with at most {:.0f}% of {:.0f} MB in use", 100 * group.max_occupancy, heap_mb_);
      add_finding(key.second, evidence + ".", group.advice);
    }
  }

  void check_late_marking() {
    const std::size_t late_count = count_pauses([&](const Pause& pause) {
      return pause.during_marking &&
             (pause.kind == PauseKind::kFull ? classify_full_collection(pause).is_exhaustion : pause.evacuation_failed);
    });
    if (late_count == 0) return;
    add_finding(
        "Marking starts too late",
        std::format("The heap ran out in {} while marking was still under way.", format_count(late_count, "pause")),
        is_g1() ? "Try a lower -XX:InitiatingHeapOccupancyPercent (on HotSpot with -XX:-G1UseAdaptiveIHOP), or more "
                  "-XX:ConcGCThreads."
                : "Try a lower -XX:CMSInitiatingOccupancyFraction with -XX:+UseCMSInitiatingOccupancyOnly.");
  }

  void check_evacuation_failures() {
    const PausePredicate failed = [](const Pause& pause) {
      return pause.evacuation_failed && pause.kind != PauseKind::kFull;
    };
    if (count_pauses(failed) == 0) return;
    add_finding("Evacuation fails for lack of free space",
                std::format("{} had an evacuation failure, the longest taking {} ms.",
                            format_count(count_pauses(failed), "pause"), format_rounded(find_max_pause_ms(failed))),
                is_g1() ? "Try a larger -XX:G1ReservePercent or -Xmx." : "Try a larger -Xmx or a smaller -Xmn.");
  }

  // The minimum occupancy after an old collection, within one tercile of those collections.
  double estimate_live_mb(std::size_t tercile) const {
    const std::size_t size = post_collection_mb_.size();
    return *std::min_element(post_collection_mb_.begin() + size * tercile / 3,
                             post_collection_mb_.begin() + size * (tercile + 1) / 3);
  }

  void check_heap_size() {
    // Mixed collections leave floating garbage, so their occupancy threshold is higher.
    const bool compacted = count_pauses([](const Pause& pause) { return pause.kind == PauseKind::kFull; }) > 0;
    if (post_collection_mb_.size() < 2 || heap_mb_ == 0 || estimate_live_mb(2) < (compacted ? 0.6 : 0.8) * heap_mb_)
      return;
    add_finding("The heap is too small for the live data",
                std::format("{:.0f} of {:.0f} MB stay in use after the old generation is collected.",
                            estimate_live_mb(2), heap_mb_),
                "Try an -Xmx of two to three times what stays in use.");
  }

  void check_live_data_growth() {
    if (log_.jvms.size() > 1 || post_collection_mb_.size() < 4 || estimate_live_mb(1) < 1.1 * estimate_live_mb(0) ||
        estimate_live_mb(2) < 1.1 * estimate_live_mb(1))
      return;
    add_finding(
        "Live data keeps rising",
        std::format("After old collections the heap held {:.0f}, then {:.0f}, then {:.0f} MB.", estimate_live_mb(0),
                    estimate_live_mb(1), estimate_live_mb(2)),
        "No flag fixes a leak. If the program is past start-up, look for one with -XX:+HeapDumpOnOutOfMemoryError.");
  }

  void check_young_size() {
    if (!is_g1() || !goal_ms_) return;
    const PausePredicate exceeds_goal = [&](const Pause& pause) {
      return pause.kind == PauseKind::kYoung && pause.duration_ms > *goal_ms_;
    };
    const std::size_t over_goal_count = count_pauses(exceeds_goal);
    if (over_goal_count == 0) return;
    const std::string evidence =
        std::format("{} went over the goal of {} ms", format_count(over_goal_count, "young pause"), *goal_ms_);
    if (log_.flags.contains("NewSize") || log_.flags.contains("MaxNewSize") || log_.flags.contains("NewRatio")) {
      return add_finding("A fixed young size defeats the pause goal", evidence + ".",
                         "Remove -Xmn, -XX:NewSize and -XX:NewRatio, so that G1 can size eden to the goal.");
    }
    const double min_young_percent = get_flag_value("G1NewSizePercent", 5);
    const std::size_t at_minimum_count = count_pauses([&](const Pause& pause) {
      return exceeds_goal(pause) && pause.eden_mb <= pause.heap.committed_mb * min_young_percent / 100;
    });
    if (at_minimum_count * 2 > over_goal_count && min_young_percent > 1) {
      add_finding("The young generation's floor binds, not the pause goal",
                  std::format("{}, {} of them with eden at its floor of {}% of the heap.", evidence, at_minimum_count,
                              min_young_percent),
                  "Try -XX:+UnlockExperimentalVMOptions -XX:G1NewSizePercent=1, at the price of more pauses.");
    }
  }

  void check_humongous_allocation() {
    const std::size_t humongous_count =
        count_pauses([&](const Pause& pause) { return contains(log_.get_cause(pause), "Humongous"); });
    if (humongous_count < 3 || humongous_count * 10 < log_.pauses.size()) return;
    add_finding("Humongous objects churn",
                std::format("Their allocation triggered {} of {} pauses.", humongous_count, log_.pauses.size()),
                "An object over half a region is humongous: try a larger -XX:G1HeapRegionSize, or reuse large arrays.");
  }

  // Promoted bytes that do not remain in the old generation became garbage there.
  void check_premature_promotion() {
    double promoted_mb = 0;
    double freed_mb = 0;
    for (const Pause& pause : log_.pauses) {
      promoted_mb += std::fmax(pause.promoted_mb, 0);
      freed_mb += std::fmax(pause.heap.before_mb - pause.heap.after_mb, 0);
    }
    if (post_collection_mb_.size() < 2 || promoted_mb < 0.2 * freed_mb ||
        promoted_mb < 2.5 * post_collection_mb_.back())
      return;
    add_finding("Objects are promoted early and die old",
                std::format("{:.0f} MB were promoted, but only {:.0f} MB stayed live.", promoted_mb,
                            post_collection_mb_.back()),
                is_g1() ? "Give them time to die young: try a higher -XX:MaxGCPauseMillis or a lower -XX:SurvivorRatio."
                        : "Give them time to die young: try a larger -Xmn or a lower -XX:SurvivorRatio.");
  }

  void check_stalls() {
    constexpr std::pair<StallKind, std::string_view> kMemoryStalls[] = {{StallKind::kAllocation, "allocation stall"},
                                                                        {StallKind::kRelocation, "relocation stall"},
                                                                        {StallKind::kPacing, "pacing period"}};
    for (const auto& [kind, noun] : kMemoryStalls) {
      const std::size_t count = std::ranges::count(log_.stalls, kind, &Stall::kind);
      if (count == 0) continue;
      add_finding("Threads wait for memory outside the pauses",
                  std::format("{} took {} ms in all, which no pause metric includes.", format_count(count, noun),
                              format_rounded(log_.sum_stall_ms(kind))),
                  "Try a larger -Xmx or more -XX:ConcGCThreads.");
    }
  }

  void check_safepoints() {
    const double threshold_ms = std::max(2.0, find_max_pause_ms([](const Pause&) { return true; }) / 2);
    double max_time_to_safepoint_ms = 0;
    for (const Pause& pause : log_.pauses)
      max_time_to_safepoint_ms = std::fmax(max_time_to_safepoint_ms, pause.safepoint_ms);
    const Stall* max_duration_event = nullptr;
    for (const Stall& stall : log_.stalls) {
      if (!is_logged(stall.safepoint_ms)) continue;
      max_time_to_safepoint_ms = std::fmax(max_time_to_safepoint_ms, stall.safepoint_ms);
      if (max_duration_event == nullptr || stall.duration_ms > max_duration_event->duration_ms)
        max_duration_event = &stall;
    }
    if (max_time_to_safepoint_ms > threshold_ms) {
      add_finding("Threads are slow to stop",
                  std::format("Reaching a safepoint took up to {} ms.", format_rounded(max_time_to_safepoint_ms)),
                  "Look for a busy machine or long array copies, or on HotSpot try -XX:+UseCountedLoopSafepoints.");
    }
    if (max_duration_event != nullptr && max_duration_event->duration_ms > threshold_ms) {
      add_finding("A safepoint outside any collection stops the program",
                  std::format("The longest ({}) took {:.1f} ms, of which {:.1f} ms was time to safepoint.",
                              log_.causes[max_duration_event->operation], max_duration_event->duration_ms,
                              max_duration_event->safepoint_ms),
                  "No GC flag affects it. Look for what requests the operation, such as a profiler or a thread dump.");
    }
  }

  void check_pause_cpu_time() {
    constexpr double kMinIdleMs = 200;
    const PausePredicate is_mostly_idle = [](const Pause& pause) {
      return pause.duration_ms - pause.cpu_ms > kMinIdleMs && pause.cpu_ms < pause.duration_ms / 4;
    };
    const Pause* max_duration_event = nullptr;
    for (const Pause& pause : log_.pauses) {
      if (is_mostly_idle(pause) &&
          (max_duration_event == nullptr || pause.duration_ms > max_duration_event->duration_ms))
        max_duration_event = &pause;
    }
    if (max_duration_event == nullptr) return;
    add_finding(
        "Some pause time is not collection work",
        std::format(
            "In {} the collector mostly did not run: the longest took {} ms of real time and {:.0f} ms of CPU time.",
            format_count(count_pauses(is_mostly_idle), "pause"), format_rounded(max_duration_event->duration_ms),
            max_duration_event->cpu_ms),
        "Look for swapping, CPU throttling, a suspended machine or blocked log writes. No GC flag affects it.");
  }

  void check_steady_state() {
    const PausePredicate collects_old = [&](const Pause& pause) {
      return pause.kind == PauseKind::kMixed || pause.kind == PauseKind::kFull || pause.kind == PauseKind::kRemark;
    };
    if (log_.jvms.size() > 1 || log_.pauses.size() < 4 || count_pauses(collects_old) > 0) return;
    const double growth_mb = log_.pauses.back().heap.after_mb - log_.pauses[log_.pauses.size() / 2].heap.after_mb;
    if (heap_mb_ == 0 || !(growth_mb > 0.05 * heap_mb_)) return;
    add_finding(
        "The run ends before a steady state",
        std::format(
            "The heap grew by {:.0f} MB over the later half of the pauses, and the old generation was never collected.",
            growth_mb),
        "The cost of collecting it is missing from the metrics. Run for longer (--scale) or with a smaller heap.");
  }

  void check_log_completeness() {
    if (log_.unparsed_line_count + log_.missing_id_count > 0) {
      add_finding("Part of the log is missing",
                  std::format("{} could not be read, and the GC ids skip {}.",
                              format_count(log_.unparsed_line_count, "GC line"),
                              format_count(log_.missing_id_count, "collection")),
                  "The metrics exclude those. Pass all the files of a rotated set together.");
    }
    if (log_.dropped_message_count > 0) {
      add_finding(
          "Part of the log is missing",
          std::format("Asynchronous logging dropped {}, and at least {} of {} started pauses have no end record.",
                      format_count(log_.dropped_message_count, "message"), log_.unfinished_pause_count,
                      log_.unfinished_pause_count + log_.pauses.size()),
          "The metrics exclude those pauses. Try a larger -XX:AsyncLogBufferSize.");
    }
    if (log_.omits_pauses()) {
      add_finding("Pauses are not logged", "The log shows collections, but no pause record.",
                  "Add the tags gc and gc+phases to -Xlog.");
    }
    if (log_.clock_step_count > 0) {
      add_finding("The wall clock stepped backwards",
                  std::format("The log has {} and no uptime. The time across a step is counted as zero.",
                              format_count(log_.clock_step_count, "clock step")),
                  "Add the uptime decorator to -Xlog, or -XX:+PrintGCTimeStamps on JDK 8.");
    }
    if (log_.jvms.size() > 1) {
      add_finding("The log holds several runs", std::format("{} JVMs wrote to it.", log_.jvms.size()),
                  "The metrics cover all of them, without the downtime. The member `jvms` of --json lists each.");
    }
  }

  const GcLog& log_;
  std::optional<double> goal_ms_;
  double heap_mb_ = 0;
  std::vector<double> post_collection_mb_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> diagnose_log(const GcLog& log, std::optional<double> goal_ms) {
  return LogDiagnoser(log, goal_ms).collect_findings();
}

void FindingList::add_finding(const std::string& subject, const Finding& finding) {
  auto existing = std::find_if(findings_.begin(), findings_.end(), [&](const Finding& entry) {
    return entry.title == finding.title && entry.advice == finding.advice;
  });
  if (existing == findings_.end()) existing = findings_.insert(existing, {finding.title, {}, finding.advice});
  for (const auto& evidence : finding.evidence) existing->evidence.push_back(std::format("{}: {}", subject, evidence));
}

std::vector<Finding> FindingList::get_findings() const {
  std::vector<Finding> findings = findings_;
  for (Finding& finding : findings) {
    if (finding.evidence.size() <= kMaxEvidenceLines + 1) continue;
    const std::size_t omitted_count = finding.evidence.size() - kMaxEvidenceLines;
    finding.evidence.resize(kMaxEvidenceLines);
    finding.evidence.push_back(std::format("And {} more like these.", omitted_count));
  }
  return findings;
}

}  // namespace tessera::lab
