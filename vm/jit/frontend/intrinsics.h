// Methods of the class library that compile to something better than their bytecode or a native call.
#pragma once

#include <optional>

#include "vm/jit/ir/node.h"

namespace tessera::vm::jit {

class Parser;
struct Intrinsic;

// Null if there is none.
const Intrinsic* get_intrinsic(Method& method);

// Returns the result node, which is null for void, or nullopt if the call is not intrinsified.
std::optional<Node*> expand_intrinsic(const Intrinsic& intrinsic, Parser& parser, Method* method,
                                      std::span<Node* const> arguments);

}  // namespace tessera::vm::jit
