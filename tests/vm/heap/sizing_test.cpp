#include "heap/sizing.h"

#include <gmock/gmock.h>

namespace insula::vm {
namespace {

constexpr HeapOptions one_and_a_half_gib{.maximum_size = 1536 * MiB};

std::size_t eden_after(Sizing& sizing, int collections, double time_share) {
  for (int i = 0; i < collections; ++i) sizing.adapt_eden(time_share);
  return sizing.eden_capacity({});
}

TEST(Sizing, EdenStartsSmallGrowsWhileCollectingCostsTimeAndShrinksWhenIdle) {
  Sizing sizing{one_and_a_half_gib};
  EXPECT_EQ(eden_after(sizing, 20, 0.001), 4 * MiB);
  EXPECT_GE(eden_after(sizing, 5, 0.3), 128 * MiB);
  EXPECT_NEAR(eden_after(sizing, 20, 0.3), 0.8 * 512 * MiB, KiB);
  EXPECT_EQ(eden_after(sizing, 40, 0), 4 * MiB);
}

TEST(Sizing, FlagsSetEdensBounds) {
  Sizing initial{{.initial_size = 300 * MiB, .maximum_size = GiB}};
  EXPECT_EQ(eden_after(initial, 40, 0), 80 * MiB);
  Sizing young{{.maximum_size = GiB, .young_size = 40 * MiB, .survivor_ratio = 2}};
  EXPECT_EQ(eden_after(young, 40, 1), 20 * MiB);
  Sizing ratio{{.maximum_size = 1000 * MiB, .new_ratio = 9}};
  EXPECT_EQ(eden_after(ratio, 40, 1), 80 * MiB);
}

TEST(Sizing, EdenYieldsToLiveData) {
  const Sizing sizing{{.initial_size = 300 * MiB, .maximum_size = 300 * MiB}};
  EXPECT_LE(sizing.eden_capacity({.old = 290 * MiB}), 10 * MiB);
}

TEST(Sizing, TheOldLimitFollowsTheLiveData) {
  Sizing sizing{one_and_a_half_gib};
  EXPECT_TRUE(sizing.is_full_collection_due({.old = 50 * MiB}));
  sizing.adapt_to_full({.old = 100 * MiB}, true);
  EXPECT_FALSE(sizing.is_full_collection_due({.old = 190 * MiB}));
  EXPECT_TRUE(sizing.is_full_collection_due({.old = 400 * MiB}));
  sizing.adapt_to_full({.old = 1500 * MiB}, true);
  EXPECT_FALSE(sizing.is_full_collection_due({.old = 1510 * MiB}));
  EXPECT_TRUE(sizing.is_full_collection_due({.old = 1530 * MiB}));
}

TEST(Sizing, TheTenuringThresholdFallsToTheAgeThatHalfFillsTheSurvivorSpace) {
  Sizing sizing{one_and_a_half_gib};
  const std::size_t fifth = sizing.tenuring().survivor_capacity / 5;
  sizing.adapt_tenuring({0, fifth, fifth, fifth, fifth});
  EXPECT_EQ(sizing.tenuring().threshold, 3U);
  sizing.adapt_tenuring({0, fifth});
  EXPECT_EQ(sizing.tenuring().threshold, Mark::max_age);
}

TEST(Sizing, ContradictoryOptionsAreRefusedByName) {
  const auto refuses = [](const HeapOptions& options, const char* flag) {
    EXPECT_THAT([&] { Sizing{options}; }, testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(flag)));
  };
  refuses({.maximum_size = KiB}, "-Xmx");
  refuses({.maximum_size = 40 * GiB}, "-Xmx");
  refuses({.initial_size = 2 * GiB, .maximum_size = GiB}, "-Xms");
  refuses({.maximum_size = GiB, .young_size = GiB}, "-Xmn");
  refuses({.maximum_size = GiB, .new_ratio = 0}, "NewRatio");
  refuses({.maximum_size = GiB, .survivor_ratio = 0}, "SurvivorRatio");
  refuses({.maximum_size = GiB, .max_tenuring_threshold = 16}, "MaxTenuringThreshold");
}

}  // namespace
}  // namespace insula::vm
