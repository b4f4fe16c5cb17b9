// java.lang.StackWalker. Java takes the frames in batches, from inside the upcall that callStackWalk makes.

#include <format>

#include "vm/binding/native.h"
#include "vm/linking/member_names.h"
#include "vm/runtime/backtrace.h"

namespace tessera::vm {
namespace {

constinit KnownClass walker_class{"java/lang/StackWalker"};
constinit KnownClass traverser_class{"java/lang/StackStreamFactory$AbstractStackWalker"};
constinit KnownMethod consume_frames{traverser_class, "doStackWalk", "(JIIII)Ljava/lang/Object;"};
constinit KnownClass frame_info_class{"java/lang/StackFrameInfo"};
constinit KnownField<Ref> frame_member{frame_info_class, "memberName"};
constinit KnownField<std::int32_t> frame_bci{frame_info_class, "bci"};

constexpr std::int64_t kClassesOnly = 0x2, kForCallerClass = 0x4, kShowHidden = 0x20;

// One running callStackWalk. Its address is Java's "anchor".
class StackWalk {
 public:
  explicit StackWalk(std::int64_t mode) : mode_(mode), nesting_depth_(++active_walk_count) {}
  ~StackWalk() { --active_walk_count; }

  // Fills `buffer` from `start` with up to `count` frames, and returns the index after the last.
  std::int32_t fill_buffer(Thread& thread, Handle buffer, std::int32_t start, std::int32_t count) {
    if (consumed_count_ + count > frames_.size() && !is_complete_) capture_frames(thread, consumed_count_ * 4 + count);
    std::int32_t index = start;
    for (; index < start + count && index < buffer->get_length() && consumed_count_ < frames_.size(); ++index) {
      auto [method, bci] = frames_[consumed_count_];
      if (consumed_count_++ == 0 && (mode_ & kForCallerClass) != 0 && method->is_caller_sensitive) {
        throw_java_exception(
            thread, "UnsupportedOperationException",
            std::format("StackWalker::getCallerClass called from @CallerSensitive '{}' method", method->format_name()));
      }
      if ((mode_ & kClassesOnly) != 0) {
        store_element(thread, buffer, index, method->holder->get_mirror());
      } else {
        Ref info = load_element(thread, *buffer, index);
        bind_member_name(frame_member.get_value(info), method);
        frame_bci.set_value(info, bci);
      }
    }
    return index;
  }

 private:
  // Most walks stop early, so this captures only `max_frame_count` frames. It starts below this walk's own
  // callStackWalk frame, after skipping those of nested walks.
  void capture_frames(Thread& thread, std::size_t max_frame_count) {
    const Class* traverser = traverser_class.get_if_loaded();
    int skip_count = active_walk_count - nesting_depth_ + 1;
    bool is_in_walker = true;
    frames_.clear();
    walk_stack(thread, [&](const JavaFrame& frame) {
      const Class* holder = frame.method->holder;
      if (skip_count > 0) {
        if (holder == traverser && frame.method->name == "callStackWalk") --skip_count;
        return true;
      }
      is_in_walker = is_in_walker && (holder == walker_class.get_if_loaded() || holder->is_subtype_of(traverser));
      if (!is_in_walker && ((mode_ & kShowHidden) != 0 || !is_hidden_frame(*frame.method))) frames_.push_back(frame);
      return frames_.size() < max_frame_count;
    });
    is_complete_ = frames_.size() < max_frame_count;
  }

  static constinit inline thread_local int active_walk_count = 0;
  const std::int64_t mode_;
  const int nesting_depth_;
  std::vector<JavaFrame> frames_;
  std::size_t consumed_count_ = 0;
  bool is_complete_ = false;
};

// Java never asks for frames to be skipped.
Ref call_stack_walk(Thread& thread, Handle self, std::int64_t mode, std::int32_t skip_count, std::int32_t count,
                    std::int32_t start, Handle buffer) {
  StackWalk walk(mode);
  std::int32_t end = walk.fill_buffer(thread, buffer, start, count);
  return consume_frames(thread, self, reinterpret_cast<std::int64_t>(&walk), skip_count, count, start, end).get_ref();
}

// Java has checked that the walk is still open and belongs to this thread.
std::int32_t fetch_stack_frames(Thread& thread, Ref, std::int64_t, std::int64_t anchor, std::int32_t count,
                                std::int32_t start, Handle buffer) {
  return reinterpret_cast<StackWalk*>(anchor)->fill_buffer(thread, buffer, start, count);
}

void describe_frame(Thread& thread, Handle element, Handle info) {
  fill_stack_trace_element(thread, element,
                           {member_method.get_value(frame_member.get_value(*info)), frame_bci.get_value(*info)});
}

const NativeTable kWalkerNatives{
    "java/lang/StackStreamFactory$AbstractStackWalker",
    {make_native<call_stack_walk>("callStackWalk"), make_native<fetch_stack_frames>("fetchStackFrames")}};
const NativeTable kElementNatives{"java/lang/StackTraceElement",
                                  {make_native<describe_frame>("initStackTraceElement")}};

}  // namespace
}  // namespace tessera::vm
