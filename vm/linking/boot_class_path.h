// Where the boot loader's class files come from: module patches, the JDK's module image, and -Xbootclasspath/a.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tessera::vm {

struct FoundClassFile {
  std::vector<std::uint8_t> bytes;
  std::string source;
};

// Throws std::runtime_error if the JDK's image cannot be opened.
void open_boot_class_path();

std::optional<FoundClassFile> find_boot_class_file(std::string_view name);

// The packages from which the boot loader has loaded a class, and the location of one (empty if it is not among them).
std::vector<std::string> list_boot_packages();
std::string find_boot_package_location(const std::string& package);

}  // namespace tessera::vm
