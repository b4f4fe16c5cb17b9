#include "vm/jit/runtime/frames.h"

#include <alloca.h>

#include <algorithm>

#include "vm/jit/runtime/stubs.h"
#include "vm/runtime/compiler_upcalls.h"

namespace tessera::vm::jit {
namespace {

static_assert(sizeof(CompiledFrame) == kEntryStackSlot * sizeof(Value) && kEntryStackSlot < kCompiledFramesSlotCount);

// `visit(frame, code)` returns false to end the walk.
template <class Visit>
bool for_each_frame(Frame& entry_frame, Visit visit) {
  for (CompiledFrame frame = get_newest_compiled_frame(entry_frame); CompiledCode* code = frame.find_code();
       frame = frame.get_caller(*code)) {
    if (!visit(frame, *code)) return false;
  }
  return true;
}

void visit_constant_owners(const CompiledCode& code, std::uint32_t first_value, std::uint32_t value_count,
                           FunctionRef<void(const Class&)> visit) {
  for (const SiteValue& value : std::span(code.values).subspan(first_value, value_count)) {
    if (value.storage == SiteValue::kConstant && value.is_ref) visit(*code.constants[value.index].owner);
  }
}

}  // namespace

Value enter_compiled_code(Thread& thread, Frame& frame, const void* code, std::span<const std::uint64_t> arguments) {
  const Method* method = std::exchange(frame.method, nullptr);
  frame.pc = &kCompiledFrames;
  const std::uint64_t result = get_stubs().enter(&thread, code, arguments.data(), arguments.size(), method);
  get_newest_compiled_frame(frame) = {};
  return result;
}

Value run_compiled_code(Thread& thread, Frame& frame) {
  // Sized exactly, because a recursion may pass through here at every call.
  const std::size_t word_count = std::max<std::size_t>(frame.method->argument_types.size(), kArgumentRegisterCount);
  auto* arguments = static_cast<std::uint64_t*>(alloca(word_count * sizeof(std::uint64_t)));
  unsigned argument_count = 0;
  const Value* slot = frame.get_slots();
  for (const char type : frame.method->argument_types) {
    arguments[argument_count++] = to_register_bits(*slot, Type{type});
    slot += get_type_slot_count(Type{type});
  }
  return enter_compiled_code(thread, frame, frame.method->compiled_entry.load(std::memory_order_acquire),
                             {arguments, word_count});
}

bool walk_compiled_frames(Frame& frame, FrameVisitor visit) {
  return for_each_frame(frame, [&](const CompiledFrame& compiled_frame, const CompiledCode& code) {
    for (int index = code.find_site(*compiled_frame.top).frame_index; index >= 0;
         index = code.frames[index].caller_index) {
      if (!visit({code.frames[index].method, code.frames[index].bci})) return false;
    }
    return true;
  });
}

void scan_compiled_frames(Frame& frame, gc::RootSink& sink) {
  for_each_frame(frame, [&](const CompiledFrame& compiled_frame, const CompiledCode& code) {
    const Site& site = code.find_site(*compiled_frame.top);
    for (unsigned registers = site.ref_registers; registers != 0; registers &= registers - 1) {
      sink.add_root(reinterpret_cast<Ref*>(&compiled_frame.saved->registers[std::countr_zero(registers)]));
    }
    for (const std::uint32_t word : std::span(code.ref_slots).subspan(site.first_ref_slot, site.ref_slot_count)) {
      sink.add_root(reinterpret_cast<Ref*>(compiled_frame.get_words() + word));
    }
    return true;
  });
}

void visit_classes_of_virtual_values(Frame& frame, FunctionRef<void(const Class&)> visit) {
  for_each_frame(frame, [&](const CompiledFrame& compiled_frame, const CompiledCode& code) {
    if (code.unloadable_metaspaces.empty()) return true;
    const Site& site = code.find_site(*compiled_frame.top);
    for (int index = site.frame_index; index >= 0; index = code.frames[index].caller_index) {
      visit_constant_owners(code, code.frames[index].first_value, code.frames[index].value_count, visit);
    }
    for (const SiteObject& object : std::span(code.objects).subspan(site.first_object, site.object_count)) {
      visit(*object.klass);
      visit_constant_owners(code, object.first_value, object.field_count, visit);
    }
    return true;
  });
}

void for_each_compiled_frame(Thread& thread, FunctionRef<void(const CompiledFrame&, CompiledCode&)> visit) {
  for (Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
    if (frame->pc != &kCompiledFrames) continue;
    for_each_frame(*frame, [&](const CompiledFrame& compiled_frame, CompiledCode& code) {
      visit(compiled_frame, code);
      return true;
    });
  }
}

}  // namespace tessera::vm::jit
