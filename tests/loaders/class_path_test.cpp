#include "loaders/class_path.h"

#include <atomic>
#include <random>
#include <thread>

#include "bundles.h"

namespace insula::loaders {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Sources : public testing::Test {
 protected:
  std::filesystem::path save(const std::string& name, const std::string& bytes) {
    const std::filesystem::path file = folder_.path() / name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << bytes;
    return file;
  }

  std::shared_ptr<const Source> jar(const Entries& entries) {
    return open_jar(save("a.jar", zip_of(entries)), "a.jar");
  }

  static Entries releases(const std::string& manifest) {
    return {{"META-INF/MANIFEST.MF", manifest},   {"a.txt", "base"},
            {"META-INF/versions/17/a.txt", "17"}, {"META-INF/versions/9/a.txt", "9"},
            {"META-INF/versions/21/a.txt", "21"}, {"META-INF/versions/11/only.txt", "11"}};
  }

  ScratchPath folder_ = temporary_folder();
};

TEST_F(Sources, AJarResolvesFilesAndFolders) {
  const auto source = jar({{"a/", ""}, {"a/é b.txt", "text"}, {"empty", ""}});
  EXPECT_EQ(source->read("a/é b.txt"), "text");
  EXPECT_EQ(source->read("empty"), "");
  EXPECT_EQ(source->resolve("a"), "a/");
  EXPECT_EQ(source->read("a"), std::nullopt);
  EXPECT_EQ(source->resolve("A/é b.txt"), std::nullopt);
  EXPECT_THAT(source->names(), ElementsAre("a/é b.txt", "empty"));
}

TEST_F(Sources, AMultiReleaseJarGivesTheNewestVersionThatTheVmRuns) {
  const auto source = jar(releases("Manifest-Version: 1.0\r\nmulti-release: TRUE\r\n"));
  EXPECT_EQ(source->read("a.txt"), "17");
  EXPECT_EQ(source->read("only.txt"), "11");
  EXPECT_THAT(source->names(), testing::Contains("only.txt"));
}

TEST_F(Sources, VersionsCountOnlyIfTheMainSectionSaysSo) {
  const auto source = jar(releases("Manifest-Version: 1.0\n\nName: a.txt\nMulti-Release: true\n"));
  EXPECT_EQ(source->read("a.txt"), "base");
  EXPECT_EQ(source->read("only.txt"), std::nullopt);
}

TEST_F(Sources, WhatIsNoJarIsRefusedByName) {
  EXPECT_THAT([&] { open_jar(save("b.jar", "<html>Not Found</html>"), "WEB-INF/lib/b.jar"); },
              ThrowsMessage<SourceError>(HasSubstr("WEB-INF/lib/b.jar")));
}

TEST_F(Sources, AnEntryPastTheLimitIsRefusedWithoutBeingRead) {
  std::filesystem::resize_file(save("classes/huge", ""), max_entry_bytes + 1);
  EXPECT_THAT([&] { open_folder(folder_.path() / "classes", "classes")->read("huge"); },
              ThrowsMessage<SourceError>(HasSubstr("huge in classes is larger")));
}

TEST_F(Sources, ADamagedJarNeverGivesWrongBytes) {
  std::string text;
  for (int i = 0; i < 200; ++i) text += std::to_string(i * i);
  const std::string intact = zip_of({{"a.txt", text}});
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string damaged = intact;
    damaged[random() % damaged.size()] ^= static_cast<char>(1 << random() % 8);
    try {
      EXPECT_EQ(open_jar(save("damaged.jar", damaged), "damaged.jar")->read("a.txt").value_or(text), text);
    } catch (const SourceError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST_F(Sources, ThreadsReadOneJarAtOnce) {
  Entries entries;
  for (int i = 0; i < 200; ++i) entries.emplace_back(std::to_string(i), std::string(1000 + i, static_cast<char>(i)));
  const auto source = jar(entries);
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (const auto& [name, data] : entries) right += source->read(name) == data;
      });
    }
  }
  EXPECT_EQ(right, 800);
}

TEST_F(Sources, AFolderKeepsItsNamesInside) {
  save("secret", "outside");
  save("classes/a/b.txt", "inside");
  const auto source = open_folder(folder_.path() / "classes", "classes");
  EXPECT_EQ(source->read("a/../a/b.txt"), "inside");
  EXPECT_EQ(source->resolve(""), "");
  EXPECT_EQ(source->resolve("a"), "a/");
  for (const std::string& name : {std::string("../secret"), std::string("a/../../secret"), std::string(".."),
                                  (folder_.path() / "secret").string(), std::string("a/b.txt\0x", 9)}) {
    EXPECT_EQ(source->resolve(name), std::nullopt) << name;
  }
}

TEST_F(Sources, AClassPathSearchesItsJarsByName) {
  save("lib/b.JAR", zip_of({{"both", "b"}}));
  save("lib/a.jar", zip_of({{"both", "a"}}));
  save("lib/._a.jar", "attributes");
  save("lib/README", "text");
  ClassPath path;
  path.add(open_folder(folder_.path() / "absent", "absent"));
  path.add_jars(folder_.path() / "lib", "lib");
  ASSERT_EQ(path.sources().size(), 3U);
  EXPECT_EQ(path.sources()[1]->label(), "lib/a.jar");
  EXPECT_EQ(path.find("both"), 1U);
  EXPECT_EQ(path.find("both", 2), 2U);
  EXPECT_EQ(path.find("both", 3), std::nullopt);
}

}  // namespace
}  // namespace insula::loaders
