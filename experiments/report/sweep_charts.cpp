#include "experiments/report/sweep_charts.h"

#include <format>
#include <set>

namespace tessera::lab {
namespace {

constexpr std::size_t kMaxHeatMaps = 6;
constexpr std::size_t kMaxHeatMapCells = 1600;
constexpr std::size_t kMaxCurves = 24;

using Cells = std::vector<const CellResult*>;

// The cells that differ only in their swept values.
struct CellGroup {
  std::string name;
  Cells cells;
};

std::vector<CellGroup> group_cells(const Results& results, const std::string& workload) {
  std::vector<CellGroup> groups;
  for (const CellResult& result : results.cells) {
    const Cell& cell = *result.cell;
    if (cell.is_trial || cell.workload != workload || result.count_successful_runs() == 0) continue;
    const std::string name(trim(cell.vm + " " + cell.collector + " " + cell.config));
    auto group =
        std::find_if(groups.begin(), groups.end(), [&](const CellGroup& existing) { return existing.name == name; });
    if (group == groups.end()) group = groups.insert(group, {name, {}});
    group->cells.push_back(&result);
  }
  return groups;
}

// The axis values that were run, in ascending order if numeric.
Scale make_scale(const Axis& axis, const std::vector<CellGroup>& groups) {
  std::set<std::string> used;
  for (const CellGroup& group : groups) {
    for (const CellResult* result : group.cells) used.insert(result->cell->get_axis_value(axis.name));
  }
  StringList values;
  std::copy_if(axis.values.begin(), axis.values.end(), std::back_inserter(values),
               [&](auto& value) { return used.contains(value); });
  const auto parse_value = [](std::string_view value) { return parse_size(value.substr(0, value.find('x'))); };
  std::stable_sort(values.begin(), values.end(), [&](auto& a, auto& b) { return parse_value(a) < parse_value(b); });
  Scale scale = {axis.name, Scale::kCategories};
  for (const auto& value : values) scale.ticks.push_back({static_cast<double>(scale.ticks.size()), value});
  return scale;
}

Cells filter_cells(Cells cells, const Axis& axis, const std::string& value) {
  std::erase_if(cells, [&](const CellResult* result) { return result->cell->get_axis_value(axis.name) != value; });
  return cells;
}

// Runs of different cells are not from one distribution, so only a single cell's mean has an interval.
std::optional<Estimate> average_cells(const Cells& cells, const std::string& key) {
  if (cells.size() == 1) return cells[0]->estimate_metric(key);
  Sample means;
  for (const CellResult* result : cells) {
    if (const auto estimate = result->estimate_metric(key)) means.push_back(estimate->value);
  }
  return means.empty() ? std::nullopt : std::optional(Estimate{compute_mean(means)});
}

std::string format_with_unit(double value, const MetricInfo& metric) {
  return std::string(trim(format_rounded(value) + " " + metric.unit));
}

Chart build_curve_chart(const std::string& workload, const std::vector<CellGroup>& groups, const Axis& axis,
                        const MetricInfo& metric, bool averaged) {
  Chart chart = {std::format("{}: {} by {}", workload, metric.label, axis.name),
                 averaged ? "Averaged over the other swept flags." : "Means with their 95% intervals.",
                 make_scale(axis, groups),
                 {format_column_title(metric)}};
  for (const CellGroup& group : groups) {
    Series series = {group.name, SeriesStyle::kMarkedLine, static_cast<int>(chart.series.size())};
    for (const Tick& tick : chart.x.ticks) {
      const auto estimate = average_cells(filter_cells(group.cells, axis, tick.label), metric.key);
      if (!estimate) continue;
      series.points.push_back(
          {tick.position, estimate->value, std::format("{}: {}", tick.label, format_with_unit(estimate->value, metric)),
           estimate->has_interval ? estimate->low : kNotLogged, estimate->has_interval ? estimate->high : kNotLogged});
    }
    if (const auto reference_value = average_cells(filter_cells(group.cells, axis, ""), metric.key)) {
      series = {group.name + " (without the flag)",
                SeriesStyle::kReferenceLine,
                series.color,
                {{0, reference_value->value, ": " + format_with_unit(reference_value->value, metric)}}};
    }
    chart.series.push_back(std::move(series));
  }
  return chart;
}

Chart build_heat_map(const std::string& workload, const CellGroup& group, const Axis& horizontal, const Axis& vertical,
                     const MetricInfo& metric) {
  Chart chart = {std::format("{}, {}: {}", workload, group.name, format_column_title(metric)),
                 "Darker is larger, within this map only. Any other swept flags are averaged over.",
                 make_scale(horizontal, {group}), make_scale(vertical, {group})};
  if (chart.x.ticks.size() * chart.y.ticks.size() > kMaxHeatMapCells) return chart;
  Series heat_map_series = {group.name, SeriesStyle::kHeatMap};
  for (const Tick& x : chart.x.ticks) {
    const Cells column = filter_cells(group.cells, horizontal, x.label);
    for (const Tick& y : chart.y.ticks) {
      if (const auto estimate = average_cells(filter_cells(column, vertical, y.label), metric.key)) {
        heat_map_series.points.push_back(
            {x.position, y.position, format_with_unit(estimate->value, metric), kNotLogged, estimate->value});
      }
    }
  }
  if (!heat_map_series.points.empty()) chart.series.push_back(std::move(heat_map_series));
  return chart;
}

std::optional<Point> make_point(const CellResult& result, const MetricInfo& horizontal, const MetricInfo& vertical) {
  const auto x = result.estimate_metric(horizontal.key);
  const auto y = result.estimate_metric(vertical.key);
  if (!x || !y) return std::nullopt;
  return Point{x->value, y->value,
               std::format("{}: {}, {} {}", result.cell->setting, format_with_unit(y->value, vertical),
                           horizontal.label, format_with_unit(x->value, horizontal))};
}

}  // namespace

void add_sweep_charts(Document& document, const Results& results, const std::string& workload) {
  const auto& axes = results.plan.experiment.axes;
  const std::vector<CellGroup> groups = group_cells(results, workload);
  if (groups.empty()) return;
  const MetricInfo cost = results.get_cost_metric();
  for (std::size_t i = 0; i < std::min(axes.size(), kMaxCurves / 2); ++i) {
    for (const MetricInfo& metric : {results.objective, cost})
      document.add_block(build_curve_chart(workload, groups, axes[i], metric, axes.size() > 1));
  }
  std::size_t heat_map_count = 0;
  for (std::size_t vertical = 1; vertical < axes.size(); ++vertical) {
    for (std::size_t horizontal = 0; horizontal < vertical; ++horizontal) {
      for (std::size_t i = 0; i < groups.size() && heat_map_count < kMaxHeatMaps; ++i) {
        Chart chart = build_heat_map(workload, groups[i], axes[horizontal], axes[vertical], results.objective);
        if (chart.series.empty()) continue;
        document.add_block(std::move(chart));
        ++heat_map_count;
      }
    }
  }
}

Chart build_trade_off_chart(const Results& results, const std::string& workload) {
  const MetricInfo throughput = find_metric("net-throughput");
  const MetricInfo pause =
      results.objective.percentile > 0 || results.objective.name == "max" ? results.objective : find_metric("p99");
  Chart chart = {
      workload + ": pauses against throughput",
      "Lower and further right is better. Throughput is the share of time outside pauses and stalls; no setting beats "
      "those on the Pareto front in both.",
      {format_column_title(throughput), Scale::kLinear},
      {format_column_title(pause)}};
  const std::vector<CellGroup> groups = group_cells(results, workload);
  const bool has_legend = groups.size() <= 2 * kMaxSeries;
  std::vector<Point> all_points;
  chart.series.push_back({"Pareto front", SeriesStyle::kLine, -1});
  for (const CellGroup& group : groups) {
    const int color = static_cast<int>(chart.series.size() - 1);
    Series& series =
        chart.series.emplace_back(Series{has_legend ? group.name : "", SeriesStyle::kScatter, has_legend ? color : 0});
    for (const CellResult* result : group.cells) {
      if (const auto point = make_point(*result, throughput, pause))
        all_points.push_back(series.points.emplace_back(*point));
    }
  }
  std::sort(all_points.begin(), all_points.end(),
            [](const Point& a, const Point& b) { return std::pair(-a.x, a.y) < std::pair(-b.x, b.y); });
  auto& pareto_front = chart.series[0].points;
  for (const Point& point : all_points) {
    if (pareto_front.empty() || point.y < pareto_front.back().y) pareto_front.push_back({point.x, point.y});
  }
  if (pareto_front.size() < 2) pareto_front.clear();
  return chart;
}

Chart build_search_chart(const Results& results, const std::string& workload) {
  const auto& bounds = results.plan.experiment.constraints;
  const MetricInfo horizontal = bounds.empty()
                                    ? results.get_cost_metric()
                                    : find_metric(bounds[0].metric, results.plan.experiment.get_custom_metric_names());
  Chart chart = {
      workload + ": the search",
      "A candidate has one run or a few, so the best of them looks better than it is. The fresh runs decide.",
      {format_column_title(horizontal), Scale::kLinear},
      {format_column_title(results.objective)},
      {{"candidates", SeriesStyle::kScatter, -1}}};
  double min_y = INFINITY;
  double max_y = 0;
  for (const CellResult& result : results.cells) {
    const auto point = make_point(result, horizontal, results.objective);
    if (!point || result.cell->workload != workload) continue;
    if (!result.cell->is_trial)
      chart.series.push_back({result.cell->setting + ", fresh runs", SeriesStyle::kScatter, result.pauses.color});
    (result.cell->is_trial ? chart.series.front() : chart.series.back()).points.push_back(*point);
    min_y = std::min(min_y, point->y);
    max_y = std::max(max_y, point->y);
  }
  // A logarithmic axis keeps the best candidates from overlapping.
  if (min_y > 0 && max_y > 10 * min_y) chart.y.kind = Scale::kLogarithmic;
  return chart;
}

}  // namespace tessera::lab
