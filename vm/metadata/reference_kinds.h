// The reference kinds of method handles (JVMS 5.4.3.5).
#pragma once

#include <cstdint>

namespace tessera::vm {

enum ReferenceKind : std::int32_t {
  kGetField = 1,
  kGetStatic,
  kPutField,
  kPutStatic,
  kInvokeVirtual,
  kInvokeStatic,
  kInvokeSpecial,
  kNewInvokeSpecial,
  kInvokeInterface,
};

}  // namespace tessera::vm
