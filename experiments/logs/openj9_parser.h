// Parses OpenJ9's -verbose:gc XML. A pause is one period of exclusive VM access.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "experiments/logs/log_builder.h"

struct XML_ParserStruct;

namespace tessera::lab {

class OpenJ9Parser {
 public:
  // Ignores every line before the root element. The document may be truncated, and another may follow it.
  void read_line(std::string_view line);
  // One builder for each JVM.
  std::vector<LogBuilder> finish_logs();

 private:
  void restart_xml_parser();
  void read_element(std::string_view name, const char** attributes);

  std::shared_ptr<XML_ParserStruct> xml_parser_;
  std::vector<LogBuilder> jvms_;
  std::size_t line_number_ = 0;
  Pause pause_;
  std::string cause_;
  bool is_in_pause_ = false;
  bool is_concurrent_cycle_end_ = false;
  float* pending_used_mb_ = nullptr;  // the member of pause_ that the next mem-info element sets
};

}  // namespace tessera::lab
