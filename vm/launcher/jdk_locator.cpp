#include "vm/launcher/jdk_locator.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace tessera::launcher {
namespace {

namespace fs = std::filesystem;

// Empty if `home` is not a JDK.
std::string read_jdk_version(const fs::path& home) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  std::ifstream release(home / "release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(kKey)) return line.substr(kKey.size(), line.rfind('"') - kKey.size());
  }
  return {};
}

bool is_jdk17(const fs::path& home) {
  std::string version = read_jdk_version(home);
  return (version == "17" || version.starts_with("17.")) && fs::exists(home / "lib/libjli.so");
}

// Tessera's Java home links to the JDK's files.
fs::path resolve_jdk_home(const fs::path& home) {
  return fs::canonical(home / "lib/libjli.so").parent_path().parent_path();
}

}  // namespace

fs::path find_jdk() {
  if (const char* java_home = std::getenv("JAVA_HOME"); java_home != nullptr && *java_home != '\0') {
    if (is_jdk17(java_home)) return resolve_jdk_home(java_home);
    std::string version = read_jdk_version(java_home);
    throw std::runtime_error("JAVA_HOME (" + std::string(java_home) + ") is " +
                             (version.empty() ? "no JDK" : "JDK " + version) +
                             ", and Tessera runs only on OpenJDK 17. Point it at one, or unset it.");
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream directories(search_path != nullptr ? search_path : "");
  for (std::string directory; std::getline(directories, directory, ':');) {
    std::error_code error;
    fs::path home = fs::canonical(fs::path(directory) / "java", error).parent_path().parent_path();
    if (!error && is_jdk17(home)) return resolve_jdk_home(home);
  }
  if (is_jdk17(TESSERA_JDK)) return resolve_jdk_home(TESSERA_JDK);
  throw std::runtime_error("No OpenJDK 17 was found. Install openjdk-17-jdk-headless, or set JAVA_HOME.");
}

}  // namespace tessera::launcher
