// What libjvm.so offers its host beyond JNI and tenants.
//
// A function that takes a JNIEnv runs on a thread attached to the VM and may wait for a collection. The others may be
// called from any thread, run no Java and never wait for a collection.
#pragma once

#include <jni.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace insula::vm {

// The OpenJDK 17 whose class library the VM boots: INSULA_JAVA_HOME, else the one that Insula was built with.
// Throws std::runtime_error, with one line for the operator, if that is not such a JDK. Needs no running VM.
std::filesystem::path java_home();

// The folder that holds libjvm.so, for the JDK launcher's -XXaltjvm. Needs no running VM.
std::filesystem::path library_folder();

// Those that the process may run on, and at most its control group's quota, rounded up. Needs no running VM.
unsigned usable_processors();

// One version of one app (insula/tenants.h). Ids are never reused.
enum class TenantId : std::uint32_t { system = 0 };

// --- Class images ----------------------------------------------------------------------------------------------------

// The parsed file from which `type` was defined. It lasts for as long as any loader has a class of the same bytes.
std::weak_ptr<const void> image_of(JNIEnv* env, jclass type);

// Like JNI's DefineClass, with such an image in place of the bytes. `source` names their jar in messages.
jclass define_from_image(JNIEnv* env, jobject loader, const std::shared_ptr<const void>& image,
                         jobject protection_domain, const std::string& source);

// --- Collection ------------------------------------------------------------------------------------------------------

// `listener` is called after every pause, on the thread that collected, and must not block.
void on_pause(std::function<void(std::chrono::nanoseconds length)> listener);

// --- Statistics ------------------------------------------------------------------------------------------------------

struct MemoryUsage {
  std::int64_t init = 0;
  std::int64_t used = 0;
  std::int64_t committed = 0;
  std::int64_t max = -1;  // -1: no limit
};

struct MemoryPool {
  std::string name;
  bool is_heap = false;
  MemoryUsage usage;
  std::optional<MemoryUsage> after_collection;  // heap pools only
  std::uint64_t allocated_bytes = 0;            // since the VM started
};

struct CollectorTotals {
  std::string name;
  std::uint64_t collections = 0;
  std::chrono::nanoseconds time{};
};

struct BufferPool {
  std::string name;  // "direct" or "mapped"
  std::uint64_t buffers = 0;
  std::uint64_t used_bytes = 0;
  std::uint64_t capacity_bytes = 0;
};

struct ThreadCounts {
  std::uint64_t current = 0;
  std::uint64_t daemon = 0;
  std::uint64_t peak = 0;
  std::uint64_t started = 0;
  // The current threads by Thread.State. A thread is not known to the VM while NEW or TERMINATED.
  std::uint64_t runnable = 0;
  std::uint64_t blocked = 0;
  std::uint64_t waiting = 0;
  std::uint64_t timed_waiting = 0;
};

// Since the VM started.
struct CompilerTotals {
  std::uint64_t baseline_methods = 0;
  std::uint64_t optimized_methods = 0;
  std::uint64_t fallbacks = 0;  // methods left in a lower tier: too large, of a rare form, or the code cache was full
  std::uint64_t discards = 0;   // optimized code that guessed wrong, went cold, or named a class that died
};

struct Statistics {
  MemoryUsage heap;
  MemoryUsage non_heap;
  std::vector<MemoryPool> pools;
  std::vector<CollectorTotals> collectors;
  std::uint64_t promoted_bytes = 0;              // since the VM started, like the next two
  std::chrono::nanoseconds concurrent_time{};    // that the collector has worked beside the program
  std::chrono::nanoseconds time_to_safepoint{};  // that its pauses have waited for threads to stop
  std::vector<BufferPool> buffer_pools;
  ThreadCounts threads;
  std::uint64_t classes_loaded = 0;  // since the VM started
  std::uint64_t classes_unloaded = 0;
  std::uint64_t shared_class_bytes = 0;  // the apps' class images, each counted once
  std::chrono::nanoseconds compilation_time{};
  CompilerTotals compiler;
};

Statistics statistics();

}  // namespace insula::vm
#pragma GCC visibility pop
