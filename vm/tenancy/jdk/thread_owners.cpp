#include "tenancy/jdk/thread_owners.h"

#include <algorithm>

#include "heap/scanning.h"
#include "runtime/fields.h"
#include "runtime/vm.h"
#include "tenancy/stopping/position.h"
#include "tenancy/supervision.h"

namespace insula::vm {
namespace {

// A singleton, its field, and the wrapper that Executors puts around a pool.
constexpr int deepest_singleton = 3;

// The pool that a new thread is to work for, or null.
Handle pool_of(Thread& self, Handle java_thread) {
  if (const Class* worker = self.vm.boot_loader.find_class("java/util/concurrent/ForkJoinWorkerThread");
      worker != nullptr && java_thread.is_instance_of(*worker)) {
    return get_field(self, java_thread, "pool");
  }
  const Handle target = get_field(self, java_thread, "target");
  const bool is_worker = target && target.klass().name == "java/util/concurrent/ThreadPoolExecutor$Worker";
  return is_worker ? get_field(self, target, "this$0") : Handle{};
}

// Not through arrays, and so not through collections: those hold the pools that a library makes for each caller.
bool leads_to(Ref from, Ref target, int depth) {
  if (from == target) return true;
  if (from == Ref::null || depth == 0) return false;
  Object* object = decode(from);
  if (object->shape().layout != Shape::Layout::instance || !object->shape().arena->tenant().is_system()) return false;
  bool is_found = false;
  for_each_strong_slot(object, object->shape(),
                       [&](Ref& slot) { is_found = is_found || leads_to(slot, target, depth - 1); });
  return is_found;
}

// A shared library that makes its pool on first use makes it in the regions of whichever app calls first.
bool is_singleton_of_calling_library(Thread& self, Handle pool) {
  bool is_found = false;
  walk_stack(self, [&](const Activation& call) {
    const Class& holder = *call.method.holder;
    if (Object* statics = holder.statics(Kind::reference); statics != nullptr && is_shared_code(holder)) {
      is_found = std::ranges::any_of(statics->elements<Ref>(),
                                     [&](Ref value) { return leads_to(value, pool.ref(), deepest_singleton); });
    }
    return !is_found && holder.arena->tenant().is_system();
  });
  return is_found;
}

}  // namespace

App* owner_of_new_thread(Thread& self, Handle java_thread) {
  App* caller = payer_of(self);
  const Handle pool = pool_of(self, java_thread);
  if (!pool) return caller;
  App* maker = App::of(self.vm.heap.owner_of(pool.raw()));
  if (maker == nullptr || is_singleton_of_calling_library(self, pool)) return nullptr;
  const bool serves_others = maker != caller && (caller != nullptr || maker->is_stopped());
  return serves_others ? nullptr : maker;
}

}  // namespace insula::vm
