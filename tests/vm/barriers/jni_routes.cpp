// The native methods of routes/Routes.java: one for each JNI function that accesses a reference.
#include <jni.h>

namespace {

constexpr const char* kObjectDescriptor = "Ljava/lang/Object;";

jfieldID get_instance_field(JNIEnv* env, jobject holder) {
  return env->GetFieldID(env->GetObjectClass(holder), "field", kObjectDescriptor);
}

jfieldID get_static_field(JNIEnv* env, jclass type) {
  return env->GetStaticFieldID(type, "staticField", kObjectDescriptor);
}

}  // namespace

extern "C" {

JNIEXPORT jobject Java_Routes_getObjectField(JNIEnv* env, jclass /*type*/, jobject holder) {
  return env->GetObjectField(holder, get_instance_field(env, holder));
}

JNIEXPORT void Java_Routes_setObjectField(JNIEnv* env, jclass /*type*/, jobject holder, jobject value) {
  env->SetObjectField(holder, get_instance_field(env, holder), value);
}

JNIEXPORT jobject Java_Routes_getStaticObjectField(JNIEnv* env, jclass type) {
  return env->GetStaticObjectField(type, get_static_field(env, type));
}

JNIEXPORT void Java_Routes_setStaticObjectField(JNIEnv* env, jclass type, jobject value) {
  env->SetStaticObjectField(type, get_static_field(env, type), value);
}

JNIEXPORT jobject Java_Routes_getArrayElement(JNIEnv* env, jclass /*type*/, jobjectArray array) {
  return env->GetObjectArrayElement(array, 0);
}

JNIEXPORT void Java_Routes_setArrayElement(JNIEnv* env, jclass /*type*/, jobjectArray array, jobject value) {
  env->SetObjectArrayElement(array, 1, value);
}

JNIEXPORT jobject Java_Routes_createArray(JNIEnv* env, jclass /*type*/, jobject element) {
  return env->NewObjectArray(1, env->GetObjectClass(element), element);
}

JNIEXPORT jobject Java_Routes_resolveWeakGlobal(JNIEnv* env, jclass /*type*/, jobject value) {
  jweak weak = env->NewWeakGlobalRef(value);
  jobject result = env->NewLocalRef(weak);
  env->DeleteWeakGlobalRef(weak);
  return result;
}

JNIEXPORT jboolean Java_Routes_compareWeakGlobal(JNIEnv* env, jclass /*type*/, jobject value) {
  jweak weak = env->NewWeakGlobalRef(value);
  const jboolean is_same = env->IsSameObject(weak, value);
  env->DeleteWeakGlobalRef(weak);
  return is_same;
}
}
