#include "vm/bytecode/bytecode.h"

namespace tessera::vm {
namespace {

[[noreturn]] void throw_verify_error(const char* message, int bci) {
  throw BadClassFile{message + (" at offset " + std::to_string(bci)), "VerifyError"};
}

std::int32_t read_s4(const std::uint8_t* address) { return static_cast<std::int32_t>(read_u4(address)); }

// An overflowing `offset` wraps, and the verifier rejects the result as out of range.
int compute_branch_target(int bci, std::int32_t offset) {
  return static_cast<int>(static_cast<unsigned>(bci) + offset);
}

// The address of the default offset, which follows the padding.
const std::uint8_t* get_switch_table(const Bytecode& bytecode) { return bytecode.start + 4 - bytecode.bci % 4; }

void decode_switch(Bytecode& bytecode, Bytes code) {
  bool is_table = bytecode.op == Op::kTableswitch;
  const std::uint8_t* table = get_switch_table(bytecode);
  std::int64_t end_bci = table - code.data() + (is_table ? 12 : 8);
  if (end_bci > std::ssize(code)) throw_verify_error("Truncated switch", bytecode.bci);
  std::int64_t case_count = is_table ? std::int64_t{read_s4(table + 8)} - read_s4(table + 4) + 1 : read_s4(table + 4);
  end_bci += case_count * (is_table ? 4 : 8);
  if (case_count < (is_table ? 1 : 0) || end_bci > std::ssize(code)) throw_verify_error("Bad switch", bytecode.bci);
  bytecode.operand = compute_branch_target(bytecode.bci, read_s4(table));
  bytecode.second_operand = static_cast<int>(case_count);
  bytecode.next_bci = static_cast<int>(end_bci);
}

void decode_wide(Bytecode& bytecode, Bytes code) {
  if (bytecode.bci + 4 > std::ssize(code)) throw_verify_error("Truncated instruction", bytecode.bci);
  bytecode.op = static_cast<Op>(bytecode.start[1]);
  bytecode.next_bci = bytecode.bci + (bytecode.op == Op::kIinc ? 6 : 4);
  bool has_local_operand =
      bytecode.is_load() || bytecode.is_store() || bytecode.op == Op::kIinc || bytecode.op == Op::kRet;
  if (!has_local_operand || bytecode.next_bci > std::ssize(code))
    throw_verify_error("Bad wide instruction", bytecode.bci);
  bytecode.operand = read_u2(bytecode.start + 2);
  if (bytecode.op == Op::kIinc) bytecode.second_operand = static_cast<std::int16_t>(read_u2(bytecode.start + 4));
}

void decode_one_byte(Bytecode& bytecode) {
  if (is_between(bytecode.op, Op::kIconstM1, Op::kIconst5)) {
    bytecode.operand = bytecode.op - Op::kIconst0;
    bytecode.op = Op::kSipush;
  } else if (is_between(bytecode.op, Op::kIload0, Op::kAload3)) {
    bytecode.operand = (bytecode.op - Op::kIload0) % 4;
    bytecode.op = Op::kIload + (bytecode.op - Op::kIload0) / 4;
  } else if (is_between(bytecode.op, Op::kIstore0, Op::kAstore3)) {
    bytecode.operand = (bytecode.op - Op::kIstore0) % 4;
    bytecode.op = Op::kIstore + (bytecode.op - Op::kIstore0) / 4;
  }
}

void decode_operands(Bytecode& bytecode) {
  const std::uint8_t* address = bytecode.start + 1;
  bytecode.operand = bytecode.next_bci - bytecode.bci == 2 ? address[0] : read_u2(address);
  switch (bytecode.op) {
    case Op::kBipush:
      bytecode.op = Op::kSipush;
      bytecode.operand = static_cast<std::int8_t>(address[0]);
      break;
    case Op::kSipush: bytecode.operand = static_cast<std::int16_t>(bytecode.operand); break;
    case Op::kLdcW:
    case Op::kLdc2W: bytecode.op = Op::kLdc; break;
    case Op::kIinc:
      bytecode.operand = address[0];
      bytecode.second_operand = static_cast<std::int8_t>(address[1]);
      break;
    case Op::kInvokeinterface:
    case Op::kMultianewarray: bytecode.second_operand = address[2]; break;
    case Op::kGotoW:
    case Op::kJsrW:
      bytecode.op = bytecode.op == Op::kGotoW ? Op::kGoto : Op::kJsr;
      bytecode.operand = compute_branch_target(bytecode.bci, read_s4(address));
      break;
    default:
      if (bytecode.is_conditional() || bytecode.op == Op::kGoto || bytecode.op == Op::kJsr) {
        bytecode.operand = bytecode.bci + static_cast<std::int16_t>(bytecode.operand);
      }
  }
}

}  // namespace

Bytecode decode_bytecode(Bytes code, int bci) {
  if (code[bci] >= kOpCount) throw_verify_error("Bad instruction", bci);
  Bytecode bytecode{static_cast<Op>(code[bci]), bci, bci + kOpInfo[code[bci]].length, 0, 0, &code[bci]};
  if (bytecode.next_bci > std::ssize(code)) throw_verify_error("Truncated instruction", bci);
  if (bytecode.next_bci == bci + 1) {
    decode_one_byte(bytecode);
  } else if (bytecode.is_switch()) {
    decode_switch(bytecode, code);
  } else if (bytecode.op == Op::kWide) {
    decode_wide(bytecode, code);
  } else {
    decode_operands(bytecode);
  }
  return bytecode;
}

Bytecode::Case Bytecode::get_switch_case(int index) const {
  const std::uint8_t* table = get_switch_table(*this);
  if (op == Op::kTableswitch)
    return {read_s4(table + 4) + index, compute_branch_target(bci, read_s4(table + 12 + 4 * index))};
  return {read_s4(table + 8 + 8 * index), compute_branch_target(bci, read_s4(table + 12 + 8 * index))};
}

Shuffle get_shuffle(Op op) {
  constexpr Shuffle kShuffles[] = {{1, ""},     {2, ""},      {1, "00"},     {2, "101"}, {3, "2012"},
                                   {2, "0101"}, {3, "12012"}, {4, "230123"}, {2, "10"}};
  return kShuffles[op - Op::kPop];
}

}  // namespace tessera::vm
