#include "vm/linking/dispatch_tables.h"

#include <algorithm>
#include <format>
#include <utility>
#include <vector>

#include "vm/metadata/arena.h"

namespace tessera::vm {
namespace {

bool can_override_directly(const Class& type, const Method& inherited) {
  return !inherited.flags.is_package_private() || inherited.holder->is_in_package_of(type);
}

// Whether `type` may override the method that any of its superclasses has in its vtable at `index`.
bool can_override(const Class& type, std::size_t index) {
  for (const Class* ancestor = type.super; ancestor != nullptr && index < ancestor->vtable.size();
       ancestor = ancestor->super) {
    if (can_override_directly(type, *ancestor->vtable[index])) return true;
  }
  return false;
}

void check_not_final(const Method& method, const Method& overridden) {
  if (!overridden.flags.is_final() || !can_override_directly(*method.holder, overridden)) return;
  throw BadClassFile{std::format("class {} overrides final method {}.{}{}", method.holder->get_java_name(),
                                 overridden.holder->get_java_name(), method.name, method.descriptor),
                     "IncompatibleClassChangeError"};
}

void build_vtable(Class& type, Arena& arena) {
  std::span<Method*> inherited = type.super != nullptr ? type.super->vtable : std::span<Method*>();
  std::vector<Method*> vtable(inherited.begin(), inherited.end());
  for (Method& method : type.methods) {
    if (!is_virtual(method)) continue;
    std::int32_t vtable_index = Method::kNotDispatched;
    for (std::size_t index = 0; index < inherited.size(); ++index) {
      const Method& overridden = *inherited[index];
      if (!method.has_signature_of(overridden) || !can_override(type, index)) continue;
      check_not_final(method, overridden);
      vtable[index] = &method;
      // Fewer methods override a package-private method than a public one, so the two cannot share an index.
      bool can_share_index = !method.flags.is_package_private() ||
                             (overridden.flags.is_package_private() && can_override_directly(type, overridden) &&
                              std::cmp_equal(overridden.dispatch_index, index));
      if (can_share_index) vtable_index = static_cast<std::int32_t>(index);
    }
    // A final method takes an entry too, so that the check above finds it.
    if (vtable_index == Method::kNotDispatched && !type.flags.is_final()) {
      vtable_index = static_cast<std::int32_t>(vtable.size());
      vtable.push_back(&method);
    }
    if (!method.flags.is_final() && !type.flags.is_final()) method.dispatch_index = vtable_index;
  }
  type.vtable = std::ranges::equal(vtable, inherited) ? inherited : arena.copy_range(vtable);
}

void build_itables(Class& type, Arena& arena) {
  std::vector<Itable> itables;
  // The itables of one supertype are distinct, so only those of the preceding supertypes can repeat them.
  auto add_supertype_interfaces = [&](Class* supertype) {
    const auto preceding_count = std::ssize(itables);
    auto add_interface = [&](Class* interface) {
      if (std::ranges::contains(itables.begin(), itables.begin() + preceding_count, interface, &Itable::interface))
        return;
      std::size_t entry_count = type.is_interface() ? 0 : interface->methods.size();
      itables.push_back({interface, arena.make_array<std::atomic<Method*>>(entry_count).data()});
    };
    if (supertype->is_interface()) add_interface(supertype);
    for (const Itable& inherited : supertype->itables) add_interface(inherited.interface);
  };
  for (Class* interface : type.interfaces) add_supertype_interfaces(interface);
  if (type.super != nullptr) add_supertype_interfaces(type.super);
  type.itables = arena.copy_range(itables);
}

}  // namespace

void build_dispatch_tables(Class& type, Arena& arena) {
  if (type.is_interface()) {
    type.vtable = type.super->vtable;
    for (Method& method : type.methods) {
      if (!is_virtual(method)) continue;
      method.dispatch_index = static_cast<std::int32_t>(&method - type.methods.data());
      for (const Method* inherited : type.vtable) {
        if (method.has_signature_of(*inherited)) check_not_final(method, *inherited);
      }
    }
  } else {
    build_vtable(type, arena);
  }
  build_itables(type, arena);
}

}  // namespace tessera::vm
