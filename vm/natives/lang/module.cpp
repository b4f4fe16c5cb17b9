// java.lang.Module.
#include "vm/binding/native.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> module_name{module_class, "name"};
constinit KnownField<Ref> module_loader{module_class, "loader"};

std::string to_internal_package_name(Ref dotted_name) { return to_internal_name(to_modified_utf8(dotted_name)); }

void define_java_module(Thread& thread, Handle module, bool is_open, Ref version, Ref, Ref package_names) {
  Module description{};
  description.name = to_modified_utf8(module_name.get_value(*module));
  description.version = version ? to_modified_utf8(version) : "";
  description.loader = &Loader::get_or_create_loader(module_loader.get_value(*module));
  description.is_open = is_open;
  std::vector<std::string> packages(package_names ? package_names.get_length() : 0);
  for (std::size_t index = 0; index < packages.size(); ++index) {
    packages[index] = to_internal_package_name(load_element(thread, package_names, index));
  }
  define_module(thread, module, std::move(description), packages);
}

void export_to_module(Ref from, Ref package, Ref to) {
  add_qualified_export(from, to_internal_package_name(package), to);
}
void export_to_unnamed(Ref from, Ref package) { export_to_module(from, package, {}); }
void export_to_all(Ref from, Ref package) { add_unqualified_export(from, to_internal_package_name(package)); }

const NativeTable kModule{"java/lang/Module",
                          {make_native<define_java_module>("defineModule0"), make_native<add_reads>("addReads0"),
                           make_native<export_to_module>("addExports0"), make_native<export_to_all>("addExportsToAll0"),
                           make_native<export_to_unnamed>("addExportsToAllUnnamed0")}};

}  // namespace
}  // namespace tessera::vm
