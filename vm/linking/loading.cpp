// Finding a class by name, through the boot class path or a loader's loadClass.
#include "vm/linking/loading.h"

#include "vm/concurrency/monitors.h"
#include "vm/linking/boot_class_path.h"
#include "vm/linking/loader_constraints.h"
#include "vm/linking/package_access.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> loader_parent{class_loader_class, "parent"};
constinit KnownField<Ref> loader_lock_map{class_loader_class, "parallelLockMap"};
constinit KnownMethod loader_load_class{class_loader_class, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"};

Class* load_boot_class(Thread& thread, std::string_view name) {
  std::optional<FoundClassFile> file = find_boot_class_file(name);
  if (!file) return nullptr;
  return define_class(thread, Loader::get_boot_loader(), {.name = name, .bytes = file->bytes, .source = file->source});
}

Class* call_load_class(Thread& thread, Loader& loader, std::string_view name) {
  Local object(thread, loader.get_object());
  if (is_reflection_loader(loader))
    return try_load_class(thread, Loader::get_or_create_loader(loader_parent.get_value(*object)), name);
  MonitorScope lock(thread, loader_lock_map.get_value(*object) ? Handle() : Handle(object));
  if (Class* loaded_class = loader.find_class(name)) return loaded_class;
  Local java_name(thread, new_string(thread, to_binary_name(name)));
  Local mirror(thread, loader_load_class(thread, object, java_name).get_ref());
  Class* type = get_mirrored_class(*mirror);
  if (type == nullptr || type->name != name || type->is_primitive() || type->is_hidden) return nullptr;
  if (type->loader != &loader && !type->metaspace->is_permanent()) loader.get_metaspace().keep_alive(thread, mirror);
  return record_constrained_class(thread, loader, type);
}

// Finds the element class of the array descriptor `name` with `find_element`, then applies `get_array_class` once per
// dimension.
template <class FindElement, class GetArrayClass>
Class* find_array_class(std::string_view name, FindElement find_element, GetArrayClass get_array_class) {
  if (!is_valid_field_descriptor(name)) return nullptr;
  std::size_t dimension_count = name.find_first_not_of('[');
  std::string_view element = name.substr(dimension_count);
  Class* type = element[0] == 'L' ? find_element(extract_class_name(element))
                                  : get_primitive_type_class(get_descriptor_type(element));
  for (; type != nullptr && dimension_count > 0; --dimension_count) type = get_array_class(type);
  return type;
}

}  // namespace

Class* try_load_class(Thread& thread, Loader& loader, std::string_view name) {
  if (name.starts_with('[')) {
    return find_array_class(
        name, [&](std::string_view element) { return try_load_class(thread, loader, element); },
        [&](Class* component) { return get_or_create_array_class(thread, component); });
  }
  if (Class* loaded_class = loader.find_class(name)) return loaded_class;
  if (!is_valid_class_name(name)) return nullptr;
  return loader.is_boot() ? load_boot_class(thread, name) : call_load_class(thread, loader, name);
}

Class* load_class(Thread& thread, Loader& loader, std::string_view name) {
  Class* type = nullptr;
  if (!try_run_action([&] { type = try_load_class(thread, loader, name); })) {
    if (!is_throwable_instance(thread.pending_exception, "ClassNotFoundException")) throw JavaThrow{};
  }
  if (type != nullptr) return type;
  Local cause(thread, thread.take_exception());
  throw_object(thread, new_throwable(thread, "NoClassDefFoundError", name, cause));
}

Class* load_descriptor_class(Thread& thread, Class* context, std::string_view descriptor) {
  if (get_descriptor_type(descriptor) != Type::kRef) return get_primitive_type_class(get_descriptor_type(descriptor));
  Class* type = load_class(thread, *context->loader, extract_class_name(descriptor));
  check_package_access(thread, *context->loader, context, *type);
  return type;
}

Class* find_loaded_class(const Loader& loader, std::string_view name) {
  if (!name.starts_with('[')) return loader.find_class(name);
  return find_array_class(
      name, [&](std::string_view element) { return loader.find_class(element); },
      [](Class* component) { return component->array_class.load(); });
}

}  // namespace tessera::vm
