#include <fmt/core.h>

#include <fstream>
#include <random>

#include "bundles.h"
#include "deploy/descriptor/web_xml.h"

namespace insula::descriptor {
namespace {

class XmlEntities : public testing::Test {
 protected:
  void add_file(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((folder_.path() / name).parent_path());
    std::ofstream(folder_.path() / name) << text;
  }

  Descriptor read(const std::string& declarations, const std::string& body) const {
    const auto bundle = loaders::open_folder(folder_.path() / "app", "the bundle");
    return parse_web_xml(
        fmt::format("<!DOCTYPE web-app SYSTEM 'http://example.invalid/a.dtd' [{}]>\n<web-app>{}</web-app>",
                    declarations, body),
        "web.xml", XmlKind::web_app, {}, {bundle.get(), "WEB-INF/web.xml"});
  }

  void expect_refusal(const std::string& declarations, const std::string& body, const std::string& cause) const {
    EXPECT_THAT([&] { read(declarations, body); }, is_refused(DeployError::Kind::bad_bundle, cause));
  }

  const ScratchPath folder_ = temporary_folder();
};

TEST_F(XmlEntities, AreTextOrFilesOfTheBundle) {
  add_file("app/WEB-INF/parts/names.ent", "<!ENTITY shop 'Shop'><!ENTITY title SYSTEM '../../title.xml'>");
  add_file("app/title.xml",
           "<?xml version='1.0' encoding='ISO-8859-1'?><display-name>&who; &shop; \xE9</display-name>");
  EXPECT_EQ(
      read("<!ENTITY who \"A &amp; B's <![CDATA[<]]>\"><!ENTITY % names SYSTEM 'parts/names.ent'>%names;", "&title;")
          .display_name,
      "A & B's < Shop é");
}

TEST_F(XmlEntities, LeaveTheLinesWhereTheyWere) {
  expect_refusal("<!ENTITY a '<icon/>\n\n<icon/>'>", "&a;&a;\n<servlet/>\n<icon/>", "line 5: <servlet> needs");
  expect_refusal("<!ENTITY a ''>", "\n&b;\n<icon/>", "line 3: the entity \"b\" is not declared");
}

TEST_F(XmlEntities, NameNothingOutsideTheBundle) {
  add_file("app/WEB-INF/web.xml", "");
  add_file("outside.xml", "<icon/>");
  const std::string outside = folder_.path() / "outside.xml";
  for (const std::string& name : Names{"../../outside.xml", outside, "file://" + outside, "absent.xml", "."}) {
    expect_refusal(fmt::format("<!ENTITY a SYSTEM '{}'>", name), "&a;", "is not a file in the bundle");
  }
}

TEST_F(XmlEntities, AreBounded) {
  std::string doubling = "<!ENTITY e0 ''>";
  std::string files;
  for (int each = 1; each <= 40; ++each) {
    doubling += fmt::format("<!ENTITY e{0} '&e{1};&e{1};'>", each, each - 1);
    files += fmt::format("<!ENTITY f{0} SYSTEM '{0}.xml'>", each);
    add_file(fmt::format("app/WEB-INF/{}.xml", each), fmt::format("&f{};", each + 1));
  }
  std::string many;
  for (int each = 0; each <= 500; ++each) many += fmt::format("<!ENTITY e{} ''>", each);
  expect_refusal(doubling, "&e40;", "more than 8 MiB");
  expect_refusal(doubling, "<icon a='&e40;'/>", "more than 8 MiB");
  expect_refusal(files, "&f1;", "more than 8 files");
  expect_refusal(many, "", "more than 500 entities");
  expect_refusal("<!ENTITY a '&a;'>", "&a;", "recursive");
}

TEST_F(XmlEntities, ChangeNoText) {
  std::mt19937 random(1);
  const Names pieces = {"a", "é", " b", "\nc", "'", "\"", "&amp;", "&lt;", "&#38;", ">", "<![CDATA[<&]]>", "%"};
  for (int round = 0; round < 200; ++round) {
    std::string body = "<display-name>";
    for (int count = 0; count < 8; ++count) body += pieces[random() % pieces.size()];
    body += "</display-name>";
    EXPECT_EQ(read("<!ENTITY unused ''>", body).display_name, read("", body).display_name) << body;
  }
}

}  // namespace
}  // namespace insula::descriptor
