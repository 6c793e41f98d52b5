#include "deploy/bundle_store.h"

#include "bundles.h"

namespace insula {
namespace {

class Store : public testing::Test {
 protected:
  static void commit(BundleStore& store, const std::string& name, std::uint64_t number) {
    const std::filesystem::path upload = store.scratch_path("upload");
    std::ofstream{upload} << name << number;
    store.commit(name, number, upload, 2);
  }

  std::vector<std::string> contents_after_reopening() const {
    std::vector<std::string> contents;
    for (const StoredApp& app : BundleStore{root_}.list()) contents.push_back(contents_of(app.bundles.back().file));
    return contents;
  }

  void expect_refusal(const std::string& cause) const {
    EXPECT_THAT([&] { BundleStore{root_}.list(); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(cause)));
  }

  void put(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root_ / file).parent_path());
    std::ofstream{root_ / file} << text;
  }

  const ScratchPath folder_ = temporary_folder();
  const std::filesystem::path root_ = folder_.path() / "data";
};

TEST_F(Store, KeepsTheLastVersionsOfEachApp) {
  {
    BundleStore store{root_};
    for (const int number : {7, 8, 9, 10}) commit(store, "a", number);
    commit(store, "b", 1);
    commit(store, "gone", 1);
    store.remove("gone");
  }
  EXPECT_THAT(contents_after_reopening(), testing::ElementsAre("a10", "b1"));
  EXPECT_TRUE(std::filesystem::exists(root_ / "apps/a/8.bundle"));
  EXPECT_FALSE(std::filesystem::exists(root_ / "apps/a/7.bundle"));
}

TEST_F(Store, ReadsFormatOneAsAnyCrashLeavesIt) {
  put("format", "1\n");
  put("apps/a/9.bundle", "old");
  put("apps/a/10.bundle", "new");
  put("apps/a/11.other", "a later release's");
  put("work/upload-1", "half");
  std::filesystem::create_directory(root_ / "apps/never-committed");
  EXPECT_THAT(contents_after_reopening(), testing::ElementsAre("new"));
  EXPECT_TRUE(std::filesystem::is_empty(root_ / "work"));
}

TEST_F(Store, WhatEarlierRunsLeftIsRemovedWithoutFollowingLinks) {
  put("format", "1\n");
  put("kept/file", "kept");
  put("discarded/1/shop-1/app/index.html", "from a run that ended before it had removed this");
  put("work/shop-1/app/index.html", "from the last run");
  std::filesystem::create_directory_symlink(root_ / "kept", root_ / "work/shop-1/link");
  const BundleStore store{root_};
  EXPECT_TRUE(std::filesystem::is_empty(root_ / "work"));
  while (std::filesystem::exists(root_ / "discarded")) std::this_thread::yield();
  EXPECT_EQ(contents_of(root_ / "kept/file"), "kept");
}

TEST_F(Store, ASecondDaemonIsRefusedAndDisturbsNothing) {
  const BundleStore first{root_};
  put("work/upload-1", "in progress");
  expect_refusal("in use by another Insula");
  EXPECT_EQ(contents_of(root_ / "work/upload-1"), "in progress");
}

TEST_F(Store, ALaterFormatIsRefused) {
  put("format", "2\n");
  expect_refusal(R"(has format "2")");
}

TEST_F(Store, SomebodyElsesFolderIsLeftAlone) {
  put("work/thesis.txt", "years");
  expect_refusal("not Insula's");
  EXPECT_EQ(contents_of(root_ / "work/thesis.txt"), "years");
}

}  // namespace
}  // namespace insula
