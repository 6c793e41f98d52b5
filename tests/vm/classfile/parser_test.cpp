#include <gmock/gmock.h>

#include "class_builder.h"

namespace insula::vm::test {
namespace {

using testing::HasSubstr;
using Fault = MalformedClass::Fault;

// Why the class is refused after `edit`, or "accepted".
std::string parsing(int version, FunctionRef<void(ClassBuilder&)> edit, Fault expected = Fault::format) {
  ClassBuilder builder{version};
  edit(builder);
  try {
    builder.parse();
    return "accepted";
  } catch (const MalformedClass& refusal) {
    EXPECT_EQ(refusal.fault(), expected);
    return refusal.what();
  }
}

std::string parsing_method(int version, const MethodSpec& method, int class_flags = 0) {
  return parsing(version, [&](ClassBuilder& b) {
    b.flags = class_flags;
    b.add_method(method);
  });
}

TEST(Parser, FillsTheImage) {
  ClassBuilder b;
  b.interfaces = {"p/I", "p/J"};
  const U16 seven = b.constant({Tag::long_, U32{0}, U32{7}});
  b.add_field(AccessFlags::static_, "limit", "J", {b.attribute("ConstantValue", {seven})});
  b.add_field(0, "own", "J", {b.attribute("ConstantValue", {seven})});
  b.add_method({.descriptor = "(JLp/A;)[I", .flags = 0, .code = {Opcode::aconst_null, Opcode::areturn}});
  const auto image = b.parse();

  EXPECT_EQ(image->name, "p/Subject");
  EXPECT_THAT(image->interface_names, testing::ElementsAre("p/I", "p/J"));
  EXPECT_EQ(image->constants.bits64(image->fields[0].constant_value), 7);
  EXPECT_EQ(image->fields[1].constant_value, 0);
  const MethodInfo& method = image->methods[0];
  EXPECT_EQ(method.argument_slots, 4);
  EXPECT_EQ(method.result, Kind::reference);
  EXPECT_EQ(method.code.length, 2);
  EXPECT_EQ(method.hash, member_hash({"f", "(JLp/A;)[I"}));
}

TEST(Parser, NamesTheVersionsAndTheRemedy) {
  const auto with_minor = [](int major, int minor) {
    return parsing(major, [&](ClassBuilder& b) { b.minor_version = minor; }, Fault::version);
  };
  EXPECT_EQ(with_minor(65, 0),
            "class-file version 65 (Java 21); Insula runs up to 61 (Java 17). Recompile it with --release 17");
  EXPECT_THAT(with_minor(61, 0xffff), HasSubstr("without --enable-preview"));
  EXPECT_THAT(with_minor(44, 0), HasSubstr("no release"));
  EXPECT_THAT(with_minor(56, 1), HasSubstr("no release"));
  EXPECT_EQ(with_minor(55, 1), "accepted");
}

TEST(Parser, TellsAModuleDescriptorFromAMalformedClass) {
  const auto add_module = [](ClassBuilder& b) { b.constant({Tag::module, b.utf8("m")}); };
  EXPECT_THAT(parsing(53, add_module), HasSubstr("belongs in a module descriptor"));
  const auto make_descriptor = [&](ClassBuilder& b) {
    add_module(b);
    b.flags = AccessFlags::module;
  };
  EXPECT_THAT(parsing(53, make_descriptor, Fault::not_a_class), HasSubstr("not a class"));
}

TEST(Parser, ChecksTheConstantPool) {
  const auto with_text = [](int version, const std::string& text) {
    return parsing(version, [&](ClassBuilder& b) { b.utf8(text); });
  };
  EXPECT_EQ(with_text(61, "long enough \xc0\x80 \xe2\x82\xac"), "accepted");
  EXPECT_THAT(with_text(61, std::string{"long enough\0", 12}), HasSubstr("Illegal UTF-8"));
  EXPECT_THAT(with_text(61, "\xf0\x9f\x98\x80"), HasSubstr("Illegal UTF-8"));
  EXPECT_THAT(with_text(48, "\xc1\x81"), HasSubstr("Illegal UTF-8"));
  EXPECT_EQ(with_text(47, "\xc1\x81"), "accepted");

  const auto method_type = [](ClassBuilder& b) { b.constant({Tag::method_type, b.utf8("()V")}); };
  EXPECT_EQ(parsing(51, method_type), "accepted");
  EXPECT_THAT(parsing(50, method_type), HasSubstr("does not support constant tag 16"));
  EXPECT_THAT(parsing(61, [](ClassBuilder& b) { b.constant({Tag::class_, U16{999}}); }), HasSubstr("index 999"));
  EXPECT_THAT(parsing(61, [](ClassBuilder& b) { b.member(Tag::field, "A", "x", "()V"); }), HasSubstr("wrong kind"));
  EXPECT_THAT(parsing(61, [](ClassBuilder& b) { b.member(Tag::method, "A", "<init>", "()I"); }),
              HasSubstr("illegal descriptor"));
  const auto call_site = [](ClassBuilder& b) {
    b.constant({Tag::invoke_dynamic, U16{0}, b.constant({Tag::name_and_type, b.utf8("f"), b.utf8("()V")})});
  };
  EXPECT_THAT(parsing(61, call_site), HasSubstr("Missing bootstrap method"));
}

TEST(Parser, KeepsAngleBracketsOutOfMethodNamesOnly) {
  EXPECT_EQ(parsing(61, [](ClassBuilder& b) { b.class_("<A>"); }), "accepted");
  EXPECT_THAT(parsing_method(61, {.name = "<f>", .flags = AccessFlags::native}), HasSubstr("Illegal method name"));
}

TEST(Parser, WantsIdentifiersOnlyBeforeJava5) {
  const auto dashed = [](ClassBuilder& b) { b.add_field(0, "a-b", "I"); };
  EXPECT_EQ(parsing(49, dashed), "accepted");
  EXPECT_THAT(parsing(48, dashed), HasSubstr("Illegal field name \"a-b\""));
}

TEST(Parser, ChecksSupertypesAndDuplicates) {
  EXPECT_THAT(parsing(61, [](ClassBuilder& b) { b.super_name = ""; }), HasSubstr("superclass"));
  EXPECT_THAT(parsing(61, [](ClassBuilder& b) { b.super_name = "[I"; }), HasSubstr("array"));
  EXPECT_THAT(parsing(61, [](ClassBuilder& b) { b.interfaces = {"I", "J", "I"}; }), HasSubstr("Duplicate interface I"));
  const auto fields = [](ClassBuilder& b) {
    for (const char* type : {"I", "J", "I"}) b.add_field(0, "x", type);
  };
  EXPECT_THAT(parsing(61, fields), HasSubstr("Duplicate field x I"));
}

TEST(Parser, ChecksFlagsByVersion) {
  constexpr int interface = AccessFlags::interface | AccessFlags::abstract;
  const MethodSpec with_body{.flags = AccessFlags::public_, .code = {Opcode::return_}};
  EXPECT_EQ(parsing_method(52, with_body, interface), "accepted");
  EXPECT_THAT(parsing_method(51, with_body, interface), HasSubstr("Illegal modifiers"));
  const MethodSpec strict{.flags = AccessFlags::abstract | AccessFlags::strict};
  EXPECT_EQ(parsing_method(61, strict), "accepted");
  EXPECT_THAT(parsing_method(60, strict), HasSubstr("Illegal modifiers"));
  const auto bare_interface = [](ClassBuilder& b) { b.flags = AccessFlags::interface; };
  EXPECT_EQ(parsing(49, bare_interface), "accepted");
  EXPECT_THAT(parsing(50, bare_interface), HasSubstr("Illegal class modifiers"));
}

TEST(Parser, MakesAnOldClassInitializerStatic) {
  const MethodSpec initializer{.name = "<clinit>", .flags = AccessFlags::native, .code = {Opcode::return_}};
  ClassBuilder b{50};
  b.add_method(initializer);
  EXPECT_EQ(b.parse()->methods[0].flags.bits, AccessFlags::static_);
  EXPECT_THAT(parsing_method(51, initializer), HasSubstr("not static"));
}

TEST(Parser, ChecksCode) {
  const Pieces body{Opcode::return_};
  EXPECT_THAT(parsing_method(61, {}), HasSubstr("has no code"));
  EXPECT_THAT(parsing_method(61, {.flags = AccessFlags::native, .code = body}), HasSubstr("has code"));
  EXPECT_THAT(parsing_method(61, {.descriptor = "(JJI)V", .code = body}), HasSubstr("do not fit"));
  EXPECT_THAT(parsing_method(61, {.code = {Bytes(65536)}}), HasSubstr("code length"));
  EXPECT_THAT(parsing_method(61, {.code = body, .handlers = {{0, 2, 0}}}), HasSubstr("exception table"));
  const std::string longest = "(" + std::string(255, 'I') + ")V";
  EXPECT_EQ(parsing_method(61, {.descriptor = longest, .max_locals = 255, .code = body}), "accepted");
  EXPECT_THAT(parsing_method(61, {.descriptor = longest, .flags = 0, .code = body}), HasSubstr("too many arguments"));
}

TEST(Parser, ChecksOnlyTheAttributesOfTheFilesVersion) {
  const auto bad_host = [](ClassBuilder& b) { b.attributes = {b.attribute("NestHost", {U16{999}})}; };
  EXPECT_EQ(parsing(54, bad_host), "accepted");
  EXPECT_THAT(parsing(55, bad_host), HasSubstr("NestHost"));
  const auto twice = [](ClassBuilder& b) { b.attributes.assign(2, b.attribute("SourceFile", {b.utf8("A.java")})); };
  EXPECT_THAT(parsing(61, twice), HasSubstr("Multiple SourceFile"));
  const auto too_long = [](ClassBuilder& b) { b.attributes = {b.attribute("Deprecated", {0})}; };
  EXPECT_THAT(parsing(61, too_long), HasSubstr("wrong length"));
}

}  // namespace
}  // namespace insula::vm::test
