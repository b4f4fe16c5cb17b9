#include "vm/bytecode/disassembler.h"

#include <format>

#include "vm/metadata/descriptors.h"

namespace tessera::vm {
namespace {

std::string quote_special_name(std::string_view name) {
  return name.starts_with('<') || name.starts_with('[') ? std::format("\"{}\"", name) : std::string(name);
}

std::string format_member(const Class& holder, unsigned index) {
  const ConstantPool& pool = holder.pool;
  std::string text =
      std::format("{}:{}", quote_special_name(pool.get_member(index).name), pool.get_member(index).descriptor);
  if (pool.get_tag(index) >= Tag::kDynamic) return std::format("#{}:{}", pool.get_first_operand(index), text);
  return pool.get_first_operand(index) == holder.this_index
             ? text
             : quote_special_name(pool.get_text(pool.get_first_operand(index))) + '.' + text;
}

template <class T>
std::string format_decimal(T value) {
  std::string text = std::format("{}", value);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string format_pool_entry(const Class& holder, unsigned index) {
  const ConstantPool& pool = holder.pool;
  switch (pool.get_tag(index)) {
    case Tag::kInteger: return std::format("int {}", pool.get_number(index).get_as<std::int32_t>());
    case Tag::kLong: return std::format("long {}l", pool.get_number(index).get_as<std::int64_t>());
    case Tag::kFloat: return std::format("float {}f", format_decimal(pool.get_number(index).get_as<float>()));
    case Tag::kDouble: return std::format("double {}d", format_decimal(pool.get_number(index).get_as<double>()));
    case Tag::kClass: return "class " + quote_special_name(pool.get_text(index));
    case Tag::kString: return "String " + escape_text(pool.get_text(index));
    case Tag::kMethodType: return std::format("MethodType {}", pool.get_text(index));
    case Tag::kMethodHandle: return "MethodHandle " + format_member(holder, pool.get_handle_member_index(index));
    case Tag::kFieldRef: return "Field " + format_member(holder, index);
    case Tag::kMethodRef: return "Method " + format_member(holder, index);
    case Tag::kInterfaceMethodRef: return "InterfaceMethod " + format_member(holder, index);
    case Tag::kDynamic: return "Dynamic " + format_member(holder, index);
    default: return "InvokeDynamic " + format_member(holder, index);
  }
}

std::string format_operands(const Class& holder, const Bytecode& bytecode) {
  Op op = bytecode.op;
  if (bytecode.is_switch()) {
    std::string cases = "{ ";
    for (int index = 0; index < bytecode.second_operand; ++index) {
      cases += std::format("{}: {}, ", bytecode.get_switch_case(index).key, bytecode.get_switch_case(index).target);
    }
    return std::format("{}default: {} }}", cases, bytecode.operand);
  }
  if (op == Op::kIinc) return std::format("{}, {}", bytecode.operand, bytecode.second_operand);
  if (op == Op::kNewarray) return std::string(get_primitive_name(bytecode.get_newarray_type()));
  if (op != Op::kLdc && (op < Op::kGetstatic || op > Op::kMultianewarray)) return std::to_string(bytecode.operand);
  bool has_count = op == Op::kInvokeinterface || op == Op::kInvokedynamic || op == Op::kMultianewarray;
  return std::format("#{}{}  // {}", bytecode.operand, has_count ? std::format(",  {}", bytecode.second_operand) : "",
                     format_pool_entry(holder, bytecode.operand));
}

}  // namespace

std::string disassemble_bytecode(const Class& holder, const Bytecode& bytecode) {
  auto original_op = static_cast<Op>(bytecode.start[0]);
  std::string name = original_op == Op::kWide ? std::format("{}_w", get_op_info(bytecode.op).name)
                                              : std::string(get_op_info(original_op).name);
  return bytecode.next_bci == bytecode.bci + 1 ? name
                                               : std::format("{:<13} {}", name, format_operands(holder, bytecode));
}

std::string escape_text(std::string_view text) {
  constexpr std::string_view kSpecialCharacters = "\n\r\t\"\\";
  std::string result;
  for (char character : text) {
    std::size_t special_index = kSpecialCharacters.find(character);
    if (special_index != std::string_view::npos) result += '\\';
    result += special_index != std::string_view::npos ? "nrt\"\\"[special_index] : character;
  }
  return result;
}

}  // namespace tessera::vm
