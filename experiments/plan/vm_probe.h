// Queries a VM for its version, flags and collectors, and for the final flag values under a command line.
#pragma once

#include "experiments/plan/plan.h"

namespace tessera::lab {

struct FlagInfo {
  std::string value;
  bool is_boolean = false;
  std::string unlock_option;  // the option that must precede the flag, if any
};

struct FlagListing {
  std::map<std::string, FlagInfo> flags;
  std::string startup_error;  // the VM's error message, if it did not start
  StringList warnings;        // such as that it ignores a flag

  // Each Use<Name>GC flag, by the collector's short name: g1, cms, zgc.
  std::map<std::string, std::string> get_collector_flags() const;
  std::string get_selected_collector() const;
  // Whether a warning says that the VM ignores the flag or that it has no effect.
  bool ignores_flag(const std::string& name) const;
};

// Converts an alias such as UseG1GC to the collector's short name.
std::string normalize_collector_name(std::string_view alias);

// Throws if the command is not a Java VM.
Vm identify_vm(const NameValue& specified, const fs::path& directory);
// The final flag values after the VM has applied `options`, the environment and its ergonomics.
FlagListing list_flags(const Vm& vm, const StringList& options, const fs::path& directory);

}  // namespace tessera::lab
