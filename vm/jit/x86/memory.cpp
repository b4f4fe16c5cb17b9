// Loads, stores with their barriers, allocation and monitors. These follow gc::BasicBarrierSet,
// Mutator::try_allocate and concurrency/monitors.h.
#include "base/assert.h"
#include "gc/barrier/access.h"
#include "vm/jit/x86/emitter.h"

namespace tessera::vm::jit {

using namespace x86;

namespace {

constexpr std::size_t kLockTopOffset = offsetof(Thread, locks) + offsetof(LockStack, top);
constexpr std::size_t kLockLimitOffset = offsetof(Thread, locks) + offsetof(LockStack, limit);
constexpr int kLockEntryBytes = sizeof(HeldLock);
static_assert(kLockEntryBytes == 8 && offsetof(HeldLock, is_nested) == 4);

}  // namespace

// The instruction that makes the access must come next.
Mem Emitter::emit_faulting_address(const Node* access, unsigned size_bytes) {
  const Mem address = emit_address(access, size_bytes);
  if (access->state != nullptr) {
    faults_.emplace_back(offset(), add_out_of_line_code([this, access] {
                           call_runtime_entry(RuntimeEntry::kTrap, access, Site::ResumeMode::kTrap);
                         }));
  }
  return address;
}

Mem Emitter::emit_address(const Node* access, unsigned size_bytes) {
  const Gp base = get_input(access, 0).r64();
  const auto displacement = static_cast<std::int32_t>(access->value);
  const bool is_object = access->inputs[0]->kind == Kind::kRef;
  const bool is_atomic = !access->is_op(Opcode::kLoad) && !access->is_op(Opcode::kStore);
  if (!is_atomic && access->get_address_index() == nullptr)
    return is_object ? make_object_operand(base, displacement, size_bytes) : ptr(base, displacement, size_bytes);
  const Gp index = get_input(access, access->inputs.size() - 1).r64();
  if (access->shift == 0) return ptr(index, base, gc::kRefShift, displacement, size_bytes);
  lea(rax, ptr(index, base, gc::kRefShift - access->shift));
  return ptr(displacement, rax, access->shift, size_bytes);
}

void Emitter::emit_load(const Node* load) {
  const unsigned size_bytes = 1U << get_size_shift(load->type);
  if (load->has_flag(Node::kBarrier)) {
    emit_barriered_load(load);
  } else if (is_floating(load->kind)) {
    emit(size_bytes == 4 ? Inst::kIdVmovss : Inst::kIdVmovsd, get_vector_result(load),
         emit_faulting_address(load, size_bytes));
  } else {
    const bool is_signed = load->type == Type::kByte || load->type == Type::kShort;
    emit(size_bytes >= 4 ? Inst::kIdMov
         : is_signed     ? Inst::kIdMovsx
                         : Inst::kIdMovzx,
         get_result(load), emit_faulting_address(load, size_bytes));
  }
}

void Emitter::emit_store(const Node* store) {
  const unsigned size_bytes = 1U << get_size_shift(store->type);
  const Node* value = store->inputs[1];
  if (store->has_flag(Node::kBarrier)) {
    emit_barriered_store(store);
  } else if (is_floating(value->kind)) {
    emit(size_bytes == 4 ? Inst::kIdVmovss : Inst::kIdVmovsd, emit_faulting_address(store, size_bytes),
         get_vector_input(store, 1));
  } else if (value->is_constant()) {
    mov(emit_faulting_address(store, size_bytes), value->value);
  } else {
    const Gp source = get_input(store, 1);
    mov(emit_faulting_address(store, size_bytes), size_bytes == 1   ? Gp(source.r8())
                                                  : size_bytes == 2 ? Gp(source.r16())
                                                                    : source);
  }
  if (store->has_flag(Node::kVolatile)) lock().add(dword_ptr(rsp, -64), 0);
}

BarrierEmitter Emitter::make_barrier_emitter(const Node* access) {
  const auto load_operand = [this, access](gc::BarrierOperand operand) {
    if (operand == gc::BarrierOperand::kSlot) {
      lea(rax, emit_faulting_address(access, 0));
    } else if (access->is_op(Opcode::kLoad)) {
      mov(eax, edx);
    } else {
      move_input(kRax, access, 1);
    }
  };
  return {*this, rax, rdx, load_operand, [this] { call_runtime_entry(RuntimeEntry::kFlushBuffers); }};
}

// The value stays in edx until the end, because the result register may also hold the base.
void Emitter::emit_barriered_load(const Node* load) {
  const gc::FastPaths& paths = gc::active_barrier_set->fast_paths;
  const Label done = newLabel();
  const Label runtime_call = add_slow_path(done, [this, load] {
    lea(rdx, emit_faulting_address(load, 0));
    mov(eax, get_input(load, 0));
    call_runtime_entry(load->has_flag(Node::kNoKeepAlive) ? RuntimeEntry::kLoadRefNoKeepAlive : RuntimeEntry::kLoadRef);
    mov(edx, eax);
  });
  const BarrierEmitter barrier = make_barrier_emitter(load);
  mov(edx, emit_faulting_address(load, sizeof(Ref)));
  barrier.jump_if_true(paths.load_filter, runtime_call);
  if (load->has_flag(Node::kWeak) || load->has_flag(Node::kNoKeepAlive))
    barrier.jump_if_true(paths.weak_load_filter, runtime_call);
  bind(done);
  mov(get_result(load), edx);
}

// Only the filter is inline, unless there is none. The rules are in the shared stub, which also performs the store.
void Emitter::emit_barriered_store(const Node* store) {
  const gc::FastPaths& paths = gc::active_barrier_set->fast_paths;
  const auto call_store_stub = [this, store] {
    lea(rax, emit_faulting_address(store, 0));
    move_input(kRdx, store, 1);
    call_stub(get_stubs().store_reference);
  };
  const bool has_filter = !paths.store_filter.is_empty();
  if (!has_filter && paths.uses_previous()) return call_store_stub();
  const BarrierEmitter barrier = make_barrier_emitter(store);
  const Label done = newLabel();
  if (has_filter) barrier.jump_if_true(paths.store_filter, add_slow_path(done, call_store_stub));
  emit(Inst::kIdMov, emit_faulting_address(store, sizeof(Ref)), get_operand(store, 1));
  if (!has_filter) barrier.emit_rules(paths.store_rules);
  bind(done);
}

void Emitter::emit_atomic(const Node* node) {
  if (node->is_op(Opcode::kFence)) {
    if (node->has_flag(Node::kVolatile)) lock().add(dword_ptr(rsp, -64), 0);
    return;
  }
  const Gp value = resize_register(rax, node->kind);
  mov(value, get_input(node, node->is_op(Opcode::kCompareExchange) ? 2 : 1));
  TESSERA_ASSERT(node->shift == 0);  // or the address would need rax
  const Mem address = emit_faulting_address(node, value.size());
  if (node->is_op(Opcode::kCompareExchange)) {
    lock().cmpxchg(address, get_input(node, 1), value);
  } else if (node->is_op(Opcode::kFetchAdd)) {
    lock().xadd(address, value);
  } else {
    xchg(address, value);
  }
  mov(get_result(node), value);
}

// The TLAB is already zeroed. A negative length is a large unsigned value here, and so takes the slow path.
void Emitter::emit_allocation(const Node* node) {
  const bool is_array = node->is_op(Opcode::kNewArray);
  auto load_header = [this, node, is_array](Location to) {
    if (is_array) return move_input(to, node, 1);
    mov(gpq(to), node->value);
  };
  const Label done = newLabel();
  mov(rax, make_thread_operand(offsetof(Thread, tlab_top)));
  if (!is_array) {
    lea(rdx, ptr(rax, node->index));
  } else if (node->inputs[0]->is_constant()) {
    lea(rdx, ptr(rax, gc::compute_array_bytes(node->inputs[0]->value, get_size_shift(node->type))));
  } else {
    lea(rdx, ptr(rax, get_input(node, 0).r64(), get_size_shift(node->type), gc::kArrayBase + gc::kObjectAlignment - 1));
    and_(rdx, -static_cast<int>(gc::kObjectAlignment));
  }
  cmp(rdx, make_thread_operand(offsetof(Thread, tlab_end)));
  ja(add_slow_path(done, [this, node, is_array, load_header] {
    if (is_array) move_input(kRdx, node, 0);
    load_header(kRax);
    call_runtime_entry(RuntimeEntry::kAllocate, node, Site::ResumeMode::kReexecute);
  }));
  mov(make_thread_operand(offsetof(Thread, tlab_top)), rdx);
  load_header(kRdx);
  mov(ptr(rax), rdx);
  if (is_array) emit(Inst::kIdMov, dword_ptr(rax, gc::kLengthOffset), get_operand(node, 0));
  shr(rax, gc::kRefShift);
  bind(done);
  mov(get_result(node), eax);
}

void Emitter::emit_monitor_enter(const Node* node) {
  const Gp object = get_input(node, 0);
  const Mem header = make_object_operand(object, 0, 8);
  const Label entered = newLabel();
  const Label done = newLabel();
  const Label runtime_call = add_slow_path(done, [this, node, object] {
    mov(eax, object);
    call_runtime_entry(
        RuntimeEntry::kEnterMonitor, node,
        node->has_flag(Node::kMethodLock) ? Site::ResumeMode::kReexecute : Site::ResumeMode::kUnlockAndReexecute);
  });
  mov(rdx, make_thread_operand(kLockTopOffset));
  cmp(rdx, make_thread_operand(kLockLimitOffset));
  je(runtime_call);
  mov(ptr(rdx), object.r64());
  mov(rax, header);
  test(al, gc::Header::kLocked);
  jnz(add_slow_path(entered, [this, object, runtime_call] {
    cmp(ptr(rdx, -kLockEntryBytes), object);
    jne(runtime_call);
    mov(dword_ptr(rdx, offsetof(HeldLock, is_nested)), 1);
  }));
  lea(rdx, ptr(rax, gc::Header::kLocked));
  lock().cmpxchg(header, rdx, rax);
  jne(runtime_call);
  bind(entered);
  add(make_thread_operand(kLockTopOffset), kLockEntryBytes);
  bind(done);
}

void Emitter::emit_monitor_exit(const Node* node) {
  const Gp object = get_input(node, 0);
  const Mem header = make_object_operand(object, 0, 8);
  const Label released = newLabel();
  const Label done = newLabel();
  const Label runtime_call = add_slow_path(done, [this, node, object] {
    mov(eax, object);
    if (node->has_flag(Node::kMethodLock)) return call_runtime_entry(RuntimeEntry::kExitMethodMonitor);
    call_runtime_entry(RuntimeEntry::kExitMonitor, node, Site::ResumeMode::kTrap);
  });
  mov(rdx, make_thread_operand(kLockTopOffset));
  cmp(ptr(rdx, -kLockEntryBytes), object);
  jne(runtime_call);
  cmp(dword_ptr(rdx, static_cast<int>(offsetof(HeldLock, is_nested)) - kLockEntryBytes), 0);
  short_().jne(released);
  mov(rax, header);
  and_(rax, ~static_cast<std::int64_t>(gc::Header::kContended));
  lea(rdx, ptr(rax, -static_cast<int>(gc::Header::kLocked)));
  lock().cmpxchg(header, rdx, rax);
  jne(runtime_call);
  bind(released);
  sub(make_thread_operand(kLockTopOffset), kLockEntryBytes);
  bind(done);
}

}  // namespace tessera::vm::jit
