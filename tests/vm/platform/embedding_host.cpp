// A program that embeds the VM: embedding_host LIBJVM SCENARIO [VM_OPTION...]. See embedding_test.py.
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace {

void* libjvm_handle;
std::vector<std::string> common_options;
JavaVM* vm;
JNIEnv* env;
sigjmp_buf recovery_point;

jint create_vm(std::string option = "-Dunused", void* extra_info = nullptr) {
  std::vector<JavaVMOption> options{{option.data(), extra_info}};
  for (std::string& text : common_options) options.push_back({text.data(), nullptr});
  JavaVMInitArgs arguments{JNI_VERSION_10, static_cast<jint>(options.size()), options.data(), JNI_FALSE};
  const auto create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(libjvm_handle, "JNI_CreateJavaVM"));
  return create(&vm, reinterpret_cast<void**>(&env), &arguments);
}

void call_system_exit() {
  jclass type = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(type, env->GetStaticMethodID(type, "exit", "(I)V"), 7);
}

void run_null_check(JNIEnv* thread_env) {
  jclass type = thread_env->FindClass("ProcessProbe");
  std::printf("null check returned %d\n",
              thread_env->CallStaticIntMethod(type, thread_env->GetStaticMethodID(type, "runNullCheck", "()I")));
}

void handle_exit(jint status) { std::printf("exit hook: %d\n", status); }
void handle_abort() { std::puts("abort hook"); }

jint handle_output(std::FILE* stream, const char* format, std::va_list arguments) {
  std::printf("hook for %s: ", stream == stdout ? "stdout" : "stderr");
  return std::vprintf(format, arguments);
}

void install_fault_handler() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* info, void*) {
    std::printf("host handler: %p\n", info->si_addr);
    siglongjmp(recovery_point, 1);
  };
  sigaction(SIGSEGV, &action, nullptr);
}

void access_unmapped_page() {
  int* volatile address = reinterpret_cast<int*>(16);
  if (sigsetjmp(recovery_point, 1) == 0) *address = 1;
}

void run_scenario(std::string_view scenario) {
  if (scenario == "invalid-option") {
    std::printf("first: %d\n", create_vm("-XX:+NoSuchFlag"));
    std::printf("second: %d\n", create_vm());
    std::printf("third: %d\n", create_vm());
  } else if (scenario == "exit") {
    std::atexit([] { std::puts("atexit handler"); });
    create_vm("exit", reinterpret_cast<void*>(handle_exit));
    call_system_exit();
  } else if (scenario == "abort") {
    create_vm("abort", reinterpret_cast<void*>(handle_abort));
    access_unmapped_page();
  } else if (scenario == "vfprintf") {
    create_vm("vfprintf", reinterpret_cast<void*>(handle_output));
  } else if (scenario == "handler-before" || scenario == "handler-after") {
    if (scenario == "handler-before") install_fault_handler();
    create_vm();
    if (scenario == "handler-after") install_fault_handler();
    access_unmapped_page();
    run_null_check(env);
  } else if (scenario == "blocked-signals") {
    create_vm();
    std::thread([] {
      sigset_t all_signals;
      sigfillset(&all_signals);
      pthread_sigmask(SIG_BLOCK, &all_signals, nullptr);
      void* thread_env = nullptr;
      vm->AttachCurrentThread(&thread_env, nullptr);
      run_null_check(static_cast<JNIEnv*>(thread_env));
      vm->DetachCurrentThread();
    }).join();
  } else if (scenario == "destroy") {
    create_vm();
    jclass type = env->FindClass("ProcessProbe");
    env->CallStaticVoidMethod(type, env->GetStaticMethodID(type, "startDaemon", "()V"));
    std::printf("destroyed: %d\n", vm->DestroyJavaVM());
    std::printf("attach: %d\n", vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr));
    dlclose(libjvm_handle);
    usleep(200'000);
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  libjvm_handle = dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL);
  if (libjvm_handle == nullptr) {
    std::puts(dlerror());
    return 2;
  }
  common_options.assign(argv + 3, argv + argc);
  run_scenario(argv[2]);
}
