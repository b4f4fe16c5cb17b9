// JNI's functions for classes, exceptions, references, monitors and direct buffers.

#include <cstdio>
#include <format>

#include "base/fatal.h"
#include "base/print.h"
#include "gc/barrier/access.h"
#include "vm/concurrency/monitors.h"
#include "vm/config/runtime_state.h"
#include "vm/jni/functions.h"
#include "vm/linking/initialization.h"
#include "vm/linking/loading.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/direct_buffers.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/stack_walk.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownClass native_libraries_class{"jdk/internal/loader/NativeLibraries"};
constinit KnownMethod library_owner{native_libraries_class, "getFromClass", "()Ljava/lang/Class;"};
constinit KnownMethod system_class_loader{class_loader_class, "getSystemClassLoader", "()Ljava/lang/ClassLoader;"};
constinit KnownMethod print_stack_trace{throwable_class, "printStackTrace", "()V"};

jint get_version(Thread&) { return JNI_VERSION_10; }

jint get_java_vm(Thread&, JavaVM** result) {
  *result = &java_vm;
  return JNI_OK;
}

Class* define_jni_class(Thread& thread, const char* name, Handle loader, const jbyte* bytes, jsize length) {
  Bytes contents(reinterpret_cast<const std::uint8_t*>(bytes), std::max(length, 0));
  return define_class(thread, Loader::get_or_create_loader(*loader),
                      {.name = name != nullptr ? name : "", .bytes = contents});
}

// The loader of the running native method or of the class that is loading a library, or else the system loader.
Loader& find_caller_loader(Thread& thread) {
  Class* caller = nullptr;
  walk_stack(thread, [&](const JavaFrame& frame) {
    caller = frame.method->holder;
    return false;
  });
  if (caller == nullptr) return Loader::get_or_create_loader(system_class_loader(thread).get_ref());
  if (caller == native_libraries_class.get_if_loaded()) caller = get_mirrored_class(library_owner(thread).get_ref());
  return *caller->loader;
}

Class* find_class(Thread& thread, const char* name) {
  if (name == nullptr) throw_java_exception(thread, "NoClassDefFoundError", "No class name given");
  std::string_view class_name = name;
  if (class_name.starts_with('L') && class_name.ends_with(';'))
    class_name = extract_class_name(class_name);  // libraries rely on this
  if (!is_valid_class_name(class_name)) throw_java_exception(thread, "NoClassDefFoundError", name);
  Class* type = load_class(thread, find_caller_loader(thread), class_name);
  initialize_class(thread, type);
  return type;
}

Class* get_superclass(Thread&, Class* type) { return type->is_interface() ? nullptr : type->super; }

bool is_assignable_from(Thread&, Class* from, Class* to) { return to->is_assignable_from(from); }

Class* get_object_class(Thread&, Handle object) { return get_class_of(*object); }
bool is_instance_of(Thread&, Handle object, Class* type) { return !object || is_instance(*object, type); }
Ref alloc_object(Thread& thread, Class* type) { return new_initialized_instance(thread, type); }

Ref get_module(Thread& thread, Class* type) {
  if (type == nullptr) throw_java_exception(thread, "NullPointerException", "class is null");
  return get_module_object(*type);
}

jint throw_existing_exception(Thread& thread, Handle throwable) {
  thread.pending_exception = *throwable;
  return JNI_OK;
}

jint throw_new_exception(Thread& thread, Class* type, const char* message) {
  Method* constructor = type->find_method("<init>", message != nullptr ? "(Ljava/lang/String;)V" : "()V");
  if (constructor == nullptr) throw_java_exception(thread, "NoSuchMethodError", type->get_java_name() + ".<init>");
  Local throwable(thread, new_initialized_instance(thread, type));
  if (message != nullptr) {
    Ref text = new_string(thread, message);
    call_method(thread, constructor, {*throwable, text});
  } else {
    call_method(thread, constructor, {*throwable});
  }
  return throw_existing_exception(thread, throwable);
}

Ref get_pending_exception(Thread& thread) { return thread.pending_exception; }
bool has_pending_exception(Thread& thread) { return static_cast<bool>(thread.pending_exception); }
void clear_pending_exception(Thread& thread) { thread.take_exception(); }

void print_pending_exception(Thread& thread) {
  Local throwable(thread, thread.take_exception());
  if (!throwable) return;
  try_run_action([&] {
    if (const Ref name = thread.object ? thread_name.get_value(thread.object) : Ref{}) {
      base::print_to_stream(stderr, "Exception in thread \"{}\" ", to_modified_utf8(name));
    }
    print_stack_trace(thread, throwable);
  });
  thread.take_exception();
}

void report_native_fatal_error(Thread&, const char* message) {
  base::report_fatal_error(std::format("FATAL ERROR in native method: {}", message));
}

jint ensure_local_capacity(Thread&, jint capacity) { return capacity >= 0 ? JNI_OK : JNI_ERR; }

jint push_local_frame(Thread& thread, jint capacity) {
  if (capacity < 0) return JNI_ERR;
  thread.jni->push_frame();
  return JNI_OK;
}

Ref pop_local_frame(Thread& thread, Handle result) {
  if (thread.jni->get_frame_count() > 1) thread.jni->pop_frames_to(thread.jni->get_frame_count() - 1);
  return *result;
}

Ref new_local_ref(Thread&, Handle object) { return *object; }

void delete_local_ref(Thread& thread, jobject object) {
  if (object != nullptr && get_jobject_kind(object) == JniKind::kLocal)
    thread.jni->remove_local(get_jobject_slot(object));
}

template <JniKind kKind>
gc::RootTable& get_root_table() {
  return *(kKind == JniKind::kWeak ? runtime.weak_roots : runtime.strong_roots);
}

template <JniKind kKind>
jobject new_global_ref(Thread&, Handle object) {
  return object ? make_jobject(get_root_table<kKind>().add_root(*object), kKind) : nullptr;
}

template <JniKind kKind>
void delete_global_ref(Thread&, jobject object) {
  if (get_jobject_kind(object) == kKind) get_root_table<kKind>().remove_root(get_jobject_slot(object));
}

// Not a jni_function: testing whether a weak reference has been cleared must not keep its object alive.
jboolean is_same_object(JNIEnv* env, jobject first, jobject second) {
  VmEntryScope entry_scope(env);
  auto peek_object = [&](jobject object) {
    return get_jobject_kind(object) == JniKind::kWeak
               ? gc::load_weak_no_keep_alive(entry_scope.thread, gc::Slot(get_jobject_slot(object)))
               : resolve_jobject(entry_scope.thread, object);
  };
  return peek_object(first) == peek_object(second) ? JNI_TRUE : JNI_FALSE;
}

jobjectRefType get_object_ref_type(JNIEnv*, jobject object) {
  constexpr jobjectRefType kTypes[] = {JNILocalRefType, JNIGlobalRefType, JNIWeakGlobalRefType, JNILocalRefType};
  return object != nullptr ? kTypes[static_cast<unsigned>(get_jobject_kind(object))] : JNIInvalidRefType;
}

jint enter_jni_monitor(Thread& thread, Handle object) {
  require_non_null(thread, *object);
  enter_monitor(thread, object);
  return JNI_OK;
}

jint exit_jni_monitor(Thread& thread, Handle object) {
  require_non_null(thread, *object);
  exit_monitor(thread, *object);
  return JNI_OK;
}

void* get_direct_buffer_address(Thread&, Handle buffer) {
  return is_direct_buffer(*buffer) ? buffer_address.get_value(*buffer) : nullptr;
}

jlong get_direct_buffer_capacity(Thread&, Handle buffer) {
  return is_direct_buffer(*buffer) ? buffer_capacity.get_value(*buffer) : -1;
}

}  // namespace

void add_object_functions(JNINativeInterface_& table) {
  table.GetVersion = jni_function<get_version>;
  table.GetJavaVM = jni_function<get_java_vm>;
  table.DefineClass = jni_function<define_jni_class>;
  table.FindClass = jni_function<find_class>;
  table.GetSuperclass = jni_function<get_superclass>;
  table.IsAssignableFrom = jni_function<is_assignable_from>;
  table.GetObjectClass = jni_function<get_object_class>;
  table.IsInstanceOf = jni_function<is_instance_of>;
  table.AllocObject = jni_function<alloc_object>;
  table.GetModule = jni_function<get_module>;
  table.Throw = jni_function<throw_existing_exception>;
  table.ThrowNew = jni_function<throw_new_exception>;
  table.ExceptionOccurred = jni_exception_function<get_pending_exception>;
  table.ExceptionCheck = jni_exception_function<has_pending_exception>;
  table.ExceptionClear = jni_exception_function<clear_pending_exception>;
  table.ExceptionDescribe = jni_exception_function<print_pending_exception>;
  table.FatalError = jni_function<report_native_fatal_error>;
  table.EnsureLocalCapacity = jni_function<ensure_local_capacity>;
  table.PushLocalFrame = jni_function<push_local_frame>;
  table.PopLocalFrame = jni_function<pop_local_frame>;
  table.NewLocalRef = jni_function<new_local_ref>;
  table.DeleteLocalRef = jni_function<delete_local_ref>;
  table.NewGlobalRef = jni_function<new_global_ref<JniKind::kGlobal>>;
  table.DeleteGlobalRef = jni_function<delete_global_ref<JniKind::kGlobal>>;
  table.NewWeakGlobalRef = jni_function<new_global_ref<JniKind::kWeak>>;
  table.DeleteWeakGlobalRef = jni_function<delete_global_ref<JniKind::kWeak>>;
  table.IsSameObject = is_same_object;
  table.GetObjectRefType = get_object_ref_type;
  table.MonitorEnter = jni_function<enter_jni_monitor>;
  table.MonitorExit = jni_function<exit_jni_monitor>;
  table.NewDirectByteBuffer = jni_function<new_direct_buffer>;
  table.GetDirectBufferAddress = jni_function<get_direct_buffer_address>;
  table.GetDirectBufferCapacity = jni_function<get_direct_buffer_capacity>;
}

}  // namespace tessera::vm
