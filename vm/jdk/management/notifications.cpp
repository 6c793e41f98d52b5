// Listeners are Java code, so a thread of their own tells them after each pause. Thresholds are checked only then.
#include <algorithm>

#include "jdk/java_threads.h"
#include "jdk/machine.h"
#include "jdk/management/beans.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/vm.h"

namespace insula::vm::management {
namespace {

// The sensor for usage counts each time that its threshold is crossed; the other one each collection that ends above.
enum class Trigger : bool { on_crossing, while_above };

void update_sensor(Thread& self, Handle sensor, std::int64_t threshold, const MemoryUsage& usage, Trigger trigger) {
  const bool is_on = get_field<bool>(sensor, "on");
  if (threshold <= 0 || usage.used < threshold) {
    if (is_on) call_virtual(self, sensor, {"clear", "()V"});
  } else if (!is_on || trigger == Trigger::while_above) {
    call_virtual(self, sensor, {"trigger", "(ILjava/lang/management/MemoryUsage;)V"}, 1, new_memory_usage(self, usage));
  }
}

void check_thresholds(Thread& self, const PastCollection& collection) {
  const std::vector<MemoryPool> pools = statistics().pools;
  for (const Handle bean : pool_beans(self)) {
    const std::string name = name_of_bean(self, bean);
    const MemoryPool& pool = *std::ranges::find(pools, name, &MemoryPool::name);
    update_sensor(self, get_field(self, bean, "usageSensor"), get_field<std::int64_t>(bean, "usageThreshold"),
                  pool.usage, Trigger::on_crossing);
    const auto collected = std::ranges::find(collection.after, name, &MemoryPool::name);
    if (collected != collection.after.end() && (collection.is_full || collected + 1 != collection.after.end())) {
      update_sensor(self, get_field(self, bean, "gcSensor"), get_field<std::int64_t>(bean, "collectionThreshold"),
                    collected->usage, Trigger::while_above);
    }
  }
}

void announce(Thread& self, const PastCollection& collection) {
  for (const Handle bean : manager_beans(self)) {
    if (name_of_bean(self, bean) != collection.collector.name) continue;
    if (!call_virtual<bool>(self, bean, {"hasListeners", "()Z"})) continue;
    call_virtual(self, bean,
                 {"createGCNotification",
                  "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V"},
                 epoch_nanoseconds() / std::micro::den, new_string(self, collection.collector.name),
                 new_string(self, collection.is_full ? "end of major GC" : "end of minor GC"),
                 new_string(self, collection.cause), new_gc_info(self, bean, collection));
  }
}

void notify_listeners(Thread& self, std::uint32_t last_told) {
  for (;;) {
    const PastCollection collection = [&] {
      const SafeRegion away{self};
      return self.vm.collection_log.await_next(last_told);
    }();
    last_told = collection.serial;
    for (const auto tell : {check_thresholds, announce}) {
      const HandleScope scope{self};
      catch_pending([&] { tell(self, collection); });
      if (const Handle failure = self.take_exception()) {
        fmt::print(stderr, "A memory notification failed: {}\n", describe_throwable(self, failure));
      }
    }
  }
}

}  // namespace

void start_notifications(Thread& self) {
  static std::atomic<bool> is_started;
  if (is_started.exchange(true)) return;
  start_service_thread(self, "Notification Thread", [from = self.vm.collection_log.last_serial()](Thread& notifier) {
    notify_listeners(notifier, from);
  });
}

}  // namespace insula::vm::management
