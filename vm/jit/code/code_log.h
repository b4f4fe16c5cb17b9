// -XX:+PrintCompilation, -XX:+PrintInlining, and the map file for perf.
#pragma once

#include <string>

#include "vm/jit/code/compiled_code.h"

namespace tessera::vm::jit {

// "java.lang.String::hashCode"
std::string format_qualified_name(const Method& method);

// Under the registry's lock.
void write_perf_map_entry(const void* start, std::size_t size_bytes, std::string_view name);
void log_installation(CompiledCode& code);
void log_retirement(const CompiledCode& code, const char* reason);

void log_inlining(const Method& callee, unsigned depth, int bci, const char* failure_reason);
void log_failure(const CompiledCode& code, const char* reason);
void log_trap(const CompiledCode& code, const SiteFrame& frame, DeoptReason reason);

}  // namespace tessera::vm::jit
