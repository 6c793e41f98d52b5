#include <gmock/gmock.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "heap/memory/regions.h"
#include "toy_world.h"

namespace insula::vm {
namespace {

// Keeps arrays of `length` bytes until the heap is full, drops them, and returns how much they held.
std::size_t fill_heap(ToyWorld& world, std::size_t length) {
  const Root kept = world.root(world.array(40'000));
  std::size_t count = 0;
  while (Object* array = world.bytes(length)) store(kept.get(), element(count++), array);
  world.verify();
  kept.drop();
  return count * length;
}

bool is_resident(const void* address) {
  unsigned char state = 0;
  mincore(reinterpret_cast<void*>(align_down(reinterpret_cast<std::uintptr_t>(address), page_size)), page_size, &state);
  return (state & 1) != 0;
}

bool asks_for_huge_pages() {
  std::ifstream mappings{"/proc/self/smaps"};
  bool is_in_heap = false;
  for (std::string line; std::getline(mappings, line);) {
    is_in_heap |= line.starts_with("41800000-");  // past the part that never does
    if (is_in_heap && line.starts_with("VmFlags:")) return line.find(" hg") != std::string::npos;
  }
  return false;
}

TEST(Allocation, RecycledMemoryIsZeroed) {
  ToyWorld world{{.maximum_size = 16 * MiB}};
  for (int round = 0; round < 60; ++round) {
    for (const std::size_t length : {24, 3000, 40'000, 70'000, 500'000}) {
      const std::span<char> bytes = world.bytes(length + round)->elements<char>();
      ASSERT_EQ(std::string_view(bytes.data(), bytes.size()).find_first_not_of('\0'), std::string_view::npos);
      std::memset(bytes.data(), 'x', bytes.size());
    }
    if (round % 16 == 15) world.collect(Scope::full);
  }
  EXPECT_GT(world.collections(Scope::young), 3U);
}

TEST(Allocation, LiveDataOfAnySizeFillsNearlyAllOfTheMaximum) {
  ToyWorld world{{.maximum_size = 32 * MiB}};
  for (const std::size_t length : {1000, 44'000, 66'000, 1'000'000, 1000}) {
    const std::uint64_t before = world.heap.collection_count();
    EXPECT_THAT(fill_heap(world, length), testing::AllOf(testing::Gt(30 * MiB), testing::Le(32 * MiB))) << length;
    EXPECT_LT(world.heap.collection_count() - before, 25U) << length;
  }
}

TEST(Allocation, AFullHeapStillHasRoomToHandleTheError) {
  ToyWorld world{{.maximum_size = 8 * MiB}};
  const Root kept = world.root(world.array(10'000));
  for (int i = 0; Object* array = world.bytes(1000); ++i) store(kept.get(), element(i), array);
  EXPECT_NE(world.bytes(1000), nullptr);
}

TEST(Allocation, MoreThanTheMaximumIsRefusedWithoutACollection) {
  ToyWorld world;
  EXPECT_EQ(world.bytes(64 * MiB), nullptr);
  EXPECT_EQ(world.heap.collection_count(), 0U);
}

TEST(Allocation, ScatteredSurvivorsDoNotBlockAHugeArray) {
  ToyWorld world;
  const Root pieces = world.root(world.array(400));
  for (int i = 0; i < 400; ++i) {
    Object* piece = world.bytes(i % 2 == 0 ? 140'000 : 60'000);
    store(pieces.get(), element(i), piece);
  }
  world.collect(Scope::full);
  for (int i = 0; i < 400; ++i) {
    if (i % 16 > 1) store(pieces.get(), element(i), nullptr);
  }
  EXPECT_NE(world.bytes(56 * MiB), nullptr);
}

TEST(Allocation, ShortLivedHumongousObjectsNeedNoFullCollection) {
  ToyWorld world;
  for (int i = 0; i < 100; ++i) ASSERT_NE(world.bytes(3 * MiB), nullptr);
  EXPECT_EQ(world.collections(Scope::full), 0U);
}

TEST(Allocation, OldGarbageIsCollectedLongBeforeTheMaximum) {
  ToyWorld world{{.maximum_size = 4 * GiB, .young_size = 5 * MiB}};
  const Root latest = world.root(nullptr);
  for (int i = 0; i < 100; ++i) {
    latest.set(world.bytes(3 * MiB));
    ASSERT_LT(world.heap.statistics().total.used, static_cast<std::int64_t>(48 * MiB));
  }
}

TEST(Allocation, AFullCollectionReturnsFreedMemoryToTheSystem) {
  ToyWorld world;
  const std::span<char> bytes = world.bytes(2 * MiB)->elements<char>();
  std::memset(bytes.data(), 'x', bytes.size());
  world.collect(Scope::young);
  EXPECT_TRUE(is_resident(&bytes[MiB]));
  world.collect(Scope::full);
  EXPECT_FALSE(is_resident(&bytes[MiB]));
}

TEST(Allocation, HugePagesDoNotTakeBackWhatWasReturned) {
  ToyWorld world{{.maximum_size = 64 * MiB}};
  if (!asks_for_huge_pages()) GTEST_SKIP() << "the kernel has none";
  world.collect(Scope::full);
  EXPECT_FALSE(asks_for_huge_pages());
  while (world.collections(Scope::young) == 0) world.bytes(10'000);
  EXPECT_TRUE(asks_for_huge_pages());
}

TEST(Allocation, ThreadsGetDisjointMemory) {
  ToyWorld world{{.initial_size = 64 * MiB, .maximum_size = 64 * MiB}};
  const Shape& shape = world.shape(Shape::Layout::instance);
  constexpr int each = 50'000;
  const auto allocate = [&](Tenant& tenant) {
    AllocationBuffer buffer;
    for (int i = 0; i < each; ++i) {
      void* memory = buffer.try_allocate(toy::size);
      ++value_of(
          Object::create(memory != nullptr ? memory : world.heap.try_allocate(buffer, tenant, toy::size), shape));
    }
    world.heap.retire(buffer);
  };
  {
    std::vector<std::jthread> threads;
    for (Tenant* tenant : {&world.shop, &world.shop, &world.blog, &world.blog}) {
      threads.emplace_back(allocate, std::ref(*tenant));
    }
  }
  int made_once = 0;
  world.heap.for_each_object([&](Object* object) { made_once += value_of(object) == 1 ? 1 : 0; });
  EXPECT_EQ(made_once, 4 * each);
  EXPECT_EQ(world.shop.allocated_bytes, 2 * each * toy::size);
  world.verify();
}

TEST(Statistics, NameThePoolsAndCollectorsAndFollowAnObject) {
  ToyWorld world{{.maximum_size = 64 * MiB, .max_tenuring_threshold = 1}};
  world.root(world.node(1));
  world.verify();
  EXPECT_EQ(world.used("Eden Space"), toy::size);
  world.collect(Scope::young);
  EXPECT_EQ(world.used("Eden Space"), 0);
  EXPECT_EQ(world.used("Survivor Space"), toy::size);
  world.collect(Scope::young);
  EXPECT_EQ(world.used("Tenured Gen"), toy::size);

  const HeapStatistics statistics = world.heap.statistics();
  EXPECT_EQ(statistics.total.used, toy::size);
  EXPECT_EQ(statistics.total.max, static_cast<std::int64_t>(64 * MiB));
  EXPECT_EQ(statistics.collectors.at(0).name, "Copy");
  EXPECT_EQ(statistics.collectors.at(0).collections, 2U);
  EXPECT_EQ(statistics.collectors.at(1).name, "MarkSweepCompact");
  for (const MemoryPool& pool : statistics.pools) {
    EXPECT_EQ(pool.allocated_bytes, toy::size) << pool.name;
    EXPECT_LE(pool.usage.used, pool.usage.committed) << pool.name;
    EXPECT_LE(pool.usage.committed, pool.usage.max) << pool.name;
  }
}

TEST(Statistics, VerboseGivesCauseSizesAndPhases) {
  ToyWorld world{{.maximum_size = 64 * MiB, .verbose = true}};
  world.bytes(100 * KiB);
  testing::internal::CaptureStdout();
  world.collect(Scope::full);
  EXPECT_THAT(testing::internal::GetCapturedStdout(),
              testing::ContainsRegex(R"(GC\(0\) Pause Full \(test\) 100K->0K.* mark [0-9.]+, references)"));
}

}  // namespace
}  // namespace insula::vm
