// Calls of methods, of C++ leaves and of the runtime.
#include "vm/jit/x86/emitter.h"

namespace tessera::vm::jit {

using namespace x86;

namespace {

constexpr Location kNativeArgumentRegisters[] = {7, 6, 2, 1, 8, 9};  // rdi, rsi, rdx, rcx, r8, r9

}  // namespace

void Emitter::emit_call(const Node* node) {
  const bool is_indirect = node->dispatch == Dispatch::kIndirect;
  for (unsigned index = 0; index < node->inputs.size(); ++index) {
    Location to =
        index < kArgumentRegisterCount ? kArgumentRegisters[index] : get_stack_location(index - kArgumentRegisterCount);
    if (is_indirect && index + 1 == node->inputs.size()) to = kRdx;
    pending_moves_.push_back({0, get_input_location(node, index), to, node->inputs[index]});
  }
  emit_parallel_move(pending_moves_);

  if (node->dispatch == Dispatch::kRuntime) {
    mov(rax, node->value);
    call_runtime_entry(static_cast<RuntimeEntry>(node->index));
  } else if (node->dispatch == Dispatch::kInterface) {
    emit_interface_call(node);
  } else {
    if (node->dispatch == Dispatch::kVirtual) {
      load_class(gpq(kArgumentRegisters[0]));
      mov(rax, ptr(rax, offsetof(Class, vtable)));
      mov(rax, ptr(rax, 8 * node->index));
    } else if (is_indirect) {
      mov(rax, rdx);
    } else {
      move_address(rax, node->method);
    }
    call(ptr(rax, offsetof(Method, compiled_entry)));
  }
  site_recorder_.record_site(
      node, offset(),
      node->dispatch == Dispatch::kRuntime ? Site::ResumeMode::kReexecute : Site::ResumeMode::kAfterCall);
  const Block* block = node->block;
  if (block->get_terminator()->is_op(Opcode::kCallEdges) && block->nodes.end()[-2] == node) {
    handlers_.emplace_back(code_.sites.size() - 1, get_label(block->successors[1]));
  }
  move_call_result(node);
}

void Emitter::emit_interface_call(const Node* node) {
  const std::size_t entry_offset =
      offsetof(Class, interface_call_cache) + node->index * sizeof(InterfaceCallCacheEntry);
  const Label found = newLabel();
  load_class(gpq(kArgumentRegisters[0]));
  move_address(rdx, node->method);
  cmp(rdx, ptr(rax, entry_offset + offsetof(InterfaceCallCacheEntry, resolved)));
  jne(add_slow_path(found, [this] {
    mov(rax, rdx);
    emit_stub_reference({0x48, 0x8d, 0x15}, get_stubs().call_interface);  // lea rdx
  }));
  mov(rax, ptr(rax, entry_offset + offsetof(InterfaceCallCacheEntry, selected)));
  mov(rdx, ptr(rax, offsetof(Method, compiled_entry)));
  bind(found);
  call(rdx);
}

void Emitter::emit_leaf_call(const Node* node) {
  const bool is_builtin = node->has_flag(Node::kBuiltin);
  unsigned slot = 0;
  for (unsigned index = 0; index < node->inputs.size(); ++index) {
    const Location to = is_builtin ? get_stack_location(slot) : kNativeArgumentRegisters[index];
    pending_moves_.push_back({0, get_input_location(node, index), to, node->inputs[index]});
    slot += is_wide(node->inputs[index]->kind) ? 2 : 1;
  }
  emit_parallel_move(pending_moves_);
  if (is_builtin) {
    mov(rdi, r15);
    mov(rsi, rsp);
  }
  mov(rax, node->value);
  call(rax);
  if (node->kind != Kind::kVoid && !is_wide(node->kind)) mov(eax, eax);
  move_call_result(node);
}

void Emitter::move_call_result(const Node* node) {
  if (node->kind != Kind::kVoid) emit_move(get_result_location(node), kRax);
}

void Emitter::emit_stub_reference(std::initializer_list<std::uint8_t> opcode, const void* stub) {
  embed(opcode.begin(), opcode.size());
  code_.stub_relocations.push_back({static_cast<std::uint32_t>(offset()), stub});
  dd(0);
}

void Emitter::call_runtime_entry(RuntimeEntry entry, const Node* node, Site::ResumeMode resume) {
  call_runtime_entry(entry);
  site_recorder_.record_site(node, offset(), resume);
}

}  // namespace tessera::vm::jit
