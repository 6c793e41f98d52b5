#include "tenancy/shared_monitors.h"

#include <algorithm>

#include "jdk/diagnostics/thread_snapshot.h"
#include "runtime/vm.h"
#include "tenancy/stopping/position.h"
#include "tenancy/supervision.h"

namespace insula::vm {
namespace {

bool is_literal(Vm& vm, Object* object) {
  const Class& klass = object->klass();
  if (&klass == vm.known.class_) return vm.class_of(object).loader->is_jdk;
  return &klass == vm.known.string || std::ranges::count(vm.known.boxes, &klass) != 0;
}

// For a stopped world.
bool is_constant_of_jdk(Vm& vm, Object* object) {
  return std::ranges::any_of(vm.boot_loader.arena.classes(), [&](const Class* holder) {
    Object* statics = holder->statics(Kind::reference);
    return statics != nullptr && std::ranges::count(statics->elements<Ref>(), encode(object)) != 0;
  });
}

// Null unless it is a thread of another app.
Thread* neighbour_holding(Thread& self, Handle object) {
  const Mark mark = object.raw()->mark();
  if (mark.state() != Mark::State::inflated) return nullptr;
  const std::uint32_t owner = self.vm.monitors.table()[mark.payload()].owner;
  if (owner == 0 || owner == Monitor::split) return nullptr;
  Thread& holder = self.vm.threads.with_lock_id(owner);
  const App* app = holder.supervision->owner;
  return app != nullptr && app != payer_of(self) ? &holder : nullptr;
}

bool is_locked_by_own_code(const ThreadSnapshot& holder, Handle object) {
  const auto held = std::ranges::find(holder.monitors, object, &HeldMonitor::object);
  if (held == holder.monitors.end()) return false;
  // Where compiled code leaves the frame in doubt, the JDK is the less likely to hold a lock for so long.
  return held->depth < 0 || belongs_to(*holder.calls[held->depth].method.holder, *holder.thread->supervision->owner);
}

}  // namespace

void split_if_shared_by_accident(Thread& self, Handle object) {
  const Class& klass = object.klass();
  const bool is_surely_everybodys = is_literal(self.vm, object.raw());
  const bool may_be_constant = klass.loader->is_jdk && &klass != self.vm.known.object && &klass != self.vm.known.class_;
  if (!(is_surely_everybodys || may_be_constant) || neighbour_holding(self, object) == nullptr) return;
  // A verdict takes a pause, so they are rationed; waits on a library's own locks must not use up those for literals.
  static std::array<std::atomic<Deadline>, 2> next_verdicts;
  std::atomic<Deadline>& next_verdict = next_verdicts[is_surely_everybodys ? 1 : 0];
  if (Clock::now() < next_verdict.load()) return;

  const HandleScope scope{self};
  const StopTheWorld pause{self};
  next_verdict = deadline_after(std::chrono::milliseconds{500});
  const Thread* holder = neighbour_holding(self, object);
  if (holder == nullptr || !(is_surely_everybodys || is_constant_of_jdk(self.vm, object.raw()))) return;
  const std::vector<ThreadSnapshot> threads = snapshot_threads(self, pause, {.with_monitors = true});
  const auto snapshot = std::ranges::find(threads, holder, &ThreadSnapshot::thread);
  if (snapshot == threads.end() || !is_locked_by_own_code(*snapshot, object)) return;
  self.vm.monitors.split(self, object.raw());
  next_verdict = Deadline{};
}

}  // namespace insula::vm
