// The beans for memory, its pools and their managers. The heap lists its pools from the youngest to the oldest, and its
// collectors likewise.
#include <algorithm>

#include "jdk/management/beans.h"
#include "jdk/native_method.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"

namespace insula::vm {
namespace memory_bean_natives {

using namespace management;

constexpr std::string_view pool_type = "java/lang/management/MemoryPoolMXBean";
constexpr std::string_view manager_type = "java/lang/management/MemoryManagerMXBean";

MemoryPool pool_of(Thread& self, Handle bean) {
  const std::vector<MemoryPool> pools = statistics().pools;
  return *std::ranges::find(pools, name_of_bean(self, bean), &MemoryPool::name);
}

CollectorTotals collector_of(Thread& self, Handle bean) {
  const std::vector<CollectorTotals> collectors = self.vm.heap.statistics().collectors;
  return *std::ranges::find(collectors, name_of_bean(self, bean), &CollectorTotals::name);
}

std::string own_manager_of(const MemoryPool& non_heap) { return non_heap.name + " Manager"; }

bool is_oldest(Thread& self, const MemoryPool& pool) {
  return pool.name == self.vm.heap.statistics().pools.back().name;
}

bool manages(Thread& self, Handle manager_bean, Handle pool_bean) {
  const std::string manager = name_of_bean(self, manager_bean);
  const MemoryPool pool = pool_of(self, pool_bean);
  if (!pool.is_heap) return manager == own_manager_of(pool);
  const std::vector<CollectorTotals> collectors = self.vm.heap.statistics().collectors;
  return std::ranges::count(collectors.begin() + (is_oldest(self, pool) ? 1 : 0), collectors.end(), manager,
                            &CollectorTotals::name) != 0;
}

// --- MemoryImpl ---

Handle create_pools(Thread& self) {
  const auto threshold = [](bool is_supported) { return std::int64_t{is_supported ? 0 : -1}; };
  Class& type = boot_class(self, "sun/management/MemoryPoolImpl");
  std::vector<Handle> beans;
  for (const MemoryPool& pool : statistics().pools) {
    beans.push_back(construct(self, type, "(Ljava/lang/String;ZJJ)V", new_string(self, pool.name), pool.is_heap,
                              threshold(!pool.is_heap || is_oldest(self, pool)), threshold(pool.is_heap)));
  }
  return new_array_of(self, boot_class(self, pool_type), beans);
}

Handle create_managers(Thread& self) {
  std::vector<Handle> beans;
  const auto add = [&](Class& type, const std::string& name) {
    beans.push_back(construct(self, type, "(Ljava/lang/String;)V", new_string(self, name)));
  };
  const Statistics now = statistics();
  for (const MemoryPool& pool : now.pools) {
    if (!pool.is_heap) add(boot_class(self, "sun/management/MemoryManagerImpl"), own_manager_of(pool));
  }
  Class* extended = try_load_class(self, self.vm.boot_loader, "com/sun/management/internal/GarbageCollectorExtImpl");
  for (const CollectorTotals& collector : now.collectors) {
    add(extended != nullptr ? *extended : boot_class(self, "sun/management/GarbageCollectorImpl"), collector.name);
  }
  return new_array_of(self, boot_class(self, manager_type), beans);
}

Handle total_usage(Thread& self, Handle, bool of_heap) {
  const Statistics now = statistics();
  return new_memory_usage(self, of_heap ? now.heap : now.non_heap);
}

void set_verbose(Thread& self, Handle, bool is_verbose) {
  if (is_verbose != self.vm.options.heap.verbose) raise(self, error::unsupported, "-verbose:gc is fixed at start");
}

constexpr NativeMethod memory_table[] = {
    native<create_pools>("getMemoryPools0", "()[Ljava/lang/management/MemoryPoolMXBean;"),
    native<create_managers>("getMemoryManagers0", "()[Ljava/lang/management/MemoryManagerMXBean;"),
    native<total_usage>("getMemoryUsage0", "(Z)Ljava/lang/management/MemoryUsage;"),
    native<set_verbose>("setVerboseGC", "(Z)V"),
};

// --- MemoryPoolImpl ---

Handle usage(Thread& self, Handle bean) { return new_memory_usage(self, pool_of(self, bean).usage); }

Handle peak_usage(Thread& self, Handle bean) {
  return new_memory_usage(self, self.vm.collection_log.peak_of(pool_of(self, bean)));
}

void reset_peak(Thread& self, Handle bean) { self.vm.collection_log.reset_peak(pool_of(self, bean)); }

Handle collection_usage(Thread& self, Handle bean) {
  const std::optional<MemoryUsage> usage = pool_of(self, bean).after_collection;
  return usage ? new_memory_usage(self, *usage) : Handle{};
}

Handle managers_of(Thread& self, Handle pool) {
  std::vector<Handle> managers = manager_beans(self);
  std::erase_if(managers, [&](Handle manager) { return !manages(self, manager, pool); });
  return new_array_of(self, boot_class(self, manager_type), managers);
}

// The notifying thread finds the sensors and their thresholds in the bean.
void watch_sensor(Thread& self, Handle, Handle /*sensor*/) { start_notifications(self); }

constexpr NativeMethod pool_table[] = {
    native<usage>("getUsage0", "()Ljava/lang/management/MemoryUsage;"),
    native<peak_usage>("getPeakUsage0", "()Ljava/lang/management/MemoryUsage;"),
    native<reset_peak>("resetPeakUsage0", "()V"),
    native<collection_usage>("getCollectionUsage0", "()Ljava/lang/management/MemoryUsage;"),
    native<managers_of>("getMemoryManagers0", "()[Ljava/lang/management/MemoryManagerMXBean;"),
    native<watch_sensor>("setPoolUsageSensor", "(Lsun/management/Sensor;)V"),
    native<watch_sensor>("setPoolCollectionSensor", "(Lsun/management/Sensor;)V"),
    no_op("setUsageThreshold0", "(JJ)V"),
    no_op("setCollectionThreshold0", "(JJ)V"),
};

// --- MemoryManagerImpl and its subclasses ---

Handle pools_of(Thread& self, Handle manager) {
  std::vector<Handle> pools = pool_beans(self);
  std::erase_if(pools, [&](Handle pool) { return !manages(self, manager, pool); });
  return new_array_of(self, boot_class(self, pool_type), pools);
}

std::int64_t collection_count(Thread& self, Handle bean) {
  return static_cast<std::int64_t>(collector_of(self, bean).collections);
}

std::int64_t collection_millis(Thread& self, Handle bean) {
  return std::chrono::floor<std::chrono::milliseconds>(collector_of(self, bean).time).count();
}

void watch_listeners(Thread& self, Handle, Handle /*bean*/, bool /*has_listeners*/) { start_notifications(self); }

Handle last_gc_info(Thread& self, Handle, Handle bean, std::int32_t, Handle, Handle, Handle, Handle) {
  const std::optional<PastCollection> last = self.vm.collection_log.last_of(name_of_bean(self, bean));
  return last ? new_gc_info(self, bean, *last) : Handle{};
}

constexpr NativeMethod manager_table[] = {
    native<pools_of>("getMemoryPools0", "()[Ljava/lang/management/MemoryPoolMXBean;"),
};

constexpr NativeMethod collector_table[] = {
    native<collection_count>("getCollectionCount", "()J"),
    native<collection_millis>("getCollectionTime", "()J"),
};

constexpr NativeMethod extended_collector_table[] = {
    native<watch_listeners>("setNotificationEnabled", "(Lcom/sun/management/GarbageCollectorMXBean;Z)V"),
};

// A GcInfo has no attributes of the VM's own.
constexpr NativeMethod gc_info_table[] = {
    no_op("getNumGcExtAttributes", "(Ljava/lang/management/GarbageCollectorMXBean;)I"),
    no_op("fillGcAttributeInfo",
          "(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/String;[C[Ljava/lang/String;)V"),
    native<last_gc_info>(
        "getLastGcInfo0",
        "(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/Object;[C"
        "[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;)Lcom/sun/management/GcInfo;"),
};

}  // namespace memory_bean_natives

extern const NativeClass sun_management_MemoryImpl{"sun/management/MemoryImpl", memory_bean_natives::memory_table};
extern const NativeClass sun_management_MemoryPoolImpl{"sun/management/MemoryPoolImpl",
                                                       memory_bean_natives::pool_table};
extern const NativeClass sun_management_MemoryManagerImpl{"sun/management/MemoryManagerImpl",
                                                          memory_bean_natives::manager_table};
extern const NativeClass sun_management_GarbageCollectorImpl{"sun/management/GarbageCollectorImpl",
                                                             memory_bean_natives::collector_table};
extern const NativeClass com_sun_management_GarbageCollectorExtImpl{
    "com/sun/management/internal/GarbageCollectorExtImpl", memory_bean_natives::extended_collector_table};
extern const NativeClass com_sun_management_GcInfoBuilder{"com/sun/management/internal/GcInfoBuilder",
                                                          memory_bean_natives::gc_info_table};

}  // namespace insula::vm
