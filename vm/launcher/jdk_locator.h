// Which JDK's class library to run on.
#pragma once

#include <filesystem>

namespace tessera::launcher {

// The canonical directory of the JDK that JAVA_HOME names, else of the `java` on PATH if that is a JDK 17, else of the
// one that Tessera was built with. Tessera's own Java home resolves to the JDK that it links to. Throws
// std::runtime_error.
std::filesystem::path find_jdk();

}  // namespace tessera::launcher
