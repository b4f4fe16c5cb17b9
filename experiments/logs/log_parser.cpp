#include "experiments/logs/log_parser.h"

#include <algorithm>
#include <array>
#include <utility>

#include "experiments/logs/legacy_parser.h"
#include "experiments/logs/line_decoder.h"
#include "experiments/logs/openj9_parser.h"
#include "experiments/logs/unified_parser.h"

namespace tessera::lab {
namespace {

using Builders = std::vector<LogBuilder>;

std::pair<std::size_t, bool> compute_format_score(const Builders& builders) {
  std::size_t pause_count = 0;
  for (const LogBuilder& builder : builders) pause_count += builder.log.pauses.size();
  return {pause_count, !builders.empty()};
}

// Distinguishes another JVM's log from program output that resembles GC records.
bool is_separate_jvm(const LogBuilder& candidate, const Builders& accepted) {
  constexpr std::size_t kMinPausesWithoutHeader = 3;
  return candidate.log.pauses.size() >= (candidate.log.has_vm_start ? 1 : kMinPausesWithoutHeader) &&
         std::ranges::none_of(accepted, [&](const LogBuilder& other) {
           return candidate.first_pause_line <= other.last_pause_line &&
                  other.first_pause_line <= candidate.last_pause_line;
         });
}

// Takes the format with the most pauses, and the JVMs of other formats that precede or follow its JVMs.
Builders select_jvms(std::array<Builders, 3> formats) {
  for (Builders& builders : formats)
    std::erase_if(builders, [](const LogBuilder& builder) { return !builder.log.has_gc_records(); });
  Builders accepted = std::exchange(*std::ranges::max_element(formats, {}, compute_format_score), {});
  const std::size_t primary_count = accepted.size();
  for (Builders& builders : formats) {
    for (LogBuilder& builder : builders) {
      if (is_separate_jvm(builder, accepted)) accepted.push_back(std::move(builder));
    }
  }
  if (accepted.size() > primary_count) std::ranges::stable_sort(accepted, {}, &LogBuilder::first_pause_line);
  return accepted;
}

}  // namespace

ParsedFile parse_log_file(const std::string& name, const LineSource& source) {
  ParsedFile file = {name, {}};
  UnifiedParser unified;
  LegacyParser legacy;
  OpenJ9Parser openj9;
  bool is_first_line = true;
  const bool is_intact = decode_lines(source, [&](std::string_view line, bool is_terminated) {
    if (std::exchange(is_first_line, false)) file.is_binary = line.contains('\0');
    unified.read_line(line, is_terminated);
    legacy.read_line(line);
    openj9.read_line(line);
  });
  for (LogBuilder& builder : select_jvms({unified.finish_logs(), legacy.finish_logs(), openj9.finish_logs()})) {
    file.jvm_logs.push_back(std::move(builder.log));
  }
  if (!is_intact && !file.jvm_logs.empty()) ++file.jvm_logs.back().unparsed_line_count;
  return file;
}

}  // namespace tessera::lab
