// The `tessera` command. The JDK's own launcher library reads the command line, and is told to load our libjvm.so.
#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <vector>

#include "vm/launcher/arguments.h"
#include "vm/launcher/java_home.h"
#include "vm/launcher/jdk_locator.h"
#include "vm/support/jdk_library.h"

namespace tessera::launcher {
namespace {

namespace fs = std::filesystem;
using vm::JdkLibrary;

// Started under one of these names, from its Java home, Tessera runs that tool.
struct Tool {
  std::string_view name;
  const char* main_class;
};
constexpr Tool kTools[] = {
    {"jar", "jdk.jartool/sun.tools.jar.Main"},
    {"jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main"},
    {"javac", "jdk.compiler/com.sun.tools.javac.Main"},
    {"javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main"},
    {"javap", "jdk.jdeps/com.sun.tools.javap.Main"},
    {"jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main"},
    {"jlink", "jdk.jlink/jdk.tools.jlink.internal.Main"},
    {"jmod", "jdk.jlink/jdk.tools.jmod.Main"},
    {"jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider"},
    {"keytool", "java.base/sun.security.tools.keytool.Main"},
};

constexpr const char* kHelp =
    R"(Tessera runs Java 17 programs on a heap of equal regions, with a collector of your choice.

Examples:
  tessera -Xmx1g -XX:MaxGCPauseMillis=10 -Xlog:gc -jar app.jar
  tessera -XX:+UseConcMarkSweepGC -Xlog:gc*:file=gc.log -cp classes Main
  tessera -XX:TraceBytecodes=Main.main Main.java
  tessera -XX:+PrintFlagHelp

It takes the command line of `java`:

)";

int launch_vm(std::span<char*> command) {
  fs::path jdk = find_jdk();
  fs::path home = find_java_home(jdk);
  JdkLibrary jli(jdk, "jli", RTLD_NOW | RTLD_GLOBAL);
  std::string name = fs::path(command[0]).filename();
  const Tool* tool = std::ranges::find(kTools, name, &Tool::name);
  bool is_tool = tool != std::end(kTools);

  auto [first_token, tokens] = read_arguments(jli, command.subspan(1), is_tool);
  if (std::string_view first_option = tokens.empty() ? std::string_view("-h") : first_token;
      !is_tool && (first_option == "--help" || first_option == "-help" || first_option == "-h")) {
    std::fputs(kHelp, first_option == "--help" ? stdout : stderr);
    std::fflush(stdout);
  }
  std::string prefix = is_tool ? "-J" : "";
  std::string vm_option = prefix + "-XXaltjvm=" + (home / "lib/server").string();
  std::string java_home_option = prefix + "-Djava.home=" + home.string();
  std::vector<char*> arguments{command[0], vm_option.data(), java_home_option.data()};
  for (std::string& token : tokens) arguments.push_back(token.data());
  arguments.push_back(nullptr);

  // Annotation processors, doclets and plug-ins may use any module.
  const char* tool_arguments[] = {"-J--add-modules=ALL-DEFAULT", "-m", is_tool ? tool->main_class : nullptr};
  using LaunchFunction = int(int, char**, int, const char**, int, const char**, const char*, const char*, const char*,
                             const char*, bool, bool, bool, int);
  return jli.find_function<LaunchFunction>("JLI_Launch")(
      static_cast<int>(arguments.size() - 1), arguments.data(), is_tool ? 3 : 0, tool_arguments, 0, nullptr, "17", "17",
      is_tool ? name.c_str() : "java", "openjdk", is_tool, true, false, 0);
}

}  // namespace
}  // namespace tessera::launcher

int main(int argc, char** argv) {
  // Booting fills several megabytes, and a thread's malloc arena would grow by one system call for every page.
  constexpr int kArenaStepBytes = 8 << 20;
  mallopt(M_TOP_PAD, kArenaStepBytes);
  try {
    return tessera::launcher::launch_vm(std::span(argv, argc));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "Error: %s\n", error.what());
    return 1;
  }
}
