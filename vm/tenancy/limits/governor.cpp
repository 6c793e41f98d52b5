#include "tenancy/limits/governor.h"

#include <algorithm>
#include <map>
#include <thread>

#include "jdk/java_threads.h"
#include "tenancy/stopping/position.h"
#include "tenancy/stopping/stops.h"

namespace insula::vm {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration busy_tick = 10ms;      // a stop is under way, or an app uses up its CPU budget
constexpr Clock::duration watchful_tick = 50ms;  // an app has a limit on CPU or request time
constexpr Clock::duration idle_tick = 1s;

// An idle app saves up this much of its share, so that a burst of requests is not slowed.
constexpr auto cpu_savings = 250ms;

// Held threads go on a few at a time, one more for each such part of the budget that has built up. All at once, they
// would crowd the neighbours off the cores until the next tick.
constexpr std::chrono::nanoseconds budget_per_release = 3ms;

void release_longest_held(const App& app, std::vector<std::pair<Deadline, Thread*>>& held) {
  std::ranges::sort(held);
  const std::int64_t budget = std::max<std::int64_t>(app.cpu_allowed - app.cpu_nanoseconds, 0);
  if (app.limits().cpu != 0) held.resize(std::min<std::size_t>(held.size(), 1 + budget / budget_per_release.count()));
  for (const auto& [since, thread] : held) {
    thread->supervision->held_back_since = never;
    thread->wake();
  }
}

std::int64_t share_of(Clock::duration time, double cores) {
  return static_cast<std::int64_t>(static_cast<double>(std::chrono::nanoseconds{time}.count()) * cores);
}

}  // namespace

void Governor::look_again() {
  const std::lock_guard lock{mutex_};
  has_changed_ = true;
  changed_.notify_one();
  if (!std::exchange(has_thread_, true)) std::thread{&Governor::run, this}.detach();
}

void Governor::run() {
  name_native_thread("governor");
  for (Deadline last = Clock::now();;) {
    const Deadline now = Clock::now();
    Clock::duration tick = refill_cpu_budgets(now - std::exchange(last, now));
    if (nudge_threads()) tick = busy_tick;
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, tick, [&] { return std::exchange(has_changed_, false); });
  }
}

// A token bucket for each app. Returns the time until the next refill.
Clock::duration Governor::refill_cpu_budgets(Clock::duration elapsed) {
  vm_.threads.for_each([](Thread& thread) {
    const std::shared_ptr<App> payer = thread.supervision->payer;
    if (payer && payer->limits().cpu != 0) charge_cpu(thread);
  });
  Clock::duration tick = idle_tick;
  apps_.for_each([&](App& app) {
    const TenantLimits limits = app.limits();
    const std::int64_t used = app.cpu_nanoseconds;
    const std::int64_t most = used + share_of(cpu_savings, limits.cpu);
    app.cpu_allowed = limits.cpu == 0 ? most : std::min(app.cpu_allowed + share_of(elapsed, limits.cpu), most);
    if (limits.cpu != 0 || limits.request_time != 0s)
      tick = std::min(tick, app.cpu_allowed < most ? busy_tick : watchful_tick);

    const bool is_over = used > app.cpu_allowed;
    if (!app.is_throttled.exchange(is_over) && is_over)
      app.hit(Limit::cpu, fmt::format("its threads are held to {} cores", limits.cpu));
  });
  return tick;
}

// True if some thread's stop is due, or one is held back.
bool Governor::nudge_threads() {
  bool is_busy = false;
  std::map<std::shared_ptr<App>, std::vector<std::pair<Deadline, Thread*>>> held;
  vm_.threads.for_each([&](Thread& thread) {
    if (const std::optional<Stop> stop = due_stop(thread)) {
      is_busy = true;
      nudge(thread, *stop);
    }
    const std::shared_ptr<App> payer = thread.supervision->payer;
    if (payer && payer->is_throttled) {
      thread.request_poll();
    } else if (const Deadline since = thread.supervision->held_back_since; since != never) {
      if (!payer) return thread.wake();
      held[payer].emplace_back(since, &thread);
    }
  });
  for (auto& [app, threads] : held) release_longest_held(*app, threads);
  return is_busy || !held.empty();
}

void hold_back_if_throttled(Thread& self) {
  if (payer_of(self) == nullptr || !payer_of(self)->is_throttled || is_sheltered(self)) return;
  const std::shared_ptr<App> app = self.supervision->payer;
  const auto stage = [&] {
    const std::optional<Stop> stop = due_stop(self);
    return stop ? std::optional{stop->stage} : std::nullopt;
  };
  const std::optional<StopStage> stage_before = stage();
  if (stage_before >= StopStage::unwinding) return;
  if (!is_at_code_of(self, *app) && (is_in_delicate_code(self, *app) || holds_foreign_monitor(self, *app))) return;

  std::atomic<Deadline>& since = self.supervision->held_back_since;
  since = Clock::now();
  self.wait_until(never,
                  [&] { return since.load() == never || payer_of(self) != app.get() || stage() != stage_before; });
  since = never;
}

}  // namespace insula::vm
