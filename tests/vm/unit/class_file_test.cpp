#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "tests/vm/unit/class_file_builder.h"
#include "vm/metadata/descriptors.h"

namespace tessera::vm {
namespace {

std::string get_parse_error(Bytes bytes) {
  Arena arena;
  try {
    parse_checked_class(arena, bytes);
    return "none";
  } catch (const BadClassFile& error) {
    return error.error_class;
  }
}

TEST(Descriptors, AcceptsValidAndRejectsMalformed) {
  for (const char* valid_descriptor : {"()V", "(IJ[[Ljava/lang/String;)[D", "(La;)La/b;"})
    EXPECT_TRUE(is_valid_method_descriptor(valid_descriptor)) << valid_descriptor;
  for (const char* invalid_descriptor :
       {"", "(", "()", "(V)V", "(L;)V", "(La.b;)V", "(La//b;)V", "([)V", "()VV", "(La)V"}) {
    EXPECT_FALSE(is_valid_method_descriptor(invalid_descriptor)) << invalid_descriptor;
  }
  EXPECT_TRUE(is_valid_field_descriptor(std::string(255, '[') + 'I'));
  EXPECT_FALSE(is_valid_field_descriptor(std::string(256, '[') + 'I'));
}

TEST(Descriptors, FormatsMethodsInJavaSyntax) {
  EXPECT_EQ(format_method("a/B", "f", "([[IJLjava/lang/String;)Z"), "boolean a.B.f(int[][], long, java.lang.String)");
  EXPECT_EQ(count_parameter_slots("([JDI)V"), 4U);
}

TEST(ClassParser, ReadsAMethod) {
  Arena arena;
  Class& type = parse_checked_class(arena, build_sample_class("(J[I)I", {Op::kIconst1, Op::kIreturn}));
  EXPECT_EQ(type.name, "Sample");
  const Method* method = type.find_method("run", "(J[I)I");
  ASSERT_NE(method, nullptr);
  EXPECT_EQ(std::string_view(method->argument_types), "JL");
  EXPECT_EQ(method->argument_slot_count, 3);
  EXPECT_EQ(method->bytecode.size(), 2U);
}

TEST(ClassParser, RejectsEveryTruncation) {
  std::vector<std::uint8_t> bytes = build_sample_class("()V", {Op::kReturn});
  for (std::size_t length = 0; length < bytes.size(); ++length) {
    EXPECT_EQ(get_parse_error(Bytes(bytes).first(length)), "ClassFormatError") << length;
  }
}

TEST(ClassParser, RejectsArgumentsExceedingMaxLocals) {
  EXPECT_EQ(get_parse_error(build_sample_class("(JJ)V", {Op::kReturn})), "none");
  EXPECT_EQ(get_parse_error(build_sample_class("(JJI)V", {Op::kReturn})), "ClassFormatError");
}

TEST(ClassParser, ParsesCorruptFilesWithoutLeaks) {
  std::mt19937 random(7);
  const std::vector<std::uint8_t> valid_bytes = build_sample_class("(I)V", {Op::kNop, Op::kReturn}, {{0, 1, 1, 7}});
  std::size_t committed_bytes = Arena::get_total_committed_bytes();
  std::size_t symbol_bytes = SymbolTable().get_used_bytes();
  int rejected_count = 0;
  for (int iteration = 0; iteration < 20000; ++iteration) {
    std::vector<std::uint8_t> bytes = valid_bytes;
    for (int mutation_index = 0; mutation_index <= iteration % 3; ++mutation_index)
      bytes[random() % bytes.size()] = random() >> (iteration % 2 * 27);
    rejected_count += get_parse_error(bytes) != "none" ? 1 : 0;
  }
  EXPECT_GT(rejected_count, 10000);
  EXPECT_LT(rejected_count, 20000);
  EXPECT_EQ(Arena::get_total_committed_bytes(), committed_bytes);
  EXPECT_EQ(SymbolTable().get_used_bytes(), symbol_bytes);
}

TEST(ClassParser, DoesNotPointIntoTheClassFile) {
  Arena arena;
  std::vector<std::uint8_t> bytes = build_sample_class("()I", {Op::kIconst1, Op::kIreturn});
  const Class& type = parse_checked_class(arena, bytes);
  std::ranges::fill(bytes, 0);
  EXPECT_EQ(type.name, "Sample");
  EXPECT_EQ(type.methods[0].format_name(), "int Sample.run()");
  EXPECT_EQ(static_cast<Op>(type.methods[0].bytecode[1]), Op::kIreturn);
}

TEST(SymbolTable, KeepsTextUntilItsLastReferenceIsReleased) {
  SymbolTable symbols;
  std::size_t initial_bytes = symbols.get_used_bytes();
  Symbol first_symbol = symbols.intern_text("first text");
  EXPECT_TRUE(symbols.intern_text("first text") == first_symbol);
  symbols.release_symbol(first_symbol);
  Symbol second_symbol = symbols.intern_text("other text");
  EXPECT_EQ(std::string_view(first_symbol), "first text");
  symbols.release_symbol(first_symbol);
  Symbol third_symbol = symbols.intern_text("third text");
  EXPECT_EQ(third_symbol.get_id(), first_symbol.get_id());
  symbols.release_symbol(third_symbol);
  symbols.release_symbol(second_symbol);
  EXPECT_EQ(symbols.get_used_bytes(), initial_bytes);
}

TEST(SymbolTable, FindsEverySymbolAfterItGrows) {
  std::vector<std::string> texts = {"", std::string(UINT16_MAX, 'x')};
  for (int index = 0; index < 100000; ++index) texts.push_back("symbol" + std::to_string(index));
  std::vector<Symbol> interned_symbols;
  interned_symbols.reserve(texts.size());
  for (const std::string& text : texts) interned_symbols.push_back(SymbolTable().intern_text(text));
  SymbolTable symbols;
  for (std::size_t index = 0; index < texts.size(); ++index) {
    ASSERT_EQ(std::string_view(interned_symbols[index]), texts[index]);
    ASSERT_EQ(symbols.intern_text(texts[index]).get_id(), interned_symbols[index].get_id());
    symbols.release_symbol(interned_symbols[index]);
    symbols.release_symbol(interned_symbols[index]);
  }
}

}  // namespace
}  // namespace tessera::vm
