// From a compiled frame back to interpreted ones.
#include <algorithm>
#include <optional>

#include "base/native_resources.h"
#include "vm/concurrency/monitors.h"
#include "vm/interpreter/interpreter.h"
#include "vm/jit/code/method_record.h"
#include "vm/jit/runtime/frames.h"
#include "vm/runtime/objects.h"

namespace tessera::vm::jit {
namespace {

// Copies the site's metadata, because its code may be freed once the frame is popped.
class Deoptimizer {
 public:
  Deoptimizer(Thread& thread, const CompiledFrame& frame, const CompiledCode& code) : thread_(thread) {
    const Site& site = code.find_site(*frame.top);
    auto read_values = [&](std::uint32_t& first_index, std::uint32_t value_count) {
      for (const SiteValue& value :
           std::span(code.values).subspan(std::exchange(first_index, values_.size()), value_count)) {
        site_values_.push_back(value);
        values_.push_back(read_value(value, frame, code));
      }
    };
    for (int index = site.frame_index; index >= 0; index = code.frames[index].caller_index) {
      SiteFrame& copy = frames_.emplace_back(code.frames[index]);
      read_values(copy.first_value, copy.value_count);
    }
    std::ranges::reverse(frames_);
    for (const SiteObject& object : std::span(code.objects).subspan(site.first_object, site.object_count)) {
      SiteObject& copy = objects_.emplace_back(object);
      read_values(copy.first_value, copy.field_count + 1);
      copy.first_field = fields_.size();
      std::copy_n(code.object_fields.begin() + object.first_field, object.field_count, std::back_inserter(fields_));
    }
    if (thread.pending_exception) return;
    returns_ref_ = site.returns_ref;
    if (site.resume == Site::ResumeMode::kAfterCall) return_value_ = frame.saved->registers[kRax];
    if (site.resume == Site::ResumeMode::kUnlockAndReexecute)
      release_monitor(thread, values_[frames_.back().value_count - 1].get_ref());
  }

  Value resume_frames() {
    // With a pending exception, or the OutOfMemoryError of the first attempt, fewer objects need to be materialized.
    if (!objects_.empty() && (thread_.pending_exception || !materialize_objects())) {
      clear_values_dead_in_handlers();
      if (!materialize_objects()) return discard_frames();
    }
    std::vector<FrameState> states;
    for (const SiteFrame& frame : frames_) {
      const std::span<const Value> values = std::span(values_).subspan(frame.first_value, frame.value_count);
      states.push_back({frame.method, frame.bci, values.first(frame.local_count), values.subspan(frame.local_count + 1),
                        values[frame.local_count].get_ref()});
    }
    infallible_.reset();
    return resume_in_interpreter(thread_, states, return_value_);
  }

 private:
  static constexpr std::uint32_t kDeadObjectSize = 0;  // as the size of an object

  static Value read_value(SiteValue value, const CompiledFrame& frame, const CompiledCode& code) {
    switch (value.storage) {
      case SiteValue::kRegister: return frame.saved->registers[value.index];
      case SiteValue::kStack: return frame.get_words()[value.index];
      case SiteValue::kConstant: {
        const std::int64_t bits = code.constants[value.index].bits;
        return value.is_ref ? Value(*reinterpret_cast<const Ref*>(bits)) : Value(bits);
      }
      default: return 0;
    }
  }

  void clear_value(unsigned index) {
    site_values_[index] = {};
    values_[index] = 0;
  }

  void clear_values_dead_in_handlers() {
    bool may_be_caught = false;
    for (auto frame = frames_.rbegin(); frame != frames_.rend() && !may_be_caught; ++frame) {
      const MethodAnalysis& analysis = MethodRecord::get_or_create(*frame->method).get_analysis();
      std::vector<bool> is_needed(frame->value_count);
      is_needed[frame->local_count] = true;  // the monitor
      for (const ExceptionHandler& handler : frame->method->handlers) {
        if (frame->bci < handler.start_bci || frame->bci >= handler.end_bci) continue;
        may_be_caught = true;
        for (unsigned local = 0; local < frame->local_count; ++local) {
          if (analysis.is_live(handler.handler_bci, local)) is_needed[local] = true;
        }
      }
      for (unsigned slot = 0; slot < frame->value_count; ++slot) {
        if (!is_needed[slot]) clear_value(frame->first_value + slot);
      }
    }
    std::vector<bool> is_reached(objects_.size());
    for (const SiteFrame& frame : frames_) mark_reachable_objects(frame.first_value, frame.value_count, is_reached);
    for (unsigned index = 0; index < objects_.size(); ++index) {
      if (is_reached[index]) continue;
      SiteObject& object = objects_[index];
      for (unsigned field = 0; field < object.field_count; ++field) clear_value(object.first_value + field);
      object.size_bytes = kDeadObjectSize;
    }
  }

  void mark_reachable_objects(unsigned first_value, unsigned value_count, std::vector<bool>& is_reached) const {
    for (const SiteValue site_value : std::span(site_values_).subspan(first_value, value_count)) {
      if (site_value.storage != SiteValue::kObject || is_reached[site_value.index]) continue;
      is_reached[site_value.index] = true;
      mark_reachable_objects(objects_[site_value.index].first_value, objects_[site_value.index].field_count,
                             is_reached);
    }
  }

  // Allocates the objects that escape analysis removed, and locks them. Returns false if the heap is full.
  bool materialize_objects() {
    // Every value, then the objects, then the classes that no frame keeps loaded now.
    std::vector<LocalLink> roots(values_.size() + objects_.size());
    for (unsigned index = 0; index < values_.size(); ++index) {
      if (site_values_[index].is_ref && site_values_[index].storage != SiteValue::kObject)
        roots[index].value = values_[index].get_ref();
    }
    for (const SiteFrame& frame : frames_) roots.push_back({frame.method->holder->get_mirror(), nullptr});
    for (const SiteObject& object : objects_) roots.push_back({object.klass->get_mirror(), nullptr});
    const Local exception(thread_, thread_.take_exception());
    const Local result(thread_, return_value_ && returns_ref_ ? return_value_->get_ref() : Ref{});
    LocalLink* const previous_local = thread_.local_list_head;
    for (LocalLink& root : roots) root.previous = std::exchange(thread_.local_list_head, &root);

    LocalLink* const materialized = &roots[values_.size()];
    const bool is_allocated = try_run_action([&] {
      for (unsigned index = 0; index < objects_.size(); ++index) {
        const SiteObject& object = objects_[index];
        if (object.size_bytes != kDeadObjectSize)
          materialized[index].value = allocate_object(thread_, {object.header}, object.size_bytes, object.length);
      }
    });
    thread_.local_list_head = previous_local;
    for (unsigned index = 0; index < values_.size(); ++index) {
      const SiteValue site_value = site_values_[index];
      if (site_value.is_ref)
        values_[index] =
            site_value.storage == SiteValue::kObject ? materialized[site_value.index].value : roots[index].value;
    }
    if (!is_allocated) return false;
    for (unsigned index = 0; index < objects_.size(); ++index) {
      if (materialized[index].value) initialize_object(materialized[index].value, objects_[index]);
    }
    thread_.pending_exception = *exception;
    if (result) return_value_ = *result;
    return true;
  }

  void initialize_object(Ref object, const SiteObject& description) {
    const Value* value = &values_[description.first_value];
    for (const VirtualField& field : std::span(fields_).subspan(description.first_field, description.field_count)) {
      store_value(thread_, object, field.offset, field.type, *value++);
    }
    // No other thread has seen the object.
    for (int depth = 0; depth < value->get_as<int>(); ++depth) {
      *object.get_header_address() |= gc::Header::kLocked;
      thread_.locks.push_lock(object, depth > 0);
    }
  }

  // The frames cannot run without their objects, so the OutOfMemoryError skips their handlers.
  Value discard_frames() {
    for (const SiteFrame& frame : frames_) {
      if (const Ref monitor_object = values_[frame.first_value + frame.local_count].get_ref())
        release_monitor(thread_, monitor_object);
    }
    return 0;
  }

  // An exception would lose the frames, with their handlers and monitors.
  std::optional<base::InfallibleAllocationScope> infallible_{std::in_place};
  Thread& thread_;
  std::vector<SiteFrame> frames_;  // the outermost first
  std::vector<SiteObject> objects_;
  std::vector<VirtualField> fields_;
  std::vector<SiteValue> site_values_;
  std::vector<Value> values_;
  std::optional<Value> return_value_;
  bool returns_ref_ = false;
};

}  // namespace

Value deoptimize_top_frame(Thread& thread) {
  CompiledFrame& newest_frame = get_newest_compiled_frame(*thread.top_frame);
  const CompiledCode& code = *newest_frame.find_code();
  const Type result_type = code.method->result_type;
  Deoptimizer deoptimizer(thread, newest_frame, code);
  newest_frame = newest_frame.get_caller(code);
  return to_register_bits(deoptimizer.resume_frames(), result_type);
}

}  // namespace tessera::vm::jit
