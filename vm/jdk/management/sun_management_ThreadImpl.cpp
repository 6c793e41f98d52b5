#include <algorithm>
#include <ctime>

#include "jdk/backtrace.h"
#include "jdk/diagnostics/thread_snapshot.h"
#include "jdk/management/beans.h"
#include "jdk/native_method.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"

namespace insula::vm {
namespace thread_bean_natives {

using namespace management;

std::int64_t id_of(Handle java_thread) { return get_field<std::int64_t>(java_thread, "tid"); }

std::vector<std::int64_t> ids_in(Handle array) {
  const auto ids = array.elements<std::int64_t>();
  return {ids.begin(), ids.end()};
}

Handle thread_array(Thread& self, std::span<const Handle> threads) {
  return new_array_of(self, boot_class(self, "java/lang/Thread"), threads);
}

Handle live_threads(Thread& self) {
  std::vector<Handle> threads;
  self.vm.threads.for_each([&](Thread& thread) {
    if (const Handle object = self.handle(thread.object)) threads.push_back(object);
  });
  return thread_array(self, threads);
}

void reset_peak(Thread& self) noexcept { self.vm.threads.reset_peak(); }

// --- Measurements ---

std::int64_t total_time(const Thread& thread) { return cpu_time_of(thread).count(); }

// Linux names a thread's clocks by its complemented id, above three bits: 4 for "of one thread", 1 for "in user mode".
std::int64_t user_time(const Thread& thread) {
  timespec time{};
  clock_gettime(static_cast<clockid_t>(~static_cast<unsigned>(thread.native_id) << 3 | 4 | 1), &time);
  return std::min(time.tv_sec * 1'000'000'000 + time.tv_nsec, total_time(thread));  // it moves in whole ticks
}

std::int64_t allocated_bytes(const Thread& thread) { return thread.buffer.allocated_bytes(); }

// The id 0 stands for the calling thread. Gives -1 if there is no such thread.
template <std::int64_t (*measure)(const Thread&)>
std::int64_t measure_one(Thread& self, std::int64_t id) noexcept {
  if (id == 0) return measure(self);
  std::int64_t value = -1;
  self.vm.threads.for_each([&](Thread& thread) {
    if (const Handle object{&thread.object}; object && id_of(object) == id) value = measure(thread);
  });
  return value;
}

template <std::int64_t (*measure)(const Thread&)>
void measure_each(Thread& self, Object* ids, Object* values) noexcept {
  std::ranges::transform(ids->elements<std::int64_t>(), values->elements<std::int64_t>().begin(),
                         [&](std::int64_t id) { return measure_one<measure>(self, id); });
}

std::int64_t allocated_by_all(Thread& self) noexcept { return self.vm.heap.statistics().pools.front().allocated_bytes; }

template <std::atomic<bool>& setting>
void turn(Thread&, bool on) noexcept {
  setting = on;
}

void time_waits(Thread& self, bool on) noexcept { self.vm.times_waits = on; }

// The JDK only ever resets all threads' at once.
void reset_wait_times(Thread& self, std::int64_t /*id*/) {
  const StopTheWorld pause{self};
  self.vm.threads.for_each([](Thread& thread) { thread.waits.restart_clocks(); });
}

// --- Stacks and locks ---

std::vector<ThreadSnapshot> snapshot(Thread& self, const SnapshotRequest& request) {
  const StopTheWorld pause{self};
  return snapshot_threads(self, pause, request);
}

Handle new_thread_info(Thread& self, const ThreadSnapshot& thread) {
  constexpr std::int32_t in_native = 0x40'0000;
  const Handle depths = new_primitive_array(self, Kind::int_, static_cast<std::int32_t>(thread.monitors.size()));
  std::vector<Handle> monitors;
  for (const auto [object, depth] : thread.monitors) {
    depths.elements<std::int32_t>()[monitors.size()] = depth;
    monitors.push_back(object);
  }
  const auto millis = [&](const WaitStatistics::Tally& tally) {
    return self.vm.times_waits ? std::chrono::floor<std::chrono::milliseconds>(tally.total_time()).count() : -1;
  };
  const auto& [blocked, waited] = thread.waits;
  Class& object = *self.vm.known.object;
  return construct(self, boot_class(self, "java/lang/management/ThreadInfo"),
                   "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;"
                   "[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
                   thread.java_thread, static_cast<std::int32_t>(thread.status) | (thread.is_in_native ? in_native : 0),
                   thread.awaited, thread.awaited_owner, blocked.count, millis(blocked), waited.count, millis(waited),
                   new_stack_trace(self, thread.calls), new_array_of(self, object, monitors), depths,
                   new_array_of(self, object, thread.synchronizers));
}

// Null ids ask for all threads; a negative depth for all calls.
Handle thread_infos(Thread& self, Handle ids, bool with_monitors, bool with_synchronizers, std::int32_t max_depth) {
  const std::vector<ThreadSnapshot> threads =
      snapshot(self, {max_depth < 0 ? SIZE_MAX : max_depth, with_monitors, with_synchronizers});
  std::vector<Handle> infos;
  if (!ids) {
    for (const ThreadSnapshot& thread : threads) infos.push_back(new_thread_info(self, thread));
  } else {
    for (const std::int64_t id : ids_in(ids)) {
      const auto thread = std::ranges::find(threads, id, [](const auto& each) { return id_of(each.java_thread); });
      infos.push_back(thread != threads.end() ? new_thread_info(self, *thread) : Handle{});
    }
  }
  return new_array_of(self, boot_class(self, "java/lang/management/ThreadInfo"), infos);
}

void fill_thread_infos(Thread& self, Handle ids, std::int32_t max_depth, Handle result) {
  const Handle infos = thread_infos(self, ids, false, false, max_depth);
  for (std::int32_t i = 0; i < infos.length(); ++i) result.set_element(i, infos.element(self, i));
}

template <DeadlockKinds kinds>
Handle deadlocked_threads(Thread& self) {
  const std::vector<ThreadSnapshot> threads = snapshot(self, {.max_depth = 0});
  std::vector<Handle> deadlocked;
  for (const Deadlock& deadlock : find_deadlocks(threads, kinds)) {
    for (const ThreadSnapshot* thread : deadlock) deadlocked.push_back(thread->java_thread);
  }
  return deadlocked.empty() ? Handle{} : thread_array(self, deadlocked);
}

constexpr NativeMethod table[] = {
    native<live_threads>("getThreads", "()[Ljava/lang/Thread;"),
    native<reset_peak>("resetPeakThreadCount0", "()V"),
    native<measure_one<total_time>>("getThreadTotalCpuTime0", "(J)J"),
    native<measure_each<total_time>>("getThreadTotalCpuTime1", "([J[J)V"),
    native<measure_one<user_time>>("getThreadUserCpuTime0", "(J)J"),
    native<measure_each<user_time>>("getThreadUserCpuTime1", "([J[J)V"),
    native<measure_one<allocated_bytes>>("getThreadAllocatedMemory0", "(J)J"),
    native<measure_each<allocated_bytes>>("getThreadAllocatedMemory1", "([J[J)V"),
    native<allocated_by_all>("getTotalThreadAllocatedMemory", "()J"),
    native<turn<tells_cpu_time>>("setThreadCpuTimeEnabled0", "(Z)V"),
    native<turn<tells_allocated_bytes>>("setThreadAllocatedMemoryEnabled0", "(Z)V"),
    native<time_waits>("setThreadContentionMonitoringEnabled0", "(Z)V"),
    native<reset_wait_times>("resetContentionTimes0", "(J)V"),
    native<thread_infos>("dumpThreads0", "([JZZI)[Ljava/lang/management/ThreadInfo;"),
    native<fill_thread_infos>("getThreadInfo1", "([JI[Ljava/lang/management/ThreadInfo;)V"),
    native<deadlocked_threads<DeadlockKinds::monitors>>("findMonitorDeadlockedThreads0", "()[Ljava/lang/Thread;"),
    native<deadlocked_threads<DeadlockKinds::monitors_and_synchronizers>>("findDeadlockedThreads0",
                                                                          "()[Ljava/lang/Thread;"),
};

}  // namespace thread_bean_natives

extern const NativeClass sun_management_ThreadImpl{"sun/management/ThreadImpl", thread_bean_natives::table};

}  // namespace insula::vm
