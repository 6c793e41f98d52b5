#include "deploy/unpack.h"

#include <random>

#include "bundles.h"

namespace insula {
namespace {

class Unpack : public testing::Test {
 protected:
  using enum DeployError::Kind;

  // Returns the files that came out.
  Entries unpack(const std::string& archive) {
    const std::filesystem::path out = folder_.path() / "out";
    std::filesystem::remove_all(out);
    std::ofstream{folder_.path() / "in"} << archive;
    unpack_bundle(folder_.path() / "in", out, limits_, libraries_);
    Entries files;
    for (const auto& file : std::filesystem::recursive_directory_iterator{out}) {
      if (file.is_regular_file()) files.emplace_back(file.path().lexically_relative(out), contents_of(file));
    }
    std::ranges::sort(files);
    return files;
  }

  auto unpacking(const Entries& entries) {
    return [this, entries] { unpack(zip_of(entries)); };
  }

  static std::string class_file(char major) { return std::string{"\xCA\xFE\xBA\xBE\0\0\0", 7} + major; }

  const ScratchPath folder_ = temporary_folder();
  const Entries war_{{"WEB-INF/web.xml", "<web-app/>"}, {"caf\u00e9/index.html", std::string(200'000, 'x')}};
  int scratch_paths_ = 0;
  UnpackedLibraries libraries_{[this] { return folder_.path() / ("library-" + std::to_string(++scratch_paths_)); }};
  BundleLimits limits_;
};

TEST_F(Unpack, AWarComesOutAsItIs) { EXPECT_EQ(unpack(zip_of(war_)), war_); }

TEST_F(Unpack, OtherToolsSpellingsComeOutTheSame) {
  EXPECT_EQ(unpack(zip_of({{"./", ""},
                           {"/", ""},
                           {"web-inf\\web.xml", war_[0].second},
                           {"./" + war_[1].first, war_[1].second},
                           {"__MACOSX/._x", "junk"}})),
            war_);
}

TEST_F(Unpack, APlainJarIsLaidOutAsAWar) {
  EXPECT_EQ(unpack(zip_of({{"a/A.class", "a"}, {"lib/b.jar", "b"}})),
            (Entries{{"WEB-INF/classes/a/A.class", "a"}, {"WEB-INF/lib/b.jar", "b"}}));
  EXPECT_EQ(unpack(zip_of({{"index.html", "i"}})), (Entries{{"index.html", "i"}}));
}

TEST_F(Unpack, ALaunchScriptIsPassedOver) {
  const std::string archive = "#!/bin/bash\nexec java -jar \"$0\"\n" + zip_of(war_);
  EXPECT_EQ(unpack(archive), war_);
  EXPECT_THAT([&] { unpack(archive.substr(0, archive.size() - 9)); }, is_refused(bad_bundle, "truncated"));
}

TEST_F(Unpack, NoEntryLeavesTheBundle) {
  for (const char* name : {"../outside", "a/../../outside", "..\\outside", "/outside", "C:\\outside"}) {
    EXPECT_THAT(unpacking({{name, "x"}}), is_refused(bad_bundle, "outside lies outside the bundle")) << name;
  }
  EXPECT_THAT(unpacking({{"link", ".."}, {"link/outside", "x"}}), is_refused(bad_bundle, "link is a symbolic link"));
  EXPECT_THAT(unpacking({{"../", ""}, {"../outside", "x"}}), is_refused(bad_bundle, "../outside"));
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "outside"));
}

TEST_F(Unpack, NamesWhatIsWrongWithTheLayout) {
  EXPECT_THAT(unpacking({{"a", "x"}, {"a/b", "x"}}), is_refused(bad_bundle, "a/b uses one name for both"));
  EXPECT_THAT(unpacking({{"a/b", "x"}, {"a", "x"}}), is_refused(bad_bundle, "a uses one name for both"));
  EXPECT_THAT(unpacking({{std::string(300, 'n'), "x"}}), is_refused(bad_bundle, "too long a name"));
  EXPECT_THAT(unpacking({{"shop/WEB-INF/web.xml", ""}}), is_refused(bad_bundle, "not at the top"));
  EXPECT_THAT(unpacking({{"BOOT-INF/classes/A.class", ""}}), is_refused(bad_bundle, "Spring Boot JAR"));
}

TEST_F(Unpack, RefusesAClassFromANewerJavaIfItCouldBeLoaded) {
  EXPECT_THAT(unpacking({{"WEB-INF/classes/a/Cart.class", class_file(65)}}),
              is_refused(bad_bundle, "a/Cart.class has class-file version 65 (Java 21)"));
  EXPECT_EQ(unpack(zip_of({{"A.class", class_file(61)}, {"META-INF/versions/21/A.class", class_file(65)}})).size(), 2);
}

TEST_F(Unpack, KeepsToItsLimits) {
  limits_ = {.max_expanded_size = Bytes{10}, .max_entries = 3};
  EXPECT_EQ(unpack(zip_of({{"a", "12345"}, {"b/c", "67890"}})).size(), 2);
  EXPECT_THAT(unpacking({{"a", "12345"}, {"b", "678901"}}), is_refused(too_large, "with b, the bundle expands"));
  EXPECT_THAT(unpacking({{"a", ""}, {"b", ""}, {"c", ""}, {"d", ""}}), is_refused(too_large, "over 3 entries"));
  EXPECT_THAT(unpacking({{"a/b/c/d/e", ""}}), is_refused(too_large, "over 3 entries"));
}

TEST_F(Unpack, AnEntryCannotOutgrowItsDeclaredSize) {
  std::string archive = zip_of({{"bomb", std::string(1 << 20, '0')}});
  constexpr std::size_t size_field = 24;
  archive.replace(archive.find("PK\1\2") + size_field, 4, std::string{"\1\0\0\0", 4});
  EXPECT_THAT([&] { unpack(archive); }, is_refused(bad_bundle, "bomb cannot be unpacked"));
}

TEST_F(Unpack, EveryTruncationIsRefused) {
  const std::string archive = zip_of(war_);
  for (std::size_t size = 0; size < archive.size(); size += 7) {
    EXPECT_THAT([&] { unpack(archive.substr(0, size)); }, is_refused(bad_bundle, "the bundle")) << size;
  }
}

TEST_F(Unpack, DamageNeverChangesContentsSilently) {
  const std::string intact = zip_of(war_);
  std::mt19937 random{1};
  int refusals = 0;
  for (int round = 0; round < 300; ++round) {
    std::string archive = intact;
    archive[random() % archive.size()] = static_cast<char>(random());
    try {
      for (const auto& file : unpack(archive))
        EXPECT_THAT(war_, testing::Contains(testing::Pair(testing::_, file.second)));
    } catch (const DeployError&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 100);
}

TEST_F(Unpack, AJarServesItsResourcesAndKeepsThemOnItsClassPath) {
  EXPECT_EQ(
      unpack(zip_of({{"A.class", ""}, {"META-INF/resources/a.css", "css"}})),
      (Entries{
          {"WEB-INF/classes/A.class", ""}, {"WEB-INF/classes/META-INF/resources/a.css", "css"}, {"a.css", "css"}}));
}

TEST_F(Unpack, EqualJarsAreOneFileUnlessSomebodyWritesToIt) {
  std::map<std::string, std::vector<UnpackedLibraries::Claim>> claims;
  const auto jar_of = [&](const std::string& app, const std::string& contents) {
    std::ofstream{folder_.path() / "in"} << zip_of({{"WEB-INF/lib/a.jar", contents}});
    claims[app] = unpack_bundle(folder_.path() / "in", folder_.path() / app, limits_, libraries_);
    EXPECT_EQ(contents_of(folder_.path() / app / "WEB-INF/lib/a.jar"), contents);
    return folder_.path() / app / "WEB-INF/lib/a.jar";
  };
  const std::filesystem::path first = jar_of("first", "same");
  const std::filesystem::path second = jar_of("second", "same");
  EXPECT_TRUE(equivalent(first, second));
  EXPECT_FALSE(equivalent(first, jar_of("other", "else")));
  remove(first);
  claims.erase("first");
  EXPECT_TRUE(equivalent(second, jar_of("third", "same")));

  permissions(second, std::filesystem::perms::owner_all);
  std::ofstream{second} << "vandalized";
  EXPECT_FALSE(equivalent(second, jar_of("fourth", "same")));

  claims.clear();
  EXPECT_EQ(hard_link_count(folder_.path() / "fourth/WEB-INF/lib/a.jar"), 1);
}

}  // namespace
}  // namespace insula
