// The stubs that all compiled methods share.
#pragma once

#include "vm/jit/runtime/entries.h"

namespace tessera::vm {
struct Method;
}

namespace tessera::vm::jit {

struct Stubs {
  // Calls `code` from C++. There are at least kArgumentRegisterCount arguments.
  std::uint64_t (*enter)(Thread* thread, const void* code, const std::uint64_t* arguments, std::size_t argument_count,
                         const Method* method);
  // Called like a method, with the interface's Method in rax.
  const void* call_interface;
  // The compiled entry of Object.hashCode.
  const void* hash_code;
  // These two clobber only rax and rdx.
  const void* test_subtype;     // of the class id in eax to that in edx; sets the zero flag if it is one
  const void* store_reference;  // stores edx to the slot at rax, for which the barrier's store_filter holds
  const void* entries[kEntryCount];

  const void* get_entry(RuntimeEntry runtime_entry) const { return entries[static_cast<unsigned>(runtime_entry)]; }
};

// Written once, by generate_stubs.
inline constinit Stubs generated_stubs{};
inline const Stubs& get_stubs() { return generated_stubs; }

}  // namespace tessera::vm::jit
