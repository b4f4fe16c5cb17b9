#include "vm/jit/code/code_log.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <format>

#include "base/clock.h"
#include "base/print.h"
#include "gc/flags/options.h"
#include "vm/config/runtime_state.h"
#include "vm/jit/options/flags.h"
#include "vm/metadata/class.h"
#include "vm/threads/parker.h"

namespace tessera::vm::jit {
namespace {

constexpr const char* kReasonNames[] = {"unlinked",  "unreached", "failed check", "wrong type",
                                        "exception", "intrinsic", "hoisted check"};

bool is_osr(const CompiledCode& code) { return code.osr_bci != CompiledCode::kNoOsrBci; }

std::string format_code_name(const CompiledCode& code) {
  return format_qualified_name(*code.method) + (is_osr(code) ? std::format(" @ {}", code.osr_bci) : "");
}

void print_event(const CompiledCode& code, std::string_view message) {
  base::print_to_stream(stdout, "{:7} {:5} {} {} ({} bytes)   {}\n", base::get_epoch_millis() - runtime.start_epoch_ms,
                        code.id, is_osr(code) ? '%' : ' ', format_code_name(code), code.method->bytecode.size(),
                        message);
  std::fflush(stdout);
}

std::FILE* open_perf_map() {
  const std::string path = std::format("/tmp/perf-{}.map", getpid());
  std::FILE* map_file = std::fopen(path.c_str(), "we");
  if (map_file == nullptr)
    gc::print_warning(std::format("DumpPerfMapAtExit: cannot create {}: {}", path, std::strerror(errno)));
  return map_file;
}

}  // namespace

std::string format_qualified_name(const Method& method) {
  return std::format("{}::{}", method.holder->get_java_name(), method.name);
}

void write_perf_map_entry(const void* start, std::size_t size_bytes, std::string_view name) {
  static std::FILE* const map_file = *flags::DumpPerfMapAtExit ? open_perf_map() : nullptr;
  if (map_file == nullptr) return;
  base::print_to_stream(map_file, "{:x} {:x} {}\n", reinterpret_cast<std::uintptr_t>(start), size_bytes, name);
  std::fflush(map_file);
}

void log_installation(CompiledCode& code) {
  static unsigned installed_count = 0;
  code.id = ++installed_count;
  if (*flags::PrintCompilation)
    print_event(code, std::format("{} bytes of code in {} us", code.size_bytes, code.compile_micros));
  if (*flags::DumpPerfMapAtExit) write_perf_map_entry(code.start, code.size_bytes, format_code_name(code));
}

void log_retirement(const CompiledCode& code, const char* reason) {
  if (*flags::PrintCompilation) print_event(code, std::format("made not entrant: {}", reason));
}

void log_inlining(const Method& callee, unsigned depth, int bci, const char* failure_reason) {
  if (!*flags::PrintInlining) return;
  base::print_to_stream(stdout, "{:{}}@ {} {} ({} bytes)   {}\n", "", 18 + 2 * depth, bci,
                        format_qualified_name(callee), callee.bytecode.size(),
                        failure_reason != nullptr ? failure_reason : "inline");
}

void log_failure(const CompiledCode& code, const char* reason) {
  if (*flags::PrintCompilation) print_event(code, std::format("COMPILE SKIPPED: {}", reason));
}

void log_trap(const CompiledCode& code, const SiteFrame& frame, DeoptReason reason) {
  if (!*flags::PrintCompilation) return;
  print_event(code, std::format("deoptimized: {} in {} @ {}", kReasonNames[static_cast<int>(reason)],
                                format_qualified_name(*frame.method), frame.bci));
}

}  // namespace tessera::vm::jit
