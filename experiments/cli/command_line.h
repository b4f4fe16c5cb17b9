// Parses tessera-lab's arguments and prints --help.
#pragma once

#include "experiments/plan/experiment.h"

namespace tessera::lab {

struct CommandLine {
  std::string command;  // empty if the arguments requested help, which has been printed
  std::string command_text;
  StringList operands;
  ExperimentOptions experiment_options;  // includes the program arguments after --

  fs::path output_directory;
  bool dry_run = false;
  bool retry_failed = false;
  bool json = false;
  bool exports_charts = false;
};

CommandLine read_command_line(const StringList& arguments);

}  // namespace tessera::lab
