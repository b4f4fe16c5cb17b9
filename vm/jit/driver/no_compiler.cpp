// jit.h and runtime/compiler_upcalls.h for a CPU that the compiler does not support: every method is interpreted.
#include "base/fatal.h"
#include "vm/jit/driver/jit.h"

namespace tessera::vm::jit {

bool is_enabled() { return false; }
void start_compiler(Thread& /*thread*/) {}

std::uint32_t get_entry_report_period() { return 1U << 31; }
std::uint32_t get_loop_report_period() { return 1U << 31; }
void report_hot_method(Thread& /*thread*/, Frame& /*frame*/, std::uint32_t /*count*/) {}
std::optional<Value> report_hot_loop(Thread& /*thread*/, Frame& /*frame*/, int /*bci*/, std::uint32_t /*count*/) {
  return std::nullopt;
}

Value run_compiled_code(Thread& /*thread*/, Frame& /*frame*/) {
  base::report_fatal_error("this build has no compiler");
}
bool walk_compiled_frames(Frame& /*frame*/, FrameVisitor /*visit*/) { return true; }
void scan_compiled_frames(Frame& /*frame*/, gc::RootSink& /*sink*/) {}
void visit_classes_of_virtual_values(Frame& /*frame*/, FunctionRef<void(const Class&)> /*visit*/) {}

void notify_class_defined(Thread& /*thread*/, Class* /*type*/) {}
void notify_call_site_changed(Thread& /*thread*/, Handle /*call_site*/) {}
void notify_classes_unloading(std::span<Class* const> /*classes*/) {}
void clear_subtype_cache() {}

Statistics get_statistics() { return {}; }

bool handle_fault(void* /*context*/) { return false; }

}  // namespace tessera::vm::jit
