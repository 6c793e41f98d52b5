// Tenants, as libjvm.so offers them to its host. docs/isolation.md says what they promise.
//
// A function that takes a JNIEnv runs on a thread attached to the VM and may wait for a collection. The others may be
// called from any thread that is not attached, and never wait unless they say so.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string_view>

#include "insula/vm.h"

#pragma GCC visibility push(default)
namespace insula::vm {

// Makes the VM that is created next keep tenants apart. The rest of this header needs that VM.
void host_tenants();

// --- Setting up ------------------------------------------------------------------------------------------------------

enum class Limit : std::uint8_t { heap, metaspace, direct_memory, threads, open_files, cpu, request_time };
inline constexpr std::array<std::string_view, 7> limit_names{"heap",       "metaspace", "direct_memory", "threads",
                                                             "open_files", "cpu",       "request_time"};

// Zero is no limit of the tenant's own.
struct TenantLimits {
  std::uint64_t heap = 0;
  std::uint64_t metaspace = 0;
  std::uint64_t direct_memory = 0;
  std::uint64_t threads = 0;
  std::uint64_t open_files = 0;
  double cpu = 0;  // in cores
  std::chrono::milliseconds request_time{};
};

// Called on any thread, until the tenant is unloaded. None of these may call the VM or wait for it.
class TenantListener {
 public:
  virtual ~TenantListener() = default;
  // What it writes to its standard output and error.
  virtual void on_output(std::string_view bytes) = 0;
  // Something that its operator should know: a limit that it hit, what it left behind, why it did not unload.
  virtual void on_notice(const std::string& text) = 0;
  // It cannot go on, and the host should stop it. Called at most once.
  virtual void on_collapse(const std::string& reason, bool should_restart) = 0;
};

struct TenantSetup {
  std::uint64_t version = 0;
  TenantLimits limits;
  std::map<std::string, std::string> properties;  // on top of the VM's system properties
  std::shared_ptr<TenantListener> listener;
};

TenantId create_tenant(std::string name);
// Before any thread enters the tenant.
void set_up_tenant(TenantId tenant, TenantSetup setup);
void limit_tenant(TenantId tenant, const TenantLimits& limits);

// --- Working ---------------------------------------------------------------------------------------------------------

// Makes `tenant` the owner of the calling thread. From here on the thread allocates in that tenant's regions, and the
// threads, files and class loaders that it creates belong to the tenant too.
void enter_tenant(JNIEnv* env, TenantId tenant);

// Between these two the calling thread, which has entered a tenant, is stopped out of the tenant's code at `deadline`.
// end_work returns whether it was.
void begin_work(JNIEnv* env, std::chrono::steady_clock::time_point deadline);
bool end_work(JNIEnv* env);
// Brings the deadlines of the work under way forward to now.
void cut_work_short(TenantId tenant);

// Counts a limit that the host enforces, and tells the listener unless it has just been told.
void report_limit_hit(TenantId tenant, Limit limit, const std::string& consequence);

// --- Ending ----------------------------------------------------------------------------------------------------------

// Lifts the tenant's limits far enough for its shutdown code to run when it has used everything up.
void prepare_to_stop(TenantId tenant);
// Does for the calling thread's tenant what the end of a process would: its shutdown hooks, and File.deleteOnExit.
void run_exit_hooks(JNIEnv* env);
// Stops its threads and closes its files. Waits for that, for a few seconds at most.
void stop_tenant(TenantId tenant);

// Says that the host has stopped the tenant and dropped its references to it. The VM then unloads it by itself, and
// calls `on_unloaded` on a thread of its own once the tenant's last class is gone. The callback must not block.
void retire_tenant(TenantId tenant, std::function<void()> on_unloaded);

// A full collection that unloads every retired tenant; returns when it is done.
void collect(JNIEnv* env);

// --- Watching --------------------------------------------------------------------------------------------------------

struct TenantUsage {
  std::uint64_t heap_bytes = 0;       // in use in the tenant's regions, garbage included
  std::uint64_t live_bytes = 0;       // as the last marking measured it
  std::uint64_t allocated_bytes = 0;  // since the tenant was created
  std::uint64_t metaspace_bytes = 0;  // its arenas and shapes, and the class images that it uses
  std::uint64_t direct_memory_bytes = 0;
  std::uint64_t classes = 0;
  std::uint64_t threads = 0;
  std::uint64_t open_files = 0;
  std::chrono::nanoseconds cpu_time{};
  std::array<std::uint64_t, limit_names.size()> limit_hits{};  // by Limit
};

// Empty once the tenant is unloaded.
std::optional<TenantUsage> tenant_usage(TenantId tenant);

// The tenant's threads, in the format of jstack. Waits for a pause.
std::string tenant_thread_dump(TenantId tenant);

// A retired tenant that something outside it still pointed at.
struct Leak {
  std::string app;
  std::uint64_t version = 0;
  std::uint64_t bytes = 0;        // of heap and Metaspace that it held
  std::vector<std::string> path;  // from the GC root
  std::string remedy;
  bool is_reclaimed = false;
};

// The latest ones, oldest first.
std::vector<Leak> leaks();

}  // namespace insula::vm
#pragma GCC visibility pop
