// The major versions of the class file format at which a rule changes (JVMS 4.1).
#pragma once

namespace tessera::vm {

inline constexpr unsigned kJava1 = 45, kJava4 = 48, kJava5 = 49, kJava6 = 50, kJava7 = 51, kJava8 = 52, kJava9 = 53,
                          kJava11 = 55, kJava12 = 56, kJava16 = 60, kJava17 = 61;

}  // namespace tessera::vm
