#include "vm/linking/supertypes.h"

#include <algorithm>
#include <format>

#include "vm/linking/access.h"
#include "vm/linking/dispatch_tables.h"
#include "vm/linking/loading.h"
#include "vm/linking/recursion.h"
#include "vm/runtime/class_descriptions.h"
#include "vm/runtime/exceptions.h"
#include "vm/threads/thread.h"

namespace tessera::vm {
namespace {

// The stack of classes whose supertypes this thread is loading. A repeated class indicates circular inheritance.
class DerivationScope {
 public:
  DerivationScope(Thread& thread, const Class& type) : type_(type), outer_(innermost_) {
    for (const DerivationScope* scope = outer_; scope != nullptr; scope = scope->outer_) {
      if (scope->type_.loader == type.loader && scope->type_.name == type.name) {
        throw_java_exception(thread, "ClassCircularityError", type.name);
      }
    }
    check_recursion_depth(thread);
    innermost_ = this;
  }
  ~DerivationScope() { innermost_ = outer_; }

 private:
  static inline thread_local const DerivationScope* innermost_ = nullptr;
  const Class& type_;
  const DerivationScope* outer_;
};

bool is_permitted_subclass(const Class& supertype, const Class& type) {
  if (supertype.major_version < 61 || !supertype.find_attribute("PermittedSubclasses")) return true;
  return supertype.loader == type.loader && supertype.module == type.module &&
         (type.flags.is_public() || type.is_in_package_of(supertype)) &&
         is_class_listed(supertype, "PermittedSubclasses", type.name);
}

[[noreturn]] void throw_illegal_supertype(Thread& thread, const Class& type, std::string_view reason) {
  throw_java_exception(thread, "IncompatibleClassChangeError",
                       std::format("class {} {}", type.get_java_name(), reason));
}

void check_inheritance(Thread& thread, const Class& type, const Class& supertype) {
  if (supertype.flags.is_final()) {
    throw_illegal_supertype(thread, type, "cannot inherit from final class " + supertype.get_java_name());
  }
  if (!is_permitted_subclass(supertype, type)) {
    const char* verb = !supertype.is_interface() ? "inherit from" : type.is_interface() ? "extend" : "implement";
    throw_illegal_supertype(thread, type,
                            std::format("cannot {} sealed {} {}", verb,
                                        supertype.is_interface() ? "interface" : "class", supertype.get_java_name()));
  }
  check_supertype_access(thread, type, supertype);
}

void build_display(Class& type) {
  if (type.super != nullptr) {
    std::ranges::copy(type.super->display, type.display);
    type.depth = std::min(type.super->depth + 1, Class::kDisplaySize);
  }
  if (type.is_interface() || (type.is_array() && !type.component->is_primitive())) type.depth = Class::kDisplaySize;
  if (type.depth < Class::kDisplaySize) type.display[type.depth] = &type;
}

gc::ReferenceKind compute_reference_kind(const Class& type) {
  if (type.name == "java/lang/ref/SoftReference") return gc::ReferenceKind::kSoft;
  if (type.name == "java/lang/ref/WeakReference") return gc::ReferenceKind::kWeak;
  if (type.name == "java/lang/ref/FinalReference") return gc::ReferenceKind::kFinal;
  if (type.name == "java/lang/ref/PhantomReference") return gc::ReferenceKind::kPhantom;
  return type.super->reference_kind;
}

}  // namespace

void load_supertypes(Thread& thread, const ParsedClass& parsed, Arena& arena) {
  Class& type = *parsed.type;
  if (type.is_interface() && parsed.super_name != "java/lang/Object") {
    throw BadClassFile{"Interfaces must have java.lang.Object as superclass"};
  }
  DerivationScope derivation(thread, type);
  type.interfaces = arena.make_array<Class*>(parsed.interface_names.size());
  for (std::size_t index = 0; index < type.interfaces.size(); ++index) {
    Class* interface = load_class(thread, *type.loader, parsed.interface_names[index]);
    if (!interface->is_interface()) {
      throw_illegal_supertype(thread, type,
                              std::format("can not implement {}, because it is not an interface ({})",
                                          interface->get_java_name(), describe_origin(*interface)));
    }
    if (std::ranges::count(type.interfaces, interface) > 0) throw BadClassFile{"Duplicate interface name"};
    type.interfaces[index] = interface;
  }
  if (parsed.super_name.empty()) return;
  type.super = load_class(thread, *type.loader, parsed.super_name);
  if (type.super->is_interface()) {
    throw_illegal_supertype(thread, type, std::format("has interface {} as super class", type.super->get_java_name()));
  }
  check_inheritance(thread, type, *type.super);
  for (const Class* interface : type.interfaces) check_inheritance(thread, type, *interface);
}

void inherit_from_supertypes(Class& type, Arena& arena) {
  build_display(type);
  build_dispatch_tables(type, arena);
  if (type.super == nullptr) return;
  bool is_boot = type.loader->is_boot();
  type.reference_kind = is_boot ? compute_reference_kind(type) : type.super->reference_kind;
  type.is_magic_accessor =
      type.super->is_magic_accessor || (is_boot && type.name == "jdk/internal/reflect/MagicAccessorImpl");
  type.is_cloneable = std::ranges::any_of(
      type.itables, [](const Itable& itable) { return itable.interface->name == "java/lang/Cloneable"; });
  Method* finalizer = type.find_method("finalize", "()V");
  type.has_finalizer =
      finalizer != nullptr && !finalizer->is_static() ? finalizer->bytecode.size() != 1 : type.super->has_finalizer;
}

}  // namespace tessera::vm
