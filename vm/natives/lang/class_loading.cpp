// Finding and defining classes: ClassLoader, BootLoader and Class.forName.
#include "vm/binding/native.h"
#include "vm/config/runtime_state.h"
#include "vm/linking/access.h"
#include "vm/linking/boot_class_path.h"
#include "vm/linking/initialization.h"
#include "vm/linking/loading.h"
#include "vm/linking/package_access.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/direct_buffers.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

// The flags of ClassLoader.defineClass0.
constexpr std::int32_t kNestmate = 1, kHidden = 2, kStrong = 4, kVmAnnotations = 8;

std::string to_utf8_or_empty(Ref string) { return string ? to_modified_utf8(string) : ""; }

// A name with a slash is not a binary name; the result is then empty, which matches no class.
std::string to_internal_class_name(Ref string) {
  std::string name = to_utf8_or_empty(string);
  return name.find('/') == std::string::npos ? to_internal_name(name) : "";
}

// The collector may move `array`, so the parser gets a copy.
std::vector<std::uint8_t> copy_bytes(Thread& thread, Ref array, std::int32_t offset, std::int32_t length) {
  require_non_null(thread, array);
  if (offset < 0 || length < 0 || length > array.get_length() - offset)
    throw_java_exception(thread, "ArrayIndexOutOfBoundsException");
  return {array.get_elements<std::uint8_t>() + offset, array.get_elements<std::uint8_t>() + offset + length};
}

Class* define_class_from_bytes(Thread& thread, Handle loader, Ref name, Bytes bytes, Handle domain, Ref source) {
  return define_class(thread, Loader::get_or_create_loader(*loader),
                      {to_internal_name(to_utf8_or_empty(name)), bytes, domain,
                       source ? to_modified_utf8(source) : "__JVM_DefineClass__"});
}

Class* define_class_from_array(Thread& thread, Handle loader, Ref name, Ref array, std::int32_t offset,
                               std::int32_t length, Handle domain, Ref source) {
  return define_class_from_bytes(thread, loader, name, copy_bytes(thread, array, offset, length), domain, source);
}

Class* define_class_from_buffer(Thread& thread, Handle loader, Ref name, Ref buffer, std::int32_t offset,
                                std::int32_t length, Handle domain, Ref source) {
  return define_class_from_bytes(
      thread, loader, name, Bytes(static_cast<const std::uint8_t*>(buffer_address.get_value(buffer)) + offset, length),
      domain, source);
}

Class* define_class_for_unsafe(Thread& thread, Ref, Ref name, Ref array, std::int32_t offset, std::int32_t length,
                               Handle loader, Handle domain) {
  return define_class_from_array(thread, loader, name, array, offset, length, domain, {});
}

Ref define_class_for_lookup(Thread& thread, Handle loader, Class* lookup, Ref name, Ref array, std::int32_t offset,
                            std::int32_t length, Handle domain, bool should_initialize, std::int32_t flags,
                            Handle class_data) {
  std::string class_name = to_internal_name(to_utf8_or_empty(name));
  std::vector<std::uint8_t> bytes = copy_bytes(thread, array, offset, length);
  std::string source = lookup->get_java_name();
  Class* type = define_class(thread, Loader::get_or_create_loader(*loader),
                             {.name = class_name,
                              .bytes = bytes,
                              .protection_domain = domain,
                              .source = source,
                              .is_hidden = (flags & kHidden) != 0,
                              .shares_loader_lifetime = (flags & kHidden) == 0 || (flags & kStrong) != 0,
                              .has_vm_annotations = (flags & kVmAnnotations) != 0,
                              .nest_host = (flags & kNestmate) != 0 ? resolve_nest_host(thread, lookup) : nullptr,
                              .class_data = class_data});
  Local mirror(thread, type->get_mirror());
  (should_initialize ? run_initialization : link_class)(thread, type);
  return *mirror;
}

Class* find_bootstrap_class(Thread& thread, Ref name) {
  return try_load_class(thread, Loader::get_boot_loader(), to_internal_class_name(name));
}

Class* find_loaded_class_by_name(Thread&, Ref self, Ref name) {
  return find_loaded_class(Loader::get_or_create_loader(self), to_internal_class_name(name));
}

const NativeTable kClassLoader{
    "java/lang/ClassLoader",
    {make_native<do_nothing>("registerNatives"), make_native<define_class_from_array>("defineClass1"),
     make_native<define_class_from_buffer>("defineClass2"), make_native<define_class_for_lookup>("defineClass0"),
     make_native<find_bootstrap_class>("findBootstrapClass"),
     make_native<find_loaded_class_by_name>("findLoadedClass0")}};

const NativeTable kUnsafe{"jdk/internal/misc/Unsafe", {make_native<define_class_for_unsafe>("defineClass0")}};

Class* load_class_by_name(Thread& thread, Handle name, bool should_initialize, Handle loader, Class* caller) {
  require_non_null(thread, *name);
  Class* type = try_load_class(thread, Loader::get_or_create_loader(*loader), to_internal_class_name(*name));
  if (type == nullptr)
    throw_java_exception(thread, "ClassNotFoundException", to_internal_name(to_modified_utf8(*name)));
  check_package_access(thread, Loader::get_or_create_loader(*loader), caller, *type);
  if (should_initialize) initialize_class(thread, type);
  return type;
}

Class* find_primitive_class_by_name(Ref name) {
  for (Type type : kPrimitiveTypes) {
    if (get_primitive_name(type) == get_string_bytes(name)) return get_primitive_type_class(type);
  }
  return get_primitive_type_class(Type::kVoid);
}

const NativeTable kClass{
    "java/lang/Class",
    {make_native<load_class_by_name>("forName0"), make_native<find_primitive_class_by_name>("getPrimitiveClass")}};

Ref get_system_package_names(Thread& thread) { return new_string_array(thread, list_boot_packages()); }

Ref get_system_package_location(Thread& thread, Ref name) {
  std::string location = find_boot_package_location(to_modified_utf8(name));
  return location.empty() ? Ref{} : new_string(thread, location);
}

const NativeTable kBootLoader{"jdk/internal/loader/BootLoader",
                              {make_native<get_system_package_names>("getSystemPackageNames"),
                               make_native<get_system_package_location>("getSystemPackageLocation"),
                               make_native<set_boot_unnamed_module>("setBootLoaderUnnamedModule0")}};

}  // namespace
}  // namespace tessera::vm
