// File I/O that throws on errors and writes atomically.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "experiments/support/text.h"

namespace tessera::lab {

namespace fs = std::filesystem;

// A longer line is split into several lines.
constexpr std::size_t kMaxLineBytes = 16 << 20;

class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor = -1) : number_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept { std::swap(number_, other.number_); }
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();
  int get() const { return number_; }

 private:
  int number_ = -1;
};

FileDescriptor open_file(const fs::path& path, int flags);
// Takes an exclusive lock that lasts until the descriptor is closed. Returns -1 if another process holds the lock.
FileDescriptor try_lock_file(const fs::path& path, int flags);

std::string read_file(const fs::path& path);
// Replaces the file atomically, also across a process or system crash.
void write_file(const fs::path& path, std::string_view content);

// Lines exclude their LF, CRLF or CR. Only the last can have `is_terminated` false.
using LineVisitor = std::function<void(std::string_view line, bool is_terminated)>;
// Fills a buffer and returns the byte count, or a value of zero or less at the end of the input.
using BlockReader = std::function<long(char* buffer, std::size_t capacity)>;

void split_into_lines(const BlockReader& read_block, const LineVisitor& visit);
// Streams a plain or gzipped file from a byte offset. Returns false if a gzip stream is corrupt or truncated.
bool for_each_line(const fs::path& path, const LineVisitor& visit, std::size_t offset = 0);

// The first `count` bytes of a plain or gzipped file. Returns "" for a pipe, which can be read only once.
std::string read_file_prefix(const fs::path& path, std::size_t count);

std::string hash_text(std::string_view text);
// Hashes the contents of the files.
std::string hash_files(const StringList& paths);
// Hashes the sizes and modification times of the files.
std::string hash_file_metadata(const StringList& paths);

// Resolves `name` as a shell in `directory` would. Returns "" if it is not found.
fs::path find_program(const std::string& name, const fs::path& directory);
fs::path get_executable_path();
// The directory of the bundled workloads and report assets, in a build tree or an installation.
fs::path get_data_directory();

// Reduces `text` to letters, digits and dashes, for a file name or an HTML id.
std::string make_slug(std::string_view text);

}  // namespace tessera::lab
