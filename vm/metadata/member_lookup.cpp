#include "vm/metadata/member_lookup.h"

#include <algorithm>
#include <vector>

namespace tessera::vm {

namespace {

Field* find_declared_field(const Class& type, NameAndType member) {
  Field* field = type.find_field(member.name, member.descriptor);
  return field != nullptr && field - type.fields.data() < type.declared_field_count ? field : nullptr;
}

}  // namespace

Field* look_up_field(Class* owner, NameAndType member) {
  for (const Class* type = owner; type != nullptr; type = type->super) {
    if (Field* field = find_declared_field(*type, member)) return field;
    for (const Class* interface : type->interfaces) {
      if (Field* field = find_declared_field(*interface, member)) return field;
      // The itables are in depth-first preorder, which is the order of the recursive search in JVMS 5.4.3.2.
      for (const Itable& itable : interface->itables) {
        if (Field* field = find_declared_field(*itable.interface, member)) return field;
      }
    }
  }
  return nullptr;
}

Method* look_up_non_polymorphic_method(Class* owner, NameAndType signature) {
  for (Class* type = owner; type != nullptr; type = type->super) {
    Method* method = type->find_method(signature.name, signature.descriptor);
    if (signature.name == "<init>") return method;
    bool requires_public = owner->is_interface() && type != owner;
    if (method != nullptr && (!requires_public || (method->flags.is_public() && !method->is_static()))) return method;
  }
  Method* selected = nullptr;
  for (Method* method : find_maximally_specific_methods(*owner, signature)) {
    if (selected == nullptr || !method->flags.is_abstract()) selected = method;
  }
  return selected;
}

std::vector<Method*> find_maximally_specific_methods(const Class& type, NameAndType member) {
  std::vector<Method*> candidates;
  for (const Itable& itable : type.itables) {
    Method* method = itable.interface->find_method(member.name, member.descriptor);
    if (method != nullptr && is_virtual(*method)) candidates.push_back(method);
  }
  std::vector<Method*> most_specific;
  for (Method* method : candidates) {
    auto is_more_specific = [&](Method* other) {
      return other != method && other->holder->is_subtype_of(method->holder);
    };
    if (std::ranges::none_of(candidates, is_more_specific)) most_specific.push_back(method);
  }
  return most_specific;
}

}  // namespace tessera::vm
