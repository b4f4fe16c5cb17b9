#include "vm/linking/access.h"

#include <expected>
#include <format>
#include <optional>

#include "vm/linking/loading.h"
#include "vm/linking/resolution.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/class_descriptions.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

// The validated host, or the reason why the NestHost attribute of `type` is invalid.
std::expected<Class*, std::string> find_nest_host(Thread& thread, Class* type) {
  std::optional<Bytes> attribute = type->find_attribute("NestHost");
  if (!attribute || type->major_version < 55 || type->is_hidden) return type;
  unsigned host_index = read_u2(attribute->data());
  Class* host = nullptr;
  if (!try_run_action([&] { host = resolve_class(thread, type, host_index); })) {
    if (is_throwable_instance(thread.pending_exception, "VirtualMachineError")) throw JavaThrow{};
    Ref error = thread.take_exception();
    Ref message = throwable_message.get_value(error);
    return std::unexpected(std::format("Nest host resolution of {} with host {} failed: {}{}", type->get_java_name(),
                                       type->pool.get_text(host_index), get_class_of(error)->get_java_name(),
                                       message ? ": " + to_modified_utf8(message) : ""));
  }
  const char* reason = host->is_array()                 ? "host is not an instance class"
                       : !host->is_in_package_of(*type) ? "types are in different packages"
                       : !is_class_listed(*host, "NestMembers", type->name)
                           ? "current type is not listed as a nest member"
                           : nullptr;
  if (reason == nullptr) return host;
  return std::unexpected(std::format("Type {} (loader: {}) is not a nest member of type {} (loader: {}): {}",
                                     type->get_java_name(), type->loader->format_name(), host->get_java_name(),
                                     host->loader->format_name(), reason));
}

// The suffix of an IllegalAccessError's message. Empty if the nest hosts of both classes are valid.
std::string describe_nest_errors(Thread& thread, Class& accessor, Class& holder) {
  std::string errors;
  for (Class* type : {&accessor, &holder}) {
    if (auto host = find_nest_host(thread, type); !host) errors += (errors.empty() ? "" : ", ") + host.error();
  }
  return errors.empty() ? errors : std::format(", ({})", errors);
}

bool is_subclass(const Class& type, const Class& superclass) {
  return &type == &superclass || (!superclass.is_interface() && type.is_subtype_of(&superclass));
}

bool can_access_member(Thread& thread, Class& accessor, const Class& owner, Class& holder, AccessFlags flags) {
  if (flags.is_public() || &accessor == &holder || accessor.is_magic_accessor) return true;
  if (flags.is_private()) return resolve_nest_host(thread, &accessor) == resolve_nest_host(thread, &holder);
  if (accessor.is_in_package_of(holder)) return true;
  return flags.is_protected() && is_subclass(accessor, holder) &&
         (flags.is_static() || is_subclass(accessor, owner) || is_subclass(owner, accessor));
}

[[noreturn]] void throw_inaccessible_member(Thread& thread, Class& accessor, Class& holder, AccessFlags flags,
                                            std::string_view member) {
  std::string nest_errors = flags.is_private() ? describe_nest_errors(thread, accessor, holder) : "";
  throw_java_exception(
      thread, "IllegalAccessError",
      std::format("class {} tried to access {}{}{}{} ({}){}", accessor.get_java_name(),
                  flags.is_abstract() ? "abstract " : "", flags.is_protected() ? "protected " : "",
                  flags.is_private() ? "private " : "", member, describe_origins(accessor, holder), nest_errors));
}

bool is_exempt_from_class_access(const Class& accessor, const Class& target) {
  return target.is_primitive() || accessor.is_magic_accessor || accessor.is_in_package_of(target);
}

}  // namespace

bool is_class_listed(const Class& type, std::string_view attribute_name, std::string_view name) {
  Bytes table = type.find_attribute(attribute_name).value_or(Bytes());
  for (std::size_t offset = 2; offset < table.size(); offset += 2) {
    if (type.pool.get_text(read_u2(&table[offset])) == name) return true;
  }
  return false;
}

void check_class_access(Thread& thread, const Class& accessor, const Class& target) {
  const Class& element = *target.get_element_class();
  if (is_exempt_from_class_access(accessor, element)) return;
  std::string error = element.flags.is_public()
                          ? find_module_access_error(accessor, element)
                          : std::format("failed to access class {} from class {} ({})", element.get_java_name(),
                                        accessor.get_java_name(), describe_origins(element, accessor));
  if (!error.empty()) throw_java_exception(thread, "IllegalAccessError", error);
}

void check_supertype_access(Thread& thread, const Class& type, const Class& supertype) {
  if (is_exempt_from_class_access(type, supertype) || is_reflection_loader(*type.loader)) return;
  bool is_interface = supertype.is_interface();
  if (!supertype.flags.is_public()) {
    const char* superclass_role = supertype.flags.is_abstract() ? "abstract superclass" : "superclass";
    throw_java_exception(thread, "IllegalAccessError",
                         std::format("class {} cannot access its {} {} ({})", type.get_java_name(),
                                     is_interface ? "superinterface" : superclass_role, supertype.get_java_name(),
                                     describe_origins(type, supertype)));
  }
  if (std::string error = find_module_access_error(type, supertype); !error.empty()) {
    throw_java_exception(
        thread, "IllegalAccessError",
        std::format("{} check failed: {}", is_interface ? "superinterface" : "superclass access", error));
  }
}

void check_field_access(Thread& thread, Class& accessor, const Class& owner, const Field& field) {
  if (can_access_member(thread, accessor, owner, *field.holder, field.flags)) return;
  throw_inaccessible_member(thread, accessor, *field.holder, field.flags,
                            std::format("field {}.{}", field.holder->get_java_name(), field.name));
}

void check_method_access(Thread& thread, Class& accessor, const Class& owner, const Method& method) {
  bool is_array_clone = owner.is_array() && method.name == "clone";
  if (is_array_clone || can_access_member(thread, accessor, owner, *method.holder, method.flags)) return;
  throw_inaccessible_member(thread, accessor, *method.holder, method.flags,
                            std::format("method '{}'", method.format_name()));
}

Class* resolve_nest_host(Thread& thread, Class* type) {
  Class* host = type->nest_host;
  if (host != nullptr) return host;
  Class* resolved_host = find_nest_host(thread, type).value_or(type);
  return type->nest_host.compare_exchange_strong(host, resolved_host) ? resolved_host : host;
}

}  // namespace tessera::vm
