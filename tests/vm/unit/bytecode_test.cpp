#include <gtest/gtest.h>

#include "tests/vm/unit/class_file_builder.h"
#include "vm/bytecode/java_math.h"
#include "vm/bytecode/type_flow.h"

namespace tessera::vm {
namespace {

using enum Op;

class BytecodeTest : public testing::Test {
 protected:
  const Method& build_method(std::string_view descriptor, std::initializer_list<CodeByte> code,
                             std::initializer_list<ExceptionHandler> handlers = {}) {
    return parse_checked_class(arena_, build_sample_class(descriptor, code, handlers)).methods[0];
  }

 private:
  Arena arena_;
};

TEST_F(BytecodeTest, FoldsShortAndWideForms) {
  Bytes code = build_method("()V", {kDload2, kWide, kIinc, 1, 0, 0xff, 0xfe, kIconstM1, kBipush, 0x80}).bytecode;
  EXPECT_EQ(decode_bytecode(code, 0).op, kDload);
  EXPECT_EQ(decode_bytecode(code, 0).operand, 2);
  EXPECT_EQ(decode_bytecode(code, 1).operand, 256);
  EXPECT_EQ(decode_bytecode(code, 1).second_operand, -2);
  EXPECT_EQ(decode_bytecode(code, 7).operand, -1);
  EXPECT_EQ(decode_bytecode(code, 8).operand, -128);
}

TEST_F(BytecodeTest, RejectsTruncatedInstruction) {
  EXPECT_THROW(decode_bytecode(build_method("()V", {kSipush, 1}).bytecode, 0), BadClassFile);
  EXPECT_THROW(decode_bytecode(build_method("()V", {kLookupswitch, 0, 0, 0, 0, 0, 0, 0, 0x7f, 0, 0, 0}).bytecode, 0),
               BadClassFile);
}

TEST_F(BytecodeTest, FindsLoopsAndDropsDeadCode) {
  ControlFlow flow = build_control_flow(build_method("(I)V", {kNop, kIload0, kIfne, 0xff, 0xff, kReturn, kReturn}));
  ASSERT_EQ(flow.blocks.size(), 3U);
  EXPECT_TRUE(flow.blocks[1].is_loop_header);
  EXPECT_EQ(flow.blocks[1].successors, (std::vector<unsigned>{1, 2}));
}

TEST_F(BytecodeTest, MergesConflictingLocalTypesToUnusable) {
  const Method& method = build_method("(ILjava/lang/Object;)V", {kIload0, kIfeq, 0, 5, kIconst0, kIstore1, kReturn});
  EXPECT_EQ(infer_types_before(method, 4).slots, "IL..");
  EXPECT_EQ(infer_types_before(method, 6).slots, "I...");
}

TEST_F(BytecodeTest, MergesEveryStateOfRangeIntoHandler) {
  const Method& method = build_method("([I[I)V", {kIconst0, kIstore0, kNop, kReturn, kAthrow}, {{0, 4, 4, 0}});
  EXPECT_EQ(infer_types_before(method, 4).slots, ".L..L");
}

TEST_F(BytecodeTest, InfersTypesPerSubroutineCall) {
  // Local 0 is a reference across the first call and an int across the second.
  const Method& method =
      build_method("([I)V", {kJsr, 0, 9, kIconst0, kIstore0, kJsr, 0, 4, kReturn, kAstore1, kRet, 1});
  ControlFlow flow = build_control_flow(method);
  std::vector<SlotTypes> types = infer_types(method, flow);
  std::string subroutine_local_types;
  for (std::size_t block = 0; block < flow.blocks.size(); ++block) {
    if (flow.blocks[block].start_bci == 9) subroutine_local_types += types[block].slots[0];
  }
  EXPECT_EQ(subroutine_local_types, "LI");
}

TEST(JavaMath, WrapsMasksAndSaturates) {
  EXPECT_EQ(java::compute_quotient(INT32_MIN, -1), INT32_MIN);
  EXPECT_EQ(java::compute_remainder(INT64_MIN, std::int64_t{-1}), 0);
  EXPECT_EQ(java::shift_right_unsigned(-1, 63), 1);
  EXPECT_EQ((java::convert_value<double, std::int32_t>(1e100)), INT32_MAX);
  EXPECT_EQ((java::convert_value<float, std::int64_t>(NAN)), 0);
  EXPECT_EQ((java::compare_values<double, 1>(NAN, 0)), 1);
  EXPECT_TRUE(std::signbit(java::compute_negation(0.0)));
}

}  // namespace
}  // namespace tessera::vm
