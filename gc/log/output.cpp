#include "gc/log/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <format>
#include <utility>

#include "base/print.h"
#include "base/text.h"
#include "gc/flags/options.h"

namespace tessera::gc {
namespace {

constexpr base::Nanos kMillisecond = base::from_ms(1);
constexpr std::size_t kMaxFileCount = 1000;

struct Line {
  base::Nanos time_ns;
  LogLevel level;
  std::string_view tags;
};

std::string format_date(base::Nanos time_ns, std::tm* (*convert)(const std::time_t*, std::tm*)) {
  const base::Nanos epoch_ms = (base::get_start_time() + time_ns) / kMillisecond;
  const std::time_t seconds = epoch_ms / 1000;
  std::tm calendar_time{};
  char date_time[32];
  char zone[8];
  std::strftime(date_time, sizeof date_time, "%FT%T", convert(&seconds, &calendar_time));
  std::strftime(zone, sizeof zone, "%z", &calendar_time);
  return std::format("{}.{:03}{}", date_time, epoch_ms % 1000, zone);
}

std::string get_host_name() {
  char name[256] = {};
  gethostname(name, sizeof name - 1);
  return name;
}

struct Decorator {
  std::string_view name;
  std::string_view abbreviation;
  std::string (*format_value)(const Line&);
};

// In the order in which they are printed.
constexpr Decorator kDecorators[] = {
    {"time", "t", [](const Line& line) { return format_date(line.time_ns, localtime_r); }},
    {"utctime", "utc", [](const Line& line) { return format_date(line.time_ns, gmtime_r); }},
    {"uptime", "u", [](const Line& line) { return std::format("{:.3f}s", base::to_ms(line.time_ns) / 1000); }},
    {"timemillis", "tm",
     [](const Line& line) { return std::format("{}ms", (base::get_start_time() + line.time_ns) / kMillisecond); }},
    {"uptimemillis", "um", [](const Line& line) { return std::format("{}ms", line.time_ns / kMillisecond); }},
    {"timenanos", "tn", [](const Line& line) { return std::format("{}ns", base::get_start_time() + line.time_ns); }},
    {"uptimenanos", "un", [](const Line& line) { return std::format("{}ns", line.time_ns); }},
    {"hostname", "hn", [](const Line&) { return get_host_name(); }},
    {"pid", "p", [](const Line&) { return std::to_string(getpid()); }},
    {"tid", "ti", [](const Line&) { return std::to_string(gettid()); }},
    {"level", "l", [](const Line& line) { return std::string(kLevelNames[static_cast<std::size_t>(line.level)]); }},
    {"tags", "tg", [](const Line& line) { return std::string(line.tags); }},
};

std::string format_archive_name(const std::string& path, std::size_t index, std::size_t file_count) {
  return std::format("{}.{:0{}}", path, index, std::to_string(file_count - 1).size());
}

// The first archive that does not exist, or else the oldest.
std::size_t find_first_archive_index(const std::string& path, std::size_t file_count) {
  std::size_t oldest_index = 0;
  std::pair<std::time_t, long> oldest_time;
  for (std::size_t index = 0; index < file_count; ++index) {
    struct stat status{};
    if (stat(format_archive_name(path, index, file_count).c_str(), &status) != 0) return index;
    const std::pair modified_time(status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    if (index == 0 || modified_time < oldest_time) {
      oldest_index = index;
      oldest_time = modified_time;
    }
  }
  return oldest_index;
}

int create_file(const std::string& path) {
  return ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
}

}  // namespace

bool write_all_bytes(int fd, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written_bytes = ::write(fd, text.data(), text.size());
    if (written_bytes < 0 && errno != EINTR) return false;
    if (written_bytes > 0) text.remove_prefix(written_bytes);
  }
  return true;
}

LogOutput::LogOutput(std::string name) : name_(std::move(name)) {
  static_assert(std::size(kDecorators) == kDecoratorCount);
  set_decorators("uptime,level,tags");
  if (name_.starts_with("file=")) {
    path_ = base::expand_file_name(name_.substr(name_.find('=') + 1));
  } else {
    fd_ = name_ == "stdout" ? STDOUT_FILENO : STDERR_FILENO;
  }
}

LogOutput::~LogOutput() {
  if (!path_.empty() && fd_ >= 0) close(fd_);
}

void LogOutput::set_decorators(std::string_view list) {
  decorators_ = {};
  if (list == "none") return;
  for (const std::string_view name : base::split_string(list, ',')) {
    const auto* const found = std::ranges::find_if(kDecorators, [&](const Decorator& decorator) {
      return name == decorator.name || name == decorator.abbreviation;
    });
    if (found == std::end(kDecorators)) {
      std::vector<std::string_view> names;
      for (const Decorator& decorator : kDecorators) names.push_back(decorator.name);
      throw FlagError(std::format("Invalid decorator '{}' in -Xlog.{}", name, base::format_suggestion(name, names)));
    }
    decorators_[found - kDecorators] = true;
  }
}

void LogOutput::set_options(std::string_view list) {
  for (const std::string_view option : base::split_string(list, ',')) {
    // No message spans lines, so there is nothing to fold.
    if (option == "foldmultilines=true" || option == "foldmultilines=false") continue;
    const auto value = parse_size(option.substr(option.find('=') + 1));
    if (value && option.starts_with("filesize=")) {
      max_file_bytes_ = *value;
    } else if (value && option.starts_with("filecount=") && *value <= kMaxFileCount) {
      file_count_ = *value;
    } else {
      throw FlagError(
          std::format("Invalid option '{}' in -Xlog: there are filecount=0..1000 and filesize=SIZE", option));
    }
    if (path_.empty()) print_warning(std::format("-Xlog option {} has no effect: {} is not rotated", option, name_));
  }
}

void LogOutput::open_file() {
  if (fd_ >= 0) return;
  // A device, a pipe or a link to one must never be renamed.
  struct stat status{};
  const bool exists = lstat(path_.c_str(), &status) == 0;
  is_rotating_ = file_count_ != 0 && (!exists || S_ISREG(status.st_mode));
  if (is_rotating_) next_archive_index_ = find_first_archive_index(path_, file_count_);
  if (is_rotating_ && exists) archive_file();
  fd_ = create_file(path_);
  if (fd_ < 0) throw FlagError(std::format("Error opening log file '{}': {}", path_, std::strerror(errno)));
}

void LogOutput::archive_file() {
  rename(path_.c_str(), format_archive_name(path_, next_archive_index_, file_count_).c_str());
  next_archive_index_ = (next_archive_index_ + 1) % file_count_;
}

void LogOutput::write_line(base::Nanos time_ns, LogLevel level, std::string_view tags, std::string_view line) {
  if (fd_ < 0) return;
  std::string text;
  for (std::size_t index = 0; index < kDecoratorCount; ++index) {
    if (!decorators_[index]) continue;
    const std::string value = kDecorators[index].format_value({time_ns, level, tags});
    widths_[index] = std::max(widths_[index], value.size());
    text += std::format("[{:<{}}]", value, widths_[index]);
  }
  text += std::format("{}{}\n", text.empty() ? "" : " ", line);
  if (base::output_hook != nullptr && path_.empty())
    return base::print_to_stream(fd_ == STDOUT_FILENO ? stdout : stderr, "{}", text);
  if (!write_all_bytes(fd_, text) && !std::exchange(has_failed_, true)) {
    print_warning(std::format("cannot write the log to {}: {}", name_, std::strerror(errno)));
  }
  written_bytes_ += text.size();
  if (is_rotating_ && max_file_bytes_ != 0 && written_bytes_ >= max_file_bytes_) {
    close(fd_);
    archive_file();
    fd_ = create_file(path_);
    written_bytes_ = 0;
  }
}

}  // namespace tessera::gc
