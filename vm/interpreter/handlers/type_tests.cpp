// checkcast and instanceof. The display decides most subtype tests; the other results are cached in the instruction.
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/runtime/exceptions.h"

namespace tessera::vm::handlers {
namespace {

const Instruction* raise_class_cast(const Instruction* pc, Frame& frame, Thread& thread) {
  return raise_exception(
      thread, new_cast_error(thread, *get_class_of(frame[pc->b].get_ref()), *pc->cast_to<TypeTestInstruction>().type));
}

template <bool kIsCast>
[[gnu::always_inline]] inline void complete_type_test(const Instruction* pc, Frame& frame, Thread& thread,
                                                      bool is_subtype) {
  if (kIsCast && !is_subtype) [[gnu::musttail]]
    return enter_slow_path<raise_class_cast>(pc, frame, thread);
  if (!kIsCast) frame[pc->a] = is_subtype;
  [[gnu::musttail]] return dispatch_instruction(pc->get_next<TypeTestInstruction>(), frame, thread);
}

template <bool kIsCast>
[[gnu::noinline]] void test_secondary_type(const Instruction* pc, Frame& frame, Thread& thread) {
  auto& test = pc->cast_to<TypeTestInstruction>();
  const Class* actual_class = get_class_of(frame[pc->b].get_ref());
  bool is_subtype = actual_class->is_secondary_subtype_of(test.type);
  if (is_subtype) {
    test.c = static_cast<std::int32_t>(actual_class->id);
  } else {
    test.failed_class_id = actual_class->id;
  }
  [[gnu::musttail]] return complete_type_test<kIsCast>(pc, frame, thread, is_subtype);
}

template <bool kIsCast>
[[gnu::always_inline]] inline void test_type(const Instruction* pc, Frame& frame, Thread& thread) {
  const auto& test = pc->cast_to<TypeTestInstruction>();
  Ref object = frame[pc->b].get_ref();
  if (!object) [[gnu::musttail]]
    return complete_type_test<kIsCast>(pc, frame, thread, kIsCast);
  ClassId id = object.get_class_id();
  if (id == static_cast<ClassId>(test.c)) [[gnu::musttail]]
    return complete_type_test<kIsCast>(pc, frame, thread, true);
  if (test.type->depth == Class::kDisplaySize && id != test.failed_class_id) [[gnu::musttail]]
    return test_secondary_type<kIsCast>(pc, frame, thread);
  [[gnu::musttail]] return complete_type_test<kIsCast>(pc, frame, thread,
                                                       get_class_of(id)->display[test.type->depth] == test.type);
}

}  // namespace

void execute_checkcast(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return test_type<true>(pc, frame, thread);
}
void execute_instanceof(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return test_type<false>(pc, frame, thread);
}

}  // namespace tessera::vm::handlers
