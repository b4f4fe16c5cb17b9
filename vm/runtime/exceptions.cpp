#include "vm/runtime/exceptions.h"

#include <format>

#include "vm/config/runtime_state.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/class_descriptions.h"
#include "vm/runtime/lifecycle.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/upcalls.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownClass stack_overflow_class{"java/lang/StackOverflowError"};
constinit KnownClass out_of_memory_class{"java/lang/OutOfMemoryError"};
constinit KnownField<Ref> throwable_cause{throwable_class, "cause"};

// OutOfMemoryErrors allocated at boot. All but the last get a stack trace when thrown; the last has none and is shared.
class PreallocatedErrors {
 public:
  constexpr explicit PreallocatedErrors(const char* message) : message_(message) {}

  void allocate_errors(Thread& thread) {
    Local message(thread, new_string(thread, message_));
    for (Ref*& slot : errors_) {
      Local error(thread, new_instance(thread, out_of_memory_class.get_initialized_class(thread)));
      throwable_message.set_value(error, *message);
      if (&slot != &errors_.back()) reserve_stack_trace(thread, error);
      slot = runtime.strong_roots->add_root(*error);
    }
  }

  Ref take_error(Thread& thread) {
    if (errors_.back() == nullptr) abort_startup(std::format("java.lang.OutOfMemoryError: {}", message_));
    std::size_t index = std::min<std::size_t>(thrown_count_++, errors_.size() - 1);
    if (index < errors_.size() - 1) fill_in_reserved_stack_trace(thread, *errors_[index]);
    return *errors_[index];
  }

  [[noreturn]] void throw_error(Thread& thread) {
    if (errors_.back() != nullptr) report_out_of_memory(thread, message_);
    throw_object(thread, take_error(thread));
  }

 private:
  const char* message_;
  std::array<Ref*, 5> errors_{};
  std::atomic<std::size_t> thrown_count_ = 0;
};

constinit PreallocatedErrors heap_errors{"Java heap space"};
constinit PreallocatedErrors overhead_errors{"GC overhead limit exceeded"};
constinit PreallocatedErrors metaspace_errors{"Metaspace"};
constinit PreallocatedErrors native_memory_errors{"Native memory"};

std::string qualify_class_name(std::string_view class_name) {
  return (class_name.find('/') == std::string_view::npos ? "java/lang/" : "") + std::string(class_name);
}

Ref construct_throwable(Thread& thread, std::string_view class_name, std::string_view descriptor, Handle argument) {
  Class* type = load_class(thread, Loader::get_boot_loader(), qualify_class_name(class_name));
  Local throwable(thread, new_initialized_instance(thread, type));
  if (argument) {
    call_method(thread, type->find_method("<init>", descriptor), {*throwable, *argument});
  } else {
    call_method(thread, type->find_method("<init>", "()V"), {*throwable});
  }
  return *throwable;
}

}  // namespace

void throw_object(Thread& thread, Ref throwable) {
  thread.pending_exception = throwable;
  throw JavaThrow{};
}

void check_async_exception(Thread& thread) {
  if (const Ref exception = thread.take_async_exception()) throw_object(thread, exception);
}

Ref new_throwable(Thread& thread, std::string_view class_name, std::string_view message, Handle cause) {
  Local message_string(thread, message.empty() ? Ref{} : new_string(thread, message));
  Ref throwable = construct_throwable(thread, class_name, "(Ljava/lang/String;)V", message_string);
  if (cause) throwable_cause.set_value(throwable, *cause);
  return throwable;
}

void throw_java_exception(Thread& thread, std::string_view class_name, std::string_view message) {
  throw_object(thread, new_throwable(thread, class_name, message));
}

void throw_wrapped_exception(Thread& thread, std::string_view class_name, Handle cause) {
  throw_object(thread, construct_throwable(thread, class_name, "(Ljava/lang/Throwable;)V", cause));
}

void throw_out_of_memory(Thread& thread, std::string_view message) {
  report_out_of_memory(thread, message);
  throw_java_exception(thread, "OutOfMemoryError", message);
}

void throw_heap_exhausted(Thread& thread) {
  (runtime.heap->is_overhead_limit_exceeded() ? overhead_errors : heap_errors).throw_error(thread);
}

void throw_metaspace_exhausted(Thread& thread) { metaspace_errors.throw_error(thread); }

void set_pending_native_memory_error() {
  Thread& thread = Thread::get_current();
  thread.pending_exception = native_memory_errors.take_error(thread);
}

Ref new_stack_overflow_error(Thread& thread) {
  Local error(thread, new_instance(thread, stack_overflow_class.get_class(thread)));
  fill_in_stack_trace(thread, error);
  return *error;
}

Ref new_index_error(Thread& thread, std::int32_t index, std::int32_t length) {
  return new_throwable(thread, "ArrayIndexOutOfBoundsException",
                       std::format("Index {} out of bounds for length {}", index, length));
}

Ref new_cast_error(Thread& thread, const Class& actual, const Class& expected) {
  return new_throwable(thread, "ClassCastException",
                       std::format("class {} cannot be cast to class {} ({})", actual.get_java_name(),
                                   expected.get_java_name(), describe_origins(actual, expected)));
}

bool is_throwable_instance(Ref throwable, std::string_view class_name) {
  const Class* type = Loader::get_boot_loader().find_class(qualify_class_name(class_name));
  return type != nullptr && is_instance(throwable, type);
}

void preallocate_errors(Thread& thread) {
  stack_overflow_class.get_initialized_class(thread);
  for (PreallocatedErrors* errors : {&heap_errors, &overhead_errors, &metaspace_errors, &native_memory_errors})
    errors->allocate_errors(thread);
  // Initialized eagerly: a stack overflow during initialization would leave these classes permanently erroneous.
  for (const char* name : {"NullPointerException", "ArithmeticException", "ArrayStoreException", "ClassCastException",
                           "IllegalMonitorStateException", "ArrayIndexOutOfBoundsException"}) {
    initialize_class(thread, load_class(thread, Loader::get_boot_loader(), qualify_class_name(name)));
  }
}

}  // namespace tessera::vm
