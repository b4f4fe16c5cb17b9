// A backtrace is an Object[]. Its first element is a long[] with a method and a bci in each entry; the other elements
// are the mirrors of the frames' unloadable classes.
#include "vm/runtime/backtrace.h"

#include <algorithm>
#include <array>

#include "vm/config/vm_flags.h"
#include "vm/runtime/backtrace_entry.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/string_table.h"
#include "vm/runtime/well_known.h"

namespace tessera::vm {
namespace {

constinit KnownField<Ref> throwable_backtrace{throwable_class, "backtrace"};
constinit KnownField<std::int32_t> throwable_depth{throwable_class, "depth"};
constinit KnownField<Ref> loader_name{class_loader_class, "name"};

constinit KnownClass element_class{"java/lang/StackTraceElement"};
constinit KnownField<Ref> element_class_object{element_class, "declaringClassObject"};
constinit KnownField<Ref> element_loader_name{element_class, "classLoaderName"};
constinit KnownField<Ref> element_module_name{element_class, "moduleName"};
constinit KnownField<Ref> element_module_version{element_class, "moduleVersion"};
constinit KnownField<Ref> element_class_name{element_class, "declaringClass"};
constinit KnownField<Ref> element_method_name{element_class, "methodName"};
constinit KnownField<Ref> element_file_name{element_class, "fileName"};
constinit KnownField<std::int32_t> element_line{element_class, "lineNumber"};

using backtrace_entry::kCreatedInHiddenFrame;

constexpr std::int32_t kReservedDepth = 32;

std::uint64_t* get_entries(Ref backtrace) {
  return load_element(Thread::get_current(), backtrace, 0).get_elements<std::uint64_t>();
}

Ref new_empty_backtrace(Thread& thread, std::size_t depth, std::size_t mirror_count) {
  Local backtrace(thread, new_object_array(thread, static_cast<std::int32_t>(1 + mirror_count)));
  store_element(thread, backtrace, 0, new_array(thread, Type::kLong, static_cast<std::int32_t>(depth)));
  return *backtrace;
}

bool is_holder_unloadable(const JavaFrame& frame) { return !frame.method->holder->metaspace->is_permanent(); }

void record_frames(Thread& thread, Ref backtrace, std::span<const JavaFrame> frames) {
  std::ranges::transform(frames, get_entries(backtrace), backtrace_entry::pack_frame);
  std::size_t mirror_index = 1;
  for (const JavaFrame& frame : frames) {
    if (is_holder_unloadable(frame))
      store_element(thread, Handle(&backtrace), mirror_index++, frame.method->holder->get_mirror());
  }
}

Ref intern_or_null(Thread& thread, std::string_view text) {
  return text.empty() ? Ref{} : intern_java_string(thread, text);
}

}  // namespace

std::size_t get_max_stack_trace_depth() {
  return *flags::MaxJavaStackTraceDepth != 0 ? *flags::MaxJavaStackTraceDepth : INT32_MAX;
}

std::vector<JavaFrame> collect_visible_frames(Thread& thread, std::size_t max_depth) {
  std::vector<JavaFrame> frames;
  walk_stack(thread, [&](const JavaFrame& frame) {
    if (frames.size() < max_depth && !is_hidden_frame(*frame.method)) frames.push_back(frame);
    return frames.size() < max_depth;
  });
  return frames;
}

Ref new_backtrace(Thread& thread, std::span<const JavaFrame> frames) {
  Ref backtrace = new_empty_backtrace(thread, frames.size(), std::ranges::count_if(frames, is_holder_unloadable));
  record_frames(thread, backtrace, frames);
  return backtrace;
}

JavaFrame get_backtrace_frame(Ref backtrace, int index) {
  return backtrace_entry::unpack_frame(get_entries(backtrace)[index]);
}

void fill_in_stack_trace(Thread& thread, Handle throwable) {
  const Class* type = get_class_of(*throwable);
  std::size_t max_depth = get_max_stack_trace_depth();
  std::vector<JavaFrame> frames;
  frames.reserve(32);
  bool is_past_constructors = false;
  bool is_creator_hidden = false;
  walk_stack(thread, [&](const JavaFrame& frame) {
    if (!*flags::StackTraceInThrowable) return false;
    const Method& method = *frame.method;
    if (!is_past_constructors) {
      if ((method.name == "fillInStackTrace" || method.is_constructor()) && type->is_subtype_of(method.holder))
        return true;
      is_past_constructors = true;
      is_creator_hidden = is_hidden_frame(method);
    }
    if (!is_hidden_frame(method)) frames.push_back(frame);
    return frames.size() < max_depth;
  });
  Ref backtrace = new_backtrace(thread, frames);
  if (is_creator_hidden && !frames.empty()) get_entries(backtrace)[0] |= kCreatedInHiddenFrame;
  throwable_backtrace.set_value(throwable, backtrace);
  throwable_depth.set_value(throwable, static_cast<std::int32_t>(frames.size()));
}

std::vector<JavaFrame> get_recorded_frames(Ref throwable) {
  Ref backtrace = throwable_backtrace.get_value(throwable);
  if (!backtrace) return {};
  std::vector<JavaFrame> frames(
      std::min(throwable_depth.get_value(throwable), load_element(Thread::get_current(), backtrace, 0).get_length()));
  for (int index = 0; JavaFrame& frame : frames) frame = get_backtrace_frame(backtrace, index++);
  return frames;
}

bool was_created_in_hidden_frame(Ref throwable) {
  Ref backtrace = throwable_backtrace.get_value(throwable);
  return backtrace && throwable_depth.get_value(throwable) > 0 &&
         (get_entries(backtrace)[0] & kCreatedInHiddenFrame) != 0;
}

void reserve_stack_trace(Thread& thread, Handle throwable) {
  throwable_backtrace.set_value(throwable, new_empty_backtrace(thread, kReservedDepth, kReservedDepth));
}

void fill_in_reserved_stack_trace(Thread& thread, Ref throwable) {
  std::array<JavaFrame, kReservedDepth> frames;
  std::int32_t depth = 0;
  walk_stack(thread, [&](const JavaFrame& frame) {
    if (!is_hidden_frame(*frame.method)) frames[depth++] = frame;
    return depth < kReservedDepth;
  });
  record_frames(thread, throwable_backtrace.get_value(throwable), std::span(frames).first(depth));
  throwable_depth.set_value(throwable, depth);
}

void fill_stack_trace_element(Thread& thread, Handle element, JavaFrame frame) {
  const Class& holder = *frame.method->holder;
  element_class_object.set_value(element, holder.get_mirror());
  element_class_name.set_value(element, intern_java_string(thread, holder.get_java_name()));
  element_method_name.set_value(element, intern_java_string(thread, frame.method->name));
  element_file_name.set_value(element, intern_or_null(thread, holder.get_source_file()));
  element_line.set_value(element, frame.method->find_line_number(frame.bci));
  if (!holder.loader->is_boot())
    element_loader_name.set_value(element, loader_name.get_value(holder.loader->get_object()));
  if (holder.module != nullptr) {
    element_module_name.set_value(element, intern_java_string(thread, holder.module->name));
    element_module_version.set_value(element, intern_or_null(thread, holder.module->version));
  }
}

Ref new_stack_trace(Thread& thread, std::span<const JavaFrame> frames) {
  return build_array(thread, element_class.get_initialized_class(thread), frames.size(), [&](std::size_t index) {
    Local element(thread, new_instance(thread, element_class.get_class(thread)));
    fill_stack_trace_element(thread, element, frames[index]);
    return *element;
  });
}

}  // namespace tessera::vm
