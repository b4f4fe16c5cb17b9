// The well-known boot classes, fields and methods, which the VM refers to by name. Declare one `constinit` where it is
// needed; it is looked up at first use, and its absence is fatal.
#pragma once

#include <array>
#include <atomic>

#include "vm/runtime/calls.h"
#include "vm/runtime/objects.h"

namespace tessera::vm {

class KnownClass {
 public:
  constexpr explicit KnownClass(const char* name) : name_(name) {}

  // Loading at first use may reach a safepoint.
  Class* get_class(Thread& thread) const {
    Class* type = type_.load(std::memory_order_acquire);
    return type != nullptr ? type : load_and_cache_class(thread);
  }
  Class* get_initialized_class(Thread& thread) const;
  // These two never load the class.
  Class* get_if_loaded() const {
    Class* type = type_.load(std::memory_order_acquire);
    return type != nullptr ? type : find_and_cache_class();
  }
  bool has_instance(Ref object) const { return get_if_loaded() != nullptr && is_instance(object, get_if_loaded()); }

 private:
  Class* load_and_cache_class(Thread& thread) const;
  Class* find_and_cache_class() const;

  const char* name_;
  mutable std::atomic<Class*> type_ = nullptr;
};

// The holder is loaded before any instance exists, so the look-up reaches no safepoint.
class KnownOffset {
 public:
  constexpr KnownOffset(const KnownClass& holder, const char* name) : holder_(holder), name_(name) {}

  std::uint32_t get_offset() const {
    std::uint32_t cached_offset = offset_.load(std::memory_order_relaxed);
    return cached_offset != 0 ? cached_offset : resolve_offset();
  }

 private:
  std::uint32_t resolve_offset() const;

  const KnownClass& holder_;
  const char* name_;
  mutable std::atomic<std::uint32_t> offset_ = 0;
};

// T is a Java primitive's C++ type, Ref, or a pointer kept in a long. A static's object is its class's mirror.
template <class T>
class KnownField : public KnownOffset {
 public:
  using KnownOffset::KnownOffset;

  T get_value(Ref object) const {
    if constexpr (std::is_same_v<T, Ref>) {
      return gc::load_ref(Thread::get_current(), object.get_slot(get_offset()));
    } else {
      return std::atomic_ref(object.get_field<T>(get_offset())).load(std::memory_order_acquire);
    }
  }

  void set_value(Ref object, T value) const {
    if constexpr (std::is_same_v<T, Ref>) {
      gc::store_ref(Thread::get_current(), object.get_slot(get_offset()), value);
    } else {
      std::atomic_ref(object.get_field<T>(get_offset())).store(value, std::memory_order_release);
    }
  }

  // The form to use when computing `value` may reach a safepoint.
  void set_value(Handle object, T value) const { set_value(*object, value); }
};

// Arguments are Handles, Class pointers (for their mirrors) and primitives: a raw Ref would not survive the
// initialization of the class.
class KnownMethod {
 public:
  constexpr KnownMethod(const KnownClass& holder, const char* name, const char* descriptor)
      : holder_(holder), name_(name), descriptor_(descriptor) {}

  Method* get_method(Thread& thread) const;  // initializes the class

  // A static or virtual call, or a constructor's on an existing object.
  template <class... Arguments>
  Value operator()(Thread& thread, const Arguments&... arguments) const {
    Method* method = get_method(thread);
    std::array<Value, sizeof...(arguments)> values{to_value(arguments)...};
    return method->is_static() ? call_method(thread, method, values) : call_virtual(thread, method, values);
  }

  // `new`, with this constructor.
  template <class... Arguments>
  Ref construct_object(Thread& thread, const Arguments&... arguments) const {
    Local object(thread, new_instance(thread, get_method(thread)->holder));
    (*this)(thread, object, arguments...);
    return *object;
  }

 private:
  static Value to_value(const Handle& object) { return *object; }
  static Value to_value(const Class* type) { return type != nullptr ? type->get_mirror() : Ref{}; }
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  static Value to_value(T value) {
    return value;
  }

  const KnownClass& holder_;
  const char* name_;
  const char* descriptor_;
  mutable std::atomic<Method*> method_ = nullptr;
};

// Members that several components use.
inline constinit KnownClass object_class{"java/lang/Object"};
inline constinit KnownClass class_class{"java/lang/Class"};
inline constinit KnownClass string_class{"java/lang/String"};
inline constinit KnownClass throwable_class{"java/lang/Throwable"};
inline constinit KnownClass thread_class{"java/lang/Thread"};
inline constinit KnownClass class_loader_class{"java/lang/ClassLoader"};
inline constinit KnownClass system_class{"java/lang/System"};
inline constinit KnownClass module_class{"java/lang/Module"};
inline constinit KnownField<Class*> mirror_class{class_class, "vmClass"};
inline constinit KnownField<Ref> mirror_module{class_class, "module"};
inline constinit KnownField<Ref> throwable_message{throwable_class, "detailMessage"};
inline constinit KnownField<Ref> thread_name{thread_class, "name"};

}  // namespace tessera::vm
