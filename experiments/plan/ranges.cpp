#include "experiments/plan/ranges.h"

#include <cmath>
#include <format>

#include "experiments/plan/experiment.h"
#include "experiments/support/error.h"

namespace tessera::lab {

StringList expand_range(const std::string& range) {
  const std::size_t separator_index = range.find("..");
  const std::size_t colon_index = std::min(range.find(':'), range.size());
  const std::string first_text = to_lower(trim(range.substr(0, separator_index)));
  const std::string step_text = colon_index < range.size() ? range.substr(colon_index + 1) : "1";
  const std::string unit = first_text.ends_with("ms") ? "ms" : first_text.ends_with('x') ? "x" : "";
  const auto parse_bound = [&](const std::string& text) {
    const auto value = parse_size(to_lower(text).ends_with(unit) ? text.substr(0, text.size() - unit.size()) : text);
    if (!value || colon_index < separator_index)
      throw_error("`{}` is not a range such as 25..65:20, 1m..32m:*2 or 1.5x..3x:0.5", range);
    return *value;
  };
  const bool is_geometric = step_text.starts_with('*');
  const double first = parse_bound(first_text);
  const double last = parse_bound(range.substr(separator_index + 2, colon_index - separator_index - 2));
  const double step = parse_bound(step_text.substr(is_geometric ? 1 : 0));
  if (last < first || (is_geometric ? step <= 1 || first <= 0 : step <= 0))
    throw_error("the range `{}` is not ascending", range);

  const bool is_size = unit.empty() && !parse_number(first_text);
  StringList values;
  double value = first;
  while (value <= last + std::abs(last) * 1e-9) {
    if (values.size() == kMaxRunCount)
      throw_error("the range `{}` has over {} values: use a larger step", range, kMaxRunCount);
    values.push_back(is_size ? format_size(value) : std::format("{:.12g}{}", value, unit));
    value = is_geometric ? value * step : value + step;
  }
  return values;
}

}  // namespace tessera::lab
