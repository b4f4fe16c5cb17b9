// The encoded rows of a method's LineNumberTable attributes, in their order. The table follows the method's bytecode.
//
// It is a row count, then each row's differences in bci and in line from the previous row, modulo 2^16. Every number is
// a varint of 7 bits per byte, least significant first.
#pragma once

#include <cstdint>

namespace tessera::vm {

struct LineRow {
  std::uint16_t start_bci = 0;
  std::uint16_t line = 0;
};

class LineTableWriter {
 public:
  static constexpr unsigned kMaxCountBytes = 5, kMaxRowBytes = 6;

  // Advances `output` over all that is written.
  LineTableWriter(std::uint8_t*& output, std::uint32_t row_count) : output_(output) { write_varint(row_count); }

  void write_row(LineRow row) {
    write_varint(static_cast<std::uint16_t>(row.start_bci - previous_row_.start_bci));
    write_varint(static_cast<std::uint16_t>(row.line - previous_row_.line));
    previous_row_ = row;
  }

 private:
  void write_varint(std::uint32_t value) {
    for (; value >= 0x80; value >>= 7) *output_++ = value | 0x80;
    *output_++ = value;
  }

  std::uint8_t*& output_;
  LineRow previous_row_;
};

template <class Visit>
void for_each_line_row(const std::uint8_t* table, Visit visit) {
  auto read_varint = [&table] {
    std::uint32_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      value |= (*table & 0x7fU) << shift;
      if (*table++ < 0x80) return value;
    }
  };
  LineRow row;
  for (std::uint32_t remaining_count = read_varint(); remaining_count > 0; --remaining_count) {
    row.start_bci += read_varint();
    row.line += read_varint();
    visit(row);
  }
}

}  // namespace tessera::vm
