#include "experiments/run/load_summary.h"

#include <re2/re2.h>

#include <cstdint>
#include <format>
#include <map>
#include <string>
#include <utility>

#include "experiments/logs/line_decoder.h"

namespace tessera::lab {
namespace {

class SummaryParser {
 public:
  void read_line(const std::string& line) {
    if (line.starts_with("Thread Stats")) {
      begin_summary("wrk");
      is_in_wrk_summary_ = true;
    } else if (contains(line, "===== DaCapo ")) {
      read_dacapo_line(line);
    } else if (line.starts_with("request_")) {
      read_service_line(line);
    } else if (is_in_wrk_summary_) {
      read_wrk_line(line);
    }
  }

  LoadSummary finish_summary() {
    // wrk prints latencies of zero if no request completed.
    if (summary_.requests.request_count == 0U) latencies_ms_.clear();
    for (const auto& [percent, latency_ms] : latencies_ms_)
      summary_.requests.percentiles.push_back({percent, latency_ms});
    return std::move(summary_);
  }

 private:
  void begin_summary(const std::string& source) {
    const bool is_first = summary_.requests.source.empty();
    summary_ = {};
    summary_.requests.source = source;
    summary_.covers_window = is_first;
    latencies_ms_.clear();
    is_uncorrected_ = false;
    dacapo_priority_ = 0;
  }

  void add_latency(double percent, const std::string& text) {
    if (const auto latency_ms = parse_duration_ms(text, 1)) latencies_ms_[percent] = *latency_ms;
  }

  void add_errors(std::uint64_t count, std::string_view noun, std::string_view remark = "") {
    if (count == 0) return;
    summary_.metrics["request_errors"] += static_cast<double>(count);
    summary_.requests.warnings.push_back(
        std::format("{} counted {}{}.", summary_.requests.source, format_count(count, noun), remark));
  }

  void read_wrk_line(const std::string& line) {
    static const RE2 thread_stats(R"(Latency\s+\S+\s+\S+\s+(\d[\d.]*[a-z]+)\s*\S+%)");
    static const RE2 percentile(R"(([\d.]+)%\s+(\S+))");
    static const RE2 total(R"(^(\d+) requests in )");
    static const RE2 socket_errors(R"(Socket errors: connect (\d+), read (\d+), write (\d+), timeout (\d+))");
    static const RE2 status_errors(R"(Non-2xx or 3xx responses: (\d+))");
    static const RE2 rate(R"(Requests/sec:\s+([\d.]+))");
    std::string text;
    double number = 0;
    std::uint64_t count = 0;
    std::uint64_t read_count = 0;
    std::uint64_t write_count = 0;
    std::uint64_t timeout_count = 0;
    if (RE2::FullMatch(line, thread_stats, &text)) {
      add_latency(100, text);
    } else if (line.starts_with("Latency Distribution (HdrHistogram")) {
      summary_.requests.source = "wrk2";
      is_uncorrected_ = contains(line, "Uncorrected");  // for coordinated omission
    } else if (RE2::FullMatch(line, percentile, &number, &text)) {
      if (!is_uncorrected_) add_latency(number, text);
    } else if (RE2::PartialMatch(line, total, &count)) {
      summary_.requests.request_count = count;
      summary_.metrics["request_errors"] = 0;
    } else if (RE2::FullMatch(line, socket_errors, &count, &read_count, &write_count, &timeout_count)) {
      add_errors(count + read_count + write_count, "socket error");
      add_errors(timeout_count, "timeout", ", which its latencies may omit: raise its --timeout");
    } else if (RE2::FullMatch(line, status_errors, &count)) {
      add_errors(count, "error response");
    } else if (RE2::FullMatch(line, rate, &number)) {
      summary_.metrics["requests_per_s"] = number;
      is_in_wrk_summary_ = false;
    }
  }

  void read_dacapo_line(const std::string& line) {
    static const RE2 iteration(R"( (PASSED|completed warmup \d+) in (\d+) msec)");
    static const RE2 rate(R"( processed \d+ requests in \d+ msec, (\d+) requests per second)");
    static const RE2 kind(R"(DaCapo (?:(\w+) tail latency|tail latency, ([\w ]+)):)");
    static const RE2 latency(R"((?:([\d.]+)%|max) (\d+ usec))");
    static const RE2 total(R"(measured over (\d+) events)");
    // Metered latency includes queueing. Full smoothing also includes the variation of the rate within an iteration.
    static const std::map<std::string, int> priorities = {
        {"simple", 1}, {"metered full smoothing", 2}, {"metered", 2}, {"metered 100ms smoothing", 3}};
    std::string first;
    std::string second;
    double number = 0;
    if (RE2::PartialMatch(line, iteration, &first, &number)) {
      begin_summary("DaCapo");
      summary_.covers_window = false;
      is_timed_iteration_ = first == "PASSED";
      if (is_timed_iteration_) summary_.metrics["iteration_ms"] = number;
    }
    if (!is_timed_iteration_) return;
    if (RE2::PartialMatch(line, rate, &number)) summary_.metrics["requests_per_s"] = number;
    if (!RE2::PartialMatch(line, kind, &first, &second)) return;
    const auto priority = priorities.find(first + second);
    if (priority == priorities.end() || priority->second < dacapo_priority_) return;
    dacapo_priority_ = priority->second;
    summary_.requests.source = "DaCapo, " + priority->first;
    latencies_ms_.clear();
    for (re2::StringPiece remaining(line); RE2::FindAndConsume(&remaining, latency, &first, &second);)
      add_latency(parse_number(first).value_or(100), second);
    if (std::uint64_t count = 0; RE2::PartialMatch(line, total, &count)) summary_.requests.request_count = count;
  }

  void read_service_line(const std::string& line) {
    static const RE2 field(R"(request_(\w+) (\d+))");
    static const std::map<std::string, double> percents = {{"p50_ns", 50},    {"p90_ns", 90},      {"p99_ns", 99},
                                                           {"p999_ns", 99.9}, {"p9999_ns", 99.99}, {"max_ns", 100}};
    std::string name;
    std::uint64_t value = 0;
    if (!RE2::FullMatch(line, field, &name, &value)) return;
    if (percents.contains(name)) {
      summary_.requests.source = "the workload";
      latencies_ms_[percents.at(name)] = static_cast<double>(value) / 1e6;
    } else if (name == "count" && !latencies_ms_.empty()) {
      summary_.requests.request_count = value;
    }
  }

  LoadSummary summary_;
  std::map<double, double> latencies_ms_;  // by percent
  bool is_in_wrk_summary_ = false;
  bool is_uncorrected_ = false;
  bool is_timed_iteration_ = false;
  int dacapo_priority_ = 0;  // of the line that latencies_ms_ came from
};

}  // namespace

LoadSummary read_load_summary(const fs::path& output, std::size_t offset) {
  SummaryParser parser;
  if (!fs::exists(output)) return {};
  decode_lines([&](const LineVisitor& visit) { return for_each_line(output, visit, offset); },
               [&](std::string_view line, bool) { parser.read_line(std::string(trim(line))); });
  return parser.finish_summary();
}

}  // namespace tessera::lab
