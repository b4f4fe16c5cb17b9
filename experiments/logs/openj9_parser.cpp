#include "experiments/logs/openj9_parser.h"

#include <expat.h>

#include <cstdlib>
#include <utility>

namespace tessera::lab {
namespace {

constexpr double kMegabyte = 1 << 20;
constexpr std::string_view kRootTag = "<verbosegc";

std::string_view get_attribute(const char** attributes, std::string_view name) {
  for (; attributes[0] != nullptr; attributes += 2) {
    if (attributes[0] == name) return attributes[1];
  }
  return "";
}

double get_number_attribute(const char** attributes, std::string_view name) {
  std::string_view text = get_attribute(attributes, name);
  return consume_number(text);
}

// The timestamps are local times without a zone.
Timestamp get_timestamp(const char** attributes) {
  return {.epoch_ms = parse_epoch_ms(std::string(get_attribute(attributes, "timestamp")) + "+0000")};
}

}  // namespace

void OpenJ9Parser::read_line(std::string_view line) {
  ++line_number_;
  line = trim(line);
  if (line.starts_with(kRootTag)) {
    if (jvms_.empty()) jvms_.emplace_back();
    return restart_xml_parser();
  }
  // Other lines are the XML declaration, the root's end tag, or program output on the same stream.
  if (!xml_parser_ || !line.starts_with('<') || line.starts_with("<?") || line == "</verbosegc>") return;
  if (XML_Parse(xml_parser_.get(), line.data(), static_cast<int>(line.size()), XML_FALSE) == XML_STATUS_ERROR) {
    ++jvms_.back().log.unparsed_line_count;
    restart_xml_parser();
  }
}

void OpenJ9Parser::restart_xml_parser() {
  constexpr std::string_view kRoot = "<verbosegc>";
  xml_parser_.reset(XML_ParserCreate("UTF-8"), XML_ParserFree);
  XML_Parse(xml_parser_.get(), kRoot.data(), kRoot.size(), XML_FALSE);
  XML_SetUserData(xml_parser_.get(), this);
  XML_SetStartElementHandler(xml_parser_.get(), [](void* self, const char* name, const char** attributes) {
    static_cast<OpenJ9Parser*>(self)->read_element(name, attributes);
  });
}

void OpenJ9Parser::read_element(std::string_view name, const char** attributes) {
  if (name == "initialized" && !jvms_.back().log.pauses.empty()) jvms_.emplace_back();
  LogBuilder& builder = jvms_.back();
  builder.line_number = line_number_;
  if (name == "initialized") {
    builder.log.has_vm_start = true;
    builder.record_timestamp(get_timestamp(attributes));
  } else if (name == "attribute") {
    const std::string_view key = get_attribute(attributes, "name");
    std::string_view value = get_attribute(attributes, "value");
    if (key == "maxHeapSize")
      builder.log.flags["MaxHeapSize"] = std::to_string(std::strtoull(std::string(value).c_str(), nullptr, 16));
    if (key == "gcPolicy" && consume_prefix(value, "-Xgcpolicy:")) builder.log.collector = value;
  } else if (name == "exclusive-start") {
    if (std::exchange(is_in_pause_, true)) ++builder.log.unparsed_line_count;
    pause_ = {};
    cause_ = "not logged";
    is_concurrent_cycle_end_ = false;
  } else if (name == "response-info") {
    pause_.safepoint_ms = get_number_attribute(attributes, "timems");
  } else if (name == "af-start") {
    cause_ = "Allocation Failure";
  } else if (name == "sys-start") {
    const std::string_view reason = get_attribute(attributes, "reason");
    cause_ = reason == "explicit" || reason.empty() ? "System.gc()" : reason;
  } else if (name == "concurrent-collection-start" || name == "concurrent-global-final") {
    cause_ = "Concurrent cycle end";
    is_concurrent_cycle_end_ = true;
  } else if (name == "gc-start") {
    const std::string_view type = get_attribute(attributes, "type");
    if ((type == "scavenge" || type == "partial gc") && pause_.kind == PauseKind::kOther)
      pause_.kind = PauseKind::kYoung;
    if (type == "global" || type == "global garbage collect")
      pause_.kind = is_concurrent_cycle_end_ ? PauseKind::kRemark : PauseKind::kFull;
    pending_used_mb_ = is_logged(pause_.heap.before_mb) ? nullptr : &pause_.heap.before_mb;
  } else if (name == "gc-end") {
    pause_.cpu_ms = (is_logged(pause_.cpu_ms) ? pause_.cpu_ms : 0) + get_number_attribute(attributes, "usertimems") +
                    get_number_attribute(attributes, "systemtimems");
    pending_used_mb_ = &pause_.heap.after_mb;
  } else if (name == "mem-info" && pending_used_mb_ != nullptr) {
    pause_.heap.committed_mb = get_number_attribute(attributes, "total") / kMegabyte;
    *std::exchange(pending_used_mb_, nullptr) =
        pause_.heap.committed_mb - get_number_attribute(attributes, "free") / kMegabyte;
  } else if (name == "exclusive-end") {
    if (!std::exchange(is_in_pause_, false)) {
      pause_ = {};
      cause_ = "not logged";
    }
    pause_.duration_ms = get_number_attribute(attributes, "durationms");
    pause_.start_ms = builder.record_timestamp(get_timestamp(attributes)) - pause_.duration_ms;
    if (is_logged(pause_.duration_ms)) {
      builder.add_pause(pause_, cause_);
    } else {
      ++builder.log.unparsed_line_count;
    }
  }
}

std::vector<LogBuilder> OpenJ9Parser::finish_logs() {
  if (is_in_pause_) ++jvms_.back().log.unparsed_line_count;
  return std::move(jvms_);
}

}  // namespace tessera::lab
