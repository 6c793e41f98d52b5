#include "server/worker_pool.h"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <latch>
#include <thread>

#include "server/http/event_loop.h"

namespace insula {
namespace {

class Workers : public testing::Test {
 protected:
  void make_pool(WorkerSettings settings) {
    pool_.emplace(
        settings,
        [this](const std::function<void()>& work) {
          ++entered_;
          work();
          ++left_;
        },
        &loop_);
  }

  void TearDown() override {
    gate_.count_down();
    pool_->close();
    EXPECT_TRUE(pool_->join(std::chrono::steady_clock::now() + std::chrono::minutes{1}));
    EXPECT_EQ(entered_, left_);
    EXPECT_FALSE(pool_->submit([] {}));
  }

  std::atomic<int> entered_ = 0;
  std::atomic<int> left_ = 0;
  std::latch gate_{1};
  EventLoop loop_{1};
  std::optional<WorkerPool> pool_;
};

TEST_F(Workers, GrowOnDemandAndShrinkToNone) {
  make_pool({.max = 4, .idle_time = Duration{1}});
  EXPECT_EQ(pool_->threads(), 0);
  std::latch all_at_once{4};
  for (int i = 0; i < 4; ++i) ASSERT_TRUE(pool_->try_submit([&] { all_at_once.arrive_and_wait(); }));
  all_at_once.wait();
  while (pool_->threads() > 0) std::this_thread::sleep_for(Duration{1});
  EXPECT_EQ(left_, 4);
}

TEST_F(Workers, ASteadyTrickleKeepsFewThreads) {
  make_pool({.max = 8, .idle_time = Duration{200}});
  std::latch all_at_once{8};
  for (int i = 0; i < 8; ++i) ASSERT_TRUE(pool_->try_submit([&] { all_at_once.arrive_and_wait(); }));
  all_at_once.wait();
  // Were they woken in turn, none would ever be idle for long enough.
  for (int i = 0; i < 5000 && pool_->threads() > 2; ++i) {
    ASSERT_TRUE(pool_->try_submit([] {}));
    std::this_thread::sleep_for(Duration{2});
  }
  EXPECT_LE(pool_->threads(), 2);
}

TEST_F(Workers, WhenAllAreStuckOnlyUrgentWorkRuns) {
  make_pool({.max = 1, .queue = 2});
  std::latch stuck{1};
  ASSERT_TRUE(pool_->try_submit([&] {
    stuck.count_down();
    gate_.wait();
  }));
  stuck.wait();
  EXPECT_TRUE(pool_->try_submit([] {}));
  EXPECT_TRUE(pool_->try_submit([] {}));
  EXPECT_FALSE(pool_->try_submit([] {}));
  EXPECT_TRUE(pool_->submit([] {}));

  const auto ran = std::make_shared<std::promise<void>>();
  EXPECT_TRUE(pool_->submit_urgent([ran] { ran->set_value(); }));
  ran->get_future().wait();
  pool_->close();
  EXPECT_FALSE(pool_->join(std::chrono::steady_clock::now()));
}

// As with a connection, each task leads to a callback of the loop, which submits the next.
TEST_F(Workers, AtABriskPaceOneFetchesItsOwnTasksAndHoldsUpNobodyWhenItBlocks) {
  make_pool({.max = 8});
  std::latch is_stuck{1};
  std::atomic<int> requests = 0;
  std::function<void()> next_request = [&] {
    if (++requests % 100 == 0) {  // sets the pace, however slow the machine
      for (int i = 0; i < 200; ++i) pool_->submit([] {});
    }
    pool_->submit([&, submitter = std::this_thread::get_id()] {
      if (submitter != std::this_thread::get_id()) return loop_.post(next_request);
      is_stuck.count_down();
      gate_.wait();
    });
  };
  loop_.post(next_request);
  is_stuck.wait();

  const auto ran = std::make_shared<std::promise<void>>();
  loop_.post([this, ran] { pool_->submit([ran] { ran->set_value(); }); });
  ran->get_future().wait();
}

}  // namespace
}  // namespace insula
