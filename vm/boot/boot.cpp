#include "vm/boot/boot.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <format>
#include <new>

#include "base/clock.h"
#include "base/native_resources.h"
#include "base/print.h"
#include "gc/config/command_line.h"
#include "gc/flags/flag.h"
#include "gc/flags/options.h"
#include "vm/boot/flag_help.h"
#include "vm/boot/options.h"
#include "vm/boot/vm_host.h"
#include "vm/concurrency/thread_list.h"
#include "vm/jit/driver/jit.h"
#include "vm/linking/boot_class_path.h"
#include "vm/linking/initialization.h"
#include "vm/linking/loading.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/lifecycle.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"
#include "vm/services/services.h"
#include "vm/support/jdk_library.h"

namespace tessera::vm {
namespace {

gc::BoolFlag MaxFDLimit("MaxFDLimit", true, "Raise the soft limit on open files to the hard limit");

constinit KnownMethod init_phase1{system_class, "initPhase1", "()V"};
constinit KnownMethod init_phase2{system_class, "initPhase2", "(ZZ)I"};
constinit KnownMethod init_phase3{system_class, "initPhase3", "()V"};
constinit KnownClass shutdown_class{"java/lang/Shutdown"};
constinit KnownMethod run_shutdown_hooks{shutdown_class, "shutdown", "()V"};
constinit KnownField<Ref> throwable_cause{throwable_class, "cause"};

Class* load_and_initialize_class(Thread& thread, std::string_view name) {
  Class* type = load_class(thread, Loader::get_boot_loader(), name);
  initialize_class(thread, type);
  return type;
}

// Its initializer writes placeholders, which the VM must replace before Unsafe reads them.
void set_unsafe_constants(Thread& thread) {
  Class* type = load_and_initialize_class(thread, "jdk/internal/misc/UnsafeConstants");
  auto set_constant = [&](std::string_view name, Value value) {
    const Field& field = *type->find_field(name);
    store_value(thread, type->get_mirror(), field.offset, field.type, value);
  };
  set_constant("ADDRESS_SIZE0", std::int32_t{sizeof(void*)});
  set_constant("PAGE_SIZE", getpagesize());
  set_constant("UNALIGNED_ACCESS", true);
}

// The order is the one that the class library's own initializers depend on.
void start_class_library(Thread& thread) {
  load_primordial_classes(thread);
  for (const char* name : {"java/lang/String", "java/lang/System", "java/lang/Class"})
    load_and_initialize_class(thread, name);
  attach_main_thread(thread);
  load_and_initialize_class(thread, "java/lang/Module");
  set_unsafe_constants(thread);
  for (const char* name : {"java/lang/reflect/Method", "java/lang/ref/Finalizer"})
    load_and_initialize_class(thread, name);
  preallocate_errors(thread);
  init_phase1(thread);
  start_services(thread);
  load_and_initialize_class(thread, "java/lang/ref/SoftReference");
  if (init_phase2(thread, false, false).get_as<std::int32_t>() != 0) halt_vm(1);
  runtime.is_booted = true;
  init_phase3(thread);
  start_management_agent(thread);
}

// Calls no Java code, which may not work yet.
std::string describe_failure(Ref throwable) {
  Ref message = throwable_message.get_value(throwable);
  std::string text = get_class_of(throwable)->get_java_name() + (message ? ": " + to_modified_utf8(message) : "");
  for (const JavaFrame& frame : get_recorded_frames(throwable)) {
    text += std::format("\n\tat {}.{}({}:{})", frame.method->holder->get_java_name(), frame.method->name,
                        frame.method->holder->get_source_file(), frame.method->find_line_number(frame.bci));
  }
  Ref cause = throwable_cause.get_value(throwable);
  return cause && cause != throwable ? text + "\nCaused by: " + describe_failure(cause) : text;
}

void raise_file_descriptor_limit() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0) return;
  }
  gc::print_warning(std::format("MaxFDLimit: cannot raise RLIMIT_NOFILE: {}", std::strerror(errno)));
}

void create_heap() {
  runtime.heap = gc::Heap::create_heap(get_vm_host()).release();
  runtime.strong_roots = &runtime.heap->make_root_table(gc::RootStrength::kStrong);
  runtime.weak_roots = &runtime.heap->make_root_table(gc::RootStrength::kWeak);
  runtime.anchored_roots = &runtime.heap->make_root_table(gc::RootStrength::kWeakInMarking);
}

}  // namespace

Thread* create_vm(std::span<const std::string> options) {
  try {
    runtime.start_epoch_ms = base::get_epoch_millis();
    runtime.settings = read_options(options);
    print_flag_help_if_requested();
    create_heap();
    if (*MaxFDLimit) raise_file_descriptor_limit();
    add_vm_properties(runtime.settings);
    add_management_agent_module(runtime.settings);
    install_signal_handlers();
    open_boot_class_path();
    runtime.java_library = JdkLibrary(runtime.settings.java_home, "java").get_handle();
    Thread& thread = *new Thread(get_default_stack_bytes());
    jit::start_compiler(thread);
    if (!try_run_action([&] { start_class_library(thread); }))
      abort_startup(describe_failure(thread.pending_exception));
    return &thread;
  } catch (const gc::FlagError& error) {
    if (runtime.heap != nullptr) abort_startup(error.what());
    base::print_to_stream(stderr, "{}\n", error.what());
    gc::reset_options();
    return nullptr;
  } catch (const std::bad_alloc&) {
    abort_startup("Out of native memory");
  } catch (const std::exception& error) {
    abort_startup(error.what());
  }
}

void destroy_vm(Thread* thread) {
  wait_for_other_threads(*thread);
  if (!try_run_action([&] { run_shutdown_hooks(*thread); })) thread->take_exception();
  end_thread(thread);
  const base::InfallibleAllocationScope infallible;
  // Only a mutator can stop the world. This one runs no Java code.
  stop_vm(*new Thread(0));
}

}  // namespace tessera::vm
