#include "vm/linking/recorded_errors.h"

#include <format>
#include <string>

#include "vm/runtime/loader.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> throwable_cause{throwable_class, "cause"};
constinit KnownField<Ref> throwable_stack_trace{throwable_class, "stackTrace"};
constinit KnownMethod get_stack_trace{throwable_class, "getStackTrace", "()[Ljava/lang/StackTraceElement;"};

// A record is an Object[] with these indices. A resolution error's kDetail is the record of its cause; an
// initialization error's is a StackTraceElement[]. Either may be null.
enum RecordIndex : std::uint8_t { kMirror, kMessage, kDetail, kRecordLength };

Method* find_message_constructor(const Class& type) { return type.find_method("<init>", "(Ljava/lang/String;)V"); }

// The nearest superclass of `type` that can be instantiated with a message and is not unloaded before `referrer`.
const Class& find_recordable_class(const Class* type, const Class& referrer) {
  while (type->flags.is_abstract() || find_message_constructor(*type) == nullptr ||
         (!type->metaspace->is_permanent() && type->metaspace != &referrer.loader->get_metaspace())) {
    type = type->super;
  }
  return *type;
}

Ref create_error_record(Thread& thread, const Class& referrer, Handle throwable) {
  Local record(thread, new_object_array(thread, kRecordLength));
  store_element(thread, record, kMirror, find_recordable_class(get_class_of(*throwable), referrer).get_mirror());
  store_element(thread, record, kMessage, throwable_message.get_value(*throwable));
  return *record;
}

Ref create_recorded_throwable(Thread& thread, Handle record) {
  Class* type = get_mirrored_class(load_element(thread, *record, kMirror));
  Local throwable(thread, new_initialized_instance(thread, type));
  call_method(thread, find_message_constructor(*type), {*throwable, load_element(thread, *record, kMessage)});
  throwable_message.set_value(throwable, load_element(thread, *record, kMessage));
  return *throwable;
}

}  // namespace

const Ref* record_resolution_error(Thread& thread, Class& referrer) {
  if (!is_throwable_instance(thread.pending_exception, "LinkageError")) throw JavaThrow{};
  Local error(thread, thread.take_exception());
  Local record(thread, create_error_record(thread, referrer, error));
  // A throwable whose cause is unset refers to itself.
  if (Local cause(thread, throwable_cause.get_value(*error)); cause && *cause != *error) {
    store_element(thread, record, kDetail, create_error_record(thread, referrer, cause));
  }
  const Ref* slot = referrer.metaspace->retain_object(thread, record);
  thread.pending_exception = *error;
  return slot;
}

void throw_resolution_error(Thread& thread, const Ref* record) {
  Local error(thread, create_recorded_throwable(thread, Handle(record)));
  if (Local cause_record(thread, load_element(thread, *record, kDetail)); cause_record) {
    throwable_cause.set_value(error, create_recorded_throwable(thread, cause_record));
  }
  throw_object(thread, *error);
}

void record_initialization_error(Thread& thread, Class& type, Handle exception) {
  Ref message = throwable_message.get_value(*exception);
  std::string summary = std::format("Exception {}{} [in thread \"{}\"]", get_class_of(*exception)->get_java_name(),
                                    message ? ": " + to_modified_utf8(message) : "",
                                    thread.object ? to_modified_utf8(thread_name.get_value(thread.object)) : "");
  try_run_action([&] {
    Local record(thread, new_object_array(thread, kRecordLength));
    store_element(thread, record, kMessage, new_string(thread, summary));
    type.initialization_error = type.metaspace->retain_object(thread, record);
    // Last, because it runs Java code, which fails if the stack is exhausted.
    store_element(thread, record, kDetail, get_stack_trace(thread, exception).get_ref());
  });
  thread.take_exception();
}

void throw_initialization_error(Thread& thread, const Class& type) {
  Local cause(thread);
  if (const Ref* record = type.initialization_error) {
    std::string summary = to_modified_utf8(load_element(thread, *record, kMessage));
    cause.set_value(new_throwable(thread, "ExceptionInInitializerError", summary));
    throwable_stack_trace.set_value(cause, load_element(thread, *record, kDetail));
  }
  throw_object(thread, new_throwable(thread, "NoClassDefFoundError",
                                     "Could not initialize class " + type.get_java_name(), cause));
}

}  // namespace tessera::vm
