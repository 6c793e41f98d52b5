#include "tenancy/limits/memory_quotas.h"

#include "runtime/collection.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "tenancy/stopping/position.h"
#include "tenancy/supervision.h"

namespace insula::vm {
namespace {

using namespace std::chrono_literals;

// After a collection that it has asked for, an app waits so many times its length for the next.
constexpr int rest_after_young = 4;
constexpr int rest_after_marking = 9;

// These are fractions of a limit. Garbage may take the slack, or an app near its limit would do nothing but collect.
constexpr std::uint64_t review_steps = 64;
constexpr std::uint64_t slack_fraction = 16;
constexpr std::uint64_t overdraft_fraction = 5;
constexpr std::uint64_t reserve_fraction = 8;

// What delicate code may take at once as an overdraft, and what an app gets for handling a refusal.
constexpr std::size_t small_amount = 1 * MiB;
// The fair share of Metaspace, if it has no limit, is of this or of the heap's size.
constexpr std::uint64_t least_metaspace_capacity = 1 * GiB;

constexpr auto time_for_cleaners = 200ms;
constexpr auto time_to_give_way = 10s;

std::uint64_t held_by(const App& app, Limit limit) {
  if (limit == Limit::heap) return app.heap_bytes;
  return limit == Limit::metaspace ? app.metaspace_bytes.load() : std::max<std::int64_t>(app.direct_bytes, 0);
}

std::uint64_t own_limit(const App& app, Limit limit) {
  const TenantLimits limits = app.limits();
  const std::uint64_t bytes = limit == Limit::heap        ? limits.heap
                              : limit == Limit::metaspace ? limits.metaspace
                                                          : limits.direct_memory;
  return app.is_closing ? 2 * bytes : bytes;
}

// Waits for the app's turn and collects. False if the need has passed meanwhile.
bool collect_in_turn(Thread& self, Pacer& pacer, int rest, FunctionRef<bool()> is_needed, FunctionRef<void()> collect) {
  bool has_turn = false;
  nap_until(self, never, [&] {
    return !is_needed() || (has_turn = Clock::now() >= pacer.next_turn.load() && !pacer.is_taken.exchange(true));
  });
  if (!has_turn) return false;
  const Deadline start = Clock::now();
  collect();
  pacer.next_turn = deadline_after(rest * (Clock::now() - start));
  pacer.is_taken = false;
  return true;
}

}  // namespace

void MemoryQuotas::review_heap(Thread& self, const std::shared_ptr<App>& app, std::size_t size) {
  if (is_sheltered(self)) return;
  const std::uint64_t capacity = vm_.options.heap.maximum_size;
  const std::uint64_t limit = own_limit(*app, Limit::heap);
  const std::uint64_t bound = limit != 0 ? std::min(limit, capacity) : capacity;
  const auto review_after = [&](std::uint64_t step) { app->next_heap_review = app->allocated_bytes + size + step; };
  const auto is_unreviewed = [&] { return app->allocated_bytes + size > app->next_heap_review; };
  const auto is_over = [&](bool with_slack) { return excess(*app, Limit::heap, size, with_slack) != Excess::none; };
  const auto may_overdraw = [&] { return app->heap_bytes < bound + bound / overdraft_fraction; };

  if (!is_over(true)) return review_after(bound / review_steps);
  if (size > bound) refuse(self, *app, Limit::heap, bound == limit ? Excess::own_limit : Excess::fair_share);
  if (size <= small_amount && may_overdraw() && is_in_delicate_code(self, *app)) return;

  const bool has_collected = collect_in_turn(
      self, app->young_collections, rest_after_young, [&] { return is_unreviewed() && is_over(true); },
      [&] { collect(self, {.scope = Scope::young, .cause = "App's Heap Limit"}); });
  const auto is_still_over = [&] { return is_unreviewed() && is_over(false); };
  if (!has_collected || !mark_in_turn(self, *app, "App's Heap Limit", is_still_over)) return;

  const Excess confirmed = excess(*app, Limit::heap, size);
  if (confirmed == Excess::none) return;
  app->next_heap_review = app->allocated_bytes + (may_overdraw() ? small_amount : 0);
  app->strike(Limit::heap);
  refuse(self, *app, Limit::heap, confirmed);
}

void MemoryQuotas::admit_metaspace(Thread& self, App& app, std::size_t size) {
  admit_after_marking(self, app, Limit::metaspace, size, 0s);
}

void MemoryQuotas::admit_direct_memory(Thread& self, App& app, std::size_t size) {
  admit_after_marking(self, app, Limit::direct_memory, size, time_for_cleaners);
}

// `settling` is how long after the marking what it has freed may take to come back.
void MemoryQuotas::admit_after_marking(Thread& self, App& app, Limit limit, std::size_t size,
                                       Clock::duration settling) {
  const auto is_over = [&] { return excess(app, limit, size) != Excess::none; };
  if (is_sheltered(self) || !is_over()) return;
  const std::shared_ptr<App> kept = app.shared_from_this();
  if (!mark_in_turn(self, app, "App's Memory Limit", is_over)) return;
  nap_until(self, deadline_after(settling), [&] { return !is_over(); });
  const Excess confirmed = excess(app, limit, size);
  if (confirmed == Excess::none) return;
  app.strike(limit);
  refuse(self, app, limit, confirmed);
}

bool MemoryQuotas::make_room(Thread& self) {
  const std::shared_ptr<App> largest = largest_holder(Limit::heap);
  if (!largest || largest.get() == payer_of(self) || is_sheltered(self)) return false;
  if (largest->heap_bytes < vm_.system_tenant.heap_bytes) return false;
  largest->hit(Limit::heap, "it is restarted: the heap is full, and it holds most");
  largest->collapse("the heap is full, and it holds most", true);
  return nap_until(self, deadline_after(time_to_give_way), [&] { return largest->is_released.load(); });
}

// Those who wait together share the marking that begins next.
void MemoryQuotas::collect_for(Thread& self, App& app) {
  const std::shared_ptr<App> kept = app.shared_from_this();
  nap_until(self, never, [&] { return !app.markings.is_taken; });
  const Deadline turn = app.markings.next_turn;
  collect_in_turn(
      self, app.markings, rest_after_marking, [&] { return app.markings.next_turn.load() == turn; },
      [&] { mark_and_unload(self, Cut::by_age, "System.gc()"); });
}

MemoryQuotas::Excess MemoryQuotas::excess(App& app, Limit limit, std::size_t size, bool with_slack) {
  if (const std::uint64_t own = own_limit(app, limit);
      own != 0 && held_by(app, limit) + size > own + (with_slack ? own / slack_fraction : 0)) {
    return Excess::own_limit;
  }
  const auto [used, capacity] = fill(limit);
  const std::uint64_t reserve = capacity / reserve_fraction;
  if (app.is_closing || used + size + (with_slack ? reserve * 3 / 4 : reserve) <= capacity) return Excess::none;
  const std::shared_ptr<App> largest = largest_holder(limit);
  return !largest || held_by(app, limit) + size >= held_by(*largest, limit) ? Excess::fair_share : Excess::none;
}

MemoryQuotas::Fill MemoryQuotas::fill(Limit limit) {
  const std::uint64_t heap_size = vm_.options.heap.maximum_size;
  if (limit == Limit::metaspace) {
    return {vm_.metaspace.used_bytes(),
            vm_.options.max_metaspace.value_or(std::max(least_metaspace_capacity, heap_size))};
  }
  Fill fill{vm_.system_tenant.heap_bytes, heap_size};
  if (limit == Limit::direct_memory)
    fill = {0, get_static(*vm_.boot_loader.find_class("jdk/internal/misc/VM"), "directMemory").as<std::uint64_t>()};
  apps_.for_each([&](App& app) { fill.used += held_by(app, limit); });
  return fill;
}

std::shared_ptr<App> MemoryQuotas::largest_holder(Limit limit) {
  std::shared_ptr<App> largest;
  apps_.for_each([&](App& app) {
    if (!largest || held_by(app, limit) > held_by(*largest, limit)) largest = app.shared_from_this();
  });
  return largest;
}

// The app's soft references go first, as they do before any OutOfMemoryError.
bool MemoryQuotas::mark_in_turn(Thread& self, App& app, std::string_view cause, FunctionRef<bool()> is_needed) {
  return collect_in_turn(self, app.markings, rest_after_marking, is_needed, [&] {
    const std::chrono::nanoseconds concurrent_before = vm_.heap.statistics().concurrent_time;
    app.sheds_caches = true;
    mark_and_unload(self, Cut::by_age, cause);
    app.sheds_caches = false;
    app.cpu_nanoseconds += (vm_.heap.statistics().concurrent_time - concurrent_before).count();
  });
}

void MemoryQuotas::refuse(Thread& self, App& app, Limit limit, Excess excess) {
  const std::string_view what = limit == Limit::heap        ? "Java heap space"
                                : limit == Limit::metaspace ? "Metaspace"
                                                            : "Direct buffer memory";
  const std::string why =
      excess == Excess::own_limit
          ? fmt::format("{} may have {}", app.name, describe_size(own_limit(app, limit)))
          : fmt::format("little of {} is left, and {} holds most", describe_size(fill(limit).capacity), app.name);
  app.hit(limit, fmt::format("it gets OutOfMemoryError ({})", why));
  const Shelter shelter{self};
  raise_out_of_memory(self, fmt::format("{}: {}", what, why));
}

}  // namespace insula::vm
