// For the fuzzers and the corrupt-input test.
#pragma once

#include "experiments/report/log_report.h"
#include "experiments/report/page_data.h"
#include "tests/lab/test_support.h"

namespace tessera::lab {

// Analyzes `bytes` as a GC log or an event log. Returns false if they are rejected with an Error. Rendering is much
// slower than parsing, so the page's data is formatted only if the size is a multiple of `render_interval`.
inline bool analyze_bytes(std::string_view bytes, std::size_t render_interval = 1) {
  static const TemporaryDirectory temporary_directory;
  try {
    const std::vector<AnalyzedLog> logs = analyze_logs({temporary_directory.write_file("gc.log", bytes)}, 10);
    if (bytes.size() % render_interval != 0) return true;
    format_page_data(build_log_report(logs, ""));
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tessera::lab
