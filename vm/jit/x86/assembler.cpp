#include "vm/jit/x86/assembler.h"

#include <cstdio>
#include <new>

#include "base/fatal.h"

// What the library calls `stderr`: see meson.build.
extern "C" {
[[gnu::used]] FILE* tessera_asmjit_stderr = stderr;
}

namespace tessera::vm::jit {

using namespace x86;

Assembler::Assembler() {
  if (code_holder_.init(asmjit::Environment::host()) != asmjit::kErrorOk) throw std::bad_alloc();
  code_holder_.setErrorHandler(this);
  if (code_holder_.attach(this) != asmjit::kErrorOk) throw std::bad_alloc();
  addEncodingOptions(asmjit::EncodingOptions::kOptimizeForSize | asmjit::EncodingOptions::kOptimizedAlign);
}

Assembler::~Assembler() { code_holder_.detach(this); }

void Assembler::handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* /*origin*/) {
  if (error == asmjit::kErrorOutOfMemory) throw std::bad_alloc();
  base::report_fatal_error(message);
}

void Assembler::load_class_id(const Gp& to, const Gp& object) {
  mov(to.r32(), make_object_operand(object, 4, 4));
  shr(to.r32(), gc::Header::kClassShift - 32);
}

void Assembler::load_class(const Gp& object) {
  load_class_id(eax, object);
  shl(eax, std::countr_zero(sizeof(gc::Layout)));
  move_address(rdx, static_cast<const void*>(&gc::layout_table[0].host_class));
  mov(rax, ptr(rdx, rax));
}

}  // namespace tessera::vm::jit
