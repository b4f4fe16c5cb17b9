#include "vm/jit/runtime/registry.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <new>
#include <unordered_map>
#include <unordered_set>

#include "base/mutex.h"
#include "base/native_resources.h"
#include "vm/concurrency/thread_list.h"
#include "vm/config/runtime_state.h"
#include "vm/interpreter/handlers/compiled_entry.h"
#include "vm/jit/code/code_cache.h"
#include "vm/jit/code/code_log.h"
#include "vm/jit/code/method_record.h"
#include "vm/jit/options/flags.h"
#include "vm/jit/runtime/frames.h"
#include "vm/jit/runtime/stubs.h"
#include "vm/runtime/upcalls.h"

namespace tessera::vm::jit::registry {
namespace {

// A sweep walks every stack, so it waits until this much can be freed.
constexpr std::size_t kSweepThresholdBytes = 4 << 20;

struct RegistryState {
  base::Mutex<base::LockRank::kCodeRegistry> mutex;
  std::vector<std::unique_ptr<CompiledCode>> codes;  // the oldest first
  std::size_t retired_bytes = 0;
  std::size_t retired_bytes_after_sweep = 0;  // still on a stack at the last sweep
  std::unordered_set<std::uint64_t> violated_assumptions;
  std::unordered_multimap<std::uint64_t, CompiledCode*> dependents;  // only valid code
  std::uint64_t call_site_change_count = 0;
  std::uint64_t sweep_count = 0;  // of those that have begun
  // Invalidations whose handshake is incomplete. Until then, threads may run code that is no longer in `dependents`.
  std::atomic<unsigned> pending_invalidation_count = 0;
  Statistics statistics{};
};

// Never destroyed: daemon threads may still run while the process exits.
RegistryState& registry_state = *new RegistryState;

void patch_displacement(std::uint8_t* displacement, const void* target) {
  const auto distance = static_cast<std::int32_t>(static_cast<const std::uint8_t*>(target) - (displacement + 4));
  std::memcpy(displacement, &distance, sizeof distance);
}

void mark_live_in_sweep(CompiledCode& code, std::uint64_t sweep) {
  std::uint64_t previous = code.last_live_sweep;
  while (previous < sweep && !code.last_live_sweep.compare_exchange_weak(previous, sweep)) {
  }
}

void retire_code_locked(CompiledCode& code, const char* reason) {
  const base::InfallibleAllocationScope infallible;
  if (std::exchange(code.is_retired, true)) return;
  log_retirement(code, reason);
  mark_live_in_sweep(code, registry_state.sweep_count);
  registry_state.retired_bytes += code.size_bytes;
  Method& method = *code.method;
  MethodRecord& record = MethodRecord::get_or_create(method);
  std::erase(record.osr_codes, &code);
  if (record.code != &code) return;
  record.code = nullptr;
  method.entry = get_interpreted_entry(method);
  method.compiled_entry = get_stubs().get_entry(RuntimeEntry::kCallInterpreter);
}

void unregister_assumptions(CompiledCode& code) {
  for (const Assumption& assumption : std::exchange(code.assumptions, {})) {
    const auto [first, last] = registry_state.dependents.equal_range(assumption.get_key());
    registry_state.dependents.erase(
        std::find_if(first, last, [&](const auto& entry) { return entry.second == &code; }));
  }
}

// With the lock, or in a pause. The caller then redirects the frames of all threads.
void invalidate_code(CompiledCode& code, const char* reason) {
  if (code.is_invalid.exchange(true)) return;
  retire_code_locked(code, reason);
  unregister_assumptions(code);
}

void redirect_invalid_frames(Thread& thread) {
  for_each_compiled_frame(thread, [](const CompiledFrame& frame, const CompiledCode& code) {
    if (code.is_invalid) *frame.top = code.get_deoptimization_address(code.find_site(*frame.top));
  });
}

// May release `lock`. On return, no thread continues in code that was invalid at the call.
void deoptimize_invalid_code(Thread& thread, std::unique_lock<decltype(registry_state.mutex)>& lock,
                             bool has_invalidated) {
  if (!has_invalidated && registry_state.pending_invalidation_count == 0) return;
  if (has_invalidated) ++registry_state.pending_invalidation_count;
  lock.unlock();
  handshake_all_threads(thread, "Deoptimize", [](Thread& target) { redirect_invalid_frames(target); });
  if (has_invalidated) --registry_state.pending_invalidation_count;
}

// A thread cannot enter code that was retired before its handshake, so such code is dead unless it is on a stack then.
void free_retired_code(Thread& thread) {
  std::unique_lock lock(registry_state.mutex);
  const std::uint64_t sweep = ++registry_state.sweep_count;
  lock.unlock();
  handshake_all_threads(thread, "SweepCodeCache", [&](Thread& target) {
    for_each_compiled_frame(target, [&](const CompiledFrame&, CompiledCode& code) { mark_live_in_sweep(code, sweep); });
  });
  lock.lock();
  std::erase_if(registry_state.codes, [&](const std::unique_ptr<CompiledCode>& code) {
    if (!code->is_retired || code->last_live_sweep >= sweep) return false;
    unregister_assumptions(*code);
    get_code_cache().free_code(code->start, code->size_bytes);
    registry_state.retired_bytes -= code->size_bytes;
    registry_state.statistics.code_used_bytes -= code->size_bytes;
    return true;
  });
  registry_state.retired_bytes_after_sweep = registry_state.retired_bytes;
}

}  // namespace

bool is_assumption_valid(Assumption assumption) {
  const std::lock_guard guard(registry_state.mutex);
  return !registry_state.violated_assumptions.contains(assumption.get_key());
}

void invalidate_dependents(Thread& thread, std::span<const Assumption> assumptions) {
  std::unique_lock lock(registry_state.mutex);
  for (const Assumption& assumption : assumptions) {
    if (assumption.category == Assumption::Category::kCallSiteTarget) {
      ++registry_state.call_site_change_count;  // the new target may be assumed in turn
    } else {
      registry_state.violated_assumptions.insert(assumption.get_key());
    }
  }
  bool has_invalidated = false;
  for (const Assumption& assumption : assumptions) {
    for (; registry_state.dependents.contains(assumption.get_key()); has_invalidated = true)
      invalidate_code(*registry_state.dependents.find(assumption.get_key())->second, "assumption broken");
  }
  deoptimize_invalid_code(thread, lock, has_invalidated);
}

std::uint64_t get_call_site_change_count() {
  const std::lock_guard guard(registry_state.mutex);
  return registry_state.call_site_change_count;
}

InstallResult install_code(std::unique_ptr<CompiledCode>& code) {
  const gc::NoSafepointScope no_safepoint;
  const std::lock_guard guard(registry_state.mutex);
  for (const Assumption& assumption : code->assumptions) {
    const bool is_call_site = assumption.category == Assumption::Category::kCallSiteTarget;
    if (is_call_site ? code->call_site_change_count != registry_state.call_site_change_count
                     : registry_state.violated_assumptions.contains(assumption.get_key())) {
      return InstallResult::kOutdated;
    }
  }
  code->size_bytes = code->machine_code.size();
  code->start = get_code_cache().allocate_code(code->size_bytes, code.get());
  if (code->start == nullptr) return InstallResult::kCodeCacheFull;
  std::ranges::copy(std::exchange(code->machine_code, {}), code->start);
  for (const CompiledCode::StubRelocation& relocation : std::exchange(code->stub_relocations, {}))
    patch_displacement(code->start + relocation.offset, relocation.stub);
  Method& method = *code->method;
  MethodRecord& record = MethodRecord::get_or_create(method);
  // All allocations precede the publication of the code.
  try {
    for (const Assumption& assumption : code->assumptions)
      registry_state.dependents.emplace(assumption.get_key(), code.get());
    log_installation(*code);
    if (code->osr_bci != CompiledCode::kNoOsrBci) record.osr_codes.reserve(record.osr_codes.size() + 1);
    registry_state.codes.emplace_back();
  } catch (const std::bad_alloc&) {
    std::erase_if(registry_state.dependents, [&](const auto& entry) { return entry.second == code.get(); });
    get_code_cache().free_code(code->start, code->size_bytes);
    throw;
  }
  Statistics& totals = registry_state.statistics;
  totals.compile_nanos += std::int64_t{1000} * code->compile_micros;
  totals.code_used_bytes += code->size_bytes;
  totals.code_committed_bytes = std::max(totals.code_committed_bytes, totals.code_used_bytes);

  if (code->osr_bci != CompiledCode::kNoOsrBci) {
    record.osr_codes.push_back(code.get());
  } else {
    if (CompiledCode* old_code = std::exchange(record.code, code.get())) retire_code_locked(*old_code, "replaced");
    record.code_bytes = code->size_bytes;
    method.compiled_entry = code->start;
    method.entry = get_compiled_entry_stub();
  }
  registry_state.codes.back() = std::move(code);
  return InstallResult::kInstalled;
}

const CompiledCode* find_code(Method& method, int osr_bci) {
  const MethodRecord& record = MethodRecord::get_or_create(method);
  const std::lock_guard guard(registry_state.mutex);
  if (osr_bci == CompiledCode::kNoOsrBci) return record.code;
  const auto found = std::ranges::find(record.osr_codes, osr_bci, &CompiledCode::osr_bci);
  return found != record.osr_codes.end() ? *found : nullptr;
}

void retire_code(CompiledCode& code, const char* reason) {
  const std::lock_guard guard(registry_state.mutex);
  retire_code_locked(code, reason);
}

Statistics get_statistics() {
  const std::lock_guard guard(registry_state.mutex);
  registry_state.statistics.code_max_bytes = static_cast<std::int64_t>(*flags::ReservedCodeCacheSize);
  return registry_state.statistics;
}

void invalidate_code_if(Thread& thread, FunctionRef<bool(const CompiledCode&)> should_invalidate) {
  std::unique_lock lock(registry_state.mutex);
  for (const std::unique_ptr<CompiledCode>& code : registry_state.codes) {
    if (should_invalidate(*code)) invalidate_code(*code, "at random");
  }
  deoptimize_invalid_code(thread, lock, true);
}

void free_retired_code_if_due(Thread& thread) {
  {
    const std::lock_guard guard(registry_state.mutex);
    if (registry_state.retired_bytes < registry_state.retired_bytes_after_sweep + kSweepThresholdBytes) return;
  }
  free_retired_code(thread);
}

void reclaim_code_cache(Thread& thread, std::size_t required_bytes) {
  free_retired_code(thread);
  {
    const std::lock_guard guard(registry_state.mutex);
    if (std::uint8_t* probe = get_code_cache().allocate_code(2 * required_bytes, nullptr))
      return get_code_cache().free_code(probe, 2 * required_bytes);
    for (const auto& code : std::span(registry_state.codes).first((registry_state.codes.size() + 1) / 2))
      retire_code_locked(*code, "the code cache is full");
  }
  free_retired_code(thread);
}

void unload_classes(std::span<Class* const> classes) {
  using enum Assumption::Category;
  std::unordered_set<const Metaspace*> dead_metaspaces;
  for (const Class* type : classes) dead_metaspaces.insert(type->metaspace);
  const auto is_dying = [&](const Metaspace* metaspace) { return dead_metaspaces.contains(metaspace); };
  bool may_have_frames = registry_state.pending_invalidation_count != 0;
  for (const std::unique_ptr<CompiledCode>& code : registry_state.codes) {
    if (code->is_invalid || std::ranges::none_of(code->unloadable_metaspaces, is_dying)) continue;
    may_have_frames |= !is_dying(code->method->holder->metaspace);  // a frame keeps its method's class loaded
    invalidate_code(*code, "class unloaded");
  }
  if (may_have_frames) {
    runtime.heap->for_each_stopped_mutator(
        [](gc::Mutator& mutator) { redirect_invalid_frames(static_cast<Thread&>(mutator)); });
  }
  for (Class* type : classes) {
    for (const auto category : {kNoSubclass, kNoFinalizableSubclass})
      registry_state.violated_assumptions.erase(Assumption::make_assumption(category, type).get_key());
    for (Method& method : type->methods) {
      registry_state.violated_assumptions.erase(Assumption::make_assumption(kNotOverridden, &method).get_key());
      MethodRecord::destroy_record(method);
    }
  }
}

}  // namespace tessera::vm::jit::registry
