// A thread's JNIEnv, and the references that native code holds.
//
// A jobject is the address of a root slot, with its kind in the two low bits. A local reference's slot is in the
// thread's environment or, for an argument, in the native method's frame. A jmethodID is a Method* and a jfieldID is a
// Field*. Native code runs in the blocked state, so only a JNI function may read a slot.
#pragma once

#include <jni.h>

#include <deque>
#include <vector>

#include "gc/host/host.h"
#include "vm/threads/thread.h"

namespace tessera::vm {

// kClass is the class argument of a static native method. It acts as a local reference, but its slot belongs to the
// class.
enum class JniKind : std::uintptr_t { kLocal, kGlobal, kWeak, kClass };

inline jobject make_jobject(Ref* slot, JniKind kind) {
  return reinterpret_cast<jobject>(reinterpret_cast<std::uintptr_t>(slot) | static_cast<std::uintptr_t>(kind));
}
inline JniKind get_jobject_kind(jobject object) {
  return static_cast<JniKind>(reinterpret_cast<std::uintptr_t>(object) & 3);
}
inline Ref* get_jobject_slot(jobject object) {
  return reinterpret_cast<Ref*>(reinterpret_cast<std::uintptr_t>(object) & ~std::uintptr_t{3});
}
Ref resolve_jobject(Thread& thread, jobject object);

class JniEnvironment : public JNIEnv {
 public:
  static JniEnvironment& get_or_create(Thread& thread) {
    return *(thread.jni != nullptr ? thread.jni : new JniEnvironment(thread));
  }

  Thread& get_thread() const { return thread_; }

  jobject add_local(Ref object);
  void remove_local(Ref* slot);

  // A native method's call and PushLocalFrame each open a frame of local references.
  std::size_t get_frame_count() const { return frames_.size(); }
  void push_frame() { frames_.emplace_back() = {local_count_, free_slots_.size()}; }
  void pop_frames_to(std::size_t frame_count) {
    local_count_ = frames_[frame_count].first_local;
    free_slots_.erase(free_slots_.begin() + frames_[frame_count].first_free_slot, free_slots_.end());
    frames_.erase(frames_.begin() + frame_count, frames_.end());
  }

  void scan_roots(gc::RootSink& sink);

 private:
  explicit JniEnvironment(Thread& thread);

  struct LocalFrame {
    std::size_t first_local;
    std::size_t first_free_slot;
  };

  Thread& thread_;
  std::deque<Ref> locals_;        // a deque never moves its elements
  std::size_t local_count_ = 0;   // those in use
  std::vector<Ref*> free_slots_;  // each is reused only by the frame that deleted it, and outlives that frame
  std::vector<LocalFrame> frames_;
};

// The two transitions between native code and the VM.
inline void enter_native_code(Thread& thread) {
  thread.is_in_native = true;
  thread.enter_blocked_state();
}
inline void leave_native_code(Thread& thread) {
  thread.leave_blocked_state();
  thread.is_in_native = false;
}

// JNI_CreateJavaVM sets its function table before any Java code runs.
inline constinit JavaVM java_vm{};
bool is_supported_jni_version(jint version);

}  // namespace tessera::vm
