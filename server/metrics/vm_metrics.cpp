#include "server/metrics/vm_metrics.h"

#include "loaders/source.h"

namespace insula {
namespace {

double in_seconds(std::chrono::nanoseconds time) { return std::chrono::duration<double>{time}.count(); }

void add_usage(Scrape& scrape, const std::string& prefix, const std::string& of, const vm::MemoryUsage& usage,
               const Scrape::Labels& labels) {
  scrape.gauge(prefix + "_used_bytes", "Bytes in use in " + of + ".", usage.used, labels);
  scrape.gauge(prefix + "_committed_bytes", "Bytes committed to " + of + ".", usage.committed, labels);
  scrape.gauge(prefix + "_max_bytes", "The limit, or -1, of " + of + ".", usage.max, labels);
  scrape.gauge(prefix + "_init_bytes", "The initial size of " + of + ".", usage.init, labels);
}

void add_memory(Scrape& scrape, const vm::Statistics& statistics) {
  add_usage(scrape, "jvm_memory", "a memory area", statistics.heap, {{"area", "heap"}});
  add_usage(scrape, "jvm_memory", "a memory area", statistics.non_heap, {{"area", "nonheap"}});
  for (const vm::MemoryPool& pool : statistics.pools) {
    const Scrape::Labels labels{{"pool", pool.name}};
    add_usage(scrape, "jvm_memory_pool", "a memory pool", pool.usage, labels);
    if (pool.after_collection) {
      add_usage(scrape, "jvm_memory_pool_collection", "a pool after its last collection", *pool.after_collection,
                labels);
    }
    scrape.counter("jvm_memory_pool_allocated_bytes_total", "Bytes allocated in a pool.", pool.allocated_bytes, labels);
  }
  for (const vm::BufferPool& pool : statistics.buffer_pools) {
    const Scrape::Labels labels{{"pool", pool.name}};
    scrape.gauge("jvm_buffer_pool_used_bytes", "Memory that a pool's buffers use.", pool.used_bytes, labels);
    scrape.gauge("jvm_buffer_pool_capacity_bytes", "The capacity of a pool's buffers.", pool.capacity_bytes, labels);
    scrape.gauge("jvm_buffer_pool_used_buffers", "Buffers in a pool.", pool.buffers, labels);
  }
  for (const vm::CollectorTotals& collector : statistics.collectors) {
    scrape.summary("jvm_gc_collection_seconds", "Time spent in a collector.", collector.collections,
                   in_seconds(collector.time), {{"gc", collector.name}});
  }
  scrape.counter("insula_gc_promoted_bytes_total", "Bytes moved to the old generation.", statistics.promoted_bytes);
  scrape.counter("insula_gc_concurrent_seconds_total", "Time that the collector has worked beside the apps.",
                 in_seconds(statistics.concurrent_time));
  scrape.counter("insula_gc_time_to_safepoint_seconds_total", "Time that pauses have waited for threads to stop.",
                 in_seconds(statistics.time_to_safepoint));
}

void add_compilers(Scrape& scrape, const vm::CompilerTotals& totals) {
  for (const auto& [tier, count] :
       {std::pair{"baseline", totals.baseline_methods}, {"optimized", totals.optimized_methods}}) {
    scrape.counter("insula_compiled_methods_total", "Methods compiled.", count, {{"tier", tier}});
  }
  scrape.counter("insula_compiler_fallbacks_total", "Compilations that left their method in a lower tier.",
                 totals.fallbacks);
  scrape.counter("insula_compiler_discards_total", "Optimized methods discarded.", totals.discards);
}

void add_threads(Scrape& scrape, const vm::ThreadCounts& threads) {
  scrape.gauge("jvm_threads_current", "Live Java threads.", threads.current);
  scrape.gauge("jvm_threads_daemon", "Live daemon threads.", threads.daemon);
  scrape.gauge("jvm_threads_peak", "The most threads that were ever live.", threads.peak);
  scrape.counter("jvm_threads_started_total", "Threads started.", threads.started);
  const std::map<std::string, std::uint64_t> by_state{
      {"NEW", 0},
      {"RUNNABLE", threads.runnable},
      {"BLOCKED", threads.blocked},
      {"WAITING", threads.waiting},
      {"TIMED_WAITING", threads.timed_waiting},
      {"TERMINATED", 0},
      {"UNKNOWN", 0},
  };
  for (const auto& [state, count] : by_state) {
    scrape.gauge("jvm_threads_state", "Live threads by state.", count, {{"state", state}});
  }
}

}  // namespace

void add_vm_metrics(Scrape& scrape, const vm::Statistics& statistics) {
  add_memory(scrape, statistics);
  add_threads(scrape, statistics.threads);
  scrape.gauge("jvm_classes_currently_loaded", "Classes that are loaded.",
               statistics.classes_loaded - statistics.classes_unloaded);
  scrape.counter("jvm_classes_loaded_total", "Classes ever loaded.", statistics.classes_loaded);
  scrape.counter("jvm_classes_unloaded_total", "Classes unloaded.", statistics.classes_unloaded);
  scrape.gauge("insula_shared_class_bytes", "Parsed class files that apps with the same bytes share.",
               statistics.shared_class_bytes);
  scrape.gauge("insula_shared_jar_bytes", "Open jars, each counted once for all who have the same bytes.",
               loaders::open_jar_bytes());
  scrape.counter("jvm_compilation_time_seconds_total", "Time spent compiling.",
                 in_seconds(statistics.compilation_time));
  add_compilers(scrape, statistics.compiler);
}

}  // namespace insula
