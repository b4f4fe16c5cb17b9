// Handshakes run an operation for one mutator, or for each, while the other mutators keep running.
//
// A running target executes the operation at its next poll. For a target in the blocked state the requester executes
// it, and the target cannot leave that state meanwhile. So the operation may read and write the target's stack, roots
// and buffers. Each handshake is logged under the tag `handshake`.
//
// Invariants, which exclude deadlock:
//  1. The executor is running and the operation neither blocks nor polls, so a pause waits for at most one operation.
//  2. A waiting requester holds no lock. It polls or is blocked, so it takes part in pauses and handshakes.
#pragma once

#include <cstddef>

#include "base/function_ref.h"
#include "gc/threads/mutator.h"

namespace tessera::gc {

// `executor` is the current thread, which barriers need: the target or the requester. Operations for one target never
// overlap; those for different targets may. An operation must not throw, and runs in an InfallibleAllocationScope.
using HandshakeOperation = base::FunctionRef<void(Mutator& target, Mutator& executor)>;

// The requester `self` is a running mutator or collector thread, outside a pause. Both functions may reach a safepoint.

// Returns false, without executing `operation`, if `target` detaches first. `target` may already be dangling: it is
// only compared with the attached mutators, so `operation` may get a newer mutator at the same address.
bool handshake_mutator(Mutator& self, const Mutator* target, const char* name, HandshakeOperation operation);

// Targets each mutator that is attached at the call, including `self`, and skips those that detach first. A mutator
// that attaches later sees what `self` wrote before the call. Returns the number of executions.
std::size_t handshake_all_mutators(Mutator& self, const char* name, HandshakeOperation operation);

}  // namespace tessera::gc
