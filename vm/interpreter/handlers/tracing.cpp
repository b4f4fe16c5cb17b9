// -XX:TraceBytecodes: prints each bytecode of one method, with the locals and operands before it executes.

#include <format>

#include "base/print.h"
#include "vm/bytecode/disassembler.h"
#include "vm/bytecode/type_flow.h"
#include "vm/config/vm_flags.h"
#include "vm/interpreter/handlers/dispatch.h"
#include "vm/interpreter/handlers/handlers.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"
#include "vm/translated_code/code.h"

namespace tessera::vm::handlers {
namespace {

std::string format_object(Ref object) {
  if (!object) return "null";
  if (string_class.has_instance(object)) return '"' + escape_text(to_modified_utf8(object)) + '"';
  const Class& type = *get_class_of(object);
  if (!type.is_array()) return type.get_java_name();
  return std::format("{}[{}]", format_type(type.component->get_descriptor()), object.get_length());
}

std::string format_slots(std::string_view types, const Value* slots) {
  std::string text;
  for (std::size_t slot = 0; slot < types.size(); ++slot) {
    if (slot > 0) text += ", ";
    switch (types[slot]) {
      case 'I': text += std::format("{}", slots[slot].get_as<std::int32_t>()); break;
      case 'J': text += std::format("{}L", slots[slot].get_as<std::int64_t>()); break;
      case 'F': text += std::format("{}f", slots[slot].get_as<float>()); break;
      case 'D': text += std::format("{}d", slots[slot].get_as<double>()); break;
      case 'L': text += format_object(slots[slot].get_ref()); break;
      default: text += '-';
    }
  }
  return text;
}

const Instruction* print_bytecode(const Instruction* pc, Frame& frame, Thread&) {
  const Method& method = *frame.method;
  const Code& code = *find_frame_code(frame);
  const Site& site = code.get_site(pc);
  std::string types = infer_types_before(method, site.bci).slots;
  // Where subroutine copies share a bci, only the site's reference map identifies the slots that hold references.
  for (unsigned slot = 0; slot < types.size(); ++slot) {
    unsigned frame_slot = slot < method.max_locals ? slot : slot - method.max_locals + code.stack_start;
    if (types[slot] == 'L' && !code.holds_reference(site, frame_slot)) types[slot] = SlotTypes::kUnusable;
  }
  if (pc->a != 0) base::print_to_stream(stdout, "{}\n", method.format_name());
  base::print_to_stream(stdout, "{:>8}: {:<60} locals [{}] stack [{}]\n", site.bci,
                        disassemble_bytecode(*method.holder, decode_bytecode(method.bytecode, site.bci)),
                        format_slots(types.substr(0, method.max_locals), frame.get_slots()),
                        format_slots(types.substr(method.max_locals), frame.get_slots() + code.stack_start));
  std::fflush(stdout);
  return pc + 1;
}

}  // namespace

void trace_bytecode(const Instruction* pc, Frame& frame, Thread& thread) {
  [[gnu::musttail]] return enter_slow_path<print_bytecode>(pc, frame, thread);
}

bool is_traced(const Method& method) {
  std::string_view traced_name = *flags::TraceBytecodes;
  return traced_name.ends_with(method.name) &&
         traced_name == method.holder->get_java_name() + '.' + std::string(method.name);
}

}  // namespace tessera::vm::handlers
