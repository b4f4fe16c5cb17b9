// Big-endian reading of class-file bytes, with bounds checks.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace tessera::vm {

using Bytes = std::span<const std::uint8_t>;

// An error in a class file, detected where no Java exception can be created yet. `error_class` is a class name for
// throw_java_exception.
struct BadClassFile {
  std::string message;
  const char* error_class = "ClassFormatError";
};

inline std::uint16_t read_u2(const std::uint8_t* address) { return address[0] << 8 | address[1]; }
inline std::uint32_t read_u4(const std::uint8_t* address) {
  return std::uint32_t{read_u2(address)} << 16 | read_u2(address + 2);
}

class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : remaining_bytes_(bytes) {}

  Bytes read_bytes(std::size_t byte_count) {
    if (byte_count > remaining_bytes_.size()) throw BadClassFile{"Truncated class file"};
    Bytes result = remaining_bytes_.first(byte_count);
    remaining_bytes_ = remaining_bytes_.subspan(byte_count);
    return result;
  }
  std::uint8_t consume_u1() { return read_bytes(1)[0]; }
  std::uint16_t consume_u2() { return read_u2(read_bytes(2).data()); }
  std::uint32_t consume_u4() { return read_u4(read_bytes(4).data()); }

  Bytes get_remaining_bytes() const { return remaining_bytes_; }
  bool is_at_end() const { return remaining_bytes_.empty(); }

 private:
  Bytes remaining_bytes_;
};

}  // namespace tessera::vm
