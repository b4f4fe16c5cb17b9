#include "experiments/logs/line_decoder.h"

#include <re2/re2.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <utility>

#include "experiments/logs/log_builder.h"

namespace tessera::lab {
namespace {

// The prefix format and the line order are detected from this many leading lines.
constexpr std::size_t kSampleLineCount = 300;

// Removes ANSI color escapes and replaces no-break spaces, which copying from a terminal or web page adds.
std::string strip_terminal_formatting(std::string_view line) {
  std::string stripped;
  while (!line.empty()) {
    if (consume_prefix(line, "\033[")) {
      line.remove_prefix(std::min(line.find_first_not_of("0123456789;"), line.size() - 1) + 1);
    } else if (consume_prefix(line, "\u00A0")) {
      stripped += ' ';
    } else {
      stripped += line[0];
      line.remove_prefix(1);
    }
  }
  return stripped;
}

// Returns the prefix pattern that most of `lines` match, or null.
const RE2* detect_prefix(const StringList& lines) {
  static const RE2 kPrefixes[] = {
      R"([A-Z]+ *\| [^|]*\| [^|]*\| ?)",               // Java Service Wrapper
      R"([\w.-]+ +\| ?)",                              // Docker Compose
      R"(\d{4}-\d\d-\d\dT\S+ std(?:out|err) [FP] ?)",  // Kubernetes CRI
      R"((?:<\d+>)?(?:[A-Z][a-z]{2} [ \d]\d [\d:.]+|\d{4}-\d\d-\d\dT\S+[\dZ]) [\w.-]+ [\w./-]+(?:\[\d+\])?: ?)",  // syslog
      R"(\d{4}-\d\d-\d\dT[\d:.]+Z )",  // docker logs --timestamps
  };
  for (const RE2& prefix : kPrefixes) {
    const std::size_t match_count = std::ranges::count_if(lines, [&](const std::string& line) {
      return prefix.Match(line, 0, line.size(), RE2::ANCHOR_START, nullptr, 0);
    });
    if (match_count * 2 > lines.size()) return &prefix;
  }
  return nullptr;
}

// Whether the uptimes, or else the dates, or else the GC ids of the GC records descend.
bool is_newest_first(const StringList& lines) {
  static const RE2 kSortKeys[] = {R"((?:^|[\[ ])(\d+[.,]\d{3})(?:s *\]|: \[))", R"((\d{4}-\d\d-\d\dT[\d:.,]+))",
                                  R"(GC\((\d+)\) Pause)"};
  for (const RE2& pattern : kSortKeys) {
    std::size_t ascending_count = 0;
    std::size_t descending_count = 0;
    std::string previous;
    for (const std::string& line : lines) {
      std::string key;
      if (!(contains(line, "GC") || contains(line, "Pause")) || !RE2::PartialMatch(line, pattern, &key)) continue;
      if (!previous.empty() && key != previous) {
        const bool ascends = key.size() != previous.size() ? key.size() > previous.size() : key > previous;
        ++(ascends ? ascending_count : descending_count);
      }
      previous = std::move(key);
    }
    if (ascending_count + descending_count > 0) return descending_count >= 2 && descending_count > 3 * ascending_count;
  }
  return false;
}

class LineDecoder {
 public:
  explicit LineDecoder(const LineVisitor& visit) : visit_(visit) {}

  void read_line(std::string_view line, bool is_terminated) {
    if (!line.starts_with(R"({"log":)")) return read_unwrapped_line(line, is_terminated);
    const auto record = nlohmann::json::parse(line, nullptr, false);
    if (!record.is_object() || !record.at("log").is_string()) return read_unwrapped_line(line, is_terminated);
    // Docker splits a long line into records, of which only the last ends in a newline.
    partial_line_ += record.at("log").get_ref<const std::string&>();
    if (!partial_line_.ends_with('\n') && partial_line_.size() < kMaxLineBytes) return;
    partial_line_.erase(partial_line_.find_last_not_of("\r\n") + 1);
    read_unwrapped_line(std::exchange(partial_line_, {}), true);
  }

  void finish_input() {
    if (!partial_line_.empty()) read_unwrapped_line(partial_line_, false);
    if (state_ == State::kSampling) detect_layout();
    for (const std::string& line : buffered_lines_ | std::views::reverse) emit_line(line, true);
  }

 private:
  enum class State { kSampling, kStreaming, kBufferingReversed };

  void read_unwrapped_line(std::string_view line, bool is_terminated) {
    std::string stripped;
    if (contains(line, "\033") || contains(line, "\u00A0")) line = stripped = strip_terminal_formatting(line);
    if (state_ == State::kStreaming) return emit_line(line, is_terminated);
    buffered_lines_.emplace_back(line);
    is_last_line_terminated_ = is_terminated;
    if (state_ == State::kSampling && buffered_lines_.size() == kSampleLineCount) detect_layout();
  }

  void detect_layout() {
    prefix_ = detect_prefix(buffered_lines_);
    state_ = is_newest_first(buffered_lines_) ? State::kBufferingReversed : State::kStreaming;
    if (state_ != State::kStreaming) return;
    for (const std::string& line : buffered_lines_)
      emit_line(line, &line != &buffered_lines_.back() || is_last_line_terminated_);
    buffered_lines_.clear();
  }

  void emit_line(std::string_view line, bool is_terminated) const {
    if (re2::StringPiece remaining(line.data(), line.size()); prefix_ != nullptr && RE2::Consume(&remaining, *prefix_))
      line = {remaining.data(), remaining.size()};
    visit_(line, is_terminated);
  }

  const LineVisitor& visit_;
  State state_ = State::kSampling;
  const RE2* prefix_ = nullptr;
  StringList buffered_lines_;
  std::string partial_line_;
  bool is_last_line_terminated_ = true;
};

}  // namespace

bool decode_lines(const LineSource& source, const LineVisitor& visit) {
  LineDecoder decoder(visit);
  const bool is_intact =
      source([&](std::string_view line, bool is_terminated) { decoder.read_line(line, is_terminated); });
  decoder.finish_input();
  return is_intact;
}

}  // namespace tessera::lab
