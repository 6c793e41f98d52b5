#include "classfile/attributes.h"

#include <gmock/gmock.h>

#include "class_builder.h"
#include "classfile/annotations.h"

namespace insula::vm::test {
namespace {

TEST(Attributes, FindLinesAndVariablesInAnyOfSeveralTables) {
  ClassBuilder b;
  b.add_method({.code = {Bytes(9), Opcode::return_},
                .code_attributes = {
                    b.attribute("LineNumberTable", {U16{2}, U16{6}, U16{30}, U16{1}, U16{10}}),
                    b.attribute("LineNumberTable", {U16{1}, U16{3}, U16{20}}),
                    b.attribute("LocalVariableTable", {U16{1}, U16{2}, U16{3}, b.utf8("x"), b.utf8("I"), U16{1}})}});
  const auto image = b.parse();
  const MethodInfo& method = image->methods[0];
  EXPECT_EQ(line_number(*image, method, Bci{0}), std::nullopt);
  EXPECT_EQ(line_number(*image, method, Bci{2}), 10);
  EXPECT_EQ(line_number(*image, method, Bci{3}), 20);
  EXPECT_EQ(line_number(*image, method, Bci{9}), 30);
  EXPECT_EQ(local_variable_name(*image, method, 1, Bci{4}), "x");
  EXPECT_EQ(local_variable_name(*image, method, 1, Bci{5}), std::nullopt);
}

TEST(Attributes, AreIgnoredInFilesOlderThanThey) {
  ClassBuilder b;
  const Bytes signature = b.attribute("Signature", {b.utf8("TT;")});
  b.attributes = {b.attribute("PermittedSubclasses", {U16{1}, b.class_("p/Only")}),
                  b.attribute("Record", {U16{2}, b.utf8("a"), b.utf8("LA;"), table({signature}),  //
                                         b.utf8("b"), b.utf8("I"), U16{0}})};
  const auto sealed_record = b.parse();
  EXPECT_THAT(permitted_subclasses(*sealed_record), testing::Optional(testing::ElementsAre(b.class_("p/Only").value)));
  const auto components = record_components(*sealed_record).value();
  ASSERT_EQ(components.size(), 2);
  EXPECT_EQ(generic_signature(*sealed_record, components[0].attributes), "TT;");
  EXPECT_EQ(components[1].name, "b");

  b.major_version = 59;
  EXPECT_FALSE(permitted_subclasses(*b.parse()));
  EXPECT_FALSE(record_components(*b.parse()));
}

TEST(Annotations, GiveEveryFormOfValue) {
  ClassBuilder b;
  b.attributes = {b.attribute("RuntimeVisibleAnnotations", {U16{1},
                                                            b.utf8("Lp/Route;"),
                                                            U16{6},  //
                                                            b.utf8("paths"),
                                                            '[',
                                                            U16{2},
                                                            's',
                                                            b.utf8("/a"),
                                                            's',
                                                            b.utf8("/b"),  //
                                                            b.utf8("order"),
                                                            'I',
                                                            b.constant({Tag::integer, U32{-1}}),  //
                                                            b.utf8("share"),
                                                            'F',
                                                            b.constant({Tag::float_, U32{0x3f000000}}),  //
                                                            b.utf8("verb"),
                                                            'e',
                                                            b.utf8("Lp/Verb;"),
                                                            b.utf8("GET"),  //
                                                            b.utf8("type"),
                                                            'c',
                                                            b.utf8("Lp/A;"),  //
                                                            b.utf8("limit"),
                                                            '@',
                                                            b.utf8("Lp/Limit;"),
                                                            U16{0}})};
  const auto image = b.parse();
  const std::vector<Annotation> annotations = visible_annotations(*image, image->attributes);
  ASSERT_EQ(annotations.size(), 1);
  const Annotation& route = annotations[0];
  ASSERT_EQ(route.elements.size(), 6);
  EXPECT_EQ(route.find("paths")->items.at(1).text, "/b");
  EXPECT_EQ(route.find("order")->integer, -1);
  EXPECT_EQ(route.find("share")->real, 0.5);
  EXPECT_EQ(route.find("verb")->enum_type, "Lp/Verb;");
  EXPECT_EQ(route.find("verb")->text, "GET");
  EXPECT_EQ(route.find("type")->text, "Lp/A;");
  EXPECT_EQ(route.find("limit")->annotation.type, "Lp/Limit;");
  EXPECT_EQ(route.find("absent"), nullptr);
}

TEST(Annotations, EndAtOneThatNestsTooDeeply) {
  ClassBuilder b;
  Pieces body{U16{3}, b.utf8("LFirst;"), U16{0}, b.utf8("LDeep;"), U16{1}, b.utf8("value")};
  body.insert(body.end(), max_annotation_depth, join({'[', U16{1}}));
  body.emplace_back(join({'s', b.utf8("core"), b.utf8("LLast;"), U16{0}}));
  b.attributes = {b.attribute("RuntimeVisibleAnnotations", body)};
  const auto image = b.parse();
  std::vector<std::string_view> types;
  for_each_annotation_type(*image, image->attributes, [&](std::string_view type) { types.push_back(type); });
  EXPECT_THAT(types, testing::ElementsAre("LFirst;"));
}

}  // namespace
}  // namespace insula::vm::test
