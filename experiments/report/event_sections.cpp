#include "experiments/report/event_sections.h"

#include <format>

#include "experiments/report/pause_sections.h"

namespace tessera::lab {
namespace {

using Events = std::vector<const PauseEvent*>;

constexpr std::size_t kMaxRegionMapBytes = 400'000;
constexpr std::size_t kMaxMappedPauses = 200;
constexpr std::size_t kMaxScatterPoints = 300;
constexpr std::size_t kMaxBars = 120;
constexpr std::size_t kMaxPhases = 7;
constexpr std::size_t kMaxMixedRows = 100;

// The pauses that satisfy `predicate`, downsampled to at most `limit` by maximum duration.
Events select_events(const EventLog& log, std::size_t limit, const std::function<bool(const PauseEvent&)>& predicate) {
  Events matching;
  std::vector<double> durations;
  for (const PauseEvent& event : log.events) {
    if (!predicate(event)) continue;
    matching.push_back(&event);
    durations.push_back(event.pause.duration_ms);
  }
  Events selected;
  for (const std::size_t index : downsample_by_maximum(durations, limit)) selected.push_back(matching[index]);
  return selected;
}

bool has_prediction(const PauseEvent& event) { return is_logged(event.predicted_ms); }
bool is_mixed(const PauseEvent& event) { return !event.old_regions.empty(); }

Series& get_or_add_series(Chart& chart, const std::string& name, SeriesStyle style) {
  const auto found =
      std::find_if(chart.series.begin(), chart.series.end(), [&](const Series& series) { return series.name == name; });
  return found != chart.series.end()
             ? *found
             : chart.series.emplace_back(Series{name, style, static_cast<int>(chart.series.size())});
}

std::string describe_pause(const PauseEvent& event) {
  return std::format("GC({}) {:.60}, {} ms", event.id, event.title, format_rounded(event.pause.duration_ms));
}

void add_region_map(Document& document, const EventLog& log) {
  RegionMap map = build_region_map(log, select_mapped_events(log, kMaxRegionMapBytes));
  if (map.frames.empty()) return;
  document.add_text(Text::kNote,
                    std::format("The heap as {} regions of {}B, in address order. Each is filled as far as it "
                                "is used. Drag the slider through time.",
                                log.regions,
                                std::format("{:g} {}", log.region_mb < 1 ? log.region_mb * 1024 : log.region_mb,
                                            log.region_mb < 1 ? "K" : "M")));
  document.add_block(std::move(map));
}

Chart build_phases_chart(const std::string& subject, const EventLog& log) {
  const Events events = select_events(log, kMaxBars, [](const PauseEvent&) { return true; });
  Chart chart = {subject + ": phases of each pause",
                 events.size() < log.events.size() ? "The longest pause of each interval of the run." : "",
                 {"GC id", Scale::kCategories},
                 {"Time (ms)"}};
  std::map<std::string, double> totals_ms;
  for (const PauseEvent* event : events) {
    for (const auto& [name, time_ms] : event->phases_ms) totals_ms[name] += time_ms;
  }
  StringList names;
  for (const auto& entry : totals_ms) names.push_back(entry.first);
  std::stable_sort(names.begin(), names.end(), [&](auto& a, auto& b) { return totals_ms[a] > totals_ms[b]; });
  names.resize(std::min(names.size(), kMaxPhases));
  for (const auto& name : names) get_or_add_series(chart, name, SeriesStyle::kBars);
  chart.series.push_back({"the rest", SeriesStyle::kBars, -1});

  for (const PauseEvent* event : events) {
    const auto x = static_cast<double>(chart.x.ticks.size());
    chart.x.ticks.push_back({x, std::to_string(event->id)});
    double top_ms = 0;
    for (Series& series : chart.series) {
      double time_ms = series.color < 0 ? event->pause.duration_ms - top_ms : 0;
      for (const auto& [name, phase_ms] : event->phases_ms) time_ms += name == series.name ? phase_ms : 0;
      if (time_ms <= 0) continue;
      series.points.push_back(
          {x, top_ms + time_ms,
           std::format("{}: {} ms of {}", series.name, format_rounded(time_ms), describe_pause(*event)), top_ms});
      top_ms += time_ms;
    }
  }
  return chart;
}

Chart build_prediction_chart(const std::string& subject, const EventLog& log) {
  Chart chart = {subject + ": predicted against actual pause",
                 "A pause above the line took longer than the policy expected.",
                 {"Predicted (ms)"},
                 {"Actual (ms)"}};
  double max_predicted_ms = 0;
  for (const PauseEvent* event : select_events(log, kMaxScatterPoints, has_prediction)) {
    get_or_add_series(chart, std::string(get_kind_name(event->pause.kind)), SeriesStyle::kScatter)
        .points.push_back(
            {event->predicted_ms, event->pause.duration_ms,
             std::format("{}, predicted {} ms", describe_pause(*event), format_rounded(event->predicted_ms))});
    max_predicted_ms = std::max(max_predicted_ms, event->predicted_ms);
  }
  if (!chart.series.empty())
    chart.series.push_back({"as predicted", SeriesStyle::kLine, -1, {{0, 0}, {max_predicted_ms, max_predicted_ms}}});
  return chart;
}

Chart build_eden_chart(const std::string& subject, const EventLog& log) {
  Chart chart = {subject + ": what bound the size of eden",
                 "Only where the goal or the worst case binds does MaxGCPauseMillis change the size.",
                 {"Uptime (s)"},
                 {"Eden (MB)"}};
  for (const PauseEvent* event : select_events(log, kMaxScatterPoints, has_prediction)) {
    get_or_add_series(chart, event->eden_bound, SeriesStyle::kScatter)
        .points.push_back({event->pause.start_ms / 1e3, event->pause.eden_mb, describe_pause(*event)});
  }
  return chart;
}

Chart build_old_regions_chart(const std::string& subject, const EventLog& log) {
  Chart chart = {subject + ": what bound the old regions",
                 "One mark for each mixed collection.",
                 {"Uptime (s)"},
                 {"Old regions collected"}};
  for (const PauseEvent* event : select_events(log, kMaxScatterPoints, is_mixed)) {
    get_or_add_series(chart, event->old_bound, SeriesStyle::kScatter)
        .points.push_back(
            {event->pause.start_ms / 1e3, static_cast<double>(event->old_regions.size()), describe_pause(*event)});
  }
  return chart;
}

Table build_mixed_collection_table(const EventLog& log) {
  Table table = {
      "Why each mixed collection chose its regions: it takes the candidates with the most garbage for their predicted "
      "cost",
      {"GC id", "Candidates", "Ranks taken", "Stopped by", "Regions", "Live (%)", "Garbage (MB)", "Their cost (ms)",
       "Predicted pause (ms)", "Actual (ms)"},
      4};
  for (const PauseEvent* event : select_events(log, kMaxMixedRows, is_mixed)) {
    const auto& regions = event->old_regions;
    const auto [min_rank_region, max_rank_region] =
        std::minmax_element(regions.begin(), regions.end(), [](auto& a, auto& b) { return a.rank < b.rank; });
    double live_mb = 0;
    double cost_ms = 0;
    for (const OldRegion& region : regions) {
      live_mb += region.live_mb;
      cost_ms += region.predicted_ms;
    }
    const double size_mb = log.region_mb * regions.size();
    table.rows.push_back({{std::to_string(event->id)},
                          {std::format("{} of {} old regions", event->candidates, event->examined_region_count),
                           "limited by " + event->candidates_bound},
                          {std::format("{} to {}", min_rank_region->rank, max_rank_region->rank)},
                          {event->old_bound},
                          {std::to_string(regions.size())},
                          {format_rounded(100 * live_mb / size_mb)},
                          {format_rounded(size_mb - live_mb)},
                          {format_rounded(cost_ms)},
                          {format_rounded(event->predicted_ms)},
                          {format_rounded(event->pause.duration_ms)}});
  }
  if (table.rows.size() == kMaxMixedRows) table.title += " (the longest of each interval)";
  return table;
}

}  // namespace

RegionMap build_region_map(const EventLog& log, const Events& events) {
  RegionMap map = {log.regions};
  for (const PauseEvent* event : events) {
    if (!event->before || !event->after) continue;
    const auto& regions_before = *event->before;
    const auto& regions_after = *event->after;
    std::vector<std::size_t> collection_set;
    collection_set.reserve(event->old_regions.size());
    for (const OldRegion& region : event->old_regions) collection_set.push_back(region.index);
    const Pause& pause = event->pause;
    const auto format_caption = [&](std::string_view preposition, double used_mb) {
      return std::format("Uptime {:.3f} s: {} {}. {:.0f} MB in use.", pause.start_ms / 1e3, preposition,
                         describe_pause(*event), used_mb);
    };
    map.frames.push_back(
        {pause.start_ms, format_caption("before", pause.heap.before_mb), regions_before, collection_set});
    map.frames.push_back(
        {pause.get_end_ms(), format_caption("after", pause.heap.after_mb), regions_after, collection_set});
  }
  return map;
}

Events select_mapped_events(const EventLog& log, std::size_t max_bytes) {
  return select_events(log, std::clamp<std::size_t>(max_bytes / (4 * log.regions + 1), 1, kMaxMappedPauses),
                       [](const PauseEvent& event) { return event.before && event.after; });
}

void add_event_sections(Document& document, const std::string& subject, const EventLog& log) {
  if (log.events.empty()) return;
  document.add_text(Text::kSubsection, "Inside " + subject);
  if (log.is_truncated)
    document.add_text(Text::kNote,
                      "The event log ends before the run did, at its size limit or because the VM was stopped.");
  add_region_map(document, log);
  for (Chart chart : {build_phases_chart(subject, log), build_prediction_chart(subject, log),
                      build_eden_chart(subject, log), build_old_regions_chart(subject, log)}) {
    if (!chart.series.empty()) document.add_block(std::move(chart));
  }
  if (const Table table = build_mixed_collection_table(log); !table.rows.empty()) document.add_block(table);
}

}  // namespace tessera::lab
