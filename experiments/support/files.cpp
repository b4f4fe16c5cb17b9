#include "experiments/support/files.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <format>
#include <memory>

#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

[[noreturn]] void throw_io_error(std::string_view action, const fs::path& path, int error = errno) {
  throw_error("cannot {} {}: {}", action, path.string(), std::strerror(error));
}

// GLib's message ends with the strerror text.
[[noreturn]] void throw_io_error(std::string_view action, const fs::path& path, const GError& error) {
  throw_error("cannot {} {}: {}", action, path.string(), split(error.message, ':').back());
}

std::unique_ptr<gzFile_s, int (*)(gzFile)> open_gzip_or_plain_file(const fs::path& path) {
  if (fs::is_directory(path)) throw_io_error("read", path, EISDIR);
  gzFile file = gzopen(path.c_str(), "rbe");
  if (file == nullptr) throw_io_error("read", path);
  return {file, gzclose};
}

}  // namespace

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

FileDescriptor open_file(const fs::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_io_error("open", path);
  return FileDescriptor(descriptor);
}

FileDescriptor try_lock_file(const fs::path& path, int flags) {
  FileDescriptor file = open_file(path, flags);
  return flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK ? FileDescriptor() : std::move(file);
}

std::string read_file(const fs::path& path) {
  g_autofree char* content = nullptr;
  gsize size = 0;
  g_autoptr(GError) error = nullptr;
  if (g_file_get_contents(path.c_str(), &content, &size, &error) == 0) throw_io_error("read", path, *error);
  return {content, size};
}

void write_file(const fs::path& path, std::string_view content) {
  g_autoptr(GError) error = nullptr;
  if (g_file_set_contents_full(path.c_str(), content.data(), content.size(), G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                               &error) == 0) {
    throw_io_error("write", path, *error);
  }
}

void split_into_lines(const BlockReader& read_block, const LineVisitor& visit) {
  const auto emit_line = [&](std::string_view line, bool is_terminated) {
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    while (line.ends_with('\r')) line.remove_suffix(1);
    for (std::size_t end = 0; (end = line.find('\r')) != std::string_view::npos; line.remove_prefix(end + 1)) {
      visit(line.substr(0, end), true);
    }
    visit(line, is_terminated);
  };
  std::string block(1 << 16, '\0');
  std::string partial_line;  // the start of a line that continues in the next block
  for (long size = 0; (size = read_block(block.data(), block.size())) > 0;) {
    std::string_view remaining(block.data(), size);
    for (std::size_t end = 0; (end = remaining.find('\n')) != std::string_view::npos;
         remaining.remove_prefix(end + 1)) {
      emit_line(partial_line.empty() ? remaining.substr(0, end) : partial_line.append(remaining.substr(0, end)), true);
      partial_line.clear();
    }
    if (partial_line.append(remaining).size() > kMaxLineBytes) emit_line(std::exchange(partial_line, {}), true);
  }
  if (!partial_line.empty()) emit_line(partial_line, false);
}

bool for_each_line(const fs::path& path, const LineVisitor& visit, std::size_t offset) {
  const auto file = open_gzip_or_plain_file(path);
  if (offset > 0) gzseek(file.get(), static_cast<z_off_t>(offset), SEEK_SET);
  split_into_lines([&](char* buffer, std::size_t capacity) { return gzread(file.get(), buffer, capacity); }, visit);
  int error = Z_OK;
  gzerror(file.get(), &error);
  if (error == Z_ERRNO) throw_io_error("read", path);
  return error == Z_OK;
}

std::string read_file_prefix(const fs::path& path, std::size_t count) {
  if (!fs::is_regular_file(path)) return "";
  std::string bytes(count, '\0');
  bytes.resize(std::max(gzread(open_gzip_or_plain_file(path).get(), bytes.data(), count), 0));
  return bytes;
}

std::string hash_text(std::string_view text) { return std::format("{:016x}", XXH3_64bits(text.data(), text.size())); }

std::string hash_files(const StringList& paths) {
  std::string hashes;
  for (const auto& path : paths) hashes += fs::exists(path) ? hash_text(read_file(path)) : "missing";
  return hash_text(hashes);
}

std::string hash_file_metadata(const StringList& paths) {
  std::string metadata;
  for (const auto& path : paths) {
    std::error_code ignored_error;
    metadata += std::format("{} {},", fs::file_size(path, ignored_error),
                            fs::last_write_time(path, ignored_error).time_since_epoch().count());
  }
  return hash_text(metadata);
}

fs::path find_program(const std::string& name, const fs::path& directory) {
  const char* search_path = std::getenv("PATH");
  const StringList search_directories = split(contains(name, "/") || search_path == nullptr ? "." : search_path, ':');
  for (const auto& search_directory : search_directories) {
    const fs::path path = directory / search_directory / name;
    if (access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path)) return path.lexically_normal();
  }
  return {};
}

fs::path get_executable_path() { return fs::read_symlink("/proc/self/exe"); }

fs::path get_data_directory() {
  const fs::path binary_directory = get_executable_path().parent_path();
  return fs::exists(binary_directory / "build.ninja") ? binary_directory / "experiments"
                                                      : (binary_directory / TESSERA_DATA_FROM_BIN).lexically_normal();
}

std::string make_slug(std::string_view text) {
  std::string result;
  for (const unsigned char character : to_lower(text.substr(0, 80))) {
    if (std::isalnum(character) != 0) {
      result += static_cast<char>(character);
    } else if (!result.empty() && result.back() != '-') {
      result += '-';
    }
  }
  if (result.ends_with('-')) result.pop_back();
  return result;
}

}  // namespace tessera::lab
