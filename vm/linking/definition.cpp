// Creates classes from class files, for arrays, and for the primitive types.
//
// A class is built in its own arena, whose ownership passes to its metaspace only after all checks have succeeded.

#include <format>

#include "vm/binding/native.h"
#include "vm/config/runtime_state.h"
#include "vm/config/vm_flags.h"
#include "vm/linking/field_layout.h"
#include "vm/linking/loader_constraints.h"
#include "vm/linking/loading.h"
#include "vm/linking/mirrors.h"
#include "vm/linking/package_access.h"
#include "vm/linking/supertypes.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/class_descriptions.h"
#include "vm/runtime/compiler_upcalls.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/upcalls.h"

namespace tessera::vm {
namespace {

constinit KnownClass cloneable_class{"java/lang/Cloneable"};
constinit KnownClass serializable_class{"java/io/Serializable"};

bool can_make_mirrors = false;  // not until java.lang.Class is loaded
std::atomic<std::uint64_t> hidden_class_count;

// Adds `type` to `metaspace` and assigns its id. Afterwards it is unloaded with the metaspace.
void install_class(Thread& thread, Class& type, Arena& arena, Metaspace& metaspace, Handle mirror) {
  type.metaspace = &metaspace;
  metaspace.run_with_arena([&](Arena& metaspace_arena) { metaspace_arena.take_ownership(arena); });
  type.mirror_slot = metaspace.retain_object(thread, mirror);
  if (!register_class_layout(type)) throw_out_of_memory(thread, "Compressed class space");
  metaspace.add_class(&type);
}

void check_name(Thread& thread, const Class& type, const ClassDefinition& definition) {
  if (!definition.is_hidden && !definition.name.empty() && definition.name != type.name) {
    throw_java_exception(thread, "NoClassDefFoundError",
                         std::format("{} (wrong name: {})", definition.name, type.name));
  }
  if (type.name.starts_with("java/") && !type.loader->is_trusted()) {
    throw_java_exception(thread, "SecurityException",
                         std::format("Class loader (instance of): {} tried to load prohibited package name: {}",
                                     type.loader->format_name(), to_binary_name(type.get_package())));
  }
}

[[noreturn]] void throw_duplicate_definition(Thread& thread, const Loader& loader, const Class& existing_class) {
  throw_java_exception(thread, "LinkageError",
                       std::format("loader {} attempted duplicate {} definition for {}. ({})", loader.format_name(),
                                   describe_kind(existing_class), existing_class.get_java_name(),
                                   describe_origin_with_parent(existing_class)));
}

Class& derive_class(Thread& thread, Loader& loader, const ClassDefinition& definition, Arena& arena) {
  bool is_trusted = loader.is_boot() && !*flags::BytecodeVerificationLocal;
  ParsedClass parsed = parse_class_file(arena, definition.bytes,
                                        {.should_check_format = !is_trusted,
                                         .has_vm_annotations = loader.is_trusted() || definition.has_vm_annotations,
                                         .is_boot = loader.is_boot(),
                                         .is_preview_allowed = runtime.settings.enable_preview});
  Class& type = *parsed.type;
  type.loader = &loader;
  check_name(thread, type, definition);
  if (definition.is_hidden) {
    std::string_view base_name = definition.name.empty() ? type.name : definition.name;
    type.name = arena.copy_text(std::format("{}+0x{:016x}", base_name, ++hidden_class_count));
    type.is_hidden = true;
    type.nest_host = definition.nest_host;
  } else if (const Class* existing_class = loader.is_boot() ? nullptr : loader.find_class(type.name)) {
    throw_duplicate_definition(thread, loader, *existing_class);
  }
  type.module = define_package(loader, type.get_package());
  load_supertypes(thread, parsed, arena);
  for (const Class* interface : type.interfaces)
    check_package_access(thread, loader, definition.protection_domain, *interface);
  if (type.super != nullptr) check_package_access(thread, loader, definition.protection_domain, *type.super);
  inherit_from_supertypes(type, arena);
  lay_out_instance_fields(type);
  if (loader.is_boot()) NativeTable::bind_methods(type);
  for (Method& method : type.methods) method.entry = get_interpreted_entry(method);
  return type;
}

Class* make_primitive_class(Thread& thread, Type primitive) {
  Metaspace& metaspace = Loader::get_boot_loader().get_metaspace();
  Class& type = *metaspace.run_with_arena([](Arena& arena) { return arena.make_object<Class>(); });
  type.name = get_primitive_name(primitive);
  type.type = primitive;
  type.flags = {AccessFlags::kPublic | AccessFlags::kFinal | AccessFlags::kAbstract};
  type.loader = &Loader::get_boot_loader();
  type.metaspace = &metaspace;
  type.display[0] = &type;
  type.state = ClassState::kInitialized;
  type.mirror_slot = metaspace.add_slot(create_mirror(thread, type, {}, {}));
  return &type;
}

}  // namespace

Class* define_class(Thread& thread, Loader& loader, const ClassDefinition& definition) {
  // Estimates the metadata at twice the size of the class file.
  reserve_metaspace(thread, 2 * definition.bytes.size());
  Arena arena;
  Class* type = nullptr;
  try {
    type = &derive_class(thread, loader, definition, arena);
  } catch (const BadClassFile& error) {
    throw_java_exception(
        thread, error.error_class,
        definition.name.empty() || to_binary_name(error.message).contains(to_binary_name(definition.name))
            ? error.message
            : std::format("{} in class file {}", error.message, definition.name));
  }

  Local mirror(thread);
  if (can_make_mirrors)
    mirror.set_value(create_mirror(thread, *type, definition.protection_domain, definition.class_data));
  Metaspace& metaspace = definition.shares_loader_lifetime ? loader.get_metaspace() : make_hidden_class_metaspace();
  if (!definition.shares_loader_lifetime) metaspace.set_anchor(*mirror);
  install_class(thread, *type, arena, metaspace, mirror);
  if (Class* host = definition.nest_host; host != nullptr && !host->metaspace->is_permanent()) {
    metaspace.keep_alive(thread, Handle(host->mirror_slot));
  }
  jit::notify_class_defined(thread, type);

  // Threads may race to load a boot class; all use the first class that is recorded.
  Class* recorded_class = type->is_hidden ? type : record_constrained_class(thread, loader, type);
  if (recorded_class == type) {
    record_class_load(*type, definition.source);
  } else if (!loader.is_boot()) {
    throw_duplicate_definition(thread, loader, *recorded_class);
  }
  return recorded_class;
}

Class* get_or_create_array_class(Thread& thread, Class* component) {
  Class* existing_class = component->array_class.load(std::memory_order_acquire);
  if (existing_class != nullptr) return existing_class;
  if (component->type == Type::kVoid || component->name.find_first_not_of('[') >= kMaxDimensions) {
    throw_java_exception(thread, "IllegalArgumentException");
  }
  Arena arena;
  Class& type = *arena.make_object<Class>();
  type.name = arena.copy_text('[' + component->get_descriptor());
  type.type = Type::kRef;
  type.component = component;
  type.flags.bits = (component->flags.bits & AccessFlags::kPublic) | AccessFlags::kFinal | AccessFlags::kAbstract;
  type.loader = component->loader;
  type.module = component->module;
  type.state = ClassState::kInitialized;
  type.super = object_class.get_class(thread);
  type.interfaces =
      arena.copy_range(std::array{cloneable_class.get_class(thread), serializable_class.get_class(thread)});
  inherit_from_supertypes(type, arena);
  Local protection_domain(thread, mirror_protection_domain.get_value(component->get_mirror()));
  Local mirror(thread, create_mirror(thread, type, protection_domain, {}));
  install_class(thread, type, arena, *component->metaspace, mirror);
  return component->array_class.compare_exchange_strong(existing_class, &type) ? &type : existing_class;
}

void load_primordial_classes(Thread& thread) {
  class_class.get_class(thread);
  can_make_mirrors = true;
  for (Class* type : list_loaded_classes())
    type->metaspace->store_root(type->mirror_slot, create_mirror(thread, *type, {}, {}));
  primitive_classes[static_cast<int>(Type::kVoid)] = make_primitive_class(thread, Type::kVoid);
  for (Type primitive : kPrimitiveTypes) {
    Class* type = primitive_classes[static_cast<int>(primitive)] = make_primitive_class(thread, primitive);
    get_or_create_array_class(thread, type);
  }
}

}  // namespace tessera::vm
