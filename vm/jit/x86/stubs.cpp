// Generates the stubs that runtime/stubs.h lists.
#include <cstring>

#include "gc/barrier/access.h"
#include "vm/jit/code/code_cache.h"
#include "vm/jit/code/code_log.h"
#include "vm/jit/runtime/frames.h"
#include "vm/jit/runtime/stubs.h"
#include "vm/jit/x86/assembler.h"
#include "vm/jit/x86/back_end.h"
#include "vm/jit/x86/barrier_emitter.h"

namespace tessera::vm::jit {

using namespace x86;

namespace {

class StubGenerator : jit::Assembler {
 public:
  void generate_all_stubs() {
    for (Label& entry : entries_) entry = newLabel();
    const Label enter = generate_stub(&StubGenerator::emit_entry_stub, "enter");
    const Label interface = generate_stub(&StubGenerator::emit_interface_call_stub, "call_interface");
    const Label hash = generate_stub(&StubGenerator::emit_hash_code_stub, "hash_code");
    const Label subtype = generate_stub(&StubGenerator::emit_subtype_test_stub, "test_subtype");
    const Label store = generate_stub(&StubGenerator::emit_store_reference, "store_reference");
    generate_stub(&StubGenerator::emit_runtime_entry_stubs, "call_runtime");

    std::uint8_t* start = get_code_cache().allocate_code(get_code_bytes().size(), nullptr);
    std::memcpy(start, get_code_bytes().data(), get_code_bytes().size());
    generated_stubs = {reinterpret_cast<decltype(Stubs::enter)>(start + get_label_offset(enter)),
                       start + get_label_offset(interface),
                       start + get_label_offset(hash),
                       start + get_label_offset(subtype),
                       start + get_label_offset(store),
                       {}};
    for (unsigned entry = 0; entry < kEntryCount; ++entry)
      generated_stubs.entries[entry] = start + get_label_offset(entries_[entry]);
    for (const auto& [name, from, to] : extents_) write_perf_map_entry(start + from, to - from, "stub " + name);
  }

 private:
  Label generate_stub(void (StubGenerator::*generate)(), const char* name) {
    const Label start = newLabel();
    align(asmjit::AlignMode::kCode, 32);
    bind(start);
    (this->*generate)();
    extents_.emplace_back(name, get_label_offset(start), offset());
    return start;
  }

  const Label& get_entry_label(RuntimeEntry runtime_entry) const {
    return entries_[static_cast<unsigned>(runtime_entry)];
  }

  void emit_entry_stub() {
    const Label push_loop = newLabel();
    const Label pushed = newLabel();
    for (const Gp& callee_saved : {rbx, rbp, r12, r13, r14, r15}) push(callee_saved);
    // Compiled code preserves no register, so the stack pointer is saved in the thread's top frame.
    mov(r15, rdi);
    mov(rax, make_thread_operand(offsetof(Thread, top_frame)));
    const auto saved_stack = ptr(rax, sizeof(Frame) + kEntryStackSlot * sizeof(Value));
    mov(saved_stack, rsp);
    mov(eax, ecx);
    not_(eax);
    and_(eax, 1);
    neg(rax);
    lea(rsp, ptr(rsp, rax, 3));  // to 16 bytes, once the arguments are pushed
    bind(push_loop);
    cmp(ecx, kArgumentRegisterCount);
    jbe(pushed);
    dec(ecx);
    push(qword_ptr(rdx, rcx, 3));
    jmp(push_loop);
    bind(pushed);
    mov(rax, r8);
    mov(rbp, rsi);
    for (unsigned index = 0; index < kArgumentRegisterCount; ++index)
      mov(gpq(kArgumentRegisters[index]), ptr(rdx, 8 * index));
    call(rbp);
    mov(rdx, rax);
    mov(rax, make_thread_operand(offsetof(Thread, top_frame)));
    mov(rsp, saved_stack);
    mov(rax, rdx);
    for (const Gp& callee_saved : {r15, r14, r13, r12, rbp, rbx}) pop(callee_saved);
    ret();
  }

  // No argument is in rbp or r12 to r14. A std::span is its pointer, then its size.
  void emit_interface_call_stub() {
    const Label next = newLabel();
    const Label miss = newLabel();
    mov(rbp, rax);
    load_class(gpq(kArgumentRegisters[0]));
    // An entry of Class::interface_call_cache that is still free is filled by the runtime.
    static_assert(sizeof(InterfaceCallCacheEntry) == 16);
    mov(edx, ptr(rbp, offsetof(Method, signature_hash)));
    and_(edx, InterfaceCallCacheEntry::kEntryCount - 1);
    shl(edx, 4);
    cmp(qword_ptr(rax, rdx, 0, offsetof(Class, interface_call_cache)), 0);
    je(miss);
    mov(r12, ptr(rbp, offsetof(Method, holder)));
    mov(rdx, ptr(rax, offsetof(Class, itables) + 8));
    mov(rax, ptr(rax, offsetof(Class, itables)));
    bind(next);
    dec(rdx);
    js(miss);
    add(rax, sizeof(Itable));
    cmp(r12, ptr(rax, static_cast<int>(offsetof(Itable, interface) - sizeof(Itable))));
    jne(next);
    mov(rax, ptr(rax, static_cast<int>(offsetof(Itable, methods) - sizeof(Itable))));
    mov(edx, ptr(rbp, offsetof(Method, dispatch_index)));
    mov(rax, ptr(rax, rdx, 3));
    test(rax, rax);
    jz(miss);
    jmp(ptr(rax, offsetof(Method, compiled_entry)));
    bind(miss);
    mov(rax, rbp);
    jmp(get_entry_label(RuntimeEntry::kCallInterface));
  }

  void emit_hash_code_stub() {
    mov(rdx, make_object_operand(gpq(kArgumentRegisters[0]), 0, 8));
    shr(rdx, gc::Header::kPayloadShift);
    btr(edx, std::countr_zero(gc::Header::kHashed) - gc::Header::kPayloadShift);
    jnc(get_entry_label(RuntimeEntry::kCallInterpreter));
    mov(eax, edx);
    ret();
  }

  void emit_subtype_test_stub() {
    const Label miss = newLabel();
    push(rbx);
    shl(rdx, 33);
    lea(rdx, ptr(rdx, rax, 1));
    mov(rax, kSubtypeCacheMultiplier);
    imul(rax, rdx);
    shr(rax, 64 - kSubtypeCacheBits);
    move_address(rbx, subtype_cache);
    mov(rax, ptr(rbx, rax, 3));
    pop(rbx);
    xor_(rax, rdx);
    cmp(rax, 1);
    ja(miss);
    ret();
    bind(miss);
    mov(rax, rdx);
    call(get_entry_label(RuntimeEntry::kTestSubtype));
    cmp(eax, 1);
    ret();
  }

  void emit_store_reference() {
    const gc::FastPaths& paths = gc::active_barrier_set->fast_paths;
    if (!paths.has_store_rules()) {
      jmp(get_entry_label(RuntimeEntry::kStoreRef));
      return;
    }
    const auto load_operand = [this](gc::BarrierOperand operand) {
      if (operand == gc::BarrierOperand::kSlot) {
        mov(rcx, rax);
      } else {
        mov(ecx, operand == gc::BarrierOperand::kValue ? edx : ebx);
      }
    };
    for (const Gp& saved : {rbx, rcx, rsi}) push(saved);
    if (paths.uses_previous()) mov(ebx, ptr(rax));
    mov(ptr(rax), edx);
    // kFlushBuffers preserves all registers.
    BarrierEmitter{*this, rcx, rsi, load_operand, [this] { call(get_entry_label(RuntimeEntry::kFlushBuffers)); }}
        .emit_rules(paths.store_rules);
    for (const Gp& saved : {rsi, rcx, rbx}) pop(saved);
    ret();
  }

  // Each entry pushes its number where SavedRegisters::resume will be.
  void emit_runtime_entry_stubs() {
    const Label save_arguments = newLabel();
    const Label save_all = newLabel();
    for (unsigned entry = 0; entry < kEntryCount; ++entry) {
      bind(entries_[entry]);
      push(entry);
      jmp(entry < static_cast<unsigned>(RuntimeEntry::kTrap) ? save_arguments : save_all);
    }
    std::uint32_t argument_mask = 1U << kRax;
    for (const unsigned register_number : kArgumentRegisters) argument_mask |= 1U << register_number;
    bind(save_arguments);
    emit_runtime_call(argument_mask, 1U << kRax);
    const std::uint32_t all_registers_mask = ~(1U << rsp.id() | 1U << r15.id());
    bind(save_all);
    emit_runtime_call(all_registers_mask, all_registers_mask);
  }

  // Each mask has a bit per register.
  void emit_runtime_call(std::uint32_t saved_mask, std::uint32_t restored_mask) {
    auto for_each_register = [&](std::uint32_t register_mask, auto emit_transfer) {
      for (; register_mask != 0; register_mask &= register_mask - 1) {
        const unsigned register_number = std::countr_zero(register_mask);
        const bool is_vector = register_number >= kFirstVector;
        emit_transfer(is_vector ? Inst::kIdVmovq : Inst::kIdMov,
                      is_vector ? asmjit::Operand(xmm(register_number - kFirstVector)) : gpq(register_number),
                      qword_ptr(rsp, 8 * register_number));
      }
    };
    const auto resume = ptr(rsp, offsetof(SavedRegisters, resume));
    sub(rsp, offsetof(SavedRegisters, resume));
    for_each_register(saved_mask, [&](auto instruction, auto reg, auto word) { emit(instruction, word, reg); });
    mov(rdi, r15);
    mov(rsi, rsp);
    mov(rdx, resume);
    lea(rax, ptr(rsp, offsetof(SavedRegisters, return_address)));
    mov(resume, rax);
    mov(rbp, rsp);
    and_(rsp, -16);
    mov(rax, reinterpret_cast<std::uintptr_t>(run_runtime_entry));
    call(rax);
    mov(rsp, rbp);
    for_each_register(restored_mask, [&](auto instruction, auto reg, auto word) { emit(instruction, reg, word); });
    mov(rsp, resume);
    ret();
  }

  Label entries_[kEntryCount];
  std::vector<std::tuple<std::string, std::size_t, std::size_t>> extents_;
};

}  // namespace

bool is_processor_supported() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("popcnt") && __builtin_cpu_supports("lzcnt");
}

void generate_stubs() { StubGenerator().generate_all_stubs(); }

}  // namespace tessera::vm::jit
