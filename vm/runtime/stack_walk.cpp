#include "vm/runtime/stack_walk.h"

#include "vm/runtime/compiler_upcalls.h"
#include "vm/runtime/well_known.h"
#include "vm/translated_code/code.h"

namespace tessera::vm {
namespace {

constinit KnownClass method_accessor_class{"jdk/internal/reflect/MethodAccessorImpl"};

void scan_arguments(Frame& frame, gc::RootSink& sink) {
  Value* slot = frame.get_slots();
  for (char type : frame.method->argument_types) {
    if (type == 'L') sink.add_root(slot->get_ref_slot());
    slot += get_type_slot_count(static_cast<Type>(type));
  }
}

void scan_slots(Frame& frame, const Code& code, bool has_callee, gc::RootSink& sink) {
  const Site& site = code.get_site(frame.pc);
  unsigned end_slot = has_callee ? site.arguments_start : code.slot_count;
  for (unsigned base_slot = 0; base_slot < end_slot; base_slot += 32) {
    for (std::uint32_t bits = code.reference_maps[site.map_index + base_slot / 32]; bits != 0; bits &= bits - 1) {
      if (unsigned slot = base_slot + std::countr_zero(bits); slot < end_slot)
        sink.add_root(frame[slot].get_ref_slot());
    }
  }
}

}  // namespace

void walk_stack(Thread& thread, FrameVisitor visit) {
  for (Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
    if (frame->method != nullptr) {
      const Code* code = find_frame_code(*frame);
      if (!visit({frame->method, code != nullptr ? code->get_site(frame->pc).bci : 0})) return;
    } else if (frame->pc == &kCompiledFrames && !jit::walk_compiled_frames(*frame, visit)) {
      return;
    }
  }
}

void scan_stack_roots(Thread& thread, gc::RootSink& sink) {
  bool has_callee = false;
  for (Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
    if (frame->method == nullptr) {
      if (frame->pc == &kCompiledFrames) jit::scan_compiled_frames(*frame, sink);
    } else if (const Code* code = find_frame_code(*frame)) {
      scan_slots(*frame, *code, has_callee, sink);
    } else {
      scan_arguments(*frame, sink);
    }
    has_callee = frame->method != nullptr || frame->pc == &kCompiledFrames;
  }
}

bool is_reflection_frame(const Method& method) {
  if (method.is_lambda_form || method.handle_intrinsic != HandleIntrinsic::kNone) return true;
  if (method.name == "invoke" && method.holder->name == "java/lang/reflect/Method") return true;
  return method.holder->is_magic_accessor && method_accessor_class.get_if_loaded() != nullptr &&
         method.holder->is_subtype_of(method_accessor_class.get_if_loaded());
}

}  // namespace tessera::vm
