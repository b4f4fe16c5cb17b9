// Fast paths of small, hot class library methods. Each function takes the method's arguments, the receiver first, and
// returns nullopt if the Java method must run. None reaches a safepoint, so none accepts a long input.
#include <algorithm>
#include <bit>
#include <cmath>

#include "vm/binding/native.h"
#include "vm/bytecode/java_math.h"
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/interpreter/handlers/intrinsics.h"
#include "vm/runtime/compiler_upcalls.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/objects.h"
#include "vm/runtime/string_loop_methods.h"

namespace tessera::vm::handlers {
namespace {

using Int = std::int32_t;
using Long = std::int64_t;
using Result = std::optional<Value>;

// The offsets of the fields that String and AbstractStringBuilder have in common.
struct StringLayout {
  std::uint32_t value_offset;
  std::uint32_t coder_offset;
  std::uint32_t count_offset;

  Ref load_bytes(Ref text) const { return gc::load_ref(Thread::get_current(), text.get_slot(value_offset)); }
  bool is_latin1(Ref text) const { return text.get_field<std::int8_t>(coder_offset) == 0; }
};
StringLayout string_layout;
StringLayout builder_layout;

bool is_valid_index(Int index, Int length) {
  return static_cast<std::uint32_t>(index) < static_cast<std::uint32_t>(length);
}

template <class T>
Result compute_min(T x, T y) {
  return std::min(x, y);
}

template <class T>
Result compute_max(T x, T y) {
  return std::max(x, y);
}

template <class T>
Result compute_abs(T x) {
  return x < 0 ? java::compute_negation(x) : x;
}

template <class Unsigned>
Result count_leading_zeros(Unsigned x) {
  return std::countl_zero(x);
}

template <class Unsigned>
Result count_trailing_zeros(Unsigned x) {
  return std::countr_zero(x);
}

template <class Unsigned>
Result count_set_bits(Unsigned x) {
  return std::popcount(x);
}

Result compute_sqrt(double x) { return x >= 0 ? Result(std::sqrt(x)) : std::nullopt; }
Result require_non_null(Ref object) { return object ? Result(object) : std::nullopt; }
Result check_index(Int index, Int length) { return index >= 0 && index < length ? Result(index) : std::nullopt; }

template <auto kLoop, class... Parameters>
Result run_array_loop(Parameters... parameters) {
  const int result = kLoop(parameters...);
  return result != array_loops::kUnhandled ? Result(result) : std::nullopt;
}

Result get_string_length(Ref self) {
  return self ? Result(string_layout.load_bytes(self).get_length() >>
                       self.get_field<std::int8_t>(string_layout.coder_offset))
              : std::nullopt;
}

Result is_string_empty(Ref self) {
  return self ? Result(string_layout.load_bytes(self).get_length() == 0) : std::nullopt;
}
Result get_string_coder(Ref self) {
  return self ? Result(self.get_field<std::int8_t>(string_layout.coder_offset)) : std::nullopt;
}
Result is_string_latin1(Ref self) { return self ? Result(string_layout.is_latin1(self)) : std::nullopt; }

Result get_string_char(Ref self, Int index) {
  if (!self || !string_layout.is_latin1(self) || !is_valid_index(index, string_layout.load_bytes(self).get_length()))
    return std::nullopt;
  return Int{string_layout.load_bytes(self).get_elements<std::uint8_t>()[index]};
}

Result compare_strings_equal(Ref self, Ref other) {
  if (!self) return std::nullopt;
  if (self == other) return true;
  if (!other || other.get_class_id() != self.get_class_id() ||
      string_layout.is_latin1(self) != string_layout.is_latin1(other))
    return false;
  return run_array_loop<array_loops::are_bytes_equal>(string_layout.load_bytes(self), string_layout.load_bytes(other));
}

Result append_char(Ref self, std::uint16_t character) {
  if (!self || !builder_layout.is_latin1(self) || character > 0xff) return std::nullopt;
  Ref bytes = builder_layout.load_bytes(self);
  Int char_count = self.get_field<Int>(builder_layout.count_offset);
  if (!is_valid_index(char_count, bytes.get_length())) return std::nullopt;
  bytes.get_elements<std::uint8_t>()[char_count] = character;
  self.get_field<Int>(builder_layout.count_offset) = char_count + 1;
  return self;
}

Result append_string(Ref self, Ref text) {
  if (!self || !text || !builder_layout.is_latin1(self) || !string_layout.is_latin1(text)) return std::nullopt;
  Ref bytes = builder_layout.load_bytes(self);
  Ref appended_bytes = string_layout.load_bytes(text);
  Int char_count = self.get_field<Int>(builder_layout.count_offset);
  if (array_loops::copy_primitives(appended_bytes, 0, bytes, char_count, appended_bytes.get_length(), 0) != 0)
    return std::nullopt;
  self.get_field<Int>(builder_layout.count_offset) = char_count + appended_bytes.get_length();
  return self;
}

template <auto kFunction>
struct Intrinsic;

template <class... Parameters, Result (*kFunction)(Parameters...)>
struct Intrinsic<kFunction> {
  static void invoke_function(const Instruction* pc, Frame& frame, Thread& thread) {
    const auto& call = pc->cast_to<CallInstruction>();
    Result result = [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      return kFunction(
          frame[call.arguments[native_detail::get_first_slot<Parameters...>(kIndex)]].template get_as<Parameters>()...);
    }(std::index_sequence_for<Parameters...>{});
    if (!result) [[gnu::musttail]]
      return execute_fallback_call(pc, frame, thread);
    frame[call.a] = *result;
    [[gnu::musttail]] return dispatch_instruction(pc->get_next<CallInstruction>(), frame, thread);
  }
};

template <auto kFunction>
[[gnu::flatten]] void execute_intrinsic(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return Intrinsic<kFunction>::invoke_function(pc, frame, thread);
}

struct Entry {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
  Handler handler;
};

// The JIT inlines these methods, which requires their profiles, so their intrinsics are used only without the JIT.
constexpr Entry kSmallMethods[] = {
    {"java/lang/Integer", "bitCount", "(I)I", execute_intrinsic<count_set_bits<std::uint32_t>>},
    {"java/lang/Integer", "numberOfLeadingZeros", "(I)I", execute_intrinsic<count_leading_zeros<std::uint32_t>>},
    {"java/lang/Integer", "numberOfTrailingZeros", "(I)I", execute_intrinsic<count_trailing_zeros<std::uint32_t>>},
    {"java/lang/Long", "bitCount", "(J)I", execute_intrinsic<count_set_bits<std::uint64_t>>},
    {"java/lang/Long", "numberOfLeadingZeros", "(J)I", execute_intrinsic<count_leading_zeros<std::uint64_t>>},
    {"java/lang/Long", "numberOfTrailingZeros", "(J)I", execute_intrinsic<count_trailing_zeros<std::uint64_t>>},
    {"java/lang/Math", "abs", "(I)I", execute_intrinsic<compute_abs<Int>>},
    {"java/lang/Math", "abs", "(J)J", execute_intrinsic<compute_abs<Long>>},
    {"java/lang/Math", "max", "(II)I", execute_intrinsic<compute_max<Int>>},
    {"java/lang/Math", "max", "(JJ)J", execute_intrinsic<compute_max<Long>>},
    {"java/lang/Math", "min", "(II)I", execute_intrinsic<compute_min<Int>>},
    {"java/lang/Math", "min", "(JJ)J", execute_intrinsic<compute_min<Long>>},
    {"java/lang/Math", "sqrt", "(D)D", execute_intrinsic<compute_sqrt>},
    {"java/lang/String", "charAt", "(I)C", execute_intrinsic<get_string_char>},
    {"java/lang/String", "coder", "()B", execute_intrinsic<get_string_coder>},
    {"java/lang/String", "equals", "(Ljava/lang/Object;)Z", execute_intrinsic<compare_strings_equal>},
    {"java/lang/String", "isEmpty", "()Z", execute_intrinsic<is_string_empty>},
    {"java/lang/String", "isLatin1", "()Z", execute_intrinsic<is_string_latin1>},
    {"java/lang/String", "length", "()I", execute_intrinsic<get_string_length>},
    {"java/lang/StringBuilder", "append", "(C)Ljava/lang/StringBuilder;", execute_intrinsic<append_char>},
    {"java/lang/StringBuilder", "append", "(Ljava/lang/String;)Ljava/lang/StringBuilder;",
     execute_intrinsic<append_string>},
    {"java/util/Objects", "checkIndex", "(II)I", execute_intrinsic<check_index>},
    {"java/util/Objects", "requireNonNull", "(Ljava/lang/Object;)Ljava/lang/Object;",
     execute_intrinsic<require_non_null>},
    {"jdk/internal/util/Preconditions", "checkIndex", "(IILjava/util/function/BiFunction;)I",
     execute_intrinsic<check_index>},
};

template <auto kLoop, array_loops::Effect>
struct StringLoop;

template <class... Parameters, int (*kLoop)(Parameters...), array_loops::Effect kEffect>
struct StringLoop<kLoop, kEffect> {
  static constexpr Handler kRun = execute_intrinsic<run_array_loop<kLoop, Parameters...>>;
};

constexpr Entry kLoopMethods[] = {
    {"java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V",
     execute_intrinsic<run_array_loop<array_loops::copy_elements, Ref, Int, Ref, Int, Int>>},
    {"java/util/Arrays", "fill", "([BB)V", execute_intrinsic<run_array_loop<array_loops::fill_array, Ref, Int>>},
    {"java/util/Arrays", "fill", "([BIIB)V",
     execute_intrinsic<run_array_loop<array_loops::fill_range, Ref, Int, Int, Int>>},
    {"java/util/Arrays", "fill", "([II)V", execute_intrinsic<run_array_loop<array_loops::fill_array, Ref, Int>>},
    {"java/util/Arrays", "fill", "([IIII)V",
     execute_intrinsic<run_array_loop<array_loops::fill_range, Ref, Int, Int, Int>>},
    {"java/util/Arrays", "fill", "([JJ)V", execute_intrinsic<run_array_loop<array_loops::fill_array, Ref, Long>>},
};

Handler find_intrinsic_handler(std::span<const Entry> entries, const Method& method) {
  const auto entry = std::ranges::find_if(entries, [&](const Entry& candidate) {
    return candidate.name == method.name && candidate.holder == method.holder->name &&
           candidate.descriptor == method.descriptor;
  });
  return entry != entries.end() ? entry->handler : nullptr;
}

void initialize_layout(StringLayout& layout, const Class& type) {
  const Field* count_field = type.find_field("count");
  layout = {type.find_field("value")->offset, type.find_field("coder")->offset,
            count_field != nullptr ? count_field->offset : 0};
}

}  // namespace

Handler find_library_intrinsic(const Method& method) {
  const Class& holder = *method.holder;
  if (!holder.loader->is_boot()) return nullptr;
  Handler handler = find_intrinsic_handler(kLoopMethods, method);
  if (handler == nullptr) handler = find_intrinsic_handler(array_loops::kStringMethods<Entry, StringLoop>, method);
  if (handler == nullptr && !jit::is_enabled()) handler = find_intrinsic_handler(kSmallMethods, method);
  if (handler == nullptr || is_traced(method)) return nullptr;
  if (holder.name == "java/lang/StringBuilder") initialize_layout(builder_layout, *holder.super);
  if (const Class* type = Loader::get_boot_loader().find_class("java/lang/String"))
    initialize_layout(string_layout, *type);
  return handler;
}

}  // namespace tessera::vm::handlers
