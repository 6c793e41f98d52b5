#include "heap/heap.h"

#include <fmt/core.h>

#include "heap/collectors/collector.h"
#include "heap/ledger.h"
#include "heap/memory/prefaulter.h"
#include "heap/sizing/idleness.h"
#include "heap/verifier.h"
#include "support/check.h"

namespace insula::vm {
namespace {

// The program cannot take a buffer meanwhile.
constexpr std::size_t bytes_trimmed_in_a_step = 2 * MiB;

// A pause that copies less has few page faults to fear.
constexpr std::size_t least_prefaulted_work = 2 * MiB;

std::unique_ptr<Collector> make_collector(HeapParts& heap) {
  switch (heap.options.collector) {
    case CollectorKind::cms:
      return make_cms_collector(heap);
    case CollectorKind::g1:
      return make_g1_collector(heap);
    default:
      return make_stopping_collector(heap);
  }
}

}  // namespace

struct Heap::State : HeapParts {
  using Work = void (Collector::*)(Cycle&);

  State(const HeapOptions& options, Metaspace& metaspace, Tenant& system)
      : HeapParts(options, metaspace), system(system) {
    sizing.limit_eden(collector->eden_limit());
    spaces.set_eden_capacity(sizing.eden_capacity(kept));
    references.set_clock({}, options.maximum_size);
    ledger.emplace(*this);
  }

  // Has the collector do `work`, and sizes the heap by the outcome.
  Cycle pause(Work work, Roots& roots, const MarkingOrder& order, bool is_needed);
  void resize(Cycle& cycle, std::size_t eden);
  void adjust_spare(const Cycle& cycle);
  void verify_or_die(Roots& roots, std::string_view when);

  bool has_too_much_spare() const { return regions.spare_bytes() >= wanted_spare + region_size; }

  Tenant& system;
  const std::unique_ptr<Collector> collector = make_collector(*this);
  std::optional<Ledger> ledger;
  Idleness idleness;
  Prefaulter prefaulter;
  std::size_t wanted_spare = SIZE_MAX / 2;
  const Clock::time_point created = Clock::now();
  Clock::time_point eden_emptied = created;
  Clock::time_point compacted = created;
};

Cycle Heap::State::pause(Work work, Roots& roots, const MarkingOrder& order, bool is_needed) {
  if (options.verifies) verify_or_die(roots, "before");
  Cycle cycle{*this, roots, order, is_needed};
  Occupancy before = kept;
  before.eden = spaces.eden_bytes();
  (*collector.*work)(cycle);
  cycle.phase("resize", [&] { resize(cycle, before.eden); });

  const Clock::time_point end = Clock::now();
  references.set_clock(std::chrono::duration_cast<std::chrono::milliseconds>(end - created), sizing.room(kept));
  Occupancy after = kept;
  after.eden = spaces.eden_bytes();
  ledger->record(cycle, {end - cycle.start, before, after, sizing.eden_capacity(kept)});
  if (options.verifies) verify_or_die(roots, "after");
  ++pauses;
  return cycle;
}

void Heap::State::resize(Cycle& cycle, std::size_t eden) {
  workers.trim_stacks();
  kept = spaces.recount();
  kept.eden = 0;

  const Clock::time_point now = Clock::now();
  const std::chrono::duration<double> length = now - cycle.start;
  if (cycle.pause == Pause::full) {
    spaces.for_each([](Space& space) { space.tenant.live_bytes = space.tenant.heap_bytes.load(); });
    requests.finish();
    if (cycle.is_needed) sizing.adapt_old_growth(length / (now - compacted));
    sizing.adapt_to_live(kept.footprint());
    compacted = now;
  } else if (cycle.pause != Pause::remark) {
    const bool was_eden_full = cycle.is_needed && 2 * eden >= sizing.eden_capacity(kept);
    pause_model.learn(now - cycle.start - cycle.help, cycle.copying,
                      was_eden_full ? std::optional{eden} : std::nullopt);
    if (cycle.is_needed) sizing.adapt_eden(length / (now - eden_emptied));
  }
  if (cycle.pause != Pause::remark) eden_emptied = now;

  if (cycle.pause == Pause::full || cycle.pause == Pause::remark) sizing.shrink_eden(cycle.order.shrinking);
  sizing.limit_eden(collector->eden_limit());
  spaces.set_eden_capacity(sizing.eden_capacity(kept));
  adjust_spare(cycle);
}

// Whoever has asked for a full collection finds the memory returned when it ends. Otherwise that is a chore.
void Heap::State::adjust_spare(const Cycle& cycle) {
  wanted_spare = sizing.spare(kept, cycle.order.shrinking);
  const bool shrinks = cycle.order.shrinking != Shrinking::none;
  if (shrinks || cycle.is_needed) regions.want_huge_pages(!shrinks);
  if (shrinks) {
    prefaulter.populate({});
    if (cycle.pause != Pause::full) return;
    regions.trim(wanted_spare);
    regions.for_each([&](Region& region) { regions.trim_tail(region); });
  } else if (cycle.is_needed && workers.count() > 1 && cycle.copying.total >= least_prefaulted_work) {
    const std::size_t eden = sizing.eden_capacity(kept);
    const std::size_t copies = 2 * std::max(pause_model.expected_survivors(eden), cycle.copying.in_old);
    prefaulter.populate(regions.add_spare(std::min(eden + copies, wanted_spare)));
  }
}

void Heap::State::verify_or_die(Roots& roots, std::string_view when) {
  const std::string fault = verify_heap(*this, roots);
  if (!fault.empty()) fatal(fmt::format("the heap is broken {} pause {}: {}", when, pauses.load(), fault));
}

Heap::Heap(const HeapOptions& options, Metaspace& metaspace, Tenant& system)
    : state_(std::make_unique<State>(options, metaspace, system)) {}

Heap::~Heap() = default;

void Heap::set_reference_fields(const ReferenceFields& fields) { state_->references.set_fields(fields); }

void* Heap::try_allocate(AllocationBuffer& buffer, Tenant& tenant, std::size_t size) {
  INSULA_ASSERT(size >= Object::header_size && size % object_alignment == 0);
  return state_->spaces.try_allocate(buffer, tenant, size);
}

void Heap::retire(AllocationBuffer& buffer) { state_->spaces.retire(buffer); }

void Heap::pin(Object* object) { ++state_->regions.of(object).pins; }

void Heap::unpin(Object* object) {
  INSULA_ASSERT(state_->regions.of(object).pins != 0);
  --state_->regions.of(object).pins;
}

Tenant& Heap::owner_of(Object* object) const { return state_->regions.of(object).space->tenant; }

bool Heap::has_pending_references() const { return std::atomic_ref{state_->references.pending()} != Ref::null; }

Object* Heap::take_pending_references() {
  return decode(std::atomic_ref{state_->references.pending()}.exchange(Ref::null));
}

std::int64_t Heap::soft_reference_clock() const { return state_->references.clock(); }

std::uint64_t Heap::collection_count() const { return state_->pauses; }

HeapStatistics Heap::statistics() const { return state_->ledger->statistics(); }

// Whoever cuts edges is after memory.
MarkingTicket Heap::request_marking(Cut cut, std::string_view cause) {
  return state_->requests.add({cut, cause, cut == Cut::by_age ? Shrinking::none : Shrinking::asked});
}

bool Heap::has_marked(MarkingTicket ticket) const { return state_->requests.has_finished(ticket); }

void Heap::await_marking(MarkingTicket ticket) const { state_->requests.await(ticket); }

Chore Heap::next_chore() const {
  const Chore chore = state_->collector->next_chore();
  return chore == Chore::none && state_->has_too_much_spare() ? Chore::work_concurrently : chore;
}

void Heap::work_concurrently() {
  State& state = *state_;
  const Clock::time_point start = Clock::now();
  if (state.collector->next_chore() != Chore::work_concurrently) {
    return state.spaces.trim(state.wanted_spare, bytes_trimmed_in_a_step);
  }
  const std::string_view phase = state.collector->work_concurrently();
  state.ledger->record_concurrent_step(phase, Clock::now() - start);
  if (state.collector->next_chore() != Chore::work_concurrently) state.ledger->end_concurrent_phase();
}

void Heap::check_for_idleness() {
  State& state = *state_;
  const std::size_t committed = state.regions.committed_bytes();
  if (state.idleness.should_shrink(state.spaces.allocated_bytes(), committed) &&
      committed > state.options.initial_size) {
    state.requests.add({Cut::by_age, "Idle", Shrinking::idle});
  }
}

std::optional<std::string_view> Heap::work_in_pause(Roots& roots) {
  if (state_->collector->next_chore() != Chore::work_in_pause) return std::nullopt;
  return state_->pause(&Collector::work_in_pause, roots, {}, false).order.cause;
}

void Heap::collect(const CollectionRequest& request, Roots& roots) {
  if (request.scope == Scope::young) {
    state_->pause(&Collector::collect_young, roots, {Cut::by_age, request.cause}, false);
  } else {
    state_->pause(&Collector::collect_full, roots, {request.cut, request.cause, Shrinking::asked}, false);
  }
}

void* Heap::collect_and_allocate(AllocationBuffer& buffer, Tenant& tenant, std::size_t size, Roots& roots) {
  State& state = *state_;
  if (size > state.options.maximum_size) return nullptr;
  const auto collect = [&](State::Work work, Cut cut) {
    return state.pause(work, roots, {cut, cut == Cut::all ? "Heap Exhausted" : "Allocation Failure"}, true).pause;
  };
  const auto allocate = [&] {
    return state.sizing.is_exhausted(state.kept, size) ? nullptr : try_allocate(buffer, tenant, size);
  };

  Pause last{};
  do {
    last = collect(&Collector::collect_young, Cut::by_age);
    // The thread that does the chores may be waiting for a core.
    if (state.collector->awaits_remark()) collect(&Collector::work_in_pause, Cut::by_age);
    if (void* memory = allocate()) return memory;
  } while (last == Pause::mixed);
  if (last != Pause::full) {
    collect(&Collector::collect_full, Cut::by_age);
    if (void* memory = allocate()) return memory;
  }
  collect(&Collector::collect_full, Cut::all);
  return allocate();
}

void Heap::disown(Tenant& tenant) { state_->spaces.transfer(tenant, state_->system); }

void Heap::for_each_object(FunctionRef<void(Object*)> visit) {
  state_->regions.for_each([&](const Region& region) { state_->regions.for_each_object(region, visit); });
}

std::string Heap::verify(Roots& roots) { return verify_heap(*state_, roots); }

}  // namespace insula::vm
