#include "vm/jit/driver/policy.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <format>
#include <new>
#include <system_error>
#include <thread>

#include "base/clock.h"
#include "base/mutex.h"
#include "vm/config/vm_flags.h"
#include "vm/interpreter/profile.h"
#include "vm/jit/code/code_log.h"
#include "vm/jit/code/method_record.h"
#include "vm/jit/driver/jit.h"
#include "vm/jit/driver/pipeline.h"
#include "vm/jit/optimize/compilation.h"
#include "vm/jit/options/compile_commands.h"
#include "vm/jit/options/flags.h"
#include "vm/jit/runtime/frames.h"
#include "vm/jit/runtime/registry.h"
#include "vm/jit/runtime/upcalls.h"
#include "vm/runtime/compiler_upcalls.h"
#include "vm/translated_code/code.h"

namespace tessera::vm::jit {
namespace {

constexpr int kNoOsrBci = CompiledCode::kNoOsrBci;
constexpr std::uint32_t kMaxEntryPeriod = 128;
constexpr std::uint32_t kMaxLoopPeriod = 1024;
// A loop with fewer iterations per call ends before its OSR code would be ready.
constexpr std::uint32_t kMinOsrIterationsPerCall = 2048;
// A trap costs microseconds and a compilation about a thousand times that, so code with a rare trap is kept.
constexpr unsigned kTrapsBeforeRecompiling = 24;
// Each deoptimization of OSR code that enters OSR code again leaves native frames on the stack.
constexpr unsigned kMaxOsrNestingDepth = 100;
constexpr std::size_t kCompilerJavaStackBytes = 64 << 10;

struct CompileRequest {
  Method* method;
  int osr_bci;

  bool operator==(const CompileRequest&) const = default;
};

// Its lock is never held across a safepoint.
struct CompileQueue {
  base::Mutex<base::LockRank::kCompileQueue> mutex;
  std::condition_variable_any work_available;
  std::vector<CompileRequest> requests;
  CompileRequest current_request{};
  bool is_invalidation_requested = false;
  bool has_thread = false;
};

// Never destroyed: the compiler thread may still run while the process exits.
CompileQueue& queue = *new CompileQueue;
thread_local unsigned osr_nesting_depth = 0;

bool is_compile_only_mode() { return !*vm::flags::UseInterpreter; }
bool should_compile_in_background() { return *flags::BackgroundCompilation && !is_compile_only_mode(); }
std::uint32_t get_compile_threshold() { return is_compile_only_mode() ? 1 : *flags::CompileThreshold; }

void compile_and_install(Thread& thread, CompileRequest request) {
  const std::int64_t start_ns = base::get_monotonic_nanos();
  Compilation compilation(thread, request.method, request.osr_bci);
  std::unique_ptr<CompiledCode>& code = compilation.code;
  try {
    run_pipeline(compilation);
    code->compile_micros = (base::get_monotonic_nanos() - start_ns) / 1000;
    MethodRecord& record = MethodRecord::get_or_create(*request.method);
    ++record.compilation_count;
    record.hotness = 0;
    if (registry::install_code(code) == registry::InstallResult::kCodeCacheFull) {
      registry::reclaim_code_cache(thread, code->size_bytes);
      compilation.check_no_class_unloaded();
      if (registry::install_code(code) == registry::InstallResult::kCodeCacheFull)
        throw Bailout{std::format("the code cache is full: no block of {} bytes", code->size_bytes),
                      code->size_bytes < *flags::ReservedCodeCacheSize / 4};
    }
    registry::free_retired_code_if_due(thread);
  } catch (const Bailout& bailout) {
    if (bailout.may_retry) return;  // the method may have been unloaded
    log_failure(*code, bailout.reason.c_str());
    MethodRecord& record = MethodRecord::get_or_create(*request.method);
    (request.osr_bci == kNoOsrBci ? record.is_uncompilable : record.is_osr_uncompilable) = true;
  }
}

// The hottest request. Its method stays loaded until the next safepoint.
std::optional<CompileRequest> dequeue_request() {
  const std::lock_guard guard(queue.mutex);
  queue.current_request = {};
  if (queue.requests.empty()) return std::nullopt;
  const auto hottest = std::ranges::max_element(queue.requests, {}, [](CompileRequest request) {
    return MethodRecord::get_or_create(*request.method).hotness.load(std::memory_order_relaxed);
  });
  queue.current_request = *hottest;
  queue.requests.erase(hottest);
  return queue.current_request;
}

[[noreturn]] void process_requests(Thread& thread) {
  for (unsigned iteration = 0;; ++iteration) {
    while (const std::optional<CompileRequest> request = dequeue_request()) compile_and_install(thread, *request);
    bool is_invalidation_requested = false;
    {
      const gc::BlockedScope blocked(thread);
      std::unique_lock lock(queue.mutex);
      queue.work_available.wait(lock, [] { return !queue.requests.empty() || queue.is_invalidation_requested; });
      is_invalidation_requested = std::exchange(queue.is_invalidation_requested, false);
    }
    if (is_invalidation_requested)
      registry::invalidate_code_if(thread, [&](const CompiledCode& code) { return (code.id + iteration) % 8 == 0; });
  }
}

// Without native memory the thread ends, and the next request starts another.
void run_compiler_thread() {
  pthread_setname_np(pthread_self(), "Compiler");
  try {
    Thread thread(kCompilerJavaStackBytes);
    process_requests(thread);
  } catch (const std::bad_alloc&) {
    const std::lock_guard guard(queue.mutex);
    queue.has_thread = false;
  }
}

// Requires queue.mutex. Returns false if thread creation fails; the next call retries.
bool wake_compiler() {
  try {
    if (!queue.has_thread) std::thread(run_compiler_thread).detach();
  } catch (const std::system_error&) {
    return false;
  }
  queue.has_thread = true;
  queue.work_available.notify_one();
  return true;
}

// Returns false if there is no compiler thread.
bool enqueue_request(CompileRequest request) {
  const std::lock_guard guard(queue.mutex);
  const bool is_new = request != queue.current_request && !std::ranges::contains(queue.requests, request);
  if ((is_new || !queue.has_thread) && !wake_compiler()) return false;
  if (is_new) queue.requests.push_back(request);
  return true;
}

void request_compilation(Thread& thread, Method& method, int osr_bci) {
  MethodRecord& record = MethodRecord::get_or_create(method);
  ++record.hotness;
  if (osr_bci == kNoOsrBci ? record.is_uncompilable : record.is_osr_uncompilable) return;
  // Object.<init> registers finalizers, which its bytecode does not show.
  if ((method.holder->super == nullptr && method.is_constructor()) || is_compilation_excluded(method) ||
      (!flags::CompileOnly->empty() && format_qualified_name(method).find(*flags::CompileOnly) == std::string::npos)) {
    record.is_uncompilable = record.is_osr_uncompilable = true;
    return;
  }
  // At the thread limit, the requesting thread compiles.
  if (should_compile_in_background() && enqueue_request({&method, osr_bci})) return;
  if (!thread.is_native_stack_low()) compile_and_install(thread, {&method, osr_bci});
}

Value enter_osr_code(Thread& thread, Frame& frame, const CompiledCode& code) {
  const Method& method = *frame.method;
  std::vector<Value> osr_buffer(frame.get_slots(), frame.get_slots() + method.max_locals + 1);
  const Value* stack = frame.get_slots() + method.code.load()->stack_start;
  osr_buffer.insert(osr_buffer.end(), stack, stack + method.max_stack);
  const std::uint64_t arguments[kArgumentRegisterCount] = {reinterpret_cast<std::uintptr_t>(osr_buffer.data())};
  ++osr_nesting_depth;
  const Value result = enter_compiled_code(thread, frame, code.start, arguments);
  --osr_nesting_depth;
  return result;
}

}  // namespace

std::uint32_t get_entry_report_period() { return std::min(kMaxEntryPeriod, std::bit_floor(get_compile_threshold())); }
std::uint32_t get_loop_report_period() {
  return std::min<std::uint32_t>(kMaxLoopPeriod, std::bit_floor<std::uint32_t>(*flags::BackEdgeThreshold));
}

void report_hot_method(Thread& thread, Frame& frame, std::uint32_t invocation_count) try {
  if (invocation_count >= get_compile_threshold() && registry::find_code(*frame.method, kNoOsrBci) == nullptr)
    request_compilation(thread, *frame.method, kNoOsrBci);
} catch (const std::bad_alloc&) {
  return;  // the method is reported again while it is hot
}

std::optional<Value> report_hot_loop(Thread& thread, Frame& frame, int bci, std::uint32_t iteration_count) try {
  // A stopped thread stays in the interpreter, which throws at the back edge.
  if (iteration_count < *flags::BackEdgeThreshold || thread.async_exception) return std::nullopt;
  Method& method = *frame.method;
  const std::uint32_t invocation_count = std::max(1U, get_invocation_count(method));
  const bool has_code = registry::find_code(method, kNoOsrBci) != nullptr;
  if (!has_code && invocation_count > 1) request_compilation(thread, method, kNoOsrBci);
  if (!*flags::UseOnStackReplacement || osr_nesting_depth >= kMaxOsrNestingDepth) return std::nullopt;
  if (registry::find_code(method, bci) == nullptr) {
    // Repeated reports from a method that has compiled code come from one long-running call.
    const bool is_long_running_call = has_code && ++MethodRecord::get_or_create(method).hotness >
                                                      kMinOsrIterationsPerCall * 4 / get_loop_report_period();
    if (is_long_running_call || iteration_count / invocation_count >=
                                    std::min<std::uint32_t>(kMinOsrIterationsPerCall, *flags::BackEdgeThreshold))
      request_compilation(thread, method, bci);
  }
  const CompiledCode* code = registry::find_code(method, bci);
  // A frame beyond stack_limit was deoptimized into the stack's reserve, which is too small for another deoptimization.
  if (code == nullptr || &frame > thread.stack_limit || !thread.can_enter_compiled_code() ||
      reinterpret_cast<std::byte*>(__builtin_frame_address(0)) - code->frame_bytes - 4096 < thread.native_stack_limit) {
    return std::nullopt;
  }
  return enter_osr_code(thread, frame, *code);
} catch (const std::bad_alloc&) {
  return std::nullopt;  // no exception leaves compiled code, so it was not entered
}

void record_trap(CompiledCode& code, const Site& site, DeoptReason reason) {
  const SiteFrame& frame = code.frames[site.frame_index];
  MethodRecord::get_or_create(*frame.method).record_trap(frame.bci, reason);
  // trap_limit grows exponentially, so that an unavoidable trap causes few recompilations.
  const unsigned compilation_count = std::min(MethodRecord::get_or_create(*code.method).compilation_count.load(), 48U);
  const bool stays_entrant = code.osr_bci == kNoOsrBci && should_compile_in_background();
  const unsigned trap_limit = (stays_entrant ? kTrapsBeforeRecompiling : 1)
                              << (stays_entrant ? compilation_count / 2 : compilation_count / 3);
  const unsigned trap_count = ++code.trap_count;
  if (stays_entrant && trap_count > trap_limit) ++MethodRecord::get_or_create(*code.method).hotness;
  if (trap_count % trap_limit != 0) return;
  if (trap_count == trap_limit) log_trap(code, frame, reason);
  if (!stays_entrant) return registry::retire_code(code, "deoptimized");
  if (registry::find_code(*code.method, kNoOsrBci) != &code) return;
  if (MethodRecord::get_or_create(*code.method).is_uncompilable) return registry::retire_code(code, "deoptimized");
  if (!enqueue_request({code.method, kNoOsrBci})) registry::retire_code(code, "deoptimized");
}

void request_random_invalidation() {
  const std::lock_guard guard(queue.mutex);
  queue.is_invalidation_requested = true;
  wake_compiler();
}

void remove_requests(std::span<Class* const> classes) {
  const std::lock_guard guard(queue.mutex);
  std::erase_if(queue.requests,
                [&](CompileRequest request) { return std::ranges::count(classes, request.method->holder) != 0; });
}

}  // namespace tessera::vm::jit
