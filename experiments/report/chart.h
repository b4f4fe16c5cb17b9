// The data of a chart. page/chart_options.js converts its JSON form to the chart library's options.
#pragma once

#include <string>
#include <vector>

#include "experiments/logs/gc_log.h"

namespace tessera::lab {

struct Point {
  double x = 0;
  double y = 0;
  std::string tooltip = {};  // if empty, the point has no marker
  double low = kNotLogged;   // the lower bound of the interval, or the base of the bar
  double high = kNotLogged;  // the upper bound of the interval, or the value of the heat map cell
};

enum class SeriesStyle {
  kLine,
  kMarkedLine,
  kScatter,
  kBars,           // from low up to y
  kReferenceLine,  // a dashed line across the chart at the first point's y
  kHeatMap,        // the cell value is Point::high
};

struct Series {
  std::string name;
  SeriesStyle style = SeriesStyle::kLine;
  int color = 0;  // a palette index, which also selects the marker and dash pattern; negative for gray
  std::vector<Point> points = {};
};

struct Tick {
  double position;
  std::string label;
};

struct Scale {
  enum Kind { kFromZero, kLinear, kLogarithmic, kCategories };
  std::string title;  // with the unit
  Kind kind = kFromZero;
  std::vector<Tick> ticks = {};  // computed by the renderer if empty; categories are at 0, 1, 2...
};

struct Chart {
  std::string title;
  std::string caption;
  Scale x;
  Scale y;
  std::vector<Series> series = {};
};

}  // namespace tessera::lab
