// The access and property flags of classes, fields and methods (JVMS 4.1, 4.5, 4.6).
#pragma once

#include <cstdint>

namespace tessera::vm {

struct AccessFlags {
  static constexpr std::uint16_t kPublic = 0x1, kPrivate = 0x2, kProtected = 0x4, kStatic = 0x8, kFinal = 0x10,
                                 kSuper = 0x20, kSynchronized = 0x20, kVolatile = 0x40, kBridge = 0x40,
                                 kTransient = 0x80, kVarargs = 0x80, kNative = 0x100, kInterface = 0x200,
                                 kAbstract = 0x400, kStrict = 0x800, kSynthetic = 0x1000, kAnnotation = 0x2000,
                                 kEnum = 0x4000, kModule = 0x8000;

  std::uint16_t bits = 0;

  bool has_any_flag(std::uint16_t mask) const { return (bits & mask) != 0; }
  bool is_public() const { return has_any_flag(kPublic); }
  bool is_private() const { return has_any_flag(kPrivate); }
  bool is_protected() const { return has_any_flag(kProtected); }
  bool is_package_private() const { return !has_any_flag(kPublic | kPrivate | kProtected); }
  bool is_static() const { return has_any_flag(kStatic); }
  bool is_final() const { return has_any_flag(kFinal); }
  bool is_synchronized() const { return has_any_flag(kSynchronized); }
  bool is_volatile() const { return has_any_flag(kVolatile); }
  bool is_native() const { return has_any_flag(kNative); }
  bool is_abstract() const { return has_any_flag(kAbstract); }
};

}  // namespace tessera::vm
