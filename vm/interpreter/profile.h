// The interpreter's profile of a method, for the JIT. Any thread may read it; the counts are racy estimates. Profiles
// exist only while the JIT is enabled, and not for methods with subroutines.
#pragma once

#include <cstdint>

#include "vm/translated_code/instruction.h"

namespace tessera::vm {

// Null if the class has been unloaded.
Class* find_live_class(ClassId id);

// How often the basic block that starts at `bci` was entered; 0 also if the method has never run.
std::uint32_t get_block_execution_count(const Method& method, int bci);
std::uint32_t get_invocation_count(const Method& method);
const TypeProfile* find_type_profile(const Method& method, int bci);  // or null

// Whether the field access, call, allocation, type test or constant at `bci` has been linked. find_resolved_entry then
// returns its entry. The class of a static member or of `new` may still be initializing.
bool is_linked(const Method& method, int bci);

struct LinkedCall {
  Method* method;       // null if the call has not been linked
  bool is_dispatched;   // whether the receiver's class selects the target; otherwise `method` is the target
  const Ref* appendix;  // an adapter's last argument, or null
};
LinkedCall get_linked_call(const Method& method, int bci);

// The allocation site of a `new` or array allocation that has run, for its header.
gc::SiteId get_allocation_site(const Method& method, int bci);

}  // namespace tessera::vm
