// A report as a list of blocks, rendered as HTML, Markdown or terminal text. The renderers escape all text.
#pragma once

#include <variant>

#include "experiments/report/chart.h"
#include "experiments/report/timeline.h"
#include "experiments/support/files.h"

namespace tessera::lab {

struct Text {
  enum Style { kConclusion, kSection, kSubsection, kParagraph, kNote, kCode };
  Style style;
  std::string text;
};

struct Table {
  struct Entry {
    enum Highlight { kNone, kBetter, kWorse };
    std::string text;
    std::string detail = {};  // secondary text, such as an interval
    Highlight highlight = kNone;
  };
  using Row = std::vector<Entry>;

  std::string title = {};  // a table with a title is collapsed in HTML
  StringList header = {};
  std::size_t text_column_count = 1;  // the remaining columns are numeric
  std::vector<Row> rows = {};
  std::string terminal_heading = {};  // if set, the terminal shows the table even outside the summary
};

struct Finding {
  std::string title;
  StringList evidence;
  std::string advice;
};

using Block = std::variant<Text, Table, Chart, Finding, RegionMap, Timeline>;

struct Document {
  std::string title;
  std::vector<Block> blocks = {};
  std::size_t summary_block_count = 0;  // the number of leading blocks that the terminal shows

  void add_text(Text::Style style, std::string text) { blocks.emplace_back(Text{style, std::move(text)}); }
  void add_block(Block block) { blocks.push_back(std::move(block)); }
};

// Escapes arbitrary bytes for use as text or as an attribute value in HTML.
std::string escape_markup(std::string_view text);

std::string render_html(const Document& document);
std::string render_markdown(const Document& document);
// The summary, and the findings' titles.
std::string render_terminal_text(const Document& document);

// Prefixes an apostrophe to a field that a spreadsheet would evaluate as a formula.
std::string format_csv_line(const StringList& fields);
std::string format_chart_csv(const Chart& chart);
// Writes each chart as SVG, which needs Node.js, and its data as CSV.
void export_charts(const Document& document, const fs::path& directory);

}  // namespace tessera::lab
