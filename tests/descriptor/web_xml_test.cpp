#include "deploy/descriptor/web_xml.h"

#include <random>

#include "bundles.h"
#include "deploy/descriptor/fragment_order.h"

namespace insula::descriptor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr auto bad_bundle = DeployError::Kind::bad_bundle;

const std::string sample = R"(<?xml version="1.0"?>
<!DOCTYPE web-app PUBLIC "-//Sun Microsystems, Inc.//DTD Web Application 2.3//EN" "web-app_2_3.dtd">
<j:web-app xmlns:j="https://jakarta.ee/xml/ns/jakartaee" version="5.0">
  <j:context-param><j:param-name> a </j:param-name><j:param-value>x &amp; <![CDATA[<y>]]></j:param-value></j:context-param>
  <servlet><servlet-name>s</servlet-name><servlet-class>
     a.B
  </servlet-class><load-on-startup/><multipart-config><max-file-size>5000000000</max-file-size></multipart-config></servlet>
  <servlet-mapping><servlet-name>s</servlet-name><url-pattern/><url-pattern>*.do</url-pattern></servlet-mapping>
  <error-page><location>/any</location></error-page>
  <session-config><cookie-config><http-only>false</http-only></cookie-config></session-config>
</j:web-app>)";

Descriptor web_app(const std::string& body) {
  return parse_web_xml("<web-app>\n" + body + "</web-app>", "WEB-INF/web.xml", XmlKind::web_app);
}

Descriptor fragment(const std::string& name, const std::string& ordering = "") {
  return parse_web_xml("<web-fragment><name>" + name + "</name><ordering>" + ordering + "</ordering></web-fragment>",
                       name, XmlKind::web_fragment);
}

std::string order_of(const std::vector<Descriptor>& fragments, const Descriptor& web_xml = {}) {
  std::string names;
  for (const std::size_t at : order_fragments(web_xml, fragments)) names += fragments[at].fragment_name;
  return names;
}

TEST(WebXml, ReadsAFileHoweverItWasSaved) {
  std::string crlf;
  std::string utf16 = "\xFF\xFE";
  for (const char c : sample) {
    crlf += c == '\n' ? "\r\n" : std::string(1, c);
    utf16 += {c, '\0'};
  }
  for (const std::string& text : {sample, "\xEF\xBB\xBF" + crlf, utf16}) {
    const Descriptor app = parse_web_xml(text, "web.xml", XmlKind::web_app);
    EXPECT_EQ(app.major_version, 5);
    EXPECT_THAT(app.context_parameters, ElementsAre(Pair("a", "x & <y>")));
    ASSERT_EQ(app.servlets.size(), 1U);
    EXPECT_EQ(app.servlets[0].class_name, "a.B");
    EXPECT_EQ(app.servlets[0].origin, "web.xml, line 5");
    EXPECT_EQ(app.servlets[0].load_on_startup, 0);
    EXPECT_EQ(app.servlets[0].multipart->max_file_size, 5'000'000'000);
    EXPECT_EQ(app.servlet_mappings.at(0).pattern, "");
    EXPECT_THAT(app.error_pages, ElementsAre(Pair("", "/any")));
    EXPECT_THAT(app.session_cookie_attributes, ElementsAre(Pair("HttpOnly", "false")));
    EXPECT_TRUE(app.warnings.empty());
  }
}

TEST(WebXml, NamesTheLineAndTheCauseOfAFault) {
  const std::string servlet = "<servlet><servlet-name>s</servlet-name></servlet>";
  const std::string filter = "<filter><filter-name>f</filter-name></filter>";
  const auto mapping = [](const std::string& name, const std::string& pattern) {
    return "<servlet-mapping><servlet-name>" + name + "</servlet-name><url-pattern>" + pattern +
           "</url-pattern></servlet-mapping>";
  };
  for (const auto& fault : Entries{
           {"<servlet>", "the XML is not well-formed"},
           {"<servlet/>", "<servlet> needs a <servlet-name>"},
           {filter + filter, "the filter \"f\" is declared twice"},
           {"<session-config><session-timeout>1h</session-timeout></session-config>", "<session-timeout> is \"1h\""},
           {"<session-config><tracking-mode>SSL</tracking-mode></session-config>", "<tracking-mode> is \"SSL\""},
           {servlet + mapping("s", "page"), "\"page\" is not a URL pattern"},
           {mapping("t", "/"), "a mapping names the servlet \"t\""},
           {servlet + mapping("s", "/a") + mapping("default", "/a"), "\"/a\" is mapped to the servlet"},
       }) {
    const auto read = [&] {
      Descriptor app = web_app(fault.first);
      settle(app);
    };
    EXPECT_THAT(read, is_refused(bad_bundle, "WEB-INF/web.xml, line 2: " + fault.second));
  }
}

TEST(WebXml, TakesTomcatsReadingOfSlipsAndEscapes) {
  const auto parameter = [](const std::string& kind, const std::string& value) {
    return "<" + kind + "><param-name>a</param-name><param-value>" + value + "</param-value></" + kind + ">";
  };
  Descriptor app = web_app(parameter("context-param", "1") + parameter("context-param", "2") +
                           "<filter><filter-name>f</filter-name><init-param><param-name/></init-param>" +
                           parameter("init-param", "1") + parameter("init-param", "2") +
                           "</filter><error-page/><filter-mapping><filter-name>f</filter-name>"
                           "<url-pattern>/a%20b+</url-pattern><url-pattern>/5%</url-pattern></filter-mapping>");
  settle(app);
  EXPECT_THAT(app.context_parameters, ElementsAre(Pair("a", "2")));
  EXPECT_THAT(app.filters.at(0).parameters, ElementsAre(Pair("a", "1")));
  EXPECT_THAT(app.filter_mappings.at(0).patterns, ElementsAre("/a b+", "/5%"));
}

TEST(WebXml, WarnsOfWhatItCannotHonour) {
  EXPECT_THAT(web_app("<ejb-ref/><sevlet/>").warnings, ElementsAre(HasSubstr("<ejb-ref>"), HasSubstr("<sevlet>")));
}

TEST(WebXml, ForgivesWhatTomcatDoes) {
  const Descriptor app = web_app(R"(
      <servlet><servlet-name>s</servlet-name><servlet-class>a.First</servlet-class></servlet>
      <servlet><servlet-name>s</servlet-name><load-on-startup>+2</load-on-startup><async-supported>1</async-supported></servlet>
      <security-role><description/><role-name/></security-role>
      <env-entry><env-entry-name>n</env-entry-name><env-entry-type>java.lang.Long</env-entry-type><env-entry-value/></env-entry>)");
  ASSERT_EQ(app.servlets.size(), 1);
  EXPECT_EQ(app.servlets[0].load_on_startup, 2);
  EXPECT_EQ(app.servlets[0].async, true);
  EXPECT_EQ(app.environment.at(0).value, std::nullopt);
  EXPECT_THAT(app.warnings, ElementsAre(HasSubstr("<security-role>"), HasSubstr("declared again")));
  EXPECT_THAT(parse_web_xml("<web-app/>", "a.jar", XmlKind::web_fragment).warnings,
              ElementsAre(HasSubstr("no effect")));
}

TEST(WebXml, WarnsOfWhatIsLeftUnfilled) {
  const Descriptor app = web_app(R"(
      <listener><description>soon</description></listener><error-page><error-code>404</error-code></error-page>
      <mime-mapping><extension>x</extension><mime-type/></mime-mapping><resource-ref/>
      <filter><filter-name>f</filter-name><async-supported/><init-param><param-value>1</param-value></init-param></filter>
      <session-config><cookie-config><secure>${tls}</secure><http-only/></cookie-config></session-config>)");
  EXPECT_EQ(app.filters.at(0).async, false);
  EXPECT_THAT(app.session_cookie_attributes, ElementsAre(Pair("HttpOnly", ""), Pair("Secure", "false")));
  EXPECT_THAT(app.warnings,
              ElementsAre(HasSubstr("no <location>"), HasSubstr("no <listener-class>"), HasSubstr("no <mime-type>"),
                          HasSubstr("no <res-ref-name>"), HasSubstr("<async-supported> is \"\", and counts as false"),
                          HasSubstr("<http-only> is \"\", and counts as true"), HasSubstr("<secure> is \"${tls}\"")));
}

TEST(WebXml, FillsInPropertiesEverywhere) {
  const Descriptor app = parse_web_xml(R"(<web-app><display-name>${a}} ${b} ${b:-c} ${a:-c} ${} ${a</display-name>
      <session-config><session-timeout>${a}</session-timeout></session-config></web-app>)",
                                       "web.xml", XmlKind::web_app, {{"a", "7"}});
  EXPECT_EQ(app.display_name, "7} ${b} c 7 ${} ${a");
  EXPECT_EQ(app.session_timeout_minutes, 7);
}

TEST(WebXml, ReadsTheEnvironment) {
  const Descriptor app = web_app(R"(
      <env-entry><env-entry-name>java:comp/env/a</env-entry-name><env-entry-value/>
        <injection-target><injection-target-class>b.C</injection-target-class>
          <injection-target-name>d</injection-target-name></injection-target></env-entry>
      <resource-ref><res-ref-name>jdbc/e</res-ref-name><res-type>f.G</res-type></resource-ref>)");
  EXPECT_THAT(app.environment,
              ElementsAre(testing::FieldsAre("a", "", "", ""), testing::FieldsAre("jdbc/e", "f.G", std::nullopt, "")));
  EXPECT_THAT(app.injection_targets, ElementsAre(Pair("b.C/d", "a")));
}

TEST(WebXml, ADamagedFileIsReadOrRefused) {
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string text = sample;
    text.replace(random() % text.size(), random() % 20, sample.substr(random() % sample.size(), random() % 20));
    try {
      Descriptor app = parse_web_xml(text, "web.xml", XmlKind::web_app);
      settle(app);
    } catch (const DeployError& error) {
      EXPECT_THAT(error.what(), testing::StartsWith("web.xml, line "));
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

TEST(FragmentOrder, FollowsNamesAndOthers) {
  EXPECT_EQ(order_of({fragment("A", "<after><others/><name>C</name></after>"),
                      fragment("B", "<before><others/></before>"), fragment("C", "<after><others/></after>"),
                      fragment("D"), fragment("E"), fragment("F", "<before><others/><name>B</name></before>")}),
            "FBDECA");
}

TEST(FragmentOrder, AnAbsoluteOrderingOverridesAndExcludes) {
  const std::vector fragments = {fragment("A", "<before><others/></before>"), fragment("B"), fragment("C")};
  EXPECT_EQ(
      order_of(fragments, web_app("<absolute-ordering><name>C</name><others/><name>A</name></absolute-ordering>")),
      "CBA");
  EXPECT_EQ(order_of(fragments, web_app("<absolute-ordering><name>B</name></absolute-ordering>")), "B");
}

TEST(FragmentOrder, RefusesACycle) {
  const std::vector fragments = {fragment("A", "<after><name>B</name></after>"),
                                 fragment("B", "<after><name>A</name></after>")};
  EXPECT_THAT([&] { order_of(fragments); }, is_refused(bad_bundle, "cycle"));
}

TEST(FragmentOrder, KeepsEveryWishOfASatisfiableSet) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string solution = "ABCDEFG";
    std::ranges::shuffle(solution, random);
    std::vector<Descriptor> fragments(solution.size());
    for (std::size_t at = 0; at < solution.size(); ++at) {
      Descriptor& each = fragments[solution[at] - 'A'];
      each.fragment_name = solution[at];
      const std::size_t other = random() % solution.size();
      if (other != at) (other < at ? each.after : each.before).names.emplace_back(1, solution[other]);
    }
    const std::string order = order_of(fragments);
    ASSERT_TRUE(std::ranges::is_permutation(order, solution));
    for (const Descriptor& each : fragments) {
      for (const auto& name : each.after.names) EXPECT_LT(order.find(name), order.find(each.fragment_name));
      for (const auto& name : each.before.names) EXPECT_GT(order.find(name), order.find(each.fragment_name));
    }
  }
}

}  // namespace
}  // namespace insula::descriptor
