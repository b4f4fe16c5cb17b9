// Class files in a running VM: each is parsed, verified and reflected on. None of its code runs.
#include <jni.h>

#include <cstdlib>
#include <iterator>
#include <utility>

namespace {

// Each method reads different attributes, and the first links the class.
constexpr std::pair<const char*, const char*> kReflectionMethods[] = {
    {"getDeclaredMethods", "()[Ljava/lang/reflect/Method;"},
    {"getDeclaredFields", "()[Ljava/lang/reflect/Field;"},
    {"getDeclaredClasses", "()[Ljava/lang/Class;"},
    {"getEnclosingClass", "()Ljava/lang/Class;"},
    {"getNestMembers", "()[Ljava/lang/Class;"},
    {"getPermittedSubclasses", "()[Ljava/lang/Class;"},
    {"getRecordComponents", "()[Ljava/lang/reflect/RecordComponent;"},
    {"getDeclaredAnnotations", "()[Ljava/lang/annotation/Annotation;"},
    {"getGenericSuperclass", "()Ljava/lang/reflect/Type;"},
};

JNIEnv* start_vm() {
  // The seeds are on the class path, so that verification finds the classes that they name.
  char option_strings[][32] = {"-Xint", "-Xrs", "-Xmx64m", "-XX:+UseSerialGC", "-Djava.class.path=seeds"};
  JavaVMOption options[std::size(option_strings)] = {};
  for (std::size_t i = 0; i < std::size(option_strings); ++i) options[i].optionString = option_strings[i];
  JavaVMInitArgs arguments = {JNI_VERSION_10, std::size(options), options, JNI_FALSE};
  JavaVM* vm = nullptr;
  void* env = nullptr;
  if (JNI_CreateJavaVM(&vm, &env, &arguments) != JNI_OK) std::abort();
  return static_cast<JNIEnv*>(env);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const jbyte* data, std::size_t size) {
  static JNIEnv* const env = start_vm();
  env->PushLocalFrame(16);
  jclass loader_class = env->FindClass("java/security/SecureClassLoader");
  jobject loader = env->NewObject(loader_class, env->GetMethodID(loader_class, "<init>", "()V"));
  if (loader == nullptr) std::abort();  // rejected classes have exhausted the heap
  if (jclass defined_class = env->DefineClass(nullptr, loader, data, size)) {
    jclass class_class = env->GetObjectClass(defined_class);
    for (const auto& [name, descriptor] : kReflectionMethods) {
      env->CallObjectMethod(defined_class, env->GetMethodID(class_class, name, descriptor));
      env->ExceptionClear();
    }
  }
  env->ExceptionClear();
  env->PopLocalFrame(nullptr);
  return 0;
}
