// The framing of an HPROF 1.0.2 file: big-endian numbers, in records that each start with a tag, a time and a length.
#pragma once

#include <sys/types.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string_view>

namespace tessera::vm {

class HprofWriter {
 public:
  static constexpr unsigned kIdBytes = 8;
  // The longest heap item. With what precedes it in its segment, it still fits a record's 32-bit length.
  static constexpr std::uint64_t kMaxItemBytes = 0xe0000000;

  enum class Record : std::uint8_t {
    kText = 0x01,
    kLoadClass = 0x02,
    kFrame = 0x04,
    kTrace = 0x05,
    kHeapSegment = 0x1c,
    kHeapEnd = 0x2c,
  };

  // The sub-records of a heap segment.
  enum class Item : std::uint8_t {
    kGlobalRoot = 0x01,
    kFrameRoot = 0x03,
    kClassRoot = 0x05,
    kThreadRoot = 0x08,
    kClass = 0x20,
    kInstance = 0x21,
    kObjectArray = 0x22,
    kPrimitiveArray = 0x23,
  };

  HprofWriter(std::FILE* file, std::int64_t epoch_ms) : file_(file) {
    write_bytes("JAVA PROFILE 1.0.2");
    write_u1(0);
    write_u4(kIdBytes);
    write_number(epoch_ms, 8);
  }

  void write_number(std::uint64_t value, unsigned bytes) {
    value = __builtin_bswap64(value << (64 - 8 * bytes));
    write_bytes({reinterpret_cast<const char*>(&value), bytes});
  }
  void write_u1(unsigned value) { write_number(value, 1); }
  void write_u2(unsigned value) { write_number(value, 2); }
  void write_u4(std::uint32_t value) { write_number(value, 4); }
  void write_id(std::uint64_t value) { write_number(value, kIdBytes); }
  void write_bytes(std::string_view bytes) {
    if (fwrite_unlocked(bytes.data(), 1, bytes.size(), file_) != bytes.size()) record_error();
    written_bytes_ += bytes.size();
  }

  void begin_record(Record tag, std::uint32_t length) {
    end_segment();
    write_u1(static_cast<unsigned>(tag));
    write_u4(0);
    write_u4(length);
  }

  void begin_item(Item tag) {
    constexpr std::uint64_t kFullSegmentBytes = 64 << 20;
    if (segment_start_ == 0 || written_bytes_ - segment_start_ > kFullSegmentBytes) {
      begin_record(Record::kHeapSegment, 0);
      segment_start_ = written_bytes_;
    }
    write_u1(static_cast<unsigned>(tag));
  }

  std::uint64_t get_written_bytes() const { return written_bytes_; }
  int get_error() const { return error_; }  // the first errno, or 0

 private:
  // Seeks back to patch the segment's length.
  void end_segment() {
    if (segment_start_ == 0) return;
    std::uint32_t length = __builtin_bswap32(written_bytes_ - segment_start_);
    if (fseeko(file_, static_cast<off_t>(segment_start_ - sizeof length), SEEK_SET) != 0 ||
        std::fwrite(&length, sizeof length, 1, file_) != 1 || fseeko(file_, 0, SEEK_END) != 0) {
      record_error();
    }
    segment_start_ = 0;
  }

  void record_error() {
    if (error_ == 0) error_ = errno;
  }

  std::FILE* file_;
  std::uint64_t written_bytes_ = 0;
  std::uint64_t segment_start_ = 0;  // of the open segment's contents, or 0
  int error_ = 0;
};

}  // namespace tessera::vm
