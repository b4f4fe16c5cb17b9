// The system properties that the VM supplies. libjava adds those of the system, the user and the locale.
#include <algorithm>
#include <cstdlib>
#include <format>
#include <string>
#include <utility>

#include "gc/flags/options.h"
#include "vm/boot/options.h"
#include "vm/config/vm_flags.h"
#include "vm/jit/driver/jit.h"

namespace tessera::vm {
namespace {

std::string get_execution_mode() {
  if (jit::is_enabled()) return *flags::UseInterpreter ? "mixed mode" : "compiled mode";
  return *flags::UseCompiler ? "interpreted mode, built without a JIT compiler" : "interpreted mode";
}

std::string get_default_library_path() {
  const char* inherited_path = std::getenv("LD_LIBRARY_PATH");
  std::string path = inherited_path != nullptr && *inherited_path != '\0' ? std::string(inherited_path) + ':' : "";
  return path + "/usr/java/packages/lib:/usr/lib/" TESSERA_MULTIARCH "/jni:/lib/" TESSERA_MULTIARCH
                ":/usr/lib/" TESSERA_MULTIARCH ":/usr/lib/jni:/lib:/usr/lib";
}

auto find_property(Settings& settings, std::string_view name) {
  return std::ranges::find_if(settings.properties, [&](const auto& property) { return property.first == name; });
}

// Returns the property's value, which is the user's if a -D option set it.
std::string& add_default_property(Settings& settings, std::string_view name, const std::string& value) {
  const auto existing = find_property(settings, name);
  return existing != settings.properties.end() ? existing->second
                                               : settings.properties.emplace_back(name, value).second;
}

// Overrides a -D option. If `value` is empty, the property is absent.
void add_read_only_property(Settings& settings, std::string_view name, const std::string& value) {
  if (const auto existing = find_property(settings, name); existing != settings.properties.end()) {
    if (existing->second != value)
      gc::print_warning(std::format("-D{} has no effect: the VM sets this property", name));
    settings.properties.erase(existing);
  }
  if (!value.empty()) settings.properties.emplace_back(name, value);
}

}  // namespace

void add_vm_properties(Settings& settings) {
  settings.java_home = add_default_property(settings, "java.home", TESSERA_JDK);
  // The JDK's own libraries are always searched first; -Dsun.boot.library.path appends to them.
  const std::string jdk_libraries = settings.java_home + "/lib";
  std::string& boot_library_path = add_default_property(settings, "sun.boot.library.path", jdk_libraries);
  if (boot_library_path != jdk_libraries) boot_library_path.insert(0, jdk_libraries + ':');
  add_default_property(settings, "java.library.path", get_default_library_path());
  add_default_property(settings, "java.class.path", "");
  if (flags::AutoBoxCacheMax.is_set()) {
    add_read_only_property(settings, "java.lang.Integer.IntegerCache.high", flags::AutoBoxCacheMax.format_value());
  }

  std::string appended_class_path;
  for (const std::string& entry : settings.boot_class_path)
    appended_class_path += (appended_class_path.empty() ? "" : ":") + entry;
  const std::pair<std::string_view, std::string> read_only_properties[] = {
      {"java.vm.name", "Tessera 64-Bit VM"},
      {"java.vm.version", TESSERA_VERSION},
      {"java.vm.vendor", "Tessera"},
      {"java.vm.info", get_execution_mode()},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", "17"},
      {"jdk.debug", "release"},
      {"sun.management.compiler", jit::is_enabled() ? "Tessera JIT" : ""},  // without it, no CompilationMXBean
      {"sun.nio.MaxDirectMemorySize",
       flags::MaxDirectMemorySize.is_set() ? flags::MaxDirectMemorySize.format_value() : ""},
      {"jdk.boot.class.path.append", appended_class_path},
  };
  for (const auto& [name, value] : read_only_properties) add_read_only_property(settings, name, value);
}

}  // namespace tessera::vm
