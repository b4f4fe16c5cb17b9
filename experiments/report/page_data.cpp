#include "experiments/report/page_data.h"

#include <glib.h>

#include <array>
#include <cmath>
#include <map>
#include <utility>

#include <nlohmann/json.hpp>

namespace tessera::lab {
namespace {

using Json = nlohmann::ordered_json;

// Thousandths as an integer, which is shorter and faster to print than a fraction. kNotLogged becomes null.
Json to_thousandths(double value) {
  return std::abs(value) < 1e15 ? Json(std::llround(value * 1e3)) : Json(value * 1e3);
}

Json convert_scale(const Scale& scale) {
  constexpr std::array kKinds = {"fromZero", "linear", "logarithmic", "categories"};
  Json ticks = Json::array();
  for (const Tick& tick : scale.ticks)
    ticks.push_back({{"position", tick.position}, {"label", sanitize_text(tick.label)}});
  return {{"title", sanitize_text(scale.title)}, {"kind", kKinds[scale.kind]}, {"ticks", std::move(ticks)}};
}

Json convert_block(const Chart& chart) {
  constexpr std::array kStyles = {"line", "markedLine", "scatter", "bars", "referenceLine", "heatMap"};
  Json series_list = Json::array();
  for (const Series& series : chart.series) {
    Json points = Json::array();
    for (const Point& point : series.points)
      points.push_back(Json::array({point.x, point.y, point.low, point.high, sanitize_text(point.tooltip)}));
    series_list.push_back({{"name", sanitize_text(series.name)},
                           {"style", kStyles[std::to_underlying(series.style)]},
                           {"color", series.color},
                           {"points", std::move(points)}});
  }
  return {{"type", "chart"},
          {"title", sanitize_text(chart.title)},
          {"fileStem", make_slug(chart.title)},
          {"x", convert_scale(chart.x)},
          {"y", convert_scale(chart.y)},
          {"series", std::move(series_list)},
          {"csv", format_chart_csv(chart)}};
}

Json convert_block(const RegionMap& map) {
  Json frames = Json::array();
  for (const RegionMap::Frame& frame : map.frames) {
    frames.push_back({{"timeMs", frame.time_ms},
                      {"caption", frame.caption},
                      {"kinds", frame.snapshot.kinds},
                      {"fill", frame.snapshot.fill},
                      {"collectionSet", frame.collection_set}});
  }
  return {{"type", "regionMap"}, {"regionCount", map.region_count}, {"frames", std::move(frames)}};
}

Json convert_run(const RunTimeline& run) {
  constexpr std::array kCategories = {"pause", "stall", "pacing", "request", "concurrent"};
  Json strings = Json::array();
  std::map<std::string_view, std::size_t> string_indices;
  const auto intern_string = [&](std::string_view text) {
    const auto [entry, is_new] = string_indices.try_emplace(text, strings.size());
    if (is_new) strings.push_back(sanitize_text(text));
    return entry->second;
  };
  Json events = Json::array();
  for (const TimelineEvent& event : run.events) {
    Json& row = events.emplace_back(Json::array());
    for (const std::string_view text :
         std::array<std::string_view, 3>{kCategories[std::to_underlying(event.category)], event.name, event.cause})
      row.push_back(intern_string(text));
    row.push_back(event.frame_index);
    for (const double value :
         std::array<double, 8>{event.start_ms, event.duration_ms, event.heap.before_mb, event.heap.after_mb,
                               event.safepoint_ms, event.cpu_ms, event.predicted_ms, event.gc_overlap_ms})
      row.push_back(to_thousandths(value));
    for (const auto& [name, duration_ms] : event.phases_ms) {
      row.push_back(intern_string(name));
      row.push_back(to_thousandths(duration_ms));
    }
  }
  Json heap_samples = Json::array();
  for (const auto& [end_ms, heap] : run.heap_samples) {
    heap_samples.push_back(Json::array({to_thousandths(end_ms), to_thousandths(heap.before_mb),
                                        to_thousandths(heap.after_mb), to_thousandths(heap.committed_mb)}));
  }
  return {{"name", sanitize_text(run.name)},
          {"hasTimes", run.has_times},
          {"beginMs", run.begin_ms},
          {"endMs", run.end_ms},
          {"omittedEventCount", run.omitted_event_count},
          {"strings", std::move(strings)},
          {"events", std::move(events)},
          {"longestEvents", run.longest_events},
          {"heapSamples", std::move(heap_samples)},
          {"regionMap", convert_block(run.region_map)}};
}

Json convert_block(const Timeline& timeline) {
  Json runs = Json::array();
  for (const RunTimeline& run : timeline.runs) runs.push_back(convert_run(run));
  return {{"type", "timeline"},
          {"fileStem", make_slug(timeline.title)},
          {"runs", std::move(runs)},
          {"longestEvents", find_longest_events(timeline)}};
}

Json convert_block(const auto&) { return nullptr; }

}  // namespace

std::string format_page_data(const Document& document) {
  Json blocks = Json::array();
  for (const Block& block : document.blocks)
    blocks.push_back(std::visit([](const auto& content) { return convert_block(content); }, block));
  return blocks.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string sanitize_text(std::string_view text) {
  std::string printable(text);
  std::erase_if(printable, [](unsigned char character) { return character < ' ' && character != '\n'; });
  g_autofree gchar* valid = g_utf8_make_valid(printable.c_str(), -1);
  return valid;
}

}  // namespace tessera::lab
