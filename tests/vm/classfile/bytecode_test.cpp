#include "classfile/bytecode.h"

#include <gmock/gmock.h>

#include "class_builder.h"

namespace insula::vm::test {
namespace {

using enum Opcode;

Code code_over(const Bytes& bytes) {
  return {.bytes = bytes.data(), .length = static_cast<std::uint16_t>(bytes.size())};
}

TEST(Bytecode, DecodesShortAndWideFormsAsTheGeneralOne) {
  const Bytes bytes =
      join({dload_2, astore_3, wide, iinc, U16{300}, U16{-2}, ldc_w, U16{9}, iconst_m1, bipush, -5, goto_w, U32{-14}});
  const Code code = code_over(bytes);
  std::vector<std::string> decoded;
  for (const Instruction& each : Instructions{code}) {
    decoded.push_back(std::string{each.info().name} + ' ' + std::to_string(each.index) + ' ' +
                      std::to_string(each.immediate));
  }
  EXPECT_THAT(decoded, testing::ElementsAre("dload 2 0", "astore 3 0", "iinc 300 -2", "ldc 9 0", "iconst_m1 0 -1",
                                            "bipush 0 -5", "goto 0 -14"));
}

TEST(Bytecode, FindsTheCasesOfSwitchesAfterTheirPadding) {
  const Bytes bytes = join({nop, tableswitch, 0, 0, U32{-1}, U32{-3}, U32{-2}, U32{23}, U32{0},  //
                            lookupswitch, 0, 0, 0, U32{-24}, U32{1}, U32{70000}, U32{-23}});
  const Code code = code_over(bytes);
  const Switch dense{code, Bci{1}};
  ASSERT_EQ(dense.size(), 2);
  EXPECT_EQ(dense.key(1), -2);
  EXPECT_EQ(dense.target(0), Bci{24});
  EXPECT_EQ(dense.default_target(), Bci{0});
  const Switch sparse{code, decode(code, Bci{1}).next()};
  ASSERT_EQ(sparse.size(), 1);
  EXPECT_EQ(sparse.key(0), 70000);
  EXPECT_EQ(sparse.target(0), Bci{1});
  EXPECT_EQ(checked_length(code, Bci{24}), 20);
}

TEST(Bytecode, GivesNoLengthToWhatIsNoWholeInstruction) {
  for (const Pieces& pieces : std::vector<Pieces>{{202},
                                                  {sipush, 1},
                                                  {wide},
                                                  {wide, iadd, 0, 0},
                                                  {tableswitch, 0, 0, 0, U32{0}, U32{INT32_MIN}, U32{INT32_MAX}},
                                                  {tableswitch, 0, 0, 0, U32{0}, U32{1}, U32{0}},
                                                  {lookupswitch, 0, 0, 0, U32{0}, U32{-1}}}) {
    EXPECT_EQ(checked_length(code_over(join(pieces)), Bci{0}), std::nullopt);
  }
}

TEST(Descriptors, AreSpelledAsInSource) {
  EXPECT_EQ(source_name("[[Lp/A;"), "p.A[][]");
  EXPECT_EQ(source_signature("p/A", "size", "(J[Lp/B);)I"), "int p.A.size(long, p.B)[])");
}

TEST(Descriptors, AreToldFromOtherText) {
  EXPECT_TRUE(is_class_name("p/A-b"));
  for (const char* text : {"", "p//A", "/A", "A/", "p.A", "[I"}) EXPECT_FALSE(is_class_name(text)) << text;
  EXPECT_TRUE(is_field_descriptor(std::string(255, '[') + "I"));
  EXPECT_FALSE(is_field_descriptor(std::string(256, '[') + "I"));
  for (const char* text : {"", "V", "[", "L;", "LA", "II"}) EXPECT_FALSE(is_field_descriptor(text)) << text;
  EXPECT_TRUE(is_method_descriptor("(I[LA;)[J"));
  for (const char* text : {"", "(", "()", "(V)V", "()[V", "()VV"}) EXPECT_FALSE(is_method_descriptor(text)) << text;
}

}  // namespace
}  // namespace insula::vm::test
