// Object, String, Throwable and the references.
#include "vm/binding/native.h"
#include "vm/concurrency/monitors.h"
#include "vm/config/runtime_state.h"
#include "vm/runtime/backtrace.h"
#include "vm/runtime/objects.h"
#include "vm/runtime/pending_references.h"
#include "vm/runtime/string_table.h"

namespace tessera::vm {
namespace {

Class* get_receiver_class(Ref self) { return get_class_of(self); }
std::int32_t get_hash_code(Ref self) { return self ? get_identity_hash(Thread::get_current(), self) : 0; }

template <bool kNotifyAll>
void notify_waiters(Thread& thread, Ref self) {
  notify_monitor(thread, self, kNotifyAll);
}

const NativeTable kObject{"java/lang/Object",
                          {make_native<get_receiver_class>("getClass"), make_native<get_hash_code>("hashCode"),
                           make_native<clone_object>("clone"), make_native<notify_waiters<false>>("notify"),
                           make_native<notify_waiters<true>>("notifyAll"), make_native<wait_on_monitor>("wait")}};
const NativeTable kIdentityHash{"java/lang/System", {make_native<get_hash_code>("identityHashCode")}};

Ref intern_receiver(Ref self) { return intern_java_string(Thread::get_current(), self); }

const NativeTable kString{"java/lang/String", {make_native<intern_receiver>("intern")}};
const NativeTable kStringUtf16{"java/lang/StringUTF16", {make_native<return_zero>("isBigEndian")}};

Ref fill_in_receiver_stack_trace(Thread& thread, Handle self) {
  fill_in_stack_trace(thread, self);
  return *self;
}

void init_stack_trace_elements(Thread& thread, Handle elements, Handle throwable) {
  std::vector<JavaFrame> frames = get_recorded_frames(*throwable);
  for (std::int32_t index = 0; index < std::min<std::int64_t>(std::ssize(frames), elements->get_length()); ++index) {
    Local element(thread, load_element(thread, *elements, index));
    fill_stack_trace_element(thread, element, frames[index]);
  }
}

const NativeTable kThrowable{"java/lang/Throwable", {make_native<fill_in_receiver_stack_trace>("fillInStackTrace")}};
const NativeTable kElement{"java/lang/StackTraceElement",
                           {make_native<init_stack_trace_elements>("initStackTraceElements")}};

Ref take_pending_reference_list(Thread& thread) { return runtime.heap->take_pending_references(thread); }
bool has_pending_reference_list() { return runtime.heap->has_pending_references(); }
void clear_reference(Ref self) { gc::clear_referent(Thread::get_current(), self); }
bool has_referent(Ref self, Ref object) {
  return gc::load_weak_no_keep_alive(Thread::get_current(), self.get_slot(gc::kReferentOffset)) == object;
}

const NativeTable kReference{"java/lang/ref/Reference",
                             {make_native<take_pending_reference_list>("getAndClearReferencePendingList"),
                              make_native<has_pending_reference_list>("hasReferencePendingList"),
                              make_native<wait_for_pending_references>("waitForReferencePendingList"),
                              make_native<has_referent>("refersTo0"), make_native<clear_reference>("clear0")}};
const NativeTable kPhantomReference{"java/lang/ref/PhantomReference", {make_native<has_referent>("refersTo0")}};

}  // namespace
}  // namespace tessera::vm
