#include "tenancy/jdk/lock_queues.h"

#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/vm.h"
#include "tenancy/supervision.h"

namespace insula::vm {
namespace {

constexpr std::string_view queued_synchronizers[] = {"java/util/concurrent/locks/AbstractQueuedSynchronizer",
                                                     "java/util/concurrent/locks/AbstractQueuedLongSynchronizer"};
constexpr std::int32_t awaits_condition = 2;  // in Node.status

Handle own_node(Thread& self, Handle first, std::string_view link) {
  Handle node = first;
  while (node && get_field(self, node, "waiter").ref() != self.object) node = get_field(self, node, link);
  return node;
}

// If a signal has come first, the node is on its way to the lock's queue, and the thread will park there.
bool leave_condition(Thread& self, Handle condition) {
  const Handle node = own_node(self, get_field(self, condition, "firstWaiter"), "nextWaiter");
  return node && (call_virtual<std::int32_t>(self, node, {"getAndUnsetStatus", "(I)I"}, awaits_condition) &
                  awaits_condition) != 0;
}

}  // namespace

bool leave_lock_queue(Thread& self) {
  const HandleScope scope{self};
  const Shelter shelter{self};
  const Handle blocker = get_field(self, Handle{&self.object}, "parkBlocker");
  for (const std::string_view name : queued_synchronizers) {
    Class* synchronizer = self.vm.boot_loader.find_class(name);
    if (synchronizer == nullptr || !blocker) continue;
    if (blocker.klass().name == fmt::format("{}$ConditionObject", name)) return leave_condition(self, blocker);
    if (!blocker.is_instance_of(*synchronizer)) continue;
    const std::string descriptor = fmt::format("(L{}$Node;ZZ)I", name);
    const Handle node = own_node(self, get_field(self, blocker, "tail"), "prev");
    call<std::int32_t>(self, jdk_method(self, *synchronizer, {"cancelAcquire", descriptor}), blocker, node, false,
                       false);
  }
  return true;
}

}  // namespace insula::vm
