// Tessera's Java home: links to a JDK's files, plus our libjvm.so and a `java` that is Tessera. With it as java.home,
// the JVMs that a program starts are Tessera too.
#pragma once

#include <filesystem>

namespace tessera::launcher {

// Returns the home that was built or installed with this executable, if it links to `jdk`. For another JDK, returns one
// in the user's cache directory, created at first use. Throws std::runtime_error.
std::filesystem::path find_java_home(const std::filesystem::path& jdk);

}  // namespace tessera::launcher
