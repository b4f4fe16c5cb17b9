// JNI's invocation interface, through which a launcher or another C program creates the VM and attaches threads to it.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/print.h"
#include "vm/boot/boot.h"
#include "vm/concurrency/thread_list.h"
#include "vm/jni/environment.h"
#include "vm/jni/jni_bridge.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/lifecycle.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/upcalls.h"
#include "vm/services/services.h"

namespace tessera::vm {
namespace {

// As in HotSpot, a process can create only one VM.
std::atomic<bool> is_vm_created = false;

bool is_vm_running() { return is_vm_created && !is_vm_stopped(); }

JNIEnv* get_thread_env(Thread& thread) { return &JniEnvironment::get_or_create(thread); }

// Leaves the thread running, or returns null.
Thread* attach_native_thread(const char* name, jobject group, bool is_daemon) {
  Thread* thread = nullptr;
  try {
    thread = new Thread(get_default_stack_bytes());
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  unblock_fault_signals();
  bool is_attached = try_run_action([&] {
    JniEnvironment::get_or_create(*thread);
    Local name_object(*thread, name != nullptr ? new_string(*thread, name) : Ref{});
    Local group_object(*thread, resolve_jobject(*thread, group));
    attach_thread(*thread, name_object, group_object, is_daemon);
  });
  if (is_attached) return thread;
  release_jni_environment(*thread);
  delete thread;
  return nullptr;
}

template <bool kDaemon>
jint attach_current_thread(JavaVM*, void** env, void* raw_arguments) {
  if (!is_vm_running()) return JNI_ERR;
  if (Thread* attached_thread = Thread::get_current_or_null()) {
    *env = get_thread_env(*attached_thread);
    return JNI_OK;
  }
  const auto* arguments = static_cast<const JavaVMAttachArgs*>(raw_arguments);
  bool has_valid_arguments = arguments != nullptr && is_supported_jni_version(arguments->version);
  Thread* thread = has_valid_arguments ? attach_native_thread(arguments->name, arguments->group, kDaemon)
                                       : attach_native_thread(nullptr, nullptr, kDaemon);
  if (thread == nullptr) return JNI_ERR;
  *env = get_thread_env(*thread);
  enter_native_code(*thread);
  return JNI_OK;
}

jint detach_current_thread(JavaVM*) {
  Thread* thread = Thread::get_current_or_null();
  // An exit handler may wait for this thread, which must then not block at the permanent safepoint.
  if (thread == nullptr || is_vm_stopped()) return JNI_OK;
  if (thread->top_frame != nullptr) return JNI_ERR;
  leave_native_code(*thread);
  end_thread(thread);
  return JNI_OK;
}

jint destroy_java_vm(JavaVM*) {
  if (!is_vm_running()) return JNI_ERR;
  Thread* thread = Thread::get_current_or_null();
  if (thread != nullptr) {
    if (thread->top_frame != nullptr) return JNI_ERR;
    leave_native_code(*thread);
  } else {
    thread = attach_native_thread("DestroyJavaVM", nullptr, false);
    if (thread == nullptr) return JNI_ERR;
  }
  destroy_vm(thread);
  return JNI_OK;
}

jint get_env(JavaVM*, void** env, jint version) {
  *env = nullptr;
  if (!is_supported_jni_version(version)) return JNI_EVERSION;  // JVMTI's versions among them
  Thread* thread = Thread::get_current_or_null();
  if (thread == nullptr || is_vm_stopped()) return JNI_EDETACHED;
  *env = get_thread_env(*thread);
  return JNI_OK;
}

// Installs the hooks among the options, and returns the other options.
std::vector<std::string> read_init_arguments(const JavaVMInitArgs& arguments) {
  base::output_hook = nullptr;
  exit_hook = nullptr;
  abort_hook = nullptr;
  std::vector<std::string> options;
  if (arguments.ignoreUnrecognized != JNI_FALSE) options.emplace_back("-XX:+IgnoreUnrecognizedVMOptions");
  for (const JavaVMOption& option : std::span(arguments.options, arguments.nOptions)) {
    const std::string_view text = option.optionString;
    if (text == "vfprintf") {
      base::output_hook = reinterpret_cast<decltype(base::output_hook)>(option.extraInfo);
    } else if (text == "exit") {
      exit_hook = reinterpret_cast<decltype(exit_hook)>(option.extraInfo);
    } else if (text == "abort") {
      abort_hook = reinterpret_cast<decltype(abort_hook)>(option.extraInfo);
    } else {
      options.emplace_back(text);
    }
  }
  return options;
}

constexpr JNIInvokeInterface_ kInvokeInterface{
    .reserved0 = nullptr,
    .reserved1 = nullptr,
    .reserved2 = nullptr,
    .DestroyJavaVM = destroy_java_vm,
    .AttachCurrentThread = attach_current_thread<false>,
    .DetachCurrentThread = detach_current_thread,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach_current_thread<true>,
};

}  // namespace

extern "C" {

// The launcher calls this with JNI 1.1's structure, to get the size of the main thread's stack.
JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  constexpr std::size_t kStackSizeOffset = 24;
  constexpr jint kMainStackBytes = (1024 + 256) * 1024;  // the default -Xss, plus a reserve for the VM's own code
  jint version = *static_cast<jint*>(arguments);
  if (version != JNI_VERSION_1_1) return is_supported_jni_version(version) ? JNI_OK : JNI_ERR;
  std::memcpy(static_cast<char*>(arguments) + kStackSizeOffset, &kMainStackBytes, sizeof kMainStackBytes);
  return JNI_ERR;
}

JNIEXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* raw_arguments) {
  const auto& arguments = *static_cast<const JavaVMInitArgs*>(raw_arguments);
  if (arguments.version == JNI_VERSION_1_1 || !is_supported_jni_version(arguments.version)) return JNI_EVERSION;
  if (is_vm_created.exchange(true)) return JNI_EEXIST;
  java_vm.functions = &kInvokeInterface;

  const std::vector<std::string> options = read_init_arguments(arguments);
  Thread* thread = create_vm(options);
  if (thread == nullptr) {
    // The JDK's launcher would follow the error with two lines that name no cause.
    if (std::ranges::contains(options, "-Dsun.java.launcher=SUN_STANDARD")) halt_vm(1);
    is_vm_created = false;
    return JNI_EINVAL;
  }
  *vm = &java_vm;
  *env = get_thread_env(*thread);
  enter_native_code(*thread);
  return JNI_OK;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  bool is_running = is_vm_running();
  if (is_running && capacity > 0) *vms = &java_vm;
  if (count != nullptr) *count = is_running ? 1 : 0;
  return JNI_OK;
}

}  // extern "C"
}  // namespace tessera::vm
