// A translated method: its instructions, and the tables that map them back to the bytecode.
#pragma once

#include "vm/translated_code/instruction.h"

namespace tessera::vm {

// An instruction at which a frame may be suspended, or that is looked up by its bci.
struct Site {
  enum Kind : std::uint8_t { kPlain, kLinked, kCall, kTypeTest, kCount, kTypeProfile };

  std::uint32_t offset;     // of the instruction, in bytes
  std::uint32_t map_index;  // the start of its reference map in Code::reference_maps
  std::uint16_t bci;
  // A call's arguments start at this slot. While the callee runs they belong to it, and are not roots of the caller.
  std::uint16_t arguments_start;
  Kind kind;
};

struct CatchRange {
  std::uint32_t start_offset;  // in bytes
  std::uint32_t end_offset;
  std::uint32_t handler_offset;
  std::uint16_t catch_class_index;
};

struct ResumePoint;

struct Code {
  std::span<std::uint64_t> words;  // the instructions
  std::span<Site> sites;           // by offset and, unless the method has subroutines, by bci
  // For each site, a bit for each slot that holds a reference before the instruction runs.
  std::span<std::uint32_t> reference_maps;
  std::span<CatchRange> catches;  // in the order that they are tried
  std::uint32_t body_offset;      // from here on, a synchronized method holds its monitor
  std::uint16_t slot_count;
  std::uint16_t stack_start;  // the slot of the operand stack's bottom

  std::atomic<const ResumePoint*> resume_points;  // see find_resume_point

  const Instruction* get_instruction(std::size_t offset) const {
    return reinterpret_cast<const Instruction*>(words.data())->add_offset(static_cast<std::ptrdiff_t>(offset));
  }
  std::size_t get_offset(const Instruction* pc) const {
    return reinterpret_cast<std::uintptr_t>(pc) - reinterpret_cast<std::uintptr_t>(words.data());
  }
  bool holds_reference(const Site& site, unsigned slot) const {
    return (reference_maps[site.map_index + slot / 32] >> slot % 32 & 1) != 0;
  }

  const Site& get_site(const Instruction* pc) const;
  // The last site of that kind for a bytecode, or null.
  const Site* find_site(int bci, Site::Kind kind) const;
};

// The pc of the marker frame for compiled frames. Its slots belong to the JIT.
extern const Instruction kCompiledFrames;
inline constexpr unsigned kCompiledFramesSlotCount = 4;

// The code that a suspended `frame` is executing. Null if its method is native or has not started: the frame then holds
// only arguments.
inline const Code* find_frame_code(const Frame& frame) {
  const Code* code = frame.method->code.load(std::memory_order_acquire);
  return code != nullptr && code->get_offset(frame.pc) < code->words.size_bytes() ? code : nullptr;
}

}  // namespace tessera::vm
