#include "vm/jit/regalloc/site_recorder.h"

#include <algorithm>

namespace tessera::vm::jit {

Site& SiteRecorder::record_site(const Node* node, std::uint32_t offset, Site::ResumeMode resume) {
  Site& site = code_.sites.emplace_back();
  site.offset = offset;
  site.resume = resume;
  site.reason = node->reason;
  site.returns_ref = node->kind == Kind::kRef;
  site.has_handler = node->has_flag(Node::kHasHandler);
  unsigned depth = 0;
  for (const DeoptState* state = node->state->caller; state != nullptr; state = state->caller) ++depth;
  if (depth >= recent_frames_.size()) recent_frames_.resize(depth + 1, -1);
  site.frame_index = record_frame(node->state, node, depth);

  site.first_object = code_.objects.size();
  for (const VirtualObjectState* object_state = node->object_states; object_state != nullptr;
       object_state = object_state->next, ++site.object_count) {
    const VirtualObjectLayout& layout = *object_state->object->virtual_layout;
    code_.objects.push_back({layout.klass, layout.header, layout.size_bytes, layout.length,
                             static_cast<std::uint32_t>(code_.object_fields.size()),
                             static_cast<std::uint32_t>(layout.fields.size()),
                             static_cast<std::uint32_t>(code_.values.size())});
    code_.object_fields.insert(code_.object_fields.end(), layout.fields.begin(), layout.fields.end());
    for (const Node* value : object_state->values) code_.values.push_back(locate_value(value, node));
  }

  if (resume == Site::ResumeMode::kTrap) return site;
  const std::vector<int>& safepoints = allocation_.safepoint_positions;
  const ReferenceMap& reference_map =
      allocation_
          .reference_maps[std::ranges::lower_bound(safepoints, allocation_.get_position(node)) - safepoints.begin()];
  site.ref_registers = reference_map.registers;
  site.first_ref_slot = code_.ref_slots.size();
  site.ref_slot_count = reference_map.words.size();
  code_.ref_slots.insert(code_.ref_slots.end(), reference_map.words.begin(), reference_map.words.end());
  return site;
}

std::int32_t SiteRecorder::record_frame(const DeoptState* state, const Node* node, unsigned depth) {
  const SiteFrame frame{state->method,
                        depth > 0 ? record_frame(state->caller, node, depth - 1) : -1,
                        static_cast<std::uint32_t>(code_.values.size()),
                        static_cast<std::uint32_t>(state->values.size()),
                        state->bci,
                        state->local_count};
  for (const Node* value : state->values) code_.values.push_back(locate_value(value, node));
  std::int32_t& recent_index = recent_frames_[depth];
  if (recent_index >= 0) {
    const SiteFrame& recent_frame = code_.frames[recent_index];
    if (recent_frame.method == frame.method && recent_frame.bci == frame.bci &&
        recent_frame.caller_index == frame.caller_index && recent_frame.value_count == frame.value_count &&
        std::equal(code_.values.begin() + frame.first_value, code_.values.end(),
                   code_.values.begin() + recent_frame.first_value)) {
      code_.values.resize(frame.first_value);
      return recent_index;
    }
  }
  recent_index = static_cast<std::int32_t>(code_.frames.size());
  code_.frames.push_back(frame);
  return recent_index;
}

SiteValue SiteRecorder::locate_value(const Node* value, const Node* node) {
  if (value == nullptr || value->is_constant(0)) return {SiteValue::kDead, 0, 0};
  const std::uint32_t is_ref = value->kind == Kind::kRef ? 1 : 0;
  if (value->is_constant()) {
    const auto [entry, is_new] = constants_.try_emplace(value, code_.constants.size());
    if (is_new) code_.constants.push_back({value->value, value->klass});
    return {SiteValue::kConstant, is_ref, entry->second};
  }
  if (value->is_op(Opcode::kVirtual)) {
    std::uint32_t index = 0;
    for (const VirtualObjectState* object_state = node->object_states; object_state->object != value;
         object_state = object_state->next)
      ++index;
    return {SiteValue::kObject, is_ref, index};
  }
  const Location location = allocation_.get_location(value, allocation_.get_position(node) + kEffect);
  if (is_register(location)) return {SiteValue::kRegister, is_ref, static_cast<std::uint32_t>(location)};
  return {SiteValue::kStack, is_ref, static_cast<std::uint32_t>(location - get_stack_location(0))};
}

}  // namespace tessera::vm::jit
