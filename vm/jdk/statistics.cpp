// The figures behind the host's metrics. They come from counters, so they need no Java and never wait for a pause.

#include <mutex>

#include "insula/vm.h"
#include "jdk/boot.h"
#include "runtime/fields.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

MemoryPool metaspace_pool(const Vm& vm) {
  const auto used = static_cast<std::int64_t>(vm.metaspace.used_bytes());
  const std::int64_t max = vm.options.max_metaspace ? static_cast<std::int64_t>(*vm.options.max_metaspace) : -1;
  return {.name = "Metaspace",
          .usage = {.used = used, .committed = used, .max = max},
          .allocated_bytes = vm.metaspace.allocated_bytes()};
}

// The JDK counts its buffers in static fields, each an int, a long or an AtomicLong.
std::uint64_t read_counter(Vm& vm, std::string_view class_name, std::string_view name) {
  const Class* klass = vm.boot_loader.find_class(class_name);
  if (klass == nullptr || !klass->is_initialized()) return 0;
  const Slot value = get_static(*klass, name);
  switch (jdk_field(*klass, name).kind) {
    case Kind::int_:
      return value.as<std::int32_t>();
    case Kind::long_:
      return value.as<std::int64_t>();
    default:
      return load_field(value.as<Object*>(), jdk_field(value.as<Object*>()->klass(), "value")).as<std::int64_t>();
  }
}

// Those fields are in the heap. During a pause, the last reading stands.
std::vector<BufferPool> buffer_pools(Vm& vm) {
  static std::mutex mutex;
  static BufferPool direct{"direct"};
  static BufferPool mapped{"mapped"};
  const std::lock_guard lock{mutex};
  vm.threads.unless_paused([&] {
    constexpr std::string_view bits = "java/nio/Bits";
    constexpr std::string_view unmapper = "sun/nio/ch/FileChannelImpl$DefaultUnmapper";
    direct = {direct.name, read_counter(vm, bits, "COUNT"), read_counter(vm, bits, "RESERVED_MEMORY"),
              read_counter(vm, bits, "TOTAL_CAPACITY")};
    mapped = {mapped.name, read_counter(vm, unmapper, "count"), read_counter(vm, unmapper, "totalSize"),
              read_counter(vm, unmapper, "totalCapacity")};
  });
  return {direct, mapped};
}

}  // namespace

Statistics statistics() {
  if (booted_vm() == nullptr) return {};
  Vm& vm = *booted_vm();
  HeapStatistics heap = vm.heap.statistics();
  Statistics all{.heap = heap.total,
                 .pools = std::move(heap.pools),
                 .collectors = std::move(heap.collectors),
                 .promoted_bytes = heap.promoted_bytes,
                 .concurrent_time = heap.concurrent_time,
                 .time_to_safepoint = vm.collection_log.time_to_safepoint(),
                 .buffer_pools = buffer_pools(vm),
                 .threads = vm.threads.counts(),
                 .classes_loaded = vm.metaspace.classes_loaded(),
                 .classes_unloaded = vm.metaspace.classes_unloaded(),
                 .shared_class_bytes = vm.metaspace.shared_bytes()};
  all.pools.push_back(metaspace_pool(vm));
  if (vm.compiler != nullptr) {
    all.pools.push_back(vm.compiler->code_cache_usage());
    all.compilation_time = vm.compiler->compilation_time();
    all.compiler = vm.compiler->totals();
  }
  for (const MemoryPool& pool : all.pools) {
    if (pool.is_heap) continue;
    all.non_heap.used += pool.usage.used;
    all.non_heap.committed += pool.usage.committed;
  }
  return all;
}

void on_pause(std::function<void(std::chrono::nanoseconds length)> listener) {
  Vm& vm = *booted_vm();
  const std::lock_guard lock{vm.pause_listener_mutex};
  vm.pause_listener = std::move(listener);
}

}  // namespace insula::vm
