// Translates a verified method's bytecode into the interpreter's instructions.
#pragma once

#include <vector>

#include "vm/translated_code/code.h"

namespace tessera::vm {

// Throws VerifyError for a method that exceeds the interpreter's limits.
const Code& ensure_translated(Thread& thread, Method& method);

// Where the translation of a bytecode starts, and the operands that it expects to find in locals.
struct ResumePoint {
  struct Copy {
    unsigned position;
    unsigned local;
  };
  int bci;
  std::uint32_t offset;
  std::span<Copy> copies;
  const ResumePoint* next;  // of the same method
};

// Computed on first use by translating `method` again, so that translated code needs no table of resume points.
const ResumePoint& find_resume_point(const Method& method, int bci);

}  // namespace tessera::vm
