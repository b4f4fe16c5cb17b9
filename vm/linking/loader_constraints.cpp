#include "vm/linking/loader_constraints.h"

#include <algorithm>
#include <format>
#include <unordered_set>

#include "base/mutex.h"
#include "vm/linking/dispatch.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/class_descriptions.h"
#include "vm/runtime/exceptions.h"

namespace tessera::vm {
namespace {

// Loaders that must resolve one name to the same class.
using LoaderGroup = std::unordered_set<const Loader*>;

struct Constraints {
  base::Mutex<base::LockRank::kLoaderConstraints> mutex;
  std::unordered_map<std::string, std::vector<LoaderGroup>> by_name;
  std::unordered_map<const Loader*, std::vector<std::string>> names_by_loader;
};

Constraints& constraints = *new Constraints;

// Only the boot and platform loaders may define these classes, so every loader resolves them identically.
bool is_exempt_from_constraints(std::string_view name) { return name.starts_with("java/"); }

const Class* find_constrained_class(const LoaderGroup& group, std::string_view name) {
  for (const Loader* loader : group) {
    if (const Class* type = loader->find_class(name)) return type;
  }
  return nullptr;
}

std::size_t find_or_add_group(std::vector<LoaderGroup>& groups, const Loader& loader, std::string_view name) {
  auto it = std::ranges::find_if(groups, [&](const LoaderGroup& group) { return group.contains(&loader); });
  if (it != groups.end()) return it - groups.begin();
  groups.push_back({&loader});
  constraints.names_by_loader[&loader].emplace_back(name);
  return groups.size() - 1;
}

bool impose_constraint(const Loader& first, const Loader& second, std::string_view name) {
  std::lock_guard guard(constraints.mutex);
  if (const Class *first_class = first.find_class(name), *second_class = second.find_class(name);
      first_class != nullptr && second_class != nullptr) {
    return first_class == second_class;
  }
  std::vector<LoaderGroup>& groups = constraints.by_name[std::string(name)];
  std::size_t target_index = find_or_add_group(groups, first, name);
  std::size_t source_index = find_or_add_group(groups, second, name);
  if (target_index == source_index) return true;
  const Class* first_class = find_constrained_class(groups[target_index], name);
  const Class* second_class = find_constrained_class(groups[source_index], name);
  if (first_class != nullptr && second_class != nullptr && first_class != second_class) return false;
  if (groups[target_index].size() < groups[source_index].size()) std::swap(target_index, source_index);
  groups[target_index].merge(groups[source_index]);
  groups.erase(groups.begin() + static_cast<std::ptrdiff_t>(source_index));
  return true;
}

// The name of the first class or array class in `descriptor` whose element class needs a constraint and has a name that
// satisfies `predicate`, or an empty string.
template <class Predicate>
std::string_view find_constrained_name(std::string_view descriptor, Predicate predicate) {
  std::string_view result;
  auto visit_type = [&](std::string_view type) {
    std::string_view element = type.substr(type.find_first_not_of('['));
    if (!result.empty() || element[0] != 'L' || is_exempt_from_constraints(extract_class_name(element))) return;
    if (predicate(extract_class_name(element))) result = extract_class_name(type);
  };
  visit_type(descriptor[0] == '(' ? for_each_parameter(descriptor, visit_type) : descriptor);
  return result;
}

// Constrains each class in `descriptor`. Returns the binary name of one that the loaders of `first` and `second`
// already resolve differently, or an empty string.
std::string impose_descriptor_constraints(const Class& first, const Class& second, std::string_view descriptor) {
  if (first.loader == second.loader) return {};
  return to_binary_name(find_constrained_name(
      descriptor, [&](std::string_view name) { return !impose_constraint(*first.loader, *second.loader, name); }));
}

[[noreturn]] void throw_violation(Thread& thread, std::string_view description, const Class& first,
                                  const Class& second) {
  throw_java_exception(thread, "LinkageError",
                       std::format("loader constraint violation{} ({}; {})", description,
                                   describe_origin_with_parent(first), describe_origin_with_parent(second)));
}

void impose_override_constraints(Thread& thread, const Class& type, const Method& method, const Class& superclass) {
  std::string name = impose_descriptor_constraints(type, superclass, method.descriptor);
  if (name.empty()) return;
  throw_violation(thread,
                  std::format(" for class {0}: when selecting overriding method '{1}' the class loader {2} of the "
                              "selected method's type {0}, and the class loader {3} for its super type {4} have "
                              "different Class objects for the type {5} used in the signature",
                              type.get_java_name(), method.format_name(), type.loader->format_name(),
                              superclass.loader->format_name(), superclass.get_java_name(), name),
                  type, superclass);
}

void impose_implementation_constraints(Thread& thread, const Class& type, const Method& interface_method) {
  if (is_statically_bound(interface_method) ||
      find_constrained_name(interface_method.descriptor, [](std::string_view) { return true; }).empty()) {
    return;
  }
  const Method* selected = find_implementation(type, interface_method);
  if (selected == nullptr) return;
  const Class& interface = *interface_method.holder;
  const Class& holder = *selected->holder;
  std::string name = impose_descriptor_constraints(holder, interface, interface_method.descriptor);
  if (name.empty()) return;
  throw_violation(thread,
                  std::format(" in interface itable initialization for class {}: when selecting method '{}' the class "
                              "loader {} for super interface {}, and the class loader {} of the selected method's {}, "
                              "{} have different Class objects for the type {} used in the signature",
                              type.get_java_name(), interface_method.format_name(), interface.loader->format_name(),
                              interface.get_java_name(), holder.loader->format_name(), describe_kind(holder),
                              holder.get_java_name(), name),
                  interface, holder);
}

// Ignores Object, whose descriptors need no constraints.
bool has_supertype_of_other_loader(const Class& type) {
  for (const Class* superclass = &type; superclass->super != nullptr; superclass = superclass->super) {
    if (superclass->loader != type.loader) return true;
  }
  return std::ranges::any_of(type.itables,
                             [&](const Itable& itable) { return itable.interface->loader != type.loader; });
}

}  // namespace

void impose_field_constraints(Thread& thread, const Class& referrer, const Field& field) {
  const Class& holder = *field.holder;
  std::string name = impose_descriptor_constraints(referrer, holder, field.descriptor);
  if (name.empty()) return;
  throw_violation(thread,
                  std::format(": when resolving field \"{0}\" of type {1}, the class loader {2} of the current class, "
                              "{3}, and the class loader {4} for the field's defining {5}, {6}, have different Class "
                              "objects for type {1}",
                              field.name, name, referrer.loader->format_name(), referrer.get_java_name(),
                              holder.loader->format_name(), describe_kind(holder), holder.get_java_name()),
                  referrer, holder);
}

void impose_method_constraints(Thread& thread, const Class& referrer, const Class& owner, const Method& method) {
  const Class& holder = *method.holder;
  std::string name = impose_descriptor_constraints(referrer, holder, method.descriptor);
  if (name.empty()) return;
  throw_violation(thread,
                  std::format(": when resolving {} '{}' the class loader {} of the current class, {}, and the class "
                              "loader {} for the method's defining class, {}, have different Class objects for the "
                              "type {} used in the signature",
                              owner.is_interface() ? "interface method" : "method",
                              format_method(owner.name, method.name, method.descriptor), referrer.loader->format_name(),
                              referrer.name, holder.loader->format_name(), holder.name, to_internal_name(name)),
                  referrer, holder);
}

void impose_dispatch_constraints(Thread& thread, const Class& type) {
  if (type.is_interface() || type.loader->is_boot() || !has_supertype_of_other_loader(type)) return;
  for (std::size_t index = 0; index < type.super->vtable.size(); ++index) {
    const Method& method = *type.vtable[index];
    if (method.holder == &type) impose_override_constraints(thread, type, method, *type.super->vtable[index]->holder);
  }
  for (const Itable& itable : type.itables) {
    for (const Method& interface_method : itable.interface->methods)
      impose_implementation_constraints(thread, type, interface_method);
  }
}

Class* record_constrained_class(Thread& thread, Loader& loader, Class* type) {
  if (is_exempt_from_constraints(type->name)) return loader.record_class(type);
  const Class* constrained_class = nullptr;
  {
    std::lock_guard guard(constraints.mutex);
    if (auto it = constraints.by_name.find(std::string(type->name)); it != constraints.by_name.end()) {
      for (const LoaderGroup& group : it->second) {
        if (group.contains(&loader)) constrained_class = find_constrained_class(group, type->name);
      }
    }
    if (constrained_class == nullptr || constrained_class == type || constrained_class == loader.find_class(type->name))
      return loader.record_class(type);
  }
  throw_java_exception(
      thread, "LinkageError",
      std::format("loader constraint violation: loader {} wants to load {} {}. A different {} with the same name "
                  "was previously loaded by {}. ({})",
                  loader.format_name(), describe_kind(*type), type->get_java_name(), describe_kind(*constrained_class),
                  constrained_class->loader->format_name(), describe_origin_with_parent(*constrained_class)));
}

void remove_loader_constraints(const Loader& loader) {
  std::lock_guard guard(constraints.mutex);
  auto names = constraints.names_by_loader.extract(&loader);
  if (names.empty()) return;
  for (const std::string& name : names.mapped()) {
    std::vector<LoaderGroup>& groups = constraints.by_name[name];
    for (LoaderGroup& group : groups) group.erase(&loader);
    std::erase_if(groups, [](const LoaderGroup& group) { return group.empty(); });
    if (groups.empty()) constraints.by_name.erase(name);
  }
}

}  // namespace tessera::vm
