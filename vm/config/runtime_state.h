// The global state of a running VM.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "gc/heap/heap.h"
#include "gc/roots/root_table.h"

namespace tessera::vm {

struct AssertionRule {
  std::string name;  // dotted: a class, or a package with its subpackages
  bool is_package;
  bool is_enabled;
};

// From the command line. The flags are in vm_flags.h.
struct Settings {
  std::string java_home;
  std::vector<std::string> arguments;  // the VM's own, as RuntimeMXBean reports them
  std::vector<std::pair<std::string, std::string>> properties;
  std::vector<AssertionRule> assertion_rules;  // the last matching rule takes precedence
  bool enable_user_assertions = false;
  bool enable_system_assertions = false;
  bool enable_preview = false;
  std::vector<std::string> boot_class_path;                         // -Xbootclasspath/a
  std::vector<std::pair<std::string, std::string>> module_patches;  // a module and one directory or jar
};

struct Runtime {
  Settings settings;
  gc::Heap* heap = nullptr;
  gc::RootTable* strong_roots = nullptr;
  gc::RootTable* weak_roots = nullptr;      // read a slot through gc::load_weak
  gc::RootTable* anchored_roots = nullptr;  // see Metaspace
  void* java_library = nullptr;             // the JDK's libjava, opened by the VM
  std::int64_t start_epoch_ms = 0;
  bool is_booted = false;
};

// Never destroyed: daemon threads run on while the process exits.
extern Runtime& runtime;

}  // namespace tessera::vm
