#include "config/config_file.h"

#include <gmock/gmock.h>

#include <random>

#include "config/quantities.h"

namespace insula {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string every_kind_of_key = R"(listen: "[::1]:9000"
admin: {listen: 127.0.0.1:9001}
data_dir: ./state
shared_lib: /opt/lib
vm:
  heap: 1g
  gc: g1
  options: [-ea]
apps:
  shop:
    parent_first_packages: [org.slf4j, com.acme.*]
    properties: {spring.profiles.active: prod}
    parameters: {mode: live}
    servlet_parameters: {main: {folder: /srv}}
    limits:
      {heap: 256m, metaspace: 128m, direct_memory: 64m, threads: 200, open_files: 500, cpu: 0.5, request_time: 30s}
    redeploy: {strategy: restart, drain_time: 2m}
app_defaults:
  delegation: parent-first
)";

Configuration parse(const std::string& text) { return parse_configuration(text, "etc/insula.yaml"); }

std::string error_in(const std::string& text) {
  try {
    parse(text);
  } catch (const ConfigError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(ConfigFile, TheAnnotatedFileHoldsTheDefaults) {
  const Configuration annotated = read_configuration(DEFAULT_CONFIG_FILE);
  EXPECT_EQ(annotated.settings, Settings{});
  EXPECT_THAT(annotated.warnings, ElementsAre());
  EXPECT_EQ(parse("").settings, Settings{});
}

TEST(ConfigFile, ReadsEveryKindOfKey) {
  const Settings settings = parse(every_kind_of_key).settings;
  EXPECT_EQ(settings.listen, (ListenAddress{"::1", 9000}));
  EXPECT_EQ(settings.data_dir, "etc/state");
  EXPECT_EQ(settings.shared_lib, "/opt/lib");
  EXPECT_EQ(settings.vm, (VmSettings{gib(1), Collector::g1, {"-ea"}}));
  const AppSettings& shop = settings.app("shop");
  EXPECT_THAT(shop.parent_first_packages, ElementsAre("org.slf4j", "com.acme"));
  EXPECT_EQ(shop.properties.at("spring.profiles.active"), "prod");
  EXPECT_EQ(shop.parameters.at("mode"), "live");
  EXPECT_EQ(shop.servlet_parameters.at("main").at("folder"), "/srv");
  EXPECT_EQ(shop.limits, (AppLimits{mib(256), mib(128), mib(64), 200, 500, 0.5, 30s}));
  EXPECT_EQ(shop.redeploy, (RedeploySettings{RedeployStrategy::restart, 2min}));
}

TEST(ConfigFile, AnAppBuildsOnTheDefaultsWhereverTheyStand) {
  const Settings settings = parse(every_kind_of_key).settings;
  EXPECT_EQ(settings.app("shop").delegation, Delegation::parent_first);
  EXPECT_EQ(settings.app("unlisted"), settings.app_defaults);
}

TEST(ConfigFile, AnUnknownKeyGetsItsLineAndTheNearestValidOne) {
  EXPECT_EQ(error_in("vm:\n  gc: serial\n  haep: 1g\n"),
            R"(etc/insula.yaml:3: vm.haep: unknown key; the nearest valid one is "heap")");
  EXPECT_THAT(error_in("DataDir: x"), HasSubstr(R"("data_dir")"));
  EXPECT_THAT(error_in("apps: {a: {limits: {max_heap_size: 1m}}}"), HasSubstr(R"("heap")"));
}

TEST(ConfigFile, ABadValueGetsItsLineAndWhatWasExpected) {
  EXPECT_THAT(error_in("\nvm: {heap: 512}"),
              StartsWith("etc/insula.yaml:2: vm.heap: expected a size of at least 8 MiB"));
  EXPECT_THAT(error_in("vm: {heap: 100g}"), HasSubstr("at most 28 GiB"));
  EXPECT_THAT(error_in("listen: 127.0.0.1:8081"), HasSubstr("different ports"));
  EXPECT_THAT(error_in("vm: {}\n---\nlisen: x"), StartsWith("etc/insula.yaml:2: a second YAML document"));
  EXPECT_THAT(error_in("vm: {gc: serail}"), HasSubstr(R"(the nearest is "serial")"));
  EXPECT_THAT(error_in("listen: 8080"), HasSubstr("a host and a port"));
  EXPECT_THAT(error_in("http: {idle_time: 30}"), HasSubstr("such as 30s"));
  EXPECT_THAT(error_in("http: {max_headers: -1}"), HasSubstr("a whole number"));
  EXPECT_THAT(error_in("app_defaults: {limits: {cpu: nan}}"), HasSubstr("a number above 0"));
  EXPECT_THAT(error_in("apps: {a: {users: {ann: {digest_hash: secret}}}}"), HasSubstr("sha256sum"));
  EXPECT_THAT(error_in("admin: 127.0.0.1:1"), HasSubstr("expected keys with values"));
  EXPECT_THAT(error_in("apps: {/shop: {}}"), HasSubstr("not a valid app name"));
  EXPECT_THAT(error_in("data_dir: a\ndata_dir: b"), HasSubstr(":2: data_dir: this key is given twice"));
  EXPECT_THAT(error_in("vm:\n  heap: 1g\n gc: ]"), StartsWith("etc/insula.yaml:3: not valid YAML"));
  EXPECT_THAT(error_in("vm:\n\theap: 1g\n\tgc: g1"), HasSubstr("Replace tabs"));
  EXPECT_THAT(error_in(std::string(100'000, '[')), HasSubstr("not valid YAML"));
}

TEST(ConfigFile, AFileThatCannotBeReadIsNamed) {
  for (const char* file : {"/no/such.yaml", "/", "/dev/zero"}) {
    EXPECT_THAT([&] { read_configuration(file); }, testing::ThrowsMessage<ConfigError>(StartsWith(file)));
  }
}

TEST(ConfigFile, ReadsAFileAsWindowsSavesIt) {
  std::string utf8 = "\xEF\xBB\xBF";
  std::string utf16 = "\xFF\xFE";
  for (const char c : every_kind_of_key) {
    for (const char saved : c == '\n' ? std::string{"\r\n"} : std::string{c}) {
      utf8 += saved;
      utf16 += {saved, '\0'};
    }
  }
  EXPECT_EQ(parse(utf8).settings, parse(every_kind_of_key).settings);
  EXPECT_EQ(parse(utf16).settings, parse(every_kind_of_key).settings);
  EXPECT_EQ(parse("# old line ends\rvm:\r  heap: 1g\r").settings.vm.heap, gib(1));
}

TEST(ConfigFile, AnyDamageIsAcceptedOrExplainedInOneLine) {
  std::mt19937 random{1};
  for (int round = 0; round < 500; ++round) {
    std::string text = every_kind_of_key;
    for (int edit = 0; edit < 3; ++edit) text[random() % text.size()] = "\n\t {}[]:,&*-\"#x0"[random() % 16];
    EXPECT_THAT(error_in(text), testing::MatchesRegex("accepted|etc/insula.yaml:[0-9]+: [^\n]+")) << text;
  }
}

TEST(Quantities, TakeTheUsualSpellings) {
  EXPECT_EQ(parse_bytes("1.5 GiB"), mib(1536));
  EXPECT_EQ(parse_bytes("256M"), mib(256));
  EXPECT_EQ(parse_duration("250ms"), 250ms);
  EXPECT_EQ(parse_duration("1.5h"), 90min);
  for (const char* bad : {"", "m", "-1m", "1e9g", "99999999999g", "infm", "1,5g"}) {
    EXPECT_FALSE(parse_bytes(bad)) << bad;
    EXPECT_FALSE(parse_duration(bad)) << bad;
  }
  for (const char* bad : {"", ":80", "a:", "a:65536", "::1:80", "http://a:80"}) {
    EXPECT_FALSE(parse_listen_address(bad)) << bad;
  }
}

}  // namespace
}  // namespace insula
