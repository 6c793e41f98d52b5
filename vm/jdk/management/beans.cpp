#include "jdk/management/beans.h"

#include <algorithm>

#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "runtime/strings.h"

namespace insula::vm::management {
namespace {

const Clock::time_point library_loaded_at = Clock::now();

std::vector<Handle> registered_beans(Thread& self, NameAndType getter) {
  const auto array = call_static<Handle>(self, boot_class(self, "sun/management/MemoryImpl"), getter);
  std::vector<Handle> beans(array.length());
  for (std::size_t i = 0; i < beans.size(); ++i) beans[i] = array.element(self, i);
  return beans;
}

// A GcInfo speaks of every pool, but only the heap's are recorded: the others appear as they are now.
Handle usage_by_pool(Thread& self, const std::vector<MemoryPool>& recorded) {
  std::vector<Handle> usages;
  for (const MemoryPool& pool : statistics().pools) {
    const auto then = std::ranges::find(recorded, pool.name, &MemoryPool::name);
    usages.push_back(new_memory_usage(self, then != recorded.end() ? then->usage : pool.usage));
  }
  return new_array_of(self, boot_class(self, "java/lang/management/MemoryUsage"), usages);
}

}  // namespace

void* native_interface() {
  static struct {
    void* unused[2];
    jint (*version)(JNIEnv*);
  } functions{{}, [](JNIEnv*) { return 0x2003'0000; }};
  return &functions;
}

std::int64_t uptime_millis(Clock::time_point at) {
  return std::chrono::floor<std::chrono::milliseconds>(at - library_loaded_at).count();
}

std::vector<Handle> pool_beans(Thread& self) {
  return registered_beans(self, {"getMemoryPools", "()[Ljava/lang/management/MemoryPoolMXBean;"});
}

std::vector<Handle> manager_beans(Thread& self) {
  return registered_beans(self, {"getMemoryManagers", "()[Ljava/lang/management/MemoryManagerMXBean;"});
}

std::string name_of_bean(Thread& self, Handle bean) { return text_of(self, get_field(self, bean, "name")); }

Handle new_memory_usage(Thread& self, const MemoryUsage& usage) {
  return construct(self, boot_class(self, "java/lang/management/MemoryUsage"), "(JJJJ)V", usage.init, usage.used,
                   usage.committed, usage.max < 0 ? usage.max : std::max(usage.max, usage.committed));
}

Handle new_gc_info(Thread& self, Handle collector_bean, const PastCollection& collection) {
  const auto builder =
      call_virtual<Handle>(self, collector_bean, {"getGcInfoBuilder", "()Lcom/sun/management/internal/GcInfoBuilder;"});
  return construct(self, boot_class(self, "com/sun/management/GcInfo"),
                   "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;"
                   "[Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V",
                   builder, collection.collector.collections, uptime_millis(collection.start),
                   uptime_millis(collection.end), usage_by_pool(self, collection.before),
                   usage_by_pool(self, collection.after), new_array_of(self, boot_class(self, "java/lang/Object"), 0));
}

}  // namespace insula::vm::management
