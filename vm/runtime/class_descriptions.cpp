#include "vm/runtime/class_descriptions.h"

#include <format>

#include "vm/runtime/loader.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> loader_parent{class_loader_class, "parent"};

std::string describe_module_and_loader(const Class& type) {
  const Module* module = type.module;
  if (module == nullptr) return "unnamed module of loader " + type.loader->format_name();
  bool is_jdk_module =
      type.loader->is_trusted() && (module->name.starts_with("java.") || module->name.starts_with("jdk."));
  return std::format("module {}{} of loader {}", module->name,
                     is_jdk_module || module->version.empty() ? "" : "@" + module->version, type.loader->format_name());
}

}  // namespace

std::string describe_origin(const Class& type) {
  return std::format("{} is in {}", type.get_java_name(), describe_module_and_loader(type));
}

std::string_view describe_kind(const Class& type) {
  return type.is_interface() ? "interface" : type.flags.is_abstract() ? "abstract class" : "class";
}

std::string describe_origins(const Class& first, const Class& second) {
  if (first.loader != second.loader || first.module != second.module) {
    return describe_origin(first) + "; " + describe_origin(second);
  }
  return std::format("{} and {} are in {}", first.get_java_name(), second.get_java_name(),
                     describe_module_and_loader(first));
}

std::string describe_origin_with_parent(const Class& type) {
  if (type.loader->get_kind() != Loader::Kind::kUser) return describe_origin(type);
  return std::format("{}, parent loader {}", describe_origin(type),
                     Loader::get_or_create_loader(loader_parent.get_value(type.loader->get_object())).format_name());
}

}  // namespace tessera::vm
