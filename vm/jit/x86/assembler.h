// asmjit's assembler, and the sequences that both the stubs and the emitter use.
#pragma once

#include <asmjit/x86.h>

#include "vm/metadata/class.h"
#include "vm/threads/thread.h"

// Thread has a base class, but no virtual one.
#pragma GCC diagnostic ignored "-Winvalid-offsetof"

namespace tessera::vm::jit {

namespace x86 = asmjit::x86;
using asmjit::Label;

class Assembler : private asmjit::ErrorHandler, public x86::Assembler {
 public:
  Assembler();
  ~Assembler() override;

  std::span<const std::uint8_t> get_code_bytes() const { return {bufferData(), offset()}; }
  std::uint32_t get_label_offset(const Label& label) const { return code_holder_.labelOffset(label); }

  static x86::Mem make_thread_operand(std::size_t offset, unsigned size_bytes = 8) {
    return x86::ptr(x86::r15, offset, size_bytes);
  }
  static x86::Mem make_object_operand(const x86::Gp& object, std::int32_t offset, unsigned size_bytes) {
    return x86::ptr(offset, object.r64(), gc::kRefShift, size_bytes);
  }

  void move_address(const x86::Gp& to, const void* address) { mov(to, reinterpret_cast<std::uintptr_t>(address)); }
  void load_class_id(const x86::Gp& to, const x86::Gp& object);
  // Into rax; clobbers rdx.
  void load_class(const x86::Gp& object);

 private:
  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;

  asmjit::CodeHolder code_holder_;
};

}  // namespace tessera::vm::jit
