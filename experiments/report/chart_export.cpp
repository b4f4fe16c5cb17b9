// Writes a document's charts as files. Node.js runs the chart library, which renders the SVG.

#include <format>

#include "experiments/report/page_data.h"
#include "experiments/support/error.h"
#include "experiments/support/process.h"

namespace tessera::lab {

void export_charts(const Document& document, const fs::path& directory) {
  const fs::path assets = get_data_directory() / "report";
  fs::path node = find_program("node", ".");
  if (node.empty()) node = trim(read_file(assets / "node_path.txt"));
  if (!fs::exists(node)) throw_error("--figures needs Node.js, but `node` is not on PATH");

  fs::create_directories(directory);
  const fs::path data_path = fs::absolute(directory / "charts.json");
  StringList command = {node, assets / "export_charts.cjs", data_path};
  Document charts;
  for (const Block& block : document.blocks) {
    const auto* chart = std::get_if<Chart>(&block);
    if (chart == nullptr) continue;
    charts.add_block(*chart);
    const std::string stem = std::format("{:02}-{}", charts.blocks.size(), make_slug(chart->title));
    write_file(directory / (stem + ".csv"), format_chart_csv(*chart));
    command.push_back(stem + ".svg");
  }
  write_file(data_path, format_page_data(charts));
  const CommandOutput result = capture_output({.command = command, .directory = directory});
  fs::remove(data_path);
  if (!result.exit_status.is_success())
    throw_error("cannot render the charts with {}: {}\n{}", node.string(), result.exit_status.describe(),
                result.output);
}

}  // namespace tessera::lab
