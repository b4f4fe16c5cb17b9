// A captured stack, as Throwable.backtrace holds it, and its conversion to StackTraceElements.
#pragma once

#include <vector>

#include "vm/runtime/stack_walk.h"
#include "vm/threads/handles.h"

namespace tessera::vm {

// The limit set by -XX:MaxJavaStackTraceDepth.
std::size_t get_max_stack_trace_depth();

// The frames that a stack trace shows, newest first. Their classes stay loaded only while the frames exist.
std::vector<JavaFrame> collect_visible_frames(Thread& thread, std::size_t max_depth);

// An object that records the frames and keeps their classes loaded.
Ref new_backtrace(Thread& thread, std::span<const JavaFrame> frames);
JavaFrame get_backtrace_frame(Ref backtrace, int index);

void fill_in_stack_trace(Thread& thread, Handle throwable);
// The frames of `throwable`; valid while it is reachable.
std::vector<JavaFrame> get_recorded_frames(Ref throwable);
// Whether `throwable` was created in a hidden frame rather than in the first recorded frame.
bool was_created_in_hidden_frame(Ref throwable);

// For heap exhaustion: preallocates the backtrace of `throwable`, and later fills it without allocating.
void reserve_stack_trace(Thread& thread, Handle throwable);
void fill_in_reserved_stack_trace(Thread& thread, Ref throwable);

void fill_stack_trace_element(Thread& thread, Handle element, JavaFrame frame);
// A StackTraceElement[]. The caller keeps the frames' classes loaded.
Ref new_stack_trace(Thread& thread, std::span<const JavaFrame> frames);

}  // namespace tessera::vm
