// Helpers for the lab's unit tests.
#pragma once

#include <unistd.h>

#include <fstream>

#include "experiments/logs/gc_log.h"
#include "experiments/support/error.h"
#include "experiments/support/files.h"

namespace tessera::lab {

// A directory that the destructor removes.
class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string name = fs::temp_directory_path() / "tessera-lab-test-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  ~TemporaryDirectory() { fs::remove_all(path_); }

  std::string write_file(const std::string& name, std::string_view content) const {
    std::ofstream(path_ / name, std::ios::binary) << content;
    return path_ / name;
  }

 private:
  fs::path path_;
};

inline GcLog parse_log_text(std::string_view text) {
  return read_gc_log(TemporaryDirectory().write_file("gc.log", text));
}

template <class Action>
std::string capture_error(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace tessera::lab

#define EXPECT_CONTAINS(text, part) EXPECT_PRED2(::tessera::lab::contains, text, part)
