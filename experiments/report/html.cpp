#include <glib.h>
#include <re2/re2.h>
#include <zlib.h>

#include <array>
#include <format>
#include <vector>

#include "experiments/report/page_data.h"
#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

// Compresses with zlib and encodes as Base64, which cannot end the enclosing script element.
std::string encode_page_data(const std::string& json) {
  constexpr int kCompressionLevel = 3;
  uLongf size = compressBound(json.size());
  std::vector<Bytef> compressed(size);
  const int status =
      compress2(compressed.data(), &size, reinterpret_cast<const Bytef*>(json.data()), json.size(), kCompressionLevel);
  if (status != Z_OK) throw_error("cannot compress the report's data: {}", zError(status));
  g_autofree gchar* encoded = g_base64_encode(compressed.data(), size);
  return encoded;
}

std::string render_element(std::string_view tag, std::string_view text, std::string_view attributes = "") {
  return std::format("<{0}{1}>{2}</{0}>", tag, attributes, escape_markup(text));
}

// Each argument is an inline block, so that a browser does not break the line after a flag's dash.
std::string render_command(std::string_view command) {
  std::string markup = escape_markup(command);
  RE2::GlobalReplace(&markup, "[^ ]+", "<span>\\0</span>");
  return "<pre>" + markup + "</pre>";
}

std::string render_block(const Text& block) {
  if (block.style == Text::kCode) return render_command(block.text);
  constexpr std::pair<const char*, const char*> kElements[] = {
      {"p", " class='answer'"}, {"h2", ""}, {"h3", ""}, {"p", ""}, {"p", " class='note'"}};
  return render_element(kElements[block.style].first, block.text, kElements[block.style].second);
}

std::string render_block(const Table& table) {
  const auto get_alignment_attribute = [&](std::size_t column) {
    return column < table.text_column_count ? " class='text'" : "";
  };
  std::string text = "<div class='table'><table><thead><tr>";
  for (std::size_t i = 0; i < table.header.size(); ++i)
    text += render_element("th", table.header[i], get_alignment_attribute(i));
  text += "</tr></thead><tbody>";
  for (const Table::Row& row : table.rows) {
    text += "\n<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      const char* style = std::array{get_alignment_attribute(i), " class='good'", " class='bad'"}[row[i].highlight];
      text += std::format("<td{}>{}{}</td>", style, escape_markup(row[i].text),
                          row[i].detail.empty() ? "" : render_element("small", row[i].detail));
    }
    text += "</tr>";
  }
  text += "</tbody></table></div>";
  return table.title.empty() ? text
                             : std::format("<details>{}{}</details>", render_element("summary", table.title), text);
}

std::string render_block(const Chart& chart) {
  return std::format("<figure class='chart' data-block aria-label='{}'>{}</figure>", escape_markup(chart.title),
                     render_element("figcaption", chart.caption));
}

std::string render_block(const Finding& finding) {
  std::string evidence;
  for (const auto& line : finding.evidence) evidence += render_element("li", line);
  return std::format("<div class='finding'>{}<ul>{}</ul>{}</div>", render_element("h4", finding.title), evidence,
                     render_element("p", finding.advice));
}

// page/main.js fills each element with the attribute data-block, in the order of the blocks.
std::string render_block(const RegionMap&) { return "<div class='region-map' data-block></div>"; }
std::string render_block(const Timeline&) { return "<section class='timeline' data-block></section>"; }

}  // namespace

std::string escape_markup(std::string_view text) {
  g_autofree gchar* escaped = g_markup_escape_text(sanitize_text(text).c_str(), -1);
  return escaped;
}

std::string render_html(const Document& document) {
  std::string body;
  for (const Block& block : document.blocks)
    body += std::visit([](const auto& content) { return render_block(content); }, block) + "\n";
  const fs::path assets = get_data_directory() / "report";
  return std::format(
      "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n<link rel='icon' href='data:,'>\n"
      "{}\n<style>\n{}</style>\n</head>\n<body>\n<main>\n{}\n"
      "<noscript><p class='note'>The charts need JavaScript.</p></noscript>\n{}</main>\n"
      "<script id='page-data' type='application/octet-stream'>{}</script>\n<script>\n{}</script>\n</body>\n</html>\n",
      render_element("title", document.title), read_file(assets / "report.css"), render_element("h1", document.title),
      body, encode_page_data(format_page_data(document)), read_file(assets / "report.js"));
}

}  // namespace tessera::lab
