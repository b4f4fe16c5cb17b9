#include "vm/jni/environment.h"

#include <algorithm>

#include "gc/barrier/access.h"
#include "vm/jni/functions.h"
#include "vm/jni/jni_bridge.h"
#include "vm/runtime/upcalls.h"

namespace tessera::vm {
namespace {

JNINativeInterface_ make_function_table() {
  JNINativeInterface_ table{};
  add_object_functions(table);
  add_member_functions(table);
  add_array_functions(table);
  return table;
}

}  // namespace

Ref resolve_jobject(Thread& thread, jobject object) {
  if (object == nullptr) return {};
  return get_jobject_kind(object) == JniKind::kWeak ? gc::load_weak(thread, gc::Slot(get_jobject_slot(object)))
                                                    : *get_jobject_slot(object);
}

JniEnvironment::JniEnvironment(Thread& thread) : thread_(thread) {
  static const JNINativeInterface_ kFunctions = make_function_table();
  functions = &kFunctions;
  push_frame();
  thread.jni = this;
}

jobject JniEnvironment::add_local(Ref object) {
  if (!object) return nullptr;
  Ref* slot = nullptr;
  if (free_slots_.size() == frames_.back().first_free_slot) {
    if (local_count_ == locals_.size()) locals_.emplace_back();
    slot = &locals_[local_count_++];
  } else {
    slot = free_slots_.back();
    free_slots_.pop_back();
  }
  *slot = object;
  return make_jobject(slot, JniKind::kLocal);
}

void JniEnvironment::remove_local(Ref* slot) {
  if (std::exchange(*slot, Ref{})) free_slots_.push_back(slot);
}

void JniEnvironment::scan_roots(gc::RootSink& sink) {
  for (std::size_t index = 0; index < local_count_; ++index) sink.add_root(&locals_[index]);
}

void scan_jni_roots(Thread& thread, gc::RootSink& sink) {
  if (thread.jni != nullptr) thread.jni->scan_roots(sink);
}

void release_jni_environment(Thread& thread) { delete std::exchange(thread.jni, nullptr); }

bool is_supported_jni_version(jint version) {
  constexpr jint kVersions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10};
  return std::ranges::count(kVersions, version) != 0;
}

}  // namespace tessera::vm
