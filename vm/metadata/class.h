// A loaded class, interface, array class or primitive type. It lives in its metaspace and never moves.
#pragma once

#include <atomic>

#include "gc/object/layout.h"
#include "vm/metadata/field.h"
#include "vm/metadata/method.h"

namespace tessera::vm {

class Loader;
class Metaspace;
class Thread;
struct Module;

enum class ClassState : std::uint8_t { kLoaded, kLinked, kInitializing, kFailed, kInitialized };

// How a class implements one interface. An entry is null until a call has selected it: see select_method.
struct Itable {
  Class* interface;
  std::atomic<Method*>* methods;
};

// A shortcut past the search of the itables, for compiled calls that see many classes. The first call that is found
// here keeps the entry for good.
struct InterfaceCall {
  static constexpr unsigned kEntries = 16;
  static unsigned entry_for(const Method& resolved) { return resolved.signature_hash % kEntries; }

  std::atomic<const Method*> resolved;  // set last
  std::atomic<Method*> selected;
};

struct Class {
  static constexpr unsigned kDisplaySize = 8;

  // display[n] is the superclass at depth n, or null. Interfaces, arrays of references and classes deeper than the
  // display have depth == kDisplaySize, which indexes a spare null entry, and take the slow subtype test.
  Class* display[kDisplaySize + 1];
  std::uint32_t depth;
  ClassId id;                 // none for a primitive type
  std::span<Method*> vtable;  // set, like itables, when the class is defined
  std::span<Itable> itables;  // one for every interface, inherited ones too
  Ref* mirror_slot;
  std::uint32_t instance_bytes;
  std::atomic<ClassState> state;
  InterfaceCall interface_calls[InterfaceCall::kEntries];

  std::string_view name;  // "java/lang/String", "[I" or "int"; a hidden class's ends in "+0x" and a number
  Loader* loader;
  Metaspace* metaspace;
  Module* module;  // null in a loader's unnamed module
  Class* super;    // Object for interfaces and arrays
  std::span<Class*> interfaces;
  std::span<Field> fields;  // the declared ones, then those that the VM injects
  std::span<Method> methods;
  ConstantPool pool;
  Attributes attributes;
  Attributes* field_attributes;  // for each declared field; null if none of them has any

  Class* component;  // of an array class
  std::atomic<Class*> array_class;
  std::atomic<Class*> nest_host;  // null until asked for: see nest_host_of
  Thread* initializer;            // guarded by the initialization lock
  Ref* initialization_error;

  std::uint32_t fields_end;  // where a subclass's fields may start
  std::uint16_t declared_field_count;
  std::atomic<std::int32_t> modifiers_plus_one;  // 0 until Class.getModifiers is asked
  std::uint16_t major_version;
  std::uint16_t this_index;  // its own entry in the constant pool
  AccessFlags flags;
  Type type;  // kRef unless it is a primitive type
  gc::ReferenceKind reference_kind;
  bool is_hidden : 1;
  bool is_record : 1;
  bool is_cloneable : 1;
  bool has_finalizer : 1;
  bool declares_default_methods : 1;
  bool is_magic_accessor : 1;  // made by reflection: exempt from verification and access checks

  bool is_interface() const { return flags.has(AccessFlags::kInterface); }
  bool is_array() const { return component != nullptr; }
  bool is_primitive() const { return type != Type::kRef; }
  bool is_initialized() const { return state.load(std::memory_order_acquire) == ClassState::kInitialized; }
  Ref mirror() const { return *mirror_slot; }
  std::span<Field> declared_fields() const { return fields.first(declared_field_count); }

  bool is_subtype_of(const Class* other) const {
    return display[other->depth] == other || (other->depth == kDisplaySize && is_secondary_subtype_of(other));
  }
  bool is_secondary_subtype_of(const Class* other) const;
  bool is_assignable_from(const Class* other) const {
    return this == other || (!is_primitive() && !other->is_primitive() && other->is_subtype_of(this));
  }

  // Declared by this class itself, or null. An empty descriptor matches any field.
  Method* find_method(std::string_view method_name, std::string_view descriptor) const;
  Field* find_field(std::string_view field_name, std::string_view descriptor = {}) const;

  const Class* element() const;  // an array's innermost component, else this
  std::string_view package() const;
  bool is_in_package_of(const Class& other) const;  // the same run-time package
  std::optional<Bytes> attribute(std::string_view wanted) const { return attributes.find(pool, wanted); }
  std::string_view source_file() const;  // empty if unknown
  std::string java_name() const;         // as Class.getName gives it
  std::string descriptor() const;
};

inline Class* class_of(ClassId id) { return static_cast<Class*>(gc::layout_of(id).host_class); }
inline Class* class_of(Ref object) { return class_of(object.class_id()); }
inline bool is_instance(Ref object, const Class* type) { return object && class_of(object)->is_subtype_of(type); }

// By Type; filled in by the first step of the boot.
inline constinit Class* primitive_classes[128]{};
inline Class* primitive_class(Type type) { return primitive_classes[static_cast<int>(type)]; }
inline Class* primitive_array_class(Type type) { return primitive_class(type)->array_class; }

}  // namespace tessera::vm
