#include "heap/heap.h"

#include <cstdio>

#include "heap/ledger.h"
#include "heap/serial_collector.h"
#include "heap/verifier.h"
#include "support/check.h"

namespace insula::vm {

struct Heap::State {
  State(const HeapOptions& options, Metaspace& metaspace, Tenant& system)
      : options(options),
        metaspace(metaspace),
        system(system),
        sizing(options),
        regions(options.initial_size, options.maximum_size),
        spaces(regions, options.maximum_size),
        references(regions),
        stack(options.maximum_size),
        ledger(options, sizing.eden_capacity(kept), sizing.largest_eden()) {
    spaces.open_eden(sizing.eden_capacity(kept));
  }

  Cycle begin_cycle(const CollectionRequest& request, Roots& roots) {
    return {regions, spaces, references, metaspace, stack, roots, request};
  }

  // Returns the scope that the collection had in the end. It is needed if an allocation has failed.
  Scope collect(CollectionRequest request, Roots& roots, bool is_needed);
  void run_young(Cycle& cycle);
  void run_full(Cycle& cycle, bool is_needed);

  const HeapOptions options;
  Metaspace& metaspace;
  Tenant& system;
  Occupancy kept;  // by the last collection
  Sizing sizing;
  Regions regions;
  Spaces spaces;
  References references;
  WorkStack stack;
  Ledger ledger;
  std::atomic<std::uint64_t> collections{};
  const Clock::time_point created = Clock::now();
  Clock::time_point resumed = created;
};

Scope Heap::State::collect(CollectionRequest request, Roots& roots, bool is_needed) {
  const Clock::time_point start = Clock::now();
  if (request.scope == Scope::young) {
    request.cut = Cut::by_age;
    if (sizing.is_full_collection_due(kept) || !can_collect_young(regions)) request.scope = Scope::full;
  }
  const Occupancy before{spaces.eden_bytes(), kept.survivor, kept.old};
  Cycle cycle = begin_cycle(request, roots);
  references.begin(request.cut, options.maximum_size - kept.total());
  if (request.scope == Scope::young) {
    run_young(cycle);
  } else {
    run_full(cycle, is_needed);
  }
  stack.trim();

  const Clock::time_point end = Clock::now();
  if (request.scope == Scope::young && is_needed) {
    sizing.adapt_eden(std::chrono::duration<double>{end - start} / (end - resumed));
  }
  resumed = end;
  references.set_clock(std::chrono::duration_cast<std::chrono::milliseconds>(end - created));
  const CollectionReport report{request.scope, end - start, before, kept, sizing.eden_capacity(kept)};
  spaces.open_eden(report.eden_capacity);
  ledger.record(report);
  if (options.verbose) {
    std::fputs(describe_collection(collections, cycle, report).c_str(), stdout);
    std::fflush(stdout);
  }
  ++collections;
  return request.scope;
}

void Heap::State::run_young(Cycle& cycle) {
  sizing.adapt_tenuring(collect_young(cycle, sizing.tenuring()));
  cycle.phase("resize", [&] {
    kept = spaces.recount();
    regions.trim(sizing.spare_after_young());
  });
}

void Heap::State::run_full(Cycle& cycle, bool is_needed) {
  collect_full(cycle);
  cycle.phase("resize", [&] {
    kept = spaces.recount();
    spaces.for_each([](Space& space) { space.tenant.live_bytes = space.tenant.heap_bytes.load(); });
    sizing.adapt_to_full(kept, is_needed);
    regions.trim(sizing.spare_after_full(kept, is_needed));
    regions.for_each([&](Region& region) { regions.trim_tail(region); });
  });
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

std::uint64_t Heap::collection_count() const { return state_->collections; }

HeapStatistics Heap::statistics() const { return state_->ledger.statistics(state_->regions, state_->spaces); }

void Heap::collect(const CollectionRequest& request, Roots& roots) { state_->collect(request, roots, false); }

void* Heap::collect_and_allocate(AllocationBuffer& buffer, Tenant& tenant, std::size_t size, Roots& roots) {
  State& state = *state_;
  if (size > state.options.maximum_size) return nullptr;
  const auto collect = [&](Scope scope, Cut cut) {
    return state.collect({scope, cut, cut == Cut::all ? "Heap Exhausted" : "Allocation Failure"}, roots, true);
  };
  const auto allocate = [&] {
    return state.sizing.is_exhausted(state.kept, size) ? nullptr : try_allocate(buffer, tenant, size);
  };

  const Scope first = collect(Scope::young, Cut::by_age);
  if (void* memory = allocate()) return memory;
  if (first == Scope::young) {
    collect(Scope::full, Cut::by_age);
    if (void* memory = allocate()) return memory;
  }
  collect(Scope::full, Cut::all);
  return allocate();
}

void Heap::disown(Tenant& tenant) { state_->spaces.transfer(tenant, state_->system); }

void Heap::for_each_object(FunctionRef<void(Object*)> visit) {
  state_->regions.for_each([&](const Region& region) { state_->regions.for_each_object(region, visit); });
}

std::string Heap::verify(Roots& roots) {
  Cycle cycle = state_->begin_cycle({.scope = Scope::full}, roots);
  return verify_heap(cycle);
}

}  // namespace insula::vm
