// Named modules, their packages, readability and exports, for the access checks of linking. Reflection does its own
// checks in Java.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "vm/threads/handles.h"

namespace tessera::vm {

class Loader;
struct Class;

struct Module {
  std::string name;
  std::string version;
  Loader* loader;
  Ref* object;
  bool is_open;
  std::uint64_t serial;  // never reused, so that other modules may store it after this one is unloaded
  // By serial, with 0 for all unnamed modules. Guarded by the module lock.
  std::unordered_set<std::uint64_t> read_serials;
};

// Package names are in internal form. A null java.lang.Module denotes all unnamed modules. define_module throws
// IllegalArgumentException or IllegalStateException for a module that its loader may not define.
void define_module(Thread& thread, Handle object, Module module_definition, const std::vector<std::string>& packages);
void add_reads(Ref source_module, Ref target_module);
void add_qualified_export(Ref source_module, const std::string& package, Ref target_module);
void add_unqualified_export(Ref source_module, const std::string& package);
void set_boot_unnamed_module(Ref object);

// Null if the package is in the loader's unnamed module.
Module* find_package_module(const Loader& loader, std::string_view package);
// The same for a class that is being defined. A package of the unnamed module cannot join a named module afterwards.
Module* define_package(const Loader& loader, std::string_view package);
// The java.lang.Module of `type`; null early in VM startup.
Ref get_module_object(const Class& type);
bool is_java_base_defined();

// The reason why `accessor` may not access the public class `target`, or an empty string if it may.
std::string find_module_access_error(const Class& accessor, const Class& target);

// Called in a pause, when `loader` is unloaded.
void remove_loader_modules(const Loader& loader);

}  // namespace tessera::vm
