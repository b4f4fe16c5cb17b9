#include "vm/interpreter/translation/code_builder.h"

#include <algorithm>

namespace tessera::vm {

void CodeBuilder::add_site(Site site, std::span<const std::uint32_t> reference_map) {
  if (reference_maps_.empty() ||
      !std::ranges::equal(reference_map, std::span(reference_maps_).last(reference_map.size()))) {
    reference_maps_.insert(reference_maps_.end(), reference_map.begin(), reference_map.end());
  }
  site.offset = get_offset();
  site.map_index = reference_maps_.size() - reference_map.size();
  sites_.push_back(site);
}

void CodeBuilder::set_jump_target(const Instruction& instruction, std::int32_t& jump, unsigned block) {
  jump_fixups_.push_back({compute_offset(&instruction), compute_offset(&jump), block});
}

Code* CodeBuilder::build_code(Arena& arena, const Method& method, const ControlFlow& flow) {
  for (JumpFixup fixup : jump_fixups_) {
    std::uint32_t displacement = block_offsets_[fixup.block] - fixup.instruction_offset;
    std::memcpy(reinterpret_cast<std::byte*>(words_.data()) + fixup.field_offset, &displacement, sizeof(displacement));
  }
  std::vector<CatchRange> catches;
  for (std::size_t block = 0; block < flow.blocks.size(); ++block) {
    const std::vector<BasicBlock::Catch>& clauses = flow.blocks[block].catches;
    if (block > 0 && clauses == flow.blocks[block - 1].catches) {
      for (CatchRange& range : std::span(catches).last(clauses.size())) range.end_offset = block_offsets_[block + 1];
      continue;
    }
    for (BasicBlock::Catch clause : clauses) {
      catches.push_back({block_offsets_[block], block_offsets_[block + 1], block_offsets_[clause.block],
                         method.handlers[clause.handler_index].catch_class_index});
    }
  }
  Code* code = arena.make_object<Code>();
  code->words = arena.make_array<std::uint64_t>(words_.size());
  std::memcpy(code->words.data(), words_.data(), code->words.size_bytes());
  code->sites = arena.copy_range(sites_);
  code->reference_maps = arena.copy_range(reference_maps_);
  code->catches = arena.copy_range(catches);
  code->body_offset = block_offsets_[0];
  return code;
}

}  // namespace tessera::vm
