// Assembles small class files for tests.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "vm/bytecode/opcodes.h"
#include "vm/classfile/class_parser.h"

namespace tessera::vm {

// An opcode or an operand byte.
struct CodeByte {
  CodeByte(Op op) : value(static_cast<std::uint8_t>(op)) {}
  CodeByte(int operand) : value(static_cast<std::uint8_t>(operand)) {}
  std::uint8_t value;
};

// class Sample { static run<descriptor> { code } }, with 4 locals and 4 stack slots.
inline std::vector<std::uint8_t> build_sample_class(std::string_view descriptor, std::initializer_list<CodeByte> code,
                                                    std::initializer_list<ExceptionHandler> handlers = {}) {
  std::vector<std::uint8_t> bytes;
  auto write_u2 = [&](std::initializer_list<std::size_t> values) {
    for (std::size_t value : values) bytes.insert(bytes.end(), {std::uint8_t(value >> 8), std::uint8_t(value)});
  };
  write_u2({0xCAFE, 0xBABE, 0, 49, 8});
  for (std::string_view text :
       std::initializer_list<std::string_view>{"Sample", "java/lang/Object", "run", descriptor, "Code"}) {
    bytes.push_back(1);
    write_u2({text.size()});
    bytes.insert(bytes.end(), text.begin(), text.end());
  }
  bytes.insert(bytes.end(), {7, 0, 1, 7, 0, 2});
  write_u2({0x21, 6, 7, 0, 0, 1, 0x09, 3, 4, 1, 5, 0, 12 + code.size() + 8 * handlers.size(), 4, 4, 0, code.size()});
  for (CodeByte byte : code) bytes.push_back(byte.value);
  write_u2({handlers.size()});
  for (ExceptionHandler handler : handlers)
    write_u2({handler.start_bci, handler.end_bci, handler.handler_bci, handler.catch_class_index});
  write_u2({0, 0});
  return bytes;
}

inline Class& parse_checked_class(Arena& arena, Bytes bytes) {
  return *parse_class_file(
              arena, bytes,
              {.should_check_format = true, .has_vm_annotations = true, .is_boot = false, .is_preview_allowed = false})
              .type;
}

}  // namespace tessera::vm
