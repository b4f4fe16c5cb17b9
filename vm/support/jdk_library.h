// One of the JDK's native libraries. It is never closed.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace tessera::vm {

// Throws std::runtime_error for a library or function that is missing.
class JdkLibrary {
 public:
  JdkLibrary(const std::string& java_home, const std::string& name, int mode = RTLD_LAZY)
      : handle_(check_dl_result(dlopen((java_home + "/lib/lib" + name + ".so").c_str(), mode))) {}

  void* get_handle() const { return handle_; }

  template <class Signature>
  Signature* find_function(const char* name) const {
    return reinterpret_cast<Signature*>(check_dl_result(dlsym(handle_, name)));
  }

 private:
  static void* check_dl_result(void* result) {
    if (result == nullptr) throw std::runtime_error(dlerror());
    return result;
  }

  void* handle_;
};

}  // namespace tessera::vm
