// A method of a loaded class.
#pragma once

#include <atomic>

#include "vm/metadata/access_flags.h"
#include "vm/metadata/attributes.h"
#include "vm/metadata/packed_span.h"

namespace tessera::vm {

struct Class;
struct Code;
struct Instruction;
struct Native;

struct ExceptionHandler {
  std::uint16_t start_bci;
  std::uint16_t end_bci;
  std::uint16_t handler_bci;
  std::uint16_t catch_class_index;  // a constant pool index; 0 catches everything
};

// The five methods of MethodHandle that the VM implements for any descriptor.
enum class HandleIntrinsic : std::uint8_t {
  kNone,
  kInvokeBasic,
  kLinkToStatic,
  kLinkToSpecial,
  kLinkToVirtual,
  kLinkToInterface,
};

struct Method {
  static constexpr std::int32_t kNotDispatched = -1;

  // The first instruction of an interpreted call once the frame is pushed: a stub, the translated code, or the stub
  // that enters compiled code.
  std::atomic<const Instruction*> entry;
  // Owned by the JIT: the entry point for compiled callers, and its record of this method.
  std::atomic<const void*> compiled_entry;
  std::atomic<void*> jit_record;

  Class* holder;
  std::atomic<Code*> code;         // null until translated
  const Native* builtin;           // the VM's own implementation, if it has one
  std::atomic<void*> jni_binding;  // see vm/jni

  PackedSpan<const std::uint8_t> bytecode;  // if there is any, the line table follows it
  PackedSpan<ExceptionHandler> handlers;
  Attributes attributes;
  Attributes code_attributes;

  Symbol name;
  Symbol descriptor;
  Symbol argument_types;         // a Type for each argument, the receiver first
  std::uint32_t signature_hash;  // see hash_signature
  // In the vtable or, for an interface's method, in that interface's itable.
  std::int32_t dispatch_index = kNotDispatched;
  std::uint16_t max_locals;
  std::uint16_t max_stack;
  std::uint16_t argument_slot_count;  // including the receiver
  AccessFlags flags;
  Type result_type;
  HandleIntrinsic handle_intrinsic;

  // From annotations, in trusted classes only.
  bool is_hidden : 1;
  bool is_caller_sensitive : 1;
  bool is_lambda_form : 1;
  bool force_inline : 1;
  bool dont_inline : 1;

  bool is_static() const { return flags.is_static(); }
  bool is_constructor() const { return name == "<init>"; }
  bool is_class_initializer() const { return name == "<clinit>"; }
  bool has_signature_of(const Method& other) const { return name == other.name && descriptor == other.descriptor; }

  // -1 if unknown, -2 in a native method.
  int find_line_number(int bci) const;
  std::string format_name() const;  // "void java.lang.Object.wait(long)"
};

inline Attributes get_attributes(const Method& method) { return method.attributes; }

// `name_hash` is hash_text of the method's name.
inline std::uint32_t hash_signature(std::uint32_t name_hash, std::string_view descriptor) {
  return name_hash + descriptor.size();
}

// Whether `method` can override, and be overridden.
inline bool is_virtual(const Method& method) {
  return !method.flags.has_any_flag(AccessFlags::kStatic | AccessFlags::kPrivate) && !method.is_constructor();
}

}  // namespace tessera::vm
