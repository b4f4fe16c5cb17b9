// Renders a document as Markdown, for the terminal, and as CSV.

#include <format>

#include "experiments/report/document.h"

namespace tessera::lab {
namespace {

constexpr std::size_t kMaxTerminalRows = 40;

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (contains("\\`*_[]<>|&#~", std::string_view(&character, 1))) escaped += '\\';
    escaped += character == '\n' ? ' ' : character;
  }
  return escaped;
}

std::string render_block(const Text& block) {
  if (block.style == Text::kCode) return "    " + join(split(block.text, '\n'), "\n    ") + "\n\n";
  const char* mark = block.style == Text::kSection ? "## " : block.style == Text::kSubsection ? "### " : "";
  return mark + escape_markdown(block.text) + "\n\n";
}

std::string render_block(const Table& table) {
  std::string text = table.title.empty() ? "|" : "**" + escape_markdown(table.title) + "**\n\n|";
  std::string separator_row = "\n|";
  for (std::size_t i = 0; i < table.header.size(); ++i) {
    text += " " + escape_markdown(table.header[i]) + " |";
    separator_row += i < table.text_column_count ? " --- |" : " ---: |";
  }
  text += separator_row;
  for (const Table::Row& row : table.rows) {
    text += "\n|";
    for (const auto& entry : row)
      text += " " + escape_markdown(entry.text + (entry.detail.empty() ? "" : " (" + entry.detail + ")")) + " |";
  }
  return text + "\n\n";
}

std::string render_block(const Finding& finding) {
  std::string text = "**" + escape_markdown(finding.title) + "**\n\n";
  for (const auto& line : finding.evidence) text += "- " + escape_markdown(line) + "\n";
  return text + "\n" + escape_markdown(finding.advice) + "\n\n";
}

std::string render_block(const Chart& chart) {
  return "*Chart in report.html: " + escape_markdown(chart.title) + "*\n\n";
}
std::string render_block(const RegionMap&) { return "*The region map is in report.html.*\n\n"; }

std::string render_block(const Timeline& timeline) {
  Table table = {"The longest events", {"Run", "Event", "Cause", "Duration (ms)", "Start (s)"}, 3};
  for (const auto& [run_index, event_index] : find_longest_events(timeline)) {
    const RunTimeline& run = timeline.runs[run_index];
    const TimelineEvent& event = run.events[event_index];
    table.rows.push_back({{run.name},
                          {event.name},
                          {event.cause},
                          {format_rounded(event.duration_ms)},
                          {run.has_times ? std::format("{:.3f}", event.start_ms / 1e3) : "not logged"}});
  }
  return "*The timeline is in report.html.*\n\n" + (table.rows.empty() ? "" : render_block(table));
}

std::string render_aligned_table(const Table& table) {
  std::vector<StringList> lines = {table.header};
  for (std::size_t i = 0; i < std::min(table.rows.size(), kMaxTerminalRows); ++i) {
    lines.emplace_back();
    for (const auto& entry : table.rows[i]) lines.back().push_back(entry.text);
  }
  std::vector<std::size_t> widths(table.header.size());
  const auto count_code_points = [](const std::string& text) -> std::size_t {
    return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
  };
  for (const StringList& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], count_code_points(line[i]));
  }
  std::string text;
  for (const StringList& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - count_code_points(line[i]), ' ');
      text += (i > 0 ? "  " : "") + (i < table.text_column_count ? line[i] + padding : padding + line[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += "\n";
  }
  if (table.rows.size() > kMaxTerminalRows)
    text += std::format("... and {} more in the report\n", table.rows.size() - kMaxTerminalRows);
  return text;
}

}  // namespace

std::string format_chart_csv(const Chart& chart) {
  std::string text = format_csv_line({"series", chart.x.title, chart.y.title, "low", "high or value", "note"});
  const auto format_number = [](double value) { return is_logged(value) ? std::format("{:.9g}", value) : ""; };
  const auto format_position = [&](const Scale& scale, double value) {
    return scale.kind == Scale::kCategories ? scale.ticks.at(static_cast<std::size_t>(value)).label
                                            : format_number(value);
  };
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) {
      text += format_csv_line(
          {series.name, series.style == SeriesStyle::kReferenceLine ? "" : format_position(chart.x, point.x),
           format_position(chart.y, point.y), format_number(point.low), format_number(point.high), point.tooltip});
    }
  }
  return text;
}

std::string render_markdown(const Document& document) {
  std::string text = "# " + escape_markdown(document.title) + "\n\n";
  for (const Block& block : document.blocks)
    text += std::visit([](const auto& content) { return render_block(content); }, block);
  return text;
}

std::string render_terminal_text(const Document& document) {
  std::string text;
  for (std::size_t i = 0; i < document.blocks.size(); ++i) {
    const Block& block = document.blocks[i];
    if (const auto* finding = std::get_if<Finding>(&block))
      text += std::format("* {}. {}\n", finding->title, finding->evidence.front());
    const auto* table = std::get_if<Table>(&block);
    if (table != nullptr && !table->terminal_heading.empty())
      text += table->terminal_heading + "\n" + render_aligned_table(*table) + "\n";
    if (i >= document.summary_block_count) continue;
    if (const auto* text_block = std::get_if<Text>(&block)) text += text_block->text + "\n\n";
    if (table != nullptr && table->title.empty()) text += render_aligned_table(*table) + "\n";
  }
  std::erase(text, '\033');
  return text;
}

std::string format_csv_line(const StringList& fields) {
  StringList cells;
  for (const auto& field : fields) {
    const bool is_formula = field.find_first_of("=+-@\t\r") == 0 && !parse_number(field);
    std::string cell = is_formula ? "'" : "";
    for (const char character : field) cell += character == '"' ? "\"\"" : std::string(1, character);
    cells.push_back(field.find_first_of(",;\"\n\r") == std::string::npos ? cell : '"' + cell + '"');
  }
  return join(cells, ",") + "\n";
}

}  // namespace tessera::lab
