#include <gtest/gtest.h>

#include "config/app_name.h"
#include "config/network.h"

namespace insula {
namespace {

TEST(AppName, SpellsAPathAndAParallelVersion) {
  for (const auto& [name, path, version] : {std::tuple{"shop", "/shop", ""},
                                            {"ROOT", "", ""},
                                            {"ROOT##7", "", "7"},
                                            {"a#b", "/a/b", ""},
                                            {"a#b##1.2", "/a/b", "1.2"}}) {
    EXPECT_TRUE(is_valid_app_name(name)) << name;
    EXPECT_EQ(context_path_of(name), path);
    EXPECT_EQ(parallel_version_of(name), version);
    EXPECT_EQ(app_name_for(path, version), name);
  }
}

TEST(AppName, NeverSpellsAnEmptyOrHiddenSegment) {
  for (const char* name : {"", ".a", "#a", "a#", "a##", "a#..", "a#..#b", "a###b", "a##1#2", "a/b", "a b"}) {
    EXPECT_FALSE(is_valid_app_name(name)) << name;
  }
}

TEST(Network, HoldsTheAddressesUnderItsPrefix) {
  const auto within = [](const char* ip, const char* network) { return is_within(ip, *parse_network(network)); };
  EXPECT_TRUE(within("172.31.0.1", "172.16.0.0/12"));
  EXPECT_FALSE(within("172.32.0.1", "172.16.0.0/12"));
  EXPECT_TRUE(within("::ffff:10.0.0.1", "10.0.0.1"));
  EXPECT_FALSE(within("10.0.0.2", "10.0.0.1"));
  EXPECT_TRUE(within("fd12::1", "fd00::/8"));
  EXPECT_FALSE(within("fd12::1", "0.0.0.0/0"));
  EXPECT_FALSE(within("unknown", "::/0"));
  for (const char* text : {"", "10.0.0", "10.0.0.0/33", "10.0.0.0/", "::/129", "proxy"}) {
    EXPECT_FALSE(parse_network(text)) << text;
  }
}

}  // namespace
}  // namespace insula
