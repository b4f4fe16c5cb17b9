#include <gtest/gtest.h>

#include "gc/flags/flag.h"
#include "vm/boot/options.h"
#include "vm/runtime/backtrace_entry.h"
#include "vm/runtime/boxing.h"
#include "vm/runtime/metaspace_sizing.h"
#include "vm/runtime/strings.h"

namespace tessera::vm {
namespace {

TEST(Options, SplitsWithShellQuoting) {
  using Tokens = std::vector<std::string>;
  EXPECT_EQ(split_options("\xef\xbb\xbf -Xmx1g\r\n\r\n-Da='b c' \"-Dd=it's\"", ""),
            (Tokens{"-Xmx1g", "-Da=b c", "-Dd=it's"}));
  EXPECT_THROW(split_options("-Da='b", ""), gc::FlagError);
}

TEST(MetaspaceSizing, KeepsFreeRatioWithinBounds) {
  MetaspaceSizing sizing{.initial_threshold_bytes = 100,
                         .min_expansion_bytes = 10,
                         .max_expansion_bytes = 50,
                         .min_free_percent = 40,
                         .max_free_percent = 70};
  EXPECT_EQ(sizing.compute_next_threshold(100, 90), 150U);
  EXPECT_EQ(sizing.compute_next_threshold(100, 63), 100U) << "an increase below min_expansion_bytes is skipped";
  EXPECT_EQ(sizing.compute_next_threshold(1000, 60), 200U);
  EXPECT_EQ(sizing.compute_next_threshold(1000, 3), 100U) << "never below MetaspaceSize";
  sizing.min_free_percent = sizing.max_free_percent = 0;
  EXPECT_EQ(sizing.compute_next_threshold(1000, 500), 510U) << "at least min_expansion_bytes stay free";
  EXPECT_EQ(sizing.compute_expansion(1), 10U);
  EXPECT_EQ(sizing.compute_expansion(11), 50U);
  EXPECT_EQ(sizing.compute_expansion(60), 70U);
}

TEST(BacktraceEntry, Preserves48AddressBitsWithFlagSet) {
  const JavaFrame frame{reinterpret_cast<Method*>(0xffff'a123'4568), 0xfffe};
  const std::uint64_t entry = backtrace_entry::pack_frame(frame);
  EXPECT_EQ(entry & backtrace_entry::kCreatedInHiddenFrame, 0U);
  const JavaFrame unpacked = backtrace_entry::unpack_frame(entry | backtrace_entry::kCreatedInHiddenFrame);
  EXPECT_EQ(unpacked.method, frame.method);
  EXPECT_EQ(unpacked.bci, frame.bci);
}

TEST(Boxing, AppliesOnlyWideningConversions) {
  EXPECT_EQ(widen_value({Type::kByte, std::int8_t{-3}}, Type::kLong).value_or(0).get_as<std::int64_t>(), -3);
  EXPECT_EQ(widen_value({Type::kChar, std::uint16_t{65535}}, Type::kDouble).value_or(0).get_as<double>(), 65535);
  EXPECT_FALSE(widen_value({Type::kChar, 1}, Type::kShort));
  EXPECT_FALSE(widen_value({Type::kByte, 1}, Type::kChar));
  EXPECT_FALSE(widen_value({Type::kBoolean, true}, Type::kInt));
  EXPECT_FALSE(widen_value({Type::kLong, 1L}, Type::kInt));
}

TEST(Strings, DecodesStandardAndModifiedUtf8) {
  EXPECT_EQ(decode_utf8("\xc0\x80\xc3\xa9"), std::u16string(u"\0\u00e9", 2));
  EXPECT_EQ(decode_utf8("\xf0\x9f\x98\x80"), u"\U0001F600");
  EXPECT_EQ(decode_utf8("\xed\xa0\xbd\xed\xb8\x80"), u"\U0001F600");
}

}  // namespace
}  // namespace tessera::vm
