// What is refused here serves only HotSpot's internal beans.
#include <unistd.h>

#include "jdk/machine.h"
#include "jdk/management/beans.h"
#include "jdk/native_method.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"

namespace insula::vm {
namespace vm_bean_natives {

using namespace management;
using std::chrono::milliseconds;

Handle version(Thread& self) { return new_string(self, "3.0"); }

void declare_support(Thread& self) {
  const Class& klass = boot_class(self, "sun/management/VMManagementImpl");
  for (const std::string_view feature :
       {"compTimeMonitoring", "threadContentionMonitoring", "currentThreadCpuTime", "otherThreadCpuTime",
        "objectMonitorUsage", "synchronizerUsage", "threadAllocatedMemory"}) {
    set_static(klass, fmt::format("{}Support", feature), Slot::of(true));
  }
}

template <std::atomic<bool>& setting>
bool is_on(Thread&, Object*) noexcept {
  return setting;
}
bool times_waits(Thread& self, Object*) noexcept { return self.vm.times_waits; }
bool verbose_class(Thread& self, Object*) noexcept { return self.vm.options.verbose_class; }
bool verbose_gc(Thread& self, Object*) noexcept { return self.vm.options.heap.verbose; }

std::int64_t classes_loaded(Thread& self, Object*) noexcept { return self.vm.metaspace.classes_loaded(); }
std::int64_t classes_unloaded(Thread& self, Object*) noexcept { return self.vm.metaspace.classes_unloaded(); }

template <class Result, std::uint64_t ThreadCounts::* count>
Result threads(Thread& self, Object*) noexcept {
  return static_cast<Result>(self.vm.threads.counts().*count);
}

std::int32_t process_id(Thread&, Object*) noexcept { return getpid(); }

std::int32_t processors(Thread& self, Object*) noexcept {
  return static_cast<std::int32_t>(self.vm.options.processors);
}

Handle arguments(Thread& self, Handle) {
  std::vector<Handle> strings;
  strings.reserve(self.vm.options.arguments.size());
  for (const std::string& argument : self.vm.options.arguments) strings.push_back(new_string(self, argument));
  return new_array_of(self, *self.vm.known.string, strings);
}

std::int64_t uptime(Thread&, Object*) noexcept { return uptime_millis(Clock::now()); }

std::int64_t start_time(Thread&, Object*) noexcept {
  return epoch_nanoseconds() / std::micro::den - uptime_millis(Clock::now());
}

std::int64_t compilation_time(Thread&, Handle) {
  return std::chrono::floor<milliseconds>(statistics().compilation_time).count();
}

constexpr NativeMethod table[] = {
    native<version>("getVersion0", "()Ljava/lang/String;"),
    native<declare_support>("initOptionalSupportFields", "()V"),
    native<times_waits>("isThreadContentionMonitoringEnabled", "()Z"),
    native<is_on<tells_cpu_time>>("isThreadCpuTimeEnabled", "()Z"),
    native<is_on<tells_allocated_bytes>>("isThreadAllocatedMemoryEnabled", "()Z"),
    native<verbose_class>("getVerboseClass", "()Z"),
    native<verbose_gc>("getVerboseGC", "()Z"),
    native<classes_loaded>("getTotalClassCount", "()J"),
    native<classes_unloaded>("getUnloadedClassCount", "()J"),
    native<threads<std::int64_t, &ThreadCounts::started>>("getTotalThreadCount", "()J"),
    native<threads<std::int32_t, &ThreadCounts::current>>("getLiveThreadCount", "()I"),
    native<threads<std::int32_t, &ThreadCounts::peak>>("getPeakThreadCount", "()I"),
    native<threads<std::int32_t, &ThreadCounts::daemon>>("getDaemonThreadCount", "()I"),
    native<process_id>("getProcessId", "()I"),
    native<processors>("getAvailableProcessors", "()I"),
    native<arguments>("getVmArguments0", "()[Ljava/lang/String;"),
    native<uptime>("getUptime0", "()J"),
    native<start_time>("getStartupTime", "()J"),
    native<compilation_time>("getTotalCompileTime", "()J"),
    refused("getSafepointCount", "()J"),
    refused("getTotalSafepointTime", "()J"),
    refused("getSafepointSyncTime", "()J"),
    refused("getTotalApplicationNonStoppedTime", "()J"),
    refused("getLoadedClassSize", "()J"),
    refused("getUnloadedClassSize", "()J"),
    refused("getClassLoadingTime", "()J"),
    refused("getMethodDataSize", "()J"),
    refused("getInitializedClassCount", "()J"),
    refused("getClassInitializationTime", "()J"),
    refused("getClassVerificationTime", "()J"),
};

}  // namespace vm_bean_natives

extern const NativeClass sun_management_VMManagementImpl{"sun/management/VMManagementImpl", vm_bean_natives::table};

}  // namespace insula::vm
