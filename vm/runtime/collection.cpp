#include "runtime/collection.h"

#include <malloc.h>

#include <algorithm>

#include "runtime/collector_thread.h"
#include "runtime/exceptions.h"
#include "runtime/linking/definition.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

// Under stress, every so many collections is a full one: those find other faults, but take far longer.
constexpr std::uint64_t stressed_collections_per_full = 64;
// And every so many asks for a concurrent marking, if the collector has those.
constexpr std::uint64_t stressed_collections_per_marking = 16;

class VmRoots final : public Roots {
 public:
  explicit VmRoots(Vm& vm) : vm_(vm) {}

  void visit_strong(RootVisitor& visitor, Scope scope) override {
    visitor.visit(vm_.boot_loader.arena);
    vm_.threads.for_each([&](Thread& thread) { visit_thread(thread, visitor); });
    for (Ref& slot : vm_.global_handles.slots()) visitor.visit(slot);
    if (vm_.compiler != nullptr) vm_.compiler->roots().visit_strong(visitor, scope);
  }

  void visit_weak(WeakVisitor visitor, Scope scope) override {
    vm_.strings.visit_weak(visitor, scope);
    vm_.monitors.visit_weak(visitor);
    for (Ref& slot : vm_.weak_handles.slots()) {
      if (slot != Ref::null && visitor(slot) == Fate::dead) slot = Ref::null;
    }
    if (vm_.compiler != nullptr) vm_.compiler->roots().visit_weak(visitor, scope);
  }

  void visit_weak_without_barrier(WeakVisitor visitor) override {
    if (vm_.compiler != nullptr) vm_.compiler->roots().visit_weak_without_barrier(visitor);
  }

  void forget_dead_arenas() override {
    vm_.loader_constraints.forget_dead_arenas();
    if (vm_.compiler != nullptr) vm_.compiler->roots().forget_dead_arenas();
  }

 private:
  static void visit_thread(Thread& thread, RootVisitor& visitor) {
    for (Ref* slot : {&thread.object, &thread.exception, &thread.sent_exception, &thread.awaited}) visitor.visit(*slot);
    for (Ref& slot : thread.handles()) visitor.visit(slot);
    for (const ClassBeingDefined* klass = thread.defining; klass != nullptr; klass = klass->outer)
      visitor.visit(klass->arena);
    visit_stack_roots(thread, visitor);
  }

  Vm& vm_;
};

void retire_buffers(Vm& vm) {
  vm.threads.for_each([&](Thread& thread) { vm.heap.retire(thread.buffer); });
}

bool marks_concurrently(const Vm& vm) { return vm.options.heap.collector >= CollectorKind::cms; }

// Stops the world and runs `work`, which returns the cause, unless `is_needless` says then that another thread's pause
// has done the job. No safepoint follows the pause, as the caller may have got memory that is no object yet.
void pause_for(Thread& self, FunctionRef<bool()> is_needless, FunctionRef<std::string_view(Roots&)> work) {
  Vm& vm = self.vm;
  const std::uint64_t unloaded_before = vm.metaspace.classes_unloaded();
  Clock::duration length;
  bool has_chore = false;
  {
    const StopTheWorld stopped{self};
    vm.collection_log.add_time_to_safepoint(Clock::now() - stopped.since());
    if (is_needless()) return;
    retire_buffers(vm);
    vm.monitors.deflate_idle();
    VmRoots roots{vm};
    HeapStatistics before = vm.heap.statistics();
    const std::string_view cause = work(roots);
    vm.collection_log.record(cause, stopped.since(), std::move(before), vm.heap.statistics());
    vm.library->after_collection();
    has_chore = vm.heap.next_chore() != Chore::none;
    length = Clock::now() - stopped.since();
  }
  if (vm.collector_thread == nullptr || has_chore) wake_collector_thread(vm);
  if (vm.metaspace.classes_unloaded() != unloaded_before) malloc_trim(0);  // images come from malloc
  const std::lock_guard lock{vm.pause_listener_mutex};
  if (vm.pause_listener) vm.pause_listener(length);
}

}  // namespace

void collect(Thread& self, const CollectionRequest& request) {
  pause_for(
      self, [] { return false; },
      [&](Roots& roots) {
        self.vm.heap.collect(request, roots);
        return request.cause;
      });
}

void collect_fully_then(Thread& self, Cut cut, std::string_view cause, FunctionRef<void(Roots&)> work) {
  pause_for(
      self, [] { return false; },
      [&](Roots& roots) {
        self.vm.heap.collect({Scope::full, cut, cause}, roots);
        work(roots);
        return cause;
      });
}

void mark_and_unload(Thread& self, Cut cut, std::string_view cause) {
  Vm& vm = self.vm;
  if (!marks_concurrently(vm) || !wake_collector_thread(vm)) return collect(self, {Scope::full, cut, cause});
  const MarkingTicket ticket = vm.heap.request_marking(cut, cause);
  wake_collector_thread(vm);
  const SafeRegion waiting{self};
  vm.heap.await_marking(ticket);
}

void pause_for_chore(Thread& self) {
  Heap& heap = self.vm.heap;
  pause_for(
      self, [&] { return heap.next_chore() != Chore::work_in_pause; },
      [&](Roots& roots) { return *heap.work_in_pause(roots); });
}

void while_paused(Thread& self, FunctionRef<void()> work) {
  const StopTheWorld stopped{self};
  retire_buffers(self.vm);
  work();
}

void* collect_and_allocate(Thread& self, std::size_t size) {
  Heap& heap = self.vm.heap;
  const std::uint64_t collections_before = heap.collection_count();
  void* memory = nullptr;
  pause_for(
      self,
      [&] {
        if (heap.collection_count() != collections_before) memory = heap.try_allocate(self.buffer, *self.tenant, size);
        return memory != nullptr;
      },
      [&](Roots& roots) {
        memory = heap.collect_and_allocate(self.buffer, *self.tenant, size, roots);
        return "Allocation Failure";
      });
  return memory;
}

void reserve_metaspace(Thread& self, std::size_t size) {
  Vm& vm = self.vm;
  const std::size_t limit = vm.options.max_metaspace.value_or(SIZE_MAX);
  const auto fits = [&](std::size_t bound) { return vm.metaspace.used_bytes() + size <= bound; };
  if (fits(std::min<std::size_t>(vm.metaspace_trigger, limit)) || self.is_reporting_exhaustion) return;

  vm.metaspace_trigger = 2 * (vm.metaspace.used_bytes() + size);  // so that other threads go on meanwhile
  mark_and_unload(self, Cut::by_age, "Metaspace has grown");
  if (!fits(limit)) collect(self, {.scope = Scope::full, .cut = Cut::all, .cause = "Metaspace is full"});
  vm.metaspace_trigger = std::max(vm.options.metaspace_trigger, 2 * vm.metaspace.used_bytes());
  if (!fits(limit)) raise_out_of_memory(self, "Metaspace");
}

void stress_collector(Thread& self) {
  const unsigned period = self.vm.options.collect_every;
  if (period == 0 || self.is_reporting_exhaustion) return;
  const std::uint64_t count = ++self.vm.stress_count;
  if (count % period != 0) return;
  if (marks_concurrently(self.vm) && count / period % stressed_collections_per_marking == 1) {
    self.vm.heap.request_marking(Cut::by_age, "stress");
  }
  collect(self, {.scope = count / period % stressed_collections_per_full == 0 ? Scope::full : Scope::young,
                 .cause = "stress"});
}

}  // namespace insula::vm
