// Collects the instructions and tables of a method under translation.
#pragma once

#include <cstring>
#include <vector>

#include "vm/bytecode/control_flow.h"
#include "vm/metadata/arena.h"
#include "vm/translated_code/code.h"

namespace tessera::vm {

class CodeBuilder {
 public:
  CodeBuilder(std::size_t block_count, std::size_t bytecode_size) : block_offsets_(block_count + 1) {
    // These capacities avoid reallocation for most methods.
    words_.reserve(2 * bytecode_size + 8);
    sites_.reserve(bytecode_size / 3 + 2);
    reference_maps_.reserve(bytecode_size / 4 + 2);
  }

  std::uint32_t get_offset() const { return words_.size() * sizeof(std::uint64_t); }

  // The other fields of the instruction are zero. The returned reference is valid until the next instruction is
  // emitted.
  template <class Form = Instruction>
  Form& emit_instruction(Handler handler, unsigned a = 0, unsigned b = 0, std::int32_t c = 0,
                         std::size_t extra_bytes = 0) {
    std::size_t start_word = words_.size();
    words_.resize(start_word + (sizeof(Form) + extra_bytes) / sizeof(std::uint64_t));
    Form& instruction = *new (&words_[start_word]) Form{};
    static_cast<Instruction&>(instruction) = {handler, static_cast<std::uint16_t>(a), static_cast<std::uint16_t>(b), c};
    return instruction;
  }

  // Adds the site of the next instruction to be emitted.
  void add_site(Site site, std::span<const std::uint32_t> reference_map);

  // Blocks must start in order. The index after the last block marks the end of the code.
  void start_block(unsigned block) { block_offsets_[block] = get_offset(); }
  // Records a fixup that sets `jump`, a field of `instruction`, to the displacement of `block`.
  void set_jump_target(const Instruction& instruction, std::int32_t& jump, unsigned block);

  Code* build_code(Arena& arena, const Method& method, const ControlFlow& flow);

 private:
  struct JumpFixup {
    std::uint32_t instruction_offset;
    std::uint32_t field_offset;
    unsigned block;
  };

  std::uint32_t compute_offset(const void* address) const {
    return static_cast<const std::byte*>(address) - reinterpret_cast<const std::byte*>(words_.data());
  }

  std::vector<std::uint64_t> words_;
  std::vector<Site> sites_;
  std::vector<std::uint32_t> reference_maps_;
  std::vector<std::uint32_t> block_offsets_;
  std::vector<JumpFixup> jump_fixups_;
};

}  // namespace tessera::vm
