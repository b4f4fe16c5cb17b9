// Names for addresses in native code, from the symbol tables of the loaded files. Unlike dladdr, this finds the
// functions that a library does not export.
#pragma once

#include <string>

namespace tessera::vm {

// "libjvm.so+0x1234 name(parameters)", or as much of that as is known.
std::string describe_code_address(const void* address);

}  // namespace tessera::vm
