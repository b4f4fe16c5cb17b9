#include "experiments/support/archives.h"

#include <archive.h>
#include <archive_entry.h>

#include <format>
#include <memory>

#include "experiments/support/error.h"

namespace tessera::lab {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;

using ArchiveReader = std::unique_ptr<archive, int (*)(archive*)>;

ArchiveReader create_reader() {
  ArchiveReader reader(archive_read_new(), archive_read_free);
  for (const auto enable :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_zstd, archive_read_support_format_raw, archive_read_support_format_empty}) {
    enable(reader.get());
  }
  return reader;
}

// Streams the current entry of `reader`.
bool read_entry_lines(archive* reader, const LineVisitor& visit) {
  long last_size = 0;
  split_into_lines(
      [&](char* buffer, std::size_t capacity) { return last_size = archive_read_data(reader, buffer, capacity); },
      visit);
  return last_size == 0;
}

// A second reader decompresses the member, since rotated logs are often gzipped before they are archived.
bool read_member_lines(archive* container, const LineVisitor& visit) {
  struct Input {
    archive* container;
    std::string block;
  } input = {container, std::string(kBlockBytes, '\0')};
  const auto read_block = [](archive*, void* context, const void** block) -> la_ssize_t {
    auto& source = *static_cast<Input*>(context);
    *block = source.block.data();
    return archive_read_data(source.container, source.block.data(), source.block.size());
  };
  const ArchiveReader reader = create_reader();
  if (archive_read_open(reader.get(), &input, nullptr, read_block, nullptr) != ARCHIVE_OK) return false;
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader.get(), &entry);
  return status == ARCHIVE_EOF || (status == ARCHIVE_OK && read_entry_lines(reader.get(), visit));
}

}  // namespace

void for_each_contained_file(const std::string& path,
                             const std::function<void(const std::string&, const LineSource&)>& visit) {
  const ArchiveReader reader = create_reader();
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip(reader.get());
  archive_entry* entry = nullptr;
  // A pipe can be read only once, so its format is not probed.
  int status =
      fs::is_regular_file(path) ? archive_read_open_filename(reader.get(), path.c_str(), kBlockBytes) : ARCHIVE_FATAL;
  if (status == ARCHIVE_OK) status = archive_read_next_header(reader.get(), &entry);
  const auto has_entry = [&] { return status == ARCHIVE_OK || status == ARCHIVE_WARN; };

  if (!has_entry() || archive_format(reader.get()) == ARCHIVE_FORMAT_RAW) {
    // zlib recovers more of a truncated gzip file than libarchive does.
    const bool needs_libarchive = has_entry() && archive_filter_code(reader.get(), 0) > ARCHIVE_FILTER_GZIP;
    return visit(path, [&](const LineVisitor& visit_line) {
      return needs_libarchive ? read_entry_lines(reader.get(), visit_line) : for_each_line(path, visit_line);
    });
  }
  for (; has_entry(); status = archive_read_next_header(reader.get(), &entry)) {
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const char* name = archive_entry_pathname(entry);
    visit(std::format("{}/{}", path, name != nullptr ? name : "unnamed"),
          [&](const LineVisitor& visit_line) { return read_member_lines(reader.get(), visit_line); });
  }
  if (status != ARCHIVE_EOF) {
    const char* reason = archive_error_string(reader.get());
    throw_error("cannot read the archive {}: {}", path, reason != nullptr ? reason : "it is truncated or corrupt");
  }
}

}  // namespace tessera::lab
