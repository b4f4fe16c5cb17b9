// The native half of heap/NativeInterface.java.
#include <jni.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#define NATIVE(Result, name) extern "C" JNIEXPORT Result Java_NativeInterface_##name

namespace {

constexpr const char* kSampleClassName = "NativeInterface$Sample";
constexpr const char* kStringGetterDescriptor = "()Ljava/lang/String;";
JavaVM* java_vm;

std::string to_utf8(JNIEnv* env, jobject string) {
  const char* characters = env->GetStringUTFChars(static_cast<jstring>(string), nullptr);
  std::string text = characters;
  env->ReleaseStringUTFChars(static_cast<jstring>(string), characters);
  return text;
}

void call_runnable(JNIEnv* env, jobject runnable) {
  env->CallVoidMethod(runnable, env->GetMethodID(env->FindClass("java/lang/Runnable"), "run", "()V"));
}

// Runs `body` on a new thread that is attached to the VM.
template <class Body>
void run_on_attached_thread(Body body) {
  std::thread([&] {
    void* env = nullptr;
    std::string name = java_vm->GetEnv(&env, JNI_VERSION_10) == JNI_EDETACHED ? "visitor" : "already attached";
    JavaVMAttachArgs arguments{JNI_VERSION_10, name.data(), nullptr};
    java_vm->AttachCurrentThreadAsDaemon(&env, &arguments);
    body(static_cast<JNIEnv*>(env));
    java_vm->DetachCurrentThread();
  }).join();
}

[[gnu::noinline]] int overflow_stack(int depth) {
  volatile int saved_depth = depth;
  return depth == INT_MAX ? 0 : overflow_stack(depth + 1) + saved_depth;
}

jint add_22(JNIEnv*, jclass, jint value) { return value + 22; }

}  // namespace

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void*) {
  java_vm = vm;
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10);
  std::string name = "registered";
  std::string descriptor = "(I)I";
  JNINativeMethod method{name.data(), descriptor.data(), reinterpret_cast<void*>(add_22)};
  env->RegisterNatives(env->FindClass("NativeInterface"), &method, 1);
  return JNI_VERSION_10;
}

NATIVE(jint, countMissingFunctions)(JNIEnv* env, jclass) {
  constexpr int kReservedSlotCount = 4;
  const auto* table = reinterpret_cast<void* const*>(env->functions);
  return std::count(table + kReservedSlotCount, table + sizeof(JNINativeInterface_) / sizeof(void*), nullptr);
}

NATIVE(jobject, constructSample)
(JNIEnv* env, jclass, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f, jdouble d, jobject l) {
  jclass type = env->FindClass(kSampleClassName);
  return env->NewObject(type, env->GetMethodID(type, "<init>", "(ZBCSIJFDLjava/lang/Object;)V"), z, b, c, s, i, j, f, d,
                        l);
}

NATIVE(jdouble, sumArguments)
(JNIEnv*, jclass, jdouble a, jfloat b, jdouble c, jfloat d, jdouble e, jdouble f, jdouble g, jdouble h, jfloat i) {
  return a + b + c + d + e + f + g + h + i;
}

NATIVE(jfloat, overloaded__FI)(JNIEnv*, jclass, jfloat value, jint factor) {
  return value * static_cast<jfloat>(factor);
}
NATIVE(jbyte, overloaded___3I)(JNIEnv* env, jclass, jintArray values) { return env->GetArrayLength(values); }
NATIVE(jchar, under_1score_00024_000e9)(JNIEnv*, jclass) { return 0xfffe; }

NATIVE(void, changeFields)(JNIEnv* env, jclass, jobject sample) {
  jclass type = env->GetObjectClass(sample);
  auto get_field_id = [&](const char* name, const char* descriptor) { return env->GetFieldID(type, name, descriptor); };
  env->SetBooleanField(sample, get_field_id("z", "Z"), env->GetBooleanField(sample, get_field_id("z", "Z")) ^ 1);
  env->SetByteField(sample, get_field_id("b", "B"), env->GetByteField(sample, get_field_id("b", "B")) - 1);
  env->SetCharField(sample, get_field_id("c", "C"), env->GetCharField(sample, get_field_id("c", "C")) + 1);
  env->SetShortField(sample, get_field_id("s", "S"), env->GetShortField(sample, get_field_id("s", "S")) - 1);
  env->SetIntField(sample, get_field_id("i", "I"), env->GetIntField(sample, get_field_id("i", "I")) + 1);
  env->SetLongField(sample, get_field_id("j", "J"), env->GetLongField(sample, get_field_id("j", "J")) - 1);
  env->SetFloatField(sample, get_field_id("f", "F"), env->GetFloatField(sample, get_field_id("f", "F")) * 2);
  env->SetDoubleField(sample, get_field_id("d", "D"), env->GetDoubleField(sample, get_field_id("d", "D")) * 2);
  jfieldID reference = get_field_id("l", "Ljava/lang/Object;");
  env->SetObjectField(sample, reference, env->GetObjectClass(env->GetObjectField(sample, reference)));
  jfieldID counter = env->GetStaticFieldID(type, "counter", "J");
  env->SetStaticLongField(type, counter, env->GetStaticLongField(type, counter) + 2);
}

NATIVE(jstring, callMethods)(JNIEnv* env, jclass, jobject sample) {
  jclass type = env->GetObjectClass(sample);
  jclass base = env->GetSuperclass(type);
  jmethodID get_name = env->GetMethodID(base, "getName", kStringGetterDescriptor);
  jmethodID halve = env->GetStaticMethodID(type, "halve", "(F)F");
  jvalue argument{.f = 5};
  std::string text = to_utf8(env, env->CallObjectMethod(sample, get_name));
  text += " " + to_utf8(env, env->CallNonvirtualObjectMethod(sample, base, get_name));
  for (int number :
       std::initializer_list<int>{static_cast<int>(10 * env->CallStaticFloatMethod(type, halve, 3.0F)),
                                  static_cast<int>(10 * env->CallStaticFloatMethodA(type, halve, &argument)),
                                  env->CallByteMethod(sample, env->GetMethodID(type, "negateByte", "()B")),
                                  env->IsAssignableFrom(type, base), env->IsAssignableFrom(base, type),
                                  env->IsInstanceOf(env->AllocObject(base), type), env->GetModule(type) != nullptr}) {
    text += " " + std::to_string(number);
  }
  return env->NewStringUTF(text.c_str());
}

// Concatenates the results of each string accessor and the length of `text` in modified UTF-8.
NATIVE(jstring, accessString)(JNIEnv* env, jclass, jstring text) {
  jsize length = env->GetStringLength(text);
  std::vector<char> substring(3 * length + 1);
  env->GetStringUTFRegion(text, 1, 3, substring.data());
  jstring joined = env->NewStringUTF(
      (to_utf8(env, text) + substring.data() + std::to_string(env->GetStringUTFLength(text))).c_str());
  std::vector<jchar> result(env->GetStringLength(joined));
  env->GetStringRegion(joined, 0, result.size(), result.data());
  const jchar* critical = env->GetStringCritical(text, nullptr);
  result.push_back(critical[length - 1]);
  env->ReleaseStringCritical(text, critical);
  return env->NewString(result.data(), result.size());
}

NATIVE(jintArray, accessArrays)(JNIEnv* env, jclass, jintArray values, jobjectArray objects) {
  jint* elements = env->GetIntArrayElements(values, nullptr);
  elements[0] = 10;
  env->ReleaseIntArrayElements(values, elements, JNI_COMMIT);
  elements[1] = 20;
  env->ReleaseIntArrayElements(values, elements, JNI_ABORT);
  jint tail[2];
  env->GetIntArrayRegion(values, 2, 2, tail);
  jintArray result = env->NewIntArray(3);
  env->SetIntArrayRegion(result, 1, 2, tail);
  jobject first = env->GetObjectArrayElement(objects, 0);
  env->SetObjectArrayElement(objects, 1, env->NewObjectArray(2, env->GetObjectClass(first), first));
  return result;
}

// Another thread collects while this one has critical access.
NATIVE(jboolean, isPinnedDuringGc)(JNIEnv* env, jclass, jbyteArray bytes, jobject collect) {
  jobject global_collect = env->NewGlobalRef(collect);
  auto* elements = static_cast<jbyte*>(env->GetPrimitiveArrayCritical(bytes, nullptr));
  run_on_attached_thread([&](JNIEnv* thread_env) { call_runnable(thread_env, global_collect); });
  elements[99] = 7;
  void* second_elements = env->GetPrimitiveArrayCritical(bytes, nullptr);
  env->ReleasePrimitiveArrayCritical(bytes, second_elements, 0);
  env->ReleasePrimitiveArrayCritical(bytes, elements, 0);
  env->DeleteGlobalRef(global_collect);
  return second_elements == elements;
}

NATIVE(jstring, accessReferences)(JNIEnv* env, jclass, jobject collect) {
  env->PushLocalFrame(4);
  jobject global = env->NewGlobalRef(env->NewStringUTF("global"));
  jweak weak_to_global = env->NewWeakGlobalRef(global);
  jweak weak_to_garbage = env->NewWeakGlobalRef(env->NewStringUTF("garbage"));
  jobject local = env->PopLocalFrame(env->NewStringUTF("local"));
  call_runnable(env, collect);
  jobject strong_local = env->NewLocalRef(weak_to_global);
  std::string text = to_utf8(env, local) + " " + to_utf8(env, strong_local);
  text += env->IsSameObject(weak_to_garbage, nullptr) != JNI_FALSE ? " cleared " : " kept ";
  for (jobject reference : {local, global, weak_to_global}) text += std::to_string(env->GetObjectRefType(reference));
  env->DeleteLocalRef(strong_local);
  env->DeleteGlobalRef(global);
  call_runnable(env, collect);
  text += env->NewLocalRef(weak_to_global) == nullptr ? " cleared" : " kept";
  env->DeleteWeakGlobalRef(weak_to_global);
  env->DeleteWeakGlobalRef(weak_to_garbage);
  return env->NewStringUTF(text.c_str());
}

// Allocates more than the heap capacity, and deletes the local references out of order.
NATIVE(void, allocateGarbage)(JNIEnv* env, jclass, jint megabytes) {
  jobject previous = nullptr;
  for (jint round = 0; round < megabytes * 16 && env->ExceptionCheck() == JNI_FALSE; ++round) {
    jobject next = env->NewByteArray(1 << 16);
    env->DeleteLocalRef(previous);
    previous = next;
  }
}

NATIVE(void, raiseError)(JNIEnv* env, jclass self, jint error_kind) {
  jint number = 0;
  switch (error_kind) {
    case 0: env->ThrowNew(env->FindClass("java/io/IOException"), "thrown in C"); break;
    case 1: env->FindClass("no/Such"); break;
    case 2: env->GetIntArrayRegion(env->NewIntArray(2), 2, 1, &number); break;
    case 3: env->GetMethodID(self, "describeThread", kStringGetterDescriptor); break;
    case 4: env->GetFieldID(self, "absent", "I"); break;
    case 5: env->SetObjectArrayElement(env->NewObjectArray(1, self, nullptr), 0, self); break;
    case 6: env->MonitorExit(self); break;
    default: env->AllocObject(env->FindClass("java/lang/Number"));
  }
}

NATIVE(jthrowable, catchException)(JNIEnv* env, jclass, jobject action) {
  call_runnable(env, action);
  env->DeleteLocalRef(action);  // allowed with an exception pending, which it must not lose
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  return thrown;
}

NATIVE(jstring, describeAttachedThread)(JNIEnv* env, jclass) {
  std::string text;
  run_on_attached_thread([&](JNIEnv* thread_env) {
    jclass type = thread_env->FindClass("NativeInterface");
    jmethodID describe_thread = thread_env->GetStaticMethodID(type, "describeThread", kStringGetterDescriptor);
    text = to_utf8(thread_env, thread_env->CallStaticObjectMethod(type, describe_thread));
  });
  return env->NewStringUTF(text.c_str());
}

NATIVE(jobject, accessBuffers)(JNIEnv* env, jclass, jobject buffer) {
  static char memory[] = "abc";
  static_cast<jbyte*>(env->GetDirectBufferAddress(buffer))[4] = env->GetDirectBufferCapacity(buffer);
  return env->NewDirectByteBuffer(memory, 3);
}

NATIVE(jobjectArray, convertReflectedMembers)(JNIEnv* env, jclass, jobject method, jobject get_field_id) {
  jclass type = env->FindClass(kSampleClassName);
  jobject same_method = env->ToReflectedMethod(type, env->FromReflectedMethod(method), JNI_FALSE);
  jobjectArray result = env->NewObjectArray(2, env->FindClass("java/lang/Object"), same_method);
  env->SetObjectArrayElement(result, 1, env->ToReflectedField(type, env->FromReflectedField(get_field_id), JNI_FALSE));
  return result;
}

NATIVE(jclass, defineClass)(JNIEnv* env, jclass, jobject loader, jbyteArray bytes) {
  jbyte* elements = env->GetByteArrayElements(bytes, nullptr);
  jclass type = env->DefineClass("NativeInterface$Defined", loader, elements, env->GetArrayLength(bytes));
  env->ReleaseByteArrayElements(bytes, elements, JNI_ABORT);
  return type;
}

NATIVE(jboolean, lockBoth)(JNIEnv* env, jobject self, jobject other) {
  jclass thread = env->FindClass("java/lang/Thread");
  jmethodID holds_lock = env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z");
  env->MonitorEnter(other);
  jboolean holds_both =
      env->CallStaticBooleanMethod(thread, holds_lock, self) & env->CallStaticBooleanMethod(thread, holds_lock, other);
  env->MonitorExit(other);
  return holds_both;
}

NATIVE(void, deleteReceiver)(JNIEnv* env, jobject self) { env->DeleteLocalRef(self); }

NATIVE(jint, readHiddenFields)(JNIEnv* env, jclass, jobject object) {
  jclass type = env->GetObjectClass(object);
  return env->GetStaticIntField(type, env->GetStaticFieldID(type, "first", "I")) +
         env->GetIntField(object, env->GetFieldID(type, "second", "I")) +
         env->GetStaticIntField(type, env->GetStaticFieldID(type, "third", "I"));
}

NATIVE(jint, getUtfLength)(JNIEnv* env, jclass, jstring text) { return env->GetStringUTFLength(text); }

NATIVE(void, registerExitHandlers)(JNIEnv*, jclass) {
  static const struct DestructorLogger {
    ~DestructorLogger() { std::fputs("destructor\n", stderr); }
  } destructor_logger;
  std::atexit([] { std::fputs("atexit handler\n", stderr); });
}

NATIVE(jint, crash)(JNIEnv*, jclass) { return overflow_stack(0); }
