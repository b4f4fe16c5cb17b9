#include "vm/jit/runtime/entries.h"

#include <new>

#include "vm/concurrency/monitors.h"
#include "vm/interpreter/interpreter.h"
#include "vm/jit/code/method_record.h"
#include "vm/jit/options/flags.h"
#include "vm/jit/runtime/frames.h"
#include "vm/jit/runtime/registry.h"
#include "vm/jit/runtime/stubs.h"
#include "vm/jit/runtime/upcalls.h"
#include "vm/linking/dispatch.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm::jit {

std::uint64_t subtype_cache[1U << kSubtypeCacheBits];
std::int32_t checks_until_trap = 0;

namespace {

// The number of exceptions that the compiled checks of one method throw before they omit the stack trace.
constexpr unsigned kMaxThrowsWithStackTrace = 20000;

constinit KnownClass check_error_classes[] = {
    KnownClass("java/lang/NullPointerException"), KnownClass("java/lang/ArrayIndexOutOfBoundsException"),
    KnownClass("java/lang/ArithmeticException"), KnownClass("java/lang/ClassCastException"),
    KnownClass("java/lang/ArrayStoreException")};

Ref to_ref(std::uint64_t bits) { return {static_cast<std::uint32_t>(bits)}; }

std::uint64_t call_interpreter(Thread& thread, Method* method, const SavedRegisters& saved) {
  Frame* frame = push_frame(thread, method);
  if (frame == nullptr) return 0;
  Value* slot = frame->get_slots();
  for (unsigned index = 0; index < method->argument_types.size(); ++index) {
    slot[0] = saved.get_argument(index);
    slot += get_type_slot_count(Type{method->argument_types[index]});
  }
  const Type result_type = method->result_type;
  return to_register_bits(run_pushed_frame(thread, *frame), result_type);
}

std::uint64_t call_interface(Thread& thread, Method* resolved, const SavedRegisters& saved) {
  Class& receiver = *get_class_of(to_ref(saved.get_argument(0)));
  Method* selected = select_method_for_caller(thread, receiver, resolved);
  if (!selected->flags.is_public()) return call_interpreter(thread, selected, saved);
  InterfaceCallCacheEntry& entry = receiver.interface_call_cache[InterfaceCallCacheEntry::compute_index(*resolved)];
  if (Method* expected = nullptr; entry.selected.compare_exchange_strong(expected, selected)) entry.resolved = resolved;
  return call_interpreter(thread, selected, saved);
}

Ref allocate_from_header(Thread& thread, gc::Header header, std::int32_t length) {
  const Class* type = get_class_of(header.get_class_id());
  return type->is_array() ? new_array(thread, type, length, header.get_allocation_site())
                          : new_instance(thread, type, header.get_allocation_site());
}

Ref allocate_multi_array(Thread& thread, const Class* type, const SavedRegisters& saved) {
  std::vector<std::int32_t> lengths(saved.get_argument(0));
  for (unsigned index = 0; index < lengths.size(); ++index)
    lengths[index] = static_cast<std::int32_t>(saved.get_argument(index + 1));
  return new_multi_array(thread, type, lengths);
}

Ref create_check_error(Thread& thread, CheckError error, const SavedRegisters& saved) {
  std::atomic<unsigned>& throw_count =
      MethodRecord::get_or_create(*get_newest_compiled_frame(*thread.top_frame).find_code()->method)
          .check_exception_count;
  if (*flags::OmitStackTraceInFastThrow && throw_count >= kMaxThrowsWithStackTrace) {
    return new_instance(thread, check_error_classes[static_cast<int>(error)].get_initialized_class(thread));
  }
  ++throw_count;
  switch (error) {
    case CheckError::kNull: return new_throwable(thread, "NullPointerException");
    case CheckError::kIndex:
      return new_index_error(thread, static_cast<int>(saved.get_argument(0)), static_cast<int>(saved.get_argument(1)));
    case CheckError::kDivision: return new_throwable(thread, "ArithmeticException", "/ by zero");
    case CheckError::kCast:
      return new_cast_error(thread, *get_class_of(to_ref(saved.get_argument(0))),
                            *reinterpret_cast<Class*>(saved.get_argument(1)));
    default:
      return new_throwable(thread, "ArrayStoreException", get_class_of(to_ref(saved.get_argument(0)))->get_java_name());
  }
}

bool test_subtype(std::uint64_t key) {
  const auto supertype_id = static_cast<std::uint32_t>(key >> 33);
  const Class* supertype = supertype_id != 0 ? get_class_of(ClassId{supertype_id & ~kComponentTypeBit}) : nullptr;
  if ((supertype_id & kComponentTypeBit) != 0) supertype = supertype->component;
  const bool is_subtype =
      supertype != nullptr && get_class_of(ClassId{static_cast<std::uint32_t>(key) >> 1})->is_subtype_of(supertype);
  std::atomic_ref(subtype_cache[key * kSubtypeCacheMultiplier >> (64 - kSubtypeCacheBits)])
      .store(key | (is_subtype ? 1 : 0), std::memory_order_relaxed);
  return is_subtype;
}

void run_leaf_entry(Thread& thread, SavedRegisters& saved, RuntimeEntry entry) {
  std::uint64_t& rax = saved.registers[kRax];
  const std::uint64_t rdx = saved.registers[kRdx];
  const auto get_slot = [](std::uint64_t address) { return gc::Slot(reinterpret_cast<Ref*>(address)); };
  gc::BarrierSet& barriers = *gc::active_barrier_set;
  switch (entry) {
    case RuntimeEntry::kLoadRef:
      rax = is_referent(to_ref(rax), rdx - (rax << gc::kRefShift)) ? gc::load_weak(thread, get_slot(rdx)).bits
                                                                   : barriers.load_ref_slow(thread, get_slot(rdx)).bits;
      break;
    case RuntimeEntry::kLoadRefNoKeepAlive: rax = gc::load_weak_no_keep_alive(thread, get_slot(rdx)).bits; break;
    case RuntimeEntry::kStoreRef: barriers.store_ref_slow(thread, get_slot(rax), to_ref(rdx)); break;
    case RuntimeEntry::kTestSubtype: rax = test_subtype(rax) ? 1 : 0; break;
    default: barriers.flush_thread(thread);
  }
}

std::uint64_t handle_trap(Thread& thread, std::optional<DeoptReason> reason = {}) {
  const CompiledFrame& frame = get_newest_compiled_frame(*thread.top_frame);
  const Site& site = frame.find_code()->find_site(*frame.top);
  try {
    record_trap(*frame.find_code(), site, reason.value_or(site.reason));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next trap requests the recompilation
  }
  return deoptimize_top_frame(thread).get_as<std::uint64_t>();
}

// Occasionally also invalidates code, so that frames are deoptimized as their calls return.
std::uint64_t handle_random_trap(Thread& thread) {
  constexpr unsigned kMaxChecksBetweenTraps = 20000;
  constexpr unsigned kTrapsPerInvalidation = 64;
  thread.hash_state = thread.hash_state * 1664525 + 1013904222;  // stays odd, so never zero
  const std::uint32_t random = thread.hash_state >> 8;
  checks_until_trap = static_cast<std::int32_t>(random % kMaxChecksBetweenTraps);
  const auto result = deoptimize_top_frame(thread).get_as<std::uint64_t>();
  if (random / kMaxChecksBetweenTraps % kTrapsPerInvalidation == 0) request_random_invalidation();
  return result;
}

// Only the interpreter can throw at any bytecode, so its next poll throws the exception of a Thread.stop.
std::uint64_t deoptimize_if_stopped(Thread& thread) {
  return thread.async_exception ? deoptimize_top_frame(thread).get_as<std::uint64_t>() : 0;
}

std::uint64_t enter_monitor_for_code(Thread& thread, Ref object) {
  const CompiledFrame& frame = get_newest_compiled_frame(*thread.top_frame);
  // The site of a synchronized method's entry describes a frame that already holds the monitor, so it cannot throw.
  const bool is_method_entry = frame.find_code()->find_site(*frame.top).resume == Site::ResumeMode::kReexecute;
  (is_method_entry ? enter_monitor : enter_monitor_or_throw_async)(thread, Local(thread, object));
  return deoptimize_if_stopped(thread);
}

// Returns the new rax.
std::uint64_t run_frame_entry(Thread& thread, SavedRegisters& saved, RuntimeEntry entry) {
  const std::uint64_t rax = saved.registers[kRax];
  switch (entry) {
    case RuntimeEntry::kCallInterpreter: return call_interpreter(thread, reinterpret_cast<Method*>(rax), saved);
    case RuntimeEntry::kCallInterface: return call_interface(thread, reinterpret_cast<Method*>(rax), saved);
    case RuntimeEntry::kNewMultiArray: return allocate_multi_array(thread, reinterpret_cast<Class*>(rax), saved).bits;
    case RuntimeEntry::kNewCheckError: return create_check_error(thread, static_cast<CheckError>(rax), saved).bits;
    case RuntimeEntry::kTrap: return handle_trap(thread);
    case RuntimeEntry::kRandomTrap: return handle_random_trap(thread);
    case RuntimeEntry::kDeoptimizeInvalidCode: return deoptimize_top_frame(thread).get_as<std::uint64_t>();
    case RuntimeEntry::kStackOverflow: thread.pending_exception = new_stack_overflow_error(thread); return 0;
    case RuntimeEntry::kPoll: thread.block_at_safepoint(); return deoptimize_if_stopped(thread);
    case RuntimeEntry::kAllocate:
      return allocate_from_header(thread, {rax}, static_cast<std::int32_t>(saved.registers[kRdx])).bits;
    case RuntimeEntry::kEnterMonitor: return enter_monitor_for_code(thread, to_ref(rax));
    case RuntimeEntry::kExitMonitor:
      return release_monitor(thread, to_ref(rax)) ? 0 : deoptimize_top_frame(thread).get_as<std::uint64_t>();
    case RuntimeEntry::kExitMethodMonitor: release_monitor(thread, to_ref(rax)); return 0;
    default: return 0;
  }
}

// Pops compiled frames until one has a handler for the pending exception or none remains. Returns where the stub
// resumes.
ReturnAddress* unwind_frames(Thread& thread, SavedRegisters& saved) {
  CompiledFrame& frame = get_newest_compiled_frame(*thread.top_frame);
  while (const CompiledCode* code = thread.pending_exception ? frame.find_code() : nullptr) {
    const Site& site = code->find_site(*frame.top);
    if (site.handler_offset != 0 && !code->is_invalid) {
      *frame.top = code->start + site.handler_offset;
      break;
    }
    if (!site.has_handler) {
      frame = frame.get_caller(*code);
    } else if (frame.top == &saved.return_address) {
      saved.registers[kRax] = site.handler_offset != 0 ? deoptimize_top_frame(thread).get_as<std::uint64_t>()
                                                       : handle_trap(thread, DeoptReason::kException);
    } else {
      // The handler must run with the stack space of the popped frames released.
      frame.top[-1] = static_cast<ReturnAddress>(get_stubs().get_entry(RuntimeEntry::kUnwind));
      return frame.top - 1;
    }
  }
  return frame.top;
}

}  // namespace

void run_runtime_entry(Thread* thread, SavedRegisters* saved, RuntimeEntry entry) {
  if (entry >= RuntimeEntry::kLoadRef) return run_leaf_entry(*thread, *saved, entry);
  get_newest_compiled_frame(*thread->top_frame) = {&saved->return_address, saved};
  try_run_action([&] { saved->registers[kRax] = run_frame_entry(*thread, *saved, entry); });
  saved->resume = unwind_frames(*thread, *saved);
}

}  // namespace tessera::vm::jit
