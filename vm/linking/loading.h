// Finding and defining classes (JVMS 5.3).
#pragma once

#include "vm/runtime/loader.h"
#include "vm/runtime/upcalls.h"

namespace tessera::vm {

// Resolves a field descriptor or "V" through the loader of `context`.
Class* load_descriptor_class(Thread& thread, Class* context, std::string_view descriptor);
// The class or array class that `loader` has already recorded under `name`, or null. Reaches no safepoint.
Class* find_loaded_class(const Loader& loader, std::string_view name);

struct ClassDefinition {
  std::string_view name;  // if empty, the name in the class file is accepted
  Bytes bytes;
  Handle protection_domain{};
  std::string_view source{};

  // For Lookup.defineHiddenClass.
  bool is_hidden = false;
  bool shares_loader_lifetime = true;
  bool has_vm_annotations = false;
  Class* nest_host = nullptr;
  Handle class_data{};
};

// No root refers to a new weak hidden class: create a Local for its mirror before the next safepoint.
Class* define_class(Thread& thread, Loader& loader, const ClassDefinition& definition);

// The first step of VM startup: loads Object, Class, the primitive types and their arrays.
void load_primordial_classes(Thread& thread);

}  // namespace tessera::vm
