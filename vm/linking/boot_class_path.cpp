#include "vm/linking/boot_class_path.h"

#include <sys/stat.h>

#include <cstdio>
#include <map>
#include <stdexcept>

#include "base/mutex.h"
#include "vm/config/runtime_state.h"
#include "vm/metadata/descriptors.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/modules.h"
#include "vm/support/jdk_library.h"

namespace tessera::vm {
namespace {

using FileBytes = std::optional<std::vector<std::uint8_t>>;

// The JDK's libjimage reads lib/modules.
class ModuleImage {
 public:
  ModuleImage() {
    std::string path = runtime.settings.java_home + "/lib/modules";
    std::int32_t error = 0;
    image_ = library_.find_function<void*(const char*, std::int32_t*)>("JIMAGE_Open")(path.c_str(), &error);
    if (image_ == nullptr) throw std::runtime_error("Cannot open the module image " + path);
  }

  FileBytes read_resource(const std::string& module, const std::string& file) const {
    std::int64_t size_bytes = 0;
    std::int64_t location = find_resource_(image_, module.c_str(), "17", file.c_str(), &size_bytes);
    if (location == 0) return std::nullopt;
    std::vector<std::uint8_t> bytes(size_bytes);
    get_resource_(image_, location, bytes.data(), size_bytes);
    return bytes;
  }

 private:
  using FindResource = std::int64_t(void*, const char*, const char*, const char*, std::int64_t*);
  using GetResource = std::int64_t(void*, std::int64_t, void*, std::int64_t);

  JdkLibrary library_{runtime.settings.java_home, "jimage"};
  FindResource* find_resource_ = library_.find_function<FindResource>("JIMAGE_FindResource");
  GetResource* get_resource_ = library_.find_function<GetResource>("JIMAGE_GetResource");
  void* image_;
};

struct BootClassPath {
  ModuleImage image;
  base::Mutex<base::LockRank::kBootClassPath> mutex;
  std::map<std::string, void*> open_jars;
  std::map<std::string, std::string, std::less<>> package_locations;
};

BootClassPath* path;

// The JDK's libzip reads jars.
FileBytes read_from_jar(const std::string& jar_name, const std::string& file) {
  static JdkLibrary zip(runtime.settings.java_home, "zip");
  std::lock_guard guard(path->mutex);
  void*& jar = path->open_jars[jar_name];
  char* error_message = nullptr;
  if (jar == nullptr) jar = zip.find_function<void*(const char*, char**)>("ZIP_Open")(jar_name.c_str(), &error_message);
  if (jar == nullptr) return std::nullopt;
  std::int32_t size_bytes = 0;
  std::int32_t name_length = 0;
  void* entry = zip.find_function<void*(void*, const char*, std::int32_t*, std::int32_t*)>("ZIP_FindEntry")(
      jar, file.c_str(), &size_bytes, &name_length);
  if (entry == nullptr) return std::nullopt;
  std::vector<std::uint8_t> bytes(size_bytes);
  std::vector<char> name(name_length + 1);
  bool is_read =
      zip.find_function<bool(void*, void*, void*, char*)>("ZIP_ReadEntry")(jar, entry, bytes.data(), name.data());
  return is_read ? FileBytes(std::move(bytes)) : std::nullopt;
}

FileBytes read_class_path_file(const std::string& directory_or_jar, const std::string& file) {
  struct stat status{};
  if (stat(directory_or_jar.c_str(), &status) != 0) return std::nullopt;
  if (!S_ISDIR(status.st_mode)) return read_from_jar(directory_or_jar, file);
  std::string name = directory_or_jar + '/' + file;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(name.c_str(), "rbe"), std::fclose);
  if (stream == nullptr || fstat(fileno(stream.get()), &status) != 0) return std::nullopt;
  std::vector<std::uint8_t> bytes(status.st_size);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream.get()));
  return bytes;
}

std::optional<FoundClassFile> search_boot_class_path(std::string_view package, const std::string& file) {
  Module* module = find_package_module(Loader::get_boot_loader(), package);
  if (module != nullptr || !is_java_base_defined()) {
    std::string module_name = module != nullptr ? module->name : "java.base";
    for (const auto& [patched_module, patch_path] : runtime.settings.module_patches) {
      FileBytes bytes = patched_module == module_name ? read_class_path_file(patch_path, file) : std::nullopt;
      if (bytes) return FoundClassFile{std::move(*bytes), patch_path};
    }
    FileBytes bytes = path->image.read_resource(module_name, file);
    return bytes ? std::optional(FoundClassFile{std::move(*bytes), "jrt:/" + module_name}) : std::nullopt;
  }
  for (const std::string& entry : runtime.settings.boot_class_path) {
    if (FileBytes bytes = read_class_path_file(entry, file)) return FoundClassFile{std::move(*bytes), entry};
  }
  return std::nullopt;
}

}  // namespace

void open_boot_class_path() { path = new BootClassPath; }

std::optional<FoundClassFile> find_boot_class_file(std::string_view name) {
  std::string_view package = extract_package_name(name);
  std::optional<FoundClassFile> class_file = search_boot_class_path(package, std::string(name) + ".class");
  std::lock_guard guard(path->mutex);
  if (class_file && !package.empty() && !path->package_locations.contains(package)) {
    path->package_locations.emplace(package, class_file->source);
  }
  return class_file;
}

std::vector<std::string> list_boot_packages() {
  std::lock_guard guard(path->mutex);
  std::vector<std::string> names;
  names.reserve(path->package_locations.size());
  for (const auto& [name, location] : path->package_locations) names.push_back(name);
  return names;
}

std::string find_boot_package_location(const std::string& package) {
  Module* module = find_package_module(Loader::get_boot_loader(), package);
  std::lock_guard guard(path->mutex);
  auto it = path->package_locations.find(package);
  if (it == path->package_locations.end()) return {};
  return module != nullptr ? "jrt:/" + module->name : it->second;
}

}  // namespace tessera::vm
