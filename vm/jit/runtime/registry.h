// The life cycle of compiled code: installed, possibly retired or invalidated, and freed once no frame uses it.
//
// Retired code is not entered again. Invalid code also depends on a violated assumption, so a handshake
// redirects the return address of each of its frames to the code's deoptimization pad. That suffices because a thread
// continues in compiled code only at a return address after a handshake. Installed code is never modified.
//
// One lock guards all this. Only running threads take it, and never across a safepoint, so it is free in a pause.
#pragma once

#include <memory>
#include <span>

#include "vm/jit/code/compiled_code.h"
#include "vm/jit/code/statistics.h"
#include "vm/metadata/class.h"
#include "vm/support/function_ref.h"

namespace tessera::vm::jit::registry {

bool is_assumption_valid(Assumption assumption);
// Records that `assumptions` are violated, and invalidates the code that depends on them. May reach a safepoint.
void invalidate_dependents(Thread& thread, std::span<const Assumption> assumptions);
std::uint64_t get_call_site_change_count();

enum class InstallResult { kInstalled, kOutdated, kCodeCacheFull };
// Takes ownership of `code` if it is installed. Reaches no safepoint.
InstallResult install_code(std::unique_ptr<CompiledCode>& code);
// Null if there is none. The code may be entered until the next safepoint.
const CompiledCode* find_code(Method& method, int osr_bci);
void retire_code(CompiledCode& code, const char* reason);

Statistics get_statistics();

// These reach a safepoint.
void invalidate_code_if(Thread& thread, FunctionRef<bool(const CompiledCode&)> should_invalidate);
void free_retired_code_if_due(Thread& thread);
// Retires the older half of the code if freeing the retired code does not yield enough space for `required_bytes`.
void reclaim_code_cache(Thread& thread, std::size_t required_bytes);

// In a pause.
void unload_classes(std::span<Class* const> classes);

}  // namespace tessera::vm::jit::registry
