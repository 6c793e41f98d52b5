#include "heap/sizing/sizing.h"

#include <gmock/gmock.h>

#include "heap/sizing/pause_model.h"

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
  EXPECT_TRUE(sizing.is_old_collection_due({.old = 50 * MiB}));
  sizing.adapt_to_live(100 * MiB);
  EXPECT_FALSE(sizing.is_old_collection_due({.old = 190 * MiB}));
  EXPECT_TRUE(sizing.is_old_collection_due({.old = 400 * MiB}));
  sizing.adapt_to_live(1500 * MiB);
  EXPECT_FALSE(sizing.is_old_collection_due({.old = 1510 * MiB}));
  EXPECT_TRUE(sizing.is_old_collection_due({.old = 1530 * MiB}));
}

TEST(Sizing, TheTenuringThresholdFallsToTheAgeThatHalfFillsTheSurvivorSpace) {
  Sizing sizing{one_and_a_half_gib};
  const std::size_t fifth = sizing.tenuring().survivor_capacity / 5;
  sizing.adapt_tenuring({0, fifth, fifth, fifth, fifth});
  EXPECT_EQ(sizing.tenuring().threshold, 3U);
  sizing.adapt_tenuring({0, fifth});
  EXPECT_EQ(sizing.tenuring().threshold, Mark::max_age);
}

TEST(Sizing, ParallelGrowsBothGenerationsUntilItMeetsItsThroughputGoal) {
  Sizing sizing{{.collector = CollectorKind::parallel, .maximum_size = 3 * GiB, .time_ratio = 19}};
  EXPECT_EQ(eden_after(sizing, 20, 0.04), 4 * MiB);
  EXPECT_GT(eden_after(sizing, 40, 0.06), 512 * MiB);
  eden_after(sizing, 40, 0);
  sizing.adapt_old_growth(0.5);
  sizing.adapt_to_live(100 * MiB);
  EXPECT_FALSE(sizing.is_old_collection_due({.old = 290 * MiB}));
}

TEST(Sizing, MarkingStartsAt45PercentUnlessThatWouldBeAlwaysOrTooLate) {
  Sizing sizing{{.collector = CollectorKind::g1, .initial_size = 1000 * MiB, .maximum_size = 1000 * MiB}};
  EXPECT_FALSE(sizing.is_old_collection_due({.old = 440 * MiB}));
  EXPECT_TRUE(sizing.is_old_collection_due({.old = 400 * MiB, .waste = 60 * MiB}));
  sizing.adapt_to_live(500 * MiB);
  EXPECT_FALSE(sizing.is_old_collection_due({.old = 690 * MiB}));
  sizing.note_growth_during_marking({}, {.old = 200 * MiB});
  sizing.adapt_to_live(500 * MiB);
  EXPECT_TRUE(sizing.is_old_collection_due({.old = 640 * MiB}));
}

TEST(PauseModel, SizesEdenAndTheOldWorkToFitTheGoal) {
  using namespace std::chrono_literals;
  PauseModel model{{.collector = CollectorKind::g1, .pause_goal = 20ms}};
  for (int i = 0; i < 50; ++i) model.learn(11ms, {.time = 10ms, .total = 5 * MiB}, 100 * MiB);
  EXPECT_NEAR(model.eden_limit(false), 150 * MiB, 40 * MiB);
  EXPECT_NEAR(2 * model.eden_limit(true), model.eden_limit(false), 2);
  EXPECT_NEAR(20 * model.old_work_limit(model.eden_limit(true)), model.eden_limit(true), 20 * KiB);

  const std::size_t before = model.eden_limit(false);
  model.learn(41ms, {.time = 40ms, .total = 20 * MiB}, 100 * MiB);
  EXPECT_LT(model.eden_limit(false), before / 3);
  EXPECT_EQ(PauseModel{{.collector = CollectorKind::parallel}}.eden_limit(false), SIZE_MAX);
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
