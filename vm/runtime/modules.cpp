#include "vm/runtime/modules.h"

#include <algorithm>
#include <format>
#include <list>
#include <mutex>
#include <unordered_map>

#include "base/mutex.h"
#include "vm/config/runtime_state.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<Module*> module_record{module_class, "vmModule"};
constinit KnownField<Ref> module_loader{module_class, "loader"};
constinit KnownField<Ref> loader_unnamed_module{class_loader_class, "unnamedModule"};

constexpr std::uint64_t kAllUnnamedSerial = 0;

struct Package {
  Module* module;  // null in the unnamed module
  bool is_exported_to_all = false;
  std::unordered_set<std::uint64_t> export_target_serials;
};

struct LoaderModules {
  std::list<Module> modules;
  std::unordered_map<std::string, Package> packages;
  std::uint64_t unnamed_serial = kAllUnnamedSerial;  // assigned at first use
};

struct ModuleTable {
  base::Mutex<base::LockRank::kModules> mutex;
  std::unordered_map<const Loader*, LoaderModules> by_loader;
  std::uint64_t last_serial = kAllUnnamedSerial;
  std::atomic<Module*> java_base = nullptr;
  Ref* boot_unnamed_module = nullptr;

  Package* find_package(const Loader& loader, std::string_view package) {
    auto modules = by_loader.find(&loader);
    if (modules == by_loader.end()) return nullptr;
    auto it = modules->second.packages.find(std::string(package));
    return it != modules->second.packages.end() ? &it->second : nullptr;
  }

  // The serial of `module` or, if that is null, of the unnamed module of `loader`.
  std::uint64_t get_serial(const Module* module, const Loader& loader) {
    if (module != nullptr) return module->serial;
    std::uint64_t& serial = by_loader[&loader].unnamed_serial;
    if (serial == kAllUnnamedSerial) serial = ++last_serial;
    return serial;
  }
};

ModuleTable& table = *new ModuleTable;

Module* get_module_record(Ref object) { return object ? module_record.get_value(object) : nullptr; }

std::uint64_t get_object_serial(Ref object) {
  if (!object) return kAllUnnamedSerial;
  const Loader& loader = Loader::get_or_create_loader(module_loader.get_value(object));
  std::lock_guard guard(table.mutex);
  return table.get_serial(get_module_record(object), loader);
}

// Whether `serials` covers the module of `type`. The caller holds the lock.
bool includes_module(const std::unordered_set<std::uint64_t>& serials, const Class& type) {
  return (type.module == nullptr && serials.contains(kAllUnnamedSerial)) ||
         serials.contains(table.get_serial(type.module, *type.loader));
}

std::string describe_module(const Class& type) {
  if (type.module != nullptr) return "module " + type.module->name;
  Ref object = get_module_object(type);
  return std::format("unnamed module @0x{:x}", object ? get_identity_hash(Thread::get_current(), object) : 0);
}

void check_module_arguments(Thread& thread, const Module& module, const std::vector<std::string>& packages) {
  const Loader& loader = *module.loader;
  if (module.name == "java.base" && !loader.is_boot()) {
    throw_java_exception(thread, "IllegalArgumentException", "Class loader must be the boot class loader");
  }
  if (is_reflection_loader(loader)) {
    throw_java_exception(thread, "IllegalArgumentException", "Class loader is an invalid delegating class loader");
  }
  for (const std::string& package : packages) {
    if (loader.is_trusted() || (package != "java" && !package.starts_with("java/"))) continue;
    throw_java_exception(thread, "IllegalArgumentException",
                         std::format("Class loader (instance of): {} tried to define prohibited package name: {}",
                                     loader.format_name(), to_binary_name(package)));
  }
}

// The error message if the loader of `module` already defines its name or one of `packages`, or an empty string. The
// caller holds the lock.
std::string find_module_conflict(const Module& module, const std::vector<std::string>& packages) {
  if (std::ranges::contains(table.by_loader[module.loader].modules, module.name, &Module::name)) {
    return std::format("Module {} is already defined", module.name);
  }
  for (const std::string& package : packages) {
    if (const Package* existing = table.find_package(*module.loader, package)) {
      return std::format("Package {} for module {} is already in {} defined to the class loader", package, module.name,
                         existing->module != nullptr ? std::format("another module, {},", existing->module->name)
                                                     : "the unnamed module");
    }
  }
  return {};
}

// Assigns to java.base every class that was loaded before that module was defined.
void assign_early_classes(Module& java_base) {
  std::vector<Class*> early_classes = list_loaded_classes();
  for (Type type : kPrimitiveTypes) early_classes.push_back(get_primitive_type_class(type));
  early_classes.push_back(get_primitive_type_class(Type::kVoid));
  for (Class* type : early_classes) {
    type->module = &java_base;
    mirror_module.set_value(type->get_mirror(), *java_base.object);
  }
}

}  // namespace

void define_module(Thread& thread, Handle object, Module module_definition, const std::vector<std::string>& packages) {
  check_module_arguments(thread, module_definition, packages);
  module_definition.object = module_definition.loader->get_metaspace().retain_object(thread, object);
  std::unique_lock guard(table.mutex);
  if (std::string conflict = find_module_conflict(module_definition, packages); !conflict.empty()) {
    guard.unlock();
    throw_java_exception(thread, "IllegalStateException", conflict);
  }
  LoaderModules& loader_modules = table.by_loader[module_definition.loader];
  Module& module = loader_modules.modules.emplace_back(std::move(module_definition));
  module.serial = ++table.last_serial;
  loader_modules.packages.reserve(loader_modules.packages.size() + packages.size());
  for (const std::string& package : packages)
    loader_modules.packages.emplace(package, Package{&module, module.is_open, {}});
  module_record.set_value(object, &module);
  guard.unlock();
  if (module.loader->is_boot() && module.name == "java.base") {
    assign_early_classes(module);
    table.java_base = &module;
  }
}

void add_reads(Ref source_module, Ref target_module) {
  std::uint64_t serial = get_object_serial(target_module);
  std::lock_guard guard(table.mutex);
  if (Module* module = get_module_record(source_module)) module->read_serials.insert(serial);
}

void add_qualified_export(Ref source_module, const std::string& package, Ref target_module) {
  std::uint64_t serial = get_object_serial(target_module);
  std::lock_guard guard(table.mutex);
  Module* module = get_module_record(source_module);
  Package* package_entry = module != nullptr ? table.find_package(*module->loader, package) : nullptr;
  if (package_entry != nullptr) package_entry->export_target_serials.insert(serial);
}

void add_unqualified_export(Ref source_module, const std::string& package) {
  std::lock_guard guard(table.mutex);
  Module* module = get_module_record(source_module);
  Package* package_entry = module != nullptr ? table.find_package(*module->loader, package) : nullptr;
  if (package_entry != nullptr) package_entry->is_exported_to_all = true;
}

void set_boot_unnamed_module(Ref object) { table.boot_unnamed_module = runtime.strong_roots->add_root(object); }

Module* find_package_module(const Loader& loader, std::string_view package) {
  std::lock_guard guard(table.mutex);
  Package* package_entry = table.find_package(loader, package);
  return package_entry != nullptr ? package_entry->module : nullptr;
}

Module* define_package(const Loader& loader, std::string_view package) {
  // The early classes join java.base when it is defined.
  if (package.empty() || !is_java_base_defined()) return nullptr;
  std::lock_guard guard(table.mutex);
  return table.by_loader[&loader].packages.try_emplace(std::string(package)).first->second.module;
}

Ref get_module_object(const Class& type) {
  if (type.module != nullptr) return *type.module->object;
  if (!type.loader->is_boot()) return loader_unnamed_module.get_value(type.loader->get_object());
  return is_java_base_defined() && table.boot_unnamed_module != nullptr ? *table.boot_unnamed_module : Ref{};
}

bool is_java_base_defined() { return table.java_base != nullptr; }

std::string find_module_access_error(const Class& accessor, const Class& target) {
  if (accessor.module == target.module) return {};
  std::unique_lock guard(table.mutex);
  bool is_readable = accessor.module == nullptr || target.module == table.java_base ||
                     includes_module(accessor.module->read_serials, target);
  const Package* package =
      target.module != nullptr ? table.find_package(*target.loader, target.get_package()) : nullptr;
  bool is_exported =
      package == nullptr || package->is_exported_to_all || includes_module(package->export_target_serials, accessor);
  guard.unlock();
  if (is_readable && is_exported) return {};
  std::string accessor_module = describe_module(accessor);
  std::string target_module = describe_module(target);
  return std::format("class {} (in {}) cannot access class {} (in {}) because {}", accessor.get_java_name(),
                     accessor_module, target.get_java_name(), target_module,
                     is_readable ? std::format("{} does not export {} to {}", target_module,
                                               to_binary_name(target.get_package()), accessor_module)
                                 : std::format("{} does not read {}", accessor_module, target_module));
}

void remove_loader_modules(const Loader& loader) {
  std::lock_guard guard(table.mutex);
  table.by_loader.erase(&loader);
}

}  // namespace tessera::vm
