#include "deploy/descriptor/web_module.h"

#include <boost/algorithm/string/replace.hpp>

#include "bundles.h"

namespace insula::descriptor {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Pair;

const std::string initializers = "META-INF/services/jakarta.servlet.ServletContainerInitializer";

// The classes of app/, named as in a jar.
Entries scanned_classes() {
  constexpr std::string_view prefix = "WEB-INF/classes/";
  const auto war = loaders::open_jar(SCANNED_WAR, "scanned.war");
  Entries entries;
  for (const std::string& name : war->names()) {
    if (name.starts_with(prefix)) entries.emplace_back(name.substr(prefix.size()), *war->read(name));
  }
  return entries;
}

class Module : public testing::Test {
 protected:
  WebModule assemble(const Entries& files, Bytes max_inflated = mib(10)) {
    if (has_welcome_file_) std::ofstream(folder_.path() / "index.html") << "";
    for (const auto& [name, bytes] : files) {
      std::filesystem::create_directories((folder_.path() / name).parent_path());
      std::ofstream(folder_.path() / name) << bytes;
    }
    Surroundings surroundings{.max_inflated = max_inflated, .convert_from_javax = [&] { ++conversions_; }};
    surroundings.scratch_path = [&] { return shared_.path() / std::to_string(++scratch_paths_); };
    surroundings.inherited.add_jars(API_FOLDER, "api");
    return assemble_module(folder_.path(), surroundings);
  }

  static Entries::value_type library(const Entries& more = {}) {
    Entries entries = scanned_classes();
    entries.insert(entries.end(), more.begin(), more.end());
    return {"WEB-INF/lib/a.jar", zip_of(entries)};
  }

  auto refusal_of(const Entries& files) {
    return [this, files] { assemble(files); };
  }

  ScratchPath folder_ = temporary_folder();
  ScratchPath shared_ = temporary_folder();
  int scratch_paths_ = 0;
  bool has_welcome_file_ = true;
  int conversions_ = 0;
};

TEST_F(Module, AnnotationsDeclareComponents) {
  const Descriptor app = assemble({library()}).descriptor;
  ASSERT_EQ(app.servlets.size(), 1U);
  EXPECT_EQ(app.servlets[0].class_name, "scanned.Classes$Page");
  EXPECT_EQ(app.servlets[0].load_on_startup, 3);
  EXPECT_EQ(app.servlets[0].async, true);
  EXPECT_THAT(app.servlet_mappings,
              ElementsAre(Field(&ServletMapping::pattern, "/a"), Field(&ServletMapping::pattern, "*.b")));
  EXPECT_THAT(app.filter_mappings, ElementsAre(Field(&FilterMapping::dispatchers, ElementsAre("ERROR"))));
  EXPECT_THAT(app.listeners, ElementsAre("scanned.Classes$Ear"));
}

TEST_F(Module, WebXmlOverridesAnnotations) {
  const Descriptor app = assemble({library(), {"WEB-INF/web.xml", R"(<web-app>
      <servlet><servlet-name>page</servlet-name>
        <init-param><param-name>one</param-name><param-value>xml</param-value></init-param></servlet>
      <servlet-mapping><servlet-name>page</servlet-name><url-pattern>/xml</url-pattern></servlet-mapping></web-app>)"}})
                             .descriptor;
  EXPECT_EQ(app.servlets.at(0).class_name, "scanned.Classes$Page");
  EXPECT_THAT(app.servlets[0].parameters, ElementsAre(Pair("one", "xml"), Pair("two", "2")));
  EXPECT_THAT(app.servlet_mappings, ElementsAre(Field(&ServletMapping::pattern, "/xml")));
}

TEST_F(Module, FragmentsMustAgreeUnlessWebXmlDecides) {
  const auto servlet = [](const std::string& value) {
    return "<servlet><servlet-name>s</servlet-name><init-param><param-name>p</param-name><param-value>" + value +
           "</param-value></init-param></servlet>";
  };
  const auto jar = [&](const std::string& name) -> Entries::value_type {
    const std::string mapping =
        "<servlet-mapping><servlet-name>s</servlet-name><url-pattern>/" + name + "</url-pattern></servlet-mapping>";
    return {"WEB-INF/lib/" + name + ".jar",
            zip_of({{"META-INF/web-fragment.xml", "<web-fragment>" + servlet(name) + mapping + "</web-fragment>"}})};
  };
  EXPECT_THAT(
      refusal_of({jar("a"), jar("b")}),
      is_refused(DeployError::Kind::bad_bundle, R"(the <init-param> "p" of the servlet "s" is "a" in META-INF)"));

  const Descriptor app = assemble({{"WEB-INF/web.xml", "<web-app>" + servlet("own") + "</web-app>"}}).descriptor;
  EXPECT_THAT(app.servlets.at(0).parameters, ElementsAre(Pair("p", "own")));
  EXPECT_THAT(app.servlet_mappings,
              ElementsAre(Field(&ServletMapping::pattern, "/a"), Field(&ServletMapping::pattern, "/b")));
}

TEST_F(Module, AnInitializerGetsItsTypesEvenWhenTheDescriptorIsComplete) {
  const WebModule module =
      assemble({library({{initializers, "\xEF\xBB\xBF# ours\r\nscanned.Classes$Initializer \r\n"}}),
                {"WEB-INF/web.xml", "<web-app metadata-complete='true'/>"}});
  EXPECT_TRUE(module.descriptor.servlets.empty());
  ASSERT_EQ(module.initializers.size(), 1U);
  EXPECT_THAT(module.initializers[0].handled, ElementsAre("scanned.Classes$Direct", "scanned.Classes$Indirect",
                                                          "scanned.Classes$Page", "scanned.Classes$WithMarkedField"));
}

TEST_F(Module, AJarThatTheOrderingLeavesOutOnlyGivesClasses) {
  const WebModule module = assemble({library({{initializers, "scanned.Classes$Initializer"}}),
                                     {"WEB-INF/web.xml", "<web-app><absolute-ordering/></web-app>"}});
  EXPECT_TRUE(module.descriptor.servlets.empty());
  EXPECT_TRUE(module.initializers.empty());
  EXPECT_EQ(module.ordered_jars, Names{});
  EXPECT_EQ(module.class_path.find("scanned/Classes.class"), 1U);
}

TEST_F(Module, AClassFromANewerJavaIsRefusedUnlessItIsAnOptionalVersion) {
  std::string newer = scanned_classes().front().second;
  newer[7] = 65;
  EXPECT_NO_THROW(assemble({library({{"META-INF/versions/21/a/New.class", newer}, {"module-info.class", newer}})}));
  EXPECT_THAT(refusal_of({library({{"a/New.class", newer}})}),
              is_refused(DeployError::Kind::bad_bundle,
                         "a/New.class in WEB-INF/lib/a.jar has class-file version 65 (Java 21)"));
  EXPECT_THAT(assemble({library({{"a/New.class", newer}, {"a/Newer.class", newer}})}).descriptor.warnings,
              ElementsAre(HasSubstr("code for a newer Java in a.*")));
  EXPECT_THAT(refusal_of({library({{"scanned/New.class", newer}, {"scanned/Newer.class", newer}})}),
              is_refused(DeployError::Kind::bad_bundle, "version 65"));
}

TEST_F(Module, AMalformedClassIsOnlyAWarning) {
  EXPECT_THAT(assemble({{"WEB-INF/classes/a/B.class", "junk"}}).descriptor.warnings,
              ElementsAre(HasSubstr("WEB-INF/classes/a/B.class is malformed")));
}

TEST_F(Module, TheAppsOwnClassesDecideOnItsNamespaceThenItsLibrariesThenItsPages) {
  const std::string page = *loaders::open_jar(SCANNED_WAR, "")->read("WEB-INF/classes/scanned/Classes$Page.class");
  const std::string old_page = boost::replace_all_copy(page, "jakarta/servlet/", "javax/servlet/xx");
  const auto is_converted = [&](const Entries& more) {
    assemble(more);
    return std::exchange(conversions_, 0) == 1;
  };
  EXPECT_FALSE(is_converted({}));
  EXPECT_TRUE(is_converted({{"WEB-INF/web.xml", "<web-app xmlns='http://java.sun.com/xml/ns/javaee'/>"}}));
  EXPECT_TRUE(
      is_converted({{"WEB-INF/web.xml", "<web-app/>"}, {"a.jsp", "<%@ page import='javax.servlet.Filter' %>"}}));
  EXPECT_FALSE(is_converted({library()}));
  EXPECT_TRUE(is_converted({{"WEB-INF/lib/a.jar", zip_of({{"scanned/Classes$Page.class", old_page}})}}));
  EXPECT_FALSE(is_converted({{"WEB-INF/classes/scanned/Classes$Page.class", page}}));
}

TEST_F(Module, ABundleWithNothingToServeIsRefusedWithAGuess) {
  has_welcome_file_ = false;
  const auto is_idle = [](const std::string& cause) { return is_refused(DeployError::Kind::bad_bundle, cause); };
  EXPECT_THAT(refusal_of({{"WEB-INF/classes/notes.txt", ""}}), is_idle("nothing to serve: no servlet"));
  EXPECT_THAT(refusal_of({{"shop.war", ""}}), is_idle("an archive around shop.war"));
  EXPECT_NO_THROW(assemble({{"WEB-INF/lib/a.jar", zip_of({{"META-INF/resources/a.js", ""}})}}));
  EXPECT_THAT(refusal_of({{"META-INF/MANIFEST.MF", "Spring-Boot-Version: 3.5.0\r\n"}}),
              is_idle("only its main method"));
}

TEST_F(Module, TomcatsOwnInitializersAreLeftOut) {
  const Entries embedded = {{initializers, "org.apache.tomcat.websocket.server.WsSci"}};
  EXPECT_THAT(assemble({{"WEB-INF/lib/embed.jar", zip_of(embedded)}}).initializers, ElementsAre());
}

TEST_F(Module, ContextXmlIsHonouredOrNamed) {
  const WebModule module = assemble({{"META-INF/context.xml", R"(<Context path="/x" sessionCookieName="ID">
      <Parameter name="soft" value="context"/><Parameter name="hard" value="context" override="false"/>
      <CookieProcessor sameSiteCookies="lax"/><Valve/></Context>)"},
                                     {"WEB-INF/web.xml", R"(<web-app>
      <context-param><param-name>soft</param-name><param-value>web</param-value></context-param>
      <context-param><param-name>hard</param-name><param-value>web</param-value></context-param>
      <resource-ref><res-ref-name>jdbc/a</res-ref-name><res-type>javax.sql.DataSource</res-type></resource-ref>
      </web-app>)"}});
  EXPECT_THAT(module.descriptor.context_parameters, ElementsAre(Pair("hard", "context"), Pair("soft", "web")));
  EXPECT_EQ(module.descriptor.session_cookie_name, "ID");
  EXPECT_EQ(module.descriptor.same_site, "lax");
  EXPECT_THAT(module.descriptor.warnings, ElementsAre(HasSubstr("reference jdbc/a"), HasSubstr(": path, <Valve>")));
  EXPECT_THAT(refusal_of({{"META-INF/context.xml", "<Context>\n<Resource/></Context>"}}),
              is_refused(DeployError::Kind::bad_bundle, "context.xml, line 2: <Resource> needs a name"));
}

TEST_F(Module, AJarIsSurveyedOnceForAllWhoHaveItOpen) {
  const WebModule module = assemble({library()});
  std::filesystem::create_hard_link(folder_.path() / "WEB-INF/lib/a.jar", folder_.path() / "link.jar");
  loaders::ClassPath other;
  other.add_jars(folder_.path(), "other");
  InflationBudget nothing(0);
  EXPECT_FALSE(survey(other, nothing).at(0)->classes.empty());
}

TEST_F(Module, ABrokenJarOrFragmentIsNamed) {
  EXPECT_THAT(refusal_of({library({{"META-INF/web-fragment.xml", "<web-fragment>"}})}),
              is_refused(DeployError::Kind::bad_bundle, "web-fragment.xml in WEB-INF/lib/a.jar, line 1"));
  EXPECT_THAT(refusal_of({{"WEB-INF/lib/a.jar", "junk"}}),
              is_refused(DeployError::Kind::bad_bundle, "WEB-INF/lib/a.jar"));
}

TEST_F(Module, JarsThatInflatePastTheLimitAreRefused) {
  const Entries files = {library({{"META-INF/resources/zeros", std::string(1 << 20, '\0')}})};
  EXPECT_THAT([&] { assemble(files, kib(512)); }, is_refused(DeployError::Kind::too_large, "WEB-INF/lib/a.jar"));
}

TEST_F(Module, ResourcesOfAJarAreUnpackedOnceAndGoWithIt) {
  std::optional first = assemble({library({{"META-INF/resources/file", "jar"},
                                           {"META-INF/resources/file/below", "jar"},
                                           {"META-INF/resources/js/a.js", "jar"}})});
  std::optional second = assemble({});
  ASSERT_THAT(second->resource_folders, ElementsAre(first->resource_folders.at(0)));
  first.reset();
  EXPECT_EQ(contents_of(second->resource_folders[0] / "js/a.js"), "jar");
  second.reset();
  EXPECT_TRUE(std::filesystem::is_empty(shared_.path()));
}

TEST_F(Module, ResourcesOfJarsStayInside) {
  EXPECT_THAT(refusal_of({library({{"META-INF/resources/../../out.txt", ""}})}),
              is_refused(DeployError::Kind::bad_bundle, "out.txt in WEB-INF/lib/a.jar leads outside"));
}

}  // namespace
}  // namespace insula::descriptor
