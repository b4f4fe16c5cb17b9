// Array and string intrinsics.
#include "vm/jit/frontend/intrinsic_call.h"
#include "vm/runtime/string_loop_methods.h"

namespace tessera::vm::jit {
namespace {

using enum Condition;
using enum Opcode;

Address get_char_address(const IntrinsicCall& call) {
  return {call[0], gc::kArrayBase, Type::kChar, nullptr, call[1], 1};
}
IntrinsicResult expand_get_char(const IntrinsicCall& call) { return call.builder.add_load(get_char_address(call)); }
IntrinsicResult expand_put_char(const IntrinsicCall& call) {
  call.builder.add_store(get_char_address(call), call[2]);
  return nullptr;
}

Node* add_loop_call(const IntrinsicCall& call, const void* loop, Arguments arguments, unsigned flags) {
  Node* result = call.builder.add_leaf_call(loop, Kind::kInt, arguments, flags);
  return call.add_fallback_call({kNotEqual, result, call.graph.get_int_constant(array_loops::kUnhandled)}, result);
}

template <auto kLoop>
IntrinsicResult expand_read_only_loop(const IntrinsicCall& call) {
  return add_loop_call(call, reinterpret_cast<const void*>(kLoop), call.arguments, Node::kReadOnly);
}

template <auto kLoop>
IntrinsicResult expand_writing_loop(const IntrinsicCall& call) {
  return add_loop_call(call, reinterpret_cast<const void*>(kLoop), call.arguments, 0);
}

template <auto kLoop, array_loops::Effect kEffect>
struct StringLoop {
  static constexpr auto kRun =
      kEffect == array_loops::Effect::kRead ? &expand_read_only_loop<kLoop> : &expand_writing_loop<kLoop>;
};

IntrinsicResult expand_arraycopy(const IntrinsicCall& call) {
  const Class* type = call.builder.compute_type(call[0]).klass;
  if (type == nullptr || type != call.builder.compute_type(call[2]).klass || !type->is_array() ||
      !type->component->is_primitive()) {
    return expand_writing_loop<array_loops::copy_elements>(call);
  }
  Node* shift = call.graph.get_int_constant(static_cast<int>(get_size_shift(type->component->type)));
  Node* const arguments[] = {call[0], call[1], call[2], call[3], call[4], shift};
  return add_loop_call(call, reinterpret_cast<const void*>(array_loops::copy_primitives), arguments, 0);
}

IntrinsicResult expand_copy_memory(const IntrinsicCall& call) {
  return add_loop_call(call, reinterpret_cast<const void*>(array_loops::copy_memory), call.arguments.subspan(1), 0);
}

IntrinsicResult expand_fill(const IntrinsicCall& call) {
  if (call.arguments.back()->kind == Kind::kRef) return std::nullopt;
  return call.arguments.size() == 2 ? expand_writing_loop<array_loops::fill_array>(call)
                                    : expand_writing_loop<array_loops::fill_range>(call);
}

// clang-format off
constexpr Intrinsic kIntrinsics[] = {
  {"java/lang/System", "arraycopy", "", expand_arraycopy},
  {"jdk/internal/misc/Unsafe", "copyMemory0", "", expand_copy_memory},
  {"java/util/Arrays", "fill", "", expand_fill},
  {"jdk/internal/util/ArraysSupport", "vectorizedMismatch", "", expand_read_only_loop<array_loops::find_mismatch>},
  {"java/lang/StringUTF16", "getChar", "", expand_get_char},
  {"java/lang/StringUTF16", "putChar", "", expand_put_char},
};
// clang-format on

}  // namespace

constinit const std::span<const Intrinsic> kArrayIntrinsics = kIntrinsics;
constinit const std::span<const Intrinsic> kStringIntrinsics = array_loops::kStringMethods<Intrinsic, StringLoop>;

}  // namespace tessera::vm::jit
