#include "vm/binding/native.h"

#include <unordered_map>

namespace tessera::vm {
namespace {

std::unordered_multimap<std::string_view, const NativeTable*>& get_native_registry() {
  static auto& tables = *new std::unordered_multimap<std::string_view, const NativeTable*>;
  return tables;
}

}  // namespace

// The entries are never freed: daemon threads still call them while the process exits.
NativeTable::NativeTable(std::string_view class_name, std::vector<Native> natives)
    : natives_(*new std::vector<Native>(std::move(natives))) {
  get_native_registry().emplace(class_name, this);
}

void NativeTable::bind_methods(Class& type) {
  auto [it, end] = get_native_registry().equal_range(type.name);
  for (; it != end; ++it) {
    for (Method& method : type.methods) {
      for (const Native& native : it->second->natives_) {
        if (native.name != method.name) continue;
        if (native.descriptor.empty() ? method.flags.is_native() : native.descriptor == method.descriptor) {
          method.builtin = &native;
        }
      }
    }
  }
}

}  // namespace tessera::vm
