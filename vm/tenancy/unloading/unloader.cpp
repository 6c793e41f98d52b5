#include "tenancy/unloading/unloader.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "jdk/java_threads.h"
#include "runtime/collection.h"
#include "tenancy/jdk/registries.h"
#include "tenancy/jdk/scoped_statics.h"
#include "tenancy/limits/descriptors.h"
#include "tenancy/stopping/position.h"
#include "tenancy/stopping/stops.h"
#include "tenancy/supervision.h"
#include "tenancy/unloading/harmless_edges.h"
#include "tenancy/unloading/hollowing.h"
#include "tenancy/unloading/leak_path.h"

namespace insula::vm {
namespace {

using namespace std::chrono_literals;

struct UnloadAttempt {
  Clock::duration delay;
  Cut cut;
  bool hollows;
};

// The first attempts spare the neighbours' soft references, and stop nobody for a full collection. The waits let
// finalizers and cleaners drop what the attempt before has found. The later ones are for an app that a thread was in.
constexpr UnloadAttempt unload_attempts[] = {{50ms, Cut::for_retired, false}, {300ms, Cut::all, false},
                                             {1s, Cut::for_retired, true},    {3s, Cut::for_retired, true},
                                             {30s, Cut::for_retired, true},   {10min, Cut::for_retired, true}};
constexpr std::size_t hurried_attempts = 3;
constexpr auto wait_when_hurried = 50ms;

// After the last attempt more pauses would only hurt, and the app goes when some other collection frees it.
constexpr auto time_between_looks = 1s;
constexpr std::size_t most_leaks_kept = 100;
constexpr std::string_view unloading = "Unloading an App";

}  // namespace

void Unloader::retire(std::shared_ptr<App> app, std::function<void()> on_unloaded) {
  if (!app->is_stopped()) app->stopped_at = Clock::now();
  app->retired = true;
  if (vm_.compiler != nullptr) vm_.compiler->on_tenant_retired();
  const std::lock_guard lock{mutex_};
  retired_.push_back({std::move(app), std::move(on_unloaded), 0, deadline_after(unload_attempts[0].delay)});
  has_retired_.notify_one();
  if (!std::exchange(has_thread_, true)) std::thread{&Unloader::run, this}.detach();
}

void Unloader::run() {
  name_native_thread("unloader");
  std::unique_lock lock{mutex_};
  while (!retired_.empty()) {
    const Deadline next = std::ranges::min(retired_, {}, &Retired::due).due;
    has_retired_.wait_until(lock, std::min(next, deadline_after(time_between_looks)));
    const auto has_work = [](const Retired& one) { return one.due <= Clock::now() || one.app->arenas == 0; };
    if (std::ranges::none_of(retired_, has_work)) continue;
    lock.unlock();
    const bool has_run = run_attached(vm_, "Insula unloader", [&](Thread& self) {
      const auto turn = take_turn(self);
      release_unloaded(self);
      if (const Batch batch = due_by(Clock::now()); !batch.empty()) attempt(self, batch, false);
    });
    if (!has_run) std::this_thread::sleep_for(time_between_looks);
    lock.lock();
  }
  has_thread_ = false;
}

void Unloader::hurry(Thread& self) {
  const Shelter shelter{self};
  const auto turn = take_turn(self);
  Batch batch = due_by(never);
  if (batch.empty()) return collect(self, {.scope = Scope::full, .cause = "Requested"});
  for (std::size_t round = 0; round < hurried_attempts && !batch.empty(); ++round, batch = due_by(never)) {
    if (round != 0) nap_until(self, deadline_after(wait_when_hurried), [] { return false; });
    attempt(self, batch, true);
    if (round != 0 && std::ranges::all_of(due_by(never), &Retired::is_reported)) break;
  }
}

std::unique_lock<std::mutex> Unloader::take_turn(Thread& self) {
  const SafeRegion queueing{self};
  return std::unique_lock{turn_};
}

Unloader::Batch Unloader::due_by(Deadline time) {
  const std::lock_guard lock{mutex_};
  Batch batch;
  for (Retired& one : retired_) {
    if (one.due <= time) batch.push_back(&one);
  }
  return batch;
}

// The apps that are due share the collection.
void Unloader::attempt(Thread& self, const Batch& batch, bool is_hurried) {
  Cut cut = Cut::for_retired;
  Batch to_hollow;
  for (Retired* one : batch) {
    const UnloadAttempt& planned = unload_attempts[std::min(one->attempts, std::size(unload_attempts) - 1)];
    cut = std::max(cut, planned.cut);
    if (planned.hollows) to_hollow.push_back(one);
    const std::lock_guard lock{mutex_};
    one->due =
        ++one->attempts < std::size(unload_attempts) ? deadline_after(unload_attempts[one->attempts].delay) : never;
  }
  cut_loose(self, batch);
  if (!to_hollow.empty()) hollow_out(self, to_hollow);
  is_hurried ? collect(self, {Scope::full, cut, unloading}) : mark_and_unload(self, cut, unloading);
  release_unloaded(self);
}

void Unloader::cut_loose(Thread& self, const Batch& batch) {
  for (const Retired* one : batch) prune_registries(self, *one->app);
  const HandleScope scope{self};
  while_paused(self, [&] {
    for (const Retired* one : batch) {
      App& app = *one->app;
      drop_jdk_state(vm_, app);
      vm_.threads.for_each([&](Thread& thread) {
        if (thread.supervision->owner == &app) return;
        if (payer_of(thread) == &app) change_payer(thread, thread.supervision->owner);
        if (has_frames_of(thread, app)) thread.supervision->evicted_from = &app;
      });
    }
    cut_harmless_edges(self);
  });
  governor_.look_again();
}

void Unloader::hollow_out(Thread& self, const Batch& batch) {
  for (const Retired* one : batch) prepare_for_hollowing(self, *one->app);
  std::vector<std::pair<const App*, Leak>> found;
  collect_fully_then(self, Cut::for_retired, unloading, [&](Roots& roots) {
    for (Retired* one : batch) {
      if (one->app->arenas == 0 || one->is_reported) continue;
      const std::optional<Leak> leak = find_leak(self, *one->app);
      one->is_reported = leak.has_value();
      if (leak) found.emplace_back(one->app.get(), *leak);
    }
    for (const Retired* one : batch) {
      if (one->app->arenas != 0) hollow(self, *one->app);
    }
    // A hollowed class's mirror no longer keeps it, so it must be gone before anybody can take hold of it that way.
    vm_.heap.collect({Scope::full, Cut::for_retired, unloading}, roots);
  });
  for (auto& [app, leak] : found) report(*app, std::move(leak));
}

void Unloader::report(const App& app, Leak leak) {
  app.notice(fmt::format("did not unload by itself, and held {}. The path to it is:\n{}\n{}", describe_size(leak.bytes),
                         fmt::join(leak.path, "\n-> "), leak.remedy));
  const std::lock_guard lock{mutex_};
  leaks_.emplace_back(app.id, std::move(leak));
  if (leaks_.size() > most_leaks_kept) leaks_.pop_front();
}

// What outlives an app, threads, files and objects alike, passes to the system.
void Unloader::release_unloaded(Thread& self) {
  const auto is_unloaded = [](const Retired* one) { return one->app->arenas == 0; };
  const Batch all = due_by(never);
  if (std::ranges::none_of(all, is_unloaded)) return;
  Batch unloaded;
  std::ranges::copy_if(all, std::back_inserter(unloaded), is_unloaded);
  for (const Retired* one : unloaded) {
    if (one->attempts == 0) prune_registries(self, *one->app);
  }

  while_paused(self, [&] {
    std::erase_if(unloaded, std::not_fn(is_unloaded));
    for (const Retired* one : unloaded) {
      App& app = *one->app;
      vm_.threads.for_each([&](Thread& thread) {
        Supervision& supervision = *thread.supervision;
        if (supervision.owner == &app) change_owner(thread, nullptr);
        if (payer_of(thread) == &app) change_payer(thread, supervision.owner);
        if (supervision.evicted_from == &app) end_eviction(thread);
      });
      drop_jdk_state(vm_, app);
      vm_.heap.disown(app);
      app.is_released = true;
    }
  });

  const SafeRegion calling_the_host{self};
  for (Retired* one : unloaded) {
    release_descriptors(*one->app);
    apps_.remove(one->app->id);
    one->on_unloaded();
    const std::lock_guard lock{mutex_};
    for (auto& [id, leak] : leaks_) leak.is_reclaimed |= id == one->app->id;
    retired_.remove_if([&](const Retired& other) { return &other == one; });
  }
}

std::vector<Leak> Unloader::leaks() const {
  const std::lock_guard lock{mutex_};
  std::vector<Leak> all;
  all.reserve(leaks_.size());
  for (const auto& [id, leak] : leaks_) all.push_back(leak);
  return all;
}

}  // namespace insula::vm
