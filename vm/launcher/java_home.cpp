#include "vm/launcher/java_home.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

namespace tessera::launcher {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLibrary = "lib/server/libjvm.so";

// Searches next to the executable in the build directory, in its parent, and under the installation prefix.
fs::path find_bundled_home(const fs::path& executable) {
  for (const char* relative_path : {"java-home", "..", TESSERA_INSTALLED_HOME}) {
    fs::path home = executable.parent_path() / relative_path;
    if (fs::exists(home / "make-java-home")) return fs::canonical(home);
  }
  throw std::runtime_error("Tessera's Java home is missing beside " + executable.string());
}

fs::path get_cache_directory() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') return cache;
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0') return fs::path(home) / ".cache";
  throw std::runtime_error("Set HOME or XDG_CACHE_HOME: Tessera needs a directory in which to link to this JDK");
}

// Created under a temporary name and then renamed, because other launches may be creating or using the same home.
void create_java_home(const fs::path& home, const fs::path& bundled_home, const fs::path& jdk,
                      const fs::path& executable) {
  fs::create_directories(home.parent_path());
  std::array<std::string, 5> arguments{bundled_home / "make-java-home", home.string() + '.' + std::to_string(getpid()),
                                       jdk, executable, fs::canonical(bundled_home / kLibrary)};
  char* command[] = {arguments[0].data(), arguments[1].data(), arguments[2].data(),
                     arguments[3].data(), arguments[4].data(), nullptr};
  pid_t child_pid = 0;
  int status = 0;
  if (posix_spawn(&child_pid, command[0], nullptr, nullptr, command, environ) != 0 ||
      waitpid(child_pid, &status, 0) < 0 || status != 0) {
    throw std::runtime_error("Cannot make a Java home for " + jdk.string() + " in " + home.parent_path().string());
  }
  std::error_code rename_error;
  fs::rename(arguments[1], home, rename_error);
  fs::remove_all(arguments[1]);
}

}  // namespace

fs::path find_java_home(const fs::path& jdk) {
  fs::path executable = fs::canonical("/proc/self/exe");
  fs::path bundled_home = find_bundled_home(executable);
  if (std::error_code error; fs::equivalent(bundled_home / "lib/modules", jdk / "lib/modules", error))
    return bundled_home;
  std::string cache_key =
      jdk.string() + bundled_home.string() + std::to_string(fs::last_write_time(executable).time_since_epoch().count());
  fs::path home =
      get_cache_directory() / "tessera" / ("java-home-" + std::to_string(std::hash<std::string>{}(cache_key)));
  if (!fs::exists(home)) create_java_home(home, bundled_home, jdk, executable);
  return home;
}

}  // namespace tessera::launcher
