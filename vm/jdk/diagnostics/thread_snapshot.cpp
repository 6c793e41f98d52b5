#include "jdk/diagnostics/thread_snapshot.h"

#include <algorithm>
#include <ctime>
#include <unordered_map>

#include "classfile/bytecode.h"
#include "jdk/diagnostics/root_callback.h"
#include "runtime/fields.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

// --- Which call holds which monitor ---
//
// Frames keep no list of their locks, but they keep the locked objects, to unlock them. So the monitors that a thread
// holds are the objects in its frames whose mark words name it, and the bytecode says which calls hold one.

struct LockSite {
  std::int32_t depth;
  Object* object;               // null if the frame is compiled
  const Class* type = nullptr;  // of the receiver, if the method is synchronized
};

// A synchronized block starts with `astore n; monitorenter`, and a catch-all handler covers the rest of it.
std::vector<unsigned> locals_locked_at(const Code& code, Bci bci) {
  const auto is_inside = [&](Bci block_start) {
    std::optional<Bci> unlocker;
    for (unsigned i = 0; i < code.handler_count; ++i) {
      const ExceptionHandler entry = code.handler(i);
      if (entry.catch_type == 0 && entry.start == block_start && !unlocker) unlocker = entry.handler;
      if (entry.handler == unlocker && entry.start <= bci && bci < entry.end) return true;
    }
    return false;
  };
  std::vector<unsigned> locals;
  Instruction previous;
  for (const Instruction& instruction : Instructions{code, Bci{0}, bci}) {
    if (instruction.opcode == Opcode::monitorenter && previous.opcode == Opcode::astore &&
        is_inside(instruction.next())) {
      locals.insert(locals.begin(), previous.index);
    }
    previous = instruction;
  }
  return locals;
}

std::vector<LockSite> lock_sites(Thread& thread) {
  std::vector<LockSite> sites;
  std::int32_t depth = 0;
  const auto add = [&](const Activation& call, const InterpretedFrame* frame) {
    const Method& method = call.method;
    for (const unsigned local : locals_locked_at(method.code(), call.bci)) {
      sites.push_back({depth, frame != nullptr ? frame->locals[local].as<Object*>() : nullptr});
    }
    if (method.flags.is_synchronized()) {
      const Ref known = method.flags.is_static() ? method.holder->mirror : frame != nullptr ? frame->locked : Ref::null;
      sites.push_back({depth, decode(known), method.holder});
    }
    ++depth;
    return true;
  };
  for (const Frame* frame = thread.top_frame; frame != nullptr; frame = frame->caller) {
    if (frame->type == Frame::Type::compiled) {
      thread.vm.compiler->walk(*frame, [&](const Activation& call) { return add(call, nullptr); });
    } else if (frame->type == Frame::Type::native) {
      add({*frame->method, Bci{0}}, nullptr);
    } else {
      const auto* interpreted = static_cast<const InterpretedFrame*>(frame);
      add({*frame->method, interpreted->bci()}, interpreted);
    }
  }
  return sites;
}

std::vector<Object*> objects_locked_by(Thread& self, Thread& thread) {
  std::vector<Object*> locked;
  RootCallback collect{[&](Object* object) {
    if (lock_owner(self, object) == thread.lock_id && std::ranges::count(locked, object) == 0) locked.push_back(object);
  }};
  visit_stack_roots(thread, collect);
  if (&thread != &self) {  // the calling thread's handles are by now mostly those of the snapshot
    for (Ref& handle : thread.handles()) collect.visit(handle);
  }
  return locked;
}

std::vector<HeldMonitor> monitors_of(Thread& self, Thread& thread) {
  const std::vector<Object*> locked = objects_locked_by(self, thread);
  if (locked.empty()) return {};
  std::vector<LockSite> sites = lock_sites(thread);
  std::vector<Object*> unplaced = locked;
  for (const LockSite& site : sites) std::erase(unplaced, site.object);

  std::vector<HeldMonitor> monitors;
  for (LockSite& site : sites) {
    const auto fits = [&](Object* object) { return site.type == nullptr || object->klass().is_subtype_of(*site.type); };
    if (site.object == nullptr && std::ranges::count_if(unplaced, fits) == 1) {
      site.object = *std::ranges::find_if(unplaced, fits);
      std::erase(unplaced, site.object);
    }
    if (std::ranges::count(locked, site.object) != 0) monitors.push_back({self.handle(site.object), site.depth});
  }
  for (Object* object : unplaced) monitors.push_back({self.handle(object), -1});
  return monitors;
}

// --- The locks of java.util.concurrent ---

Class* ownable_synchronizer(Vm& vm) {
  return vm.boot_loader.find_class("java/util/concurrent/locks/AbstractOwnableSynchronizer");
}

Handle synchronizer_owner(Thread& self, Handle object) {
  const Class* ownable = ownable_synchronizer(self.vm);
  if (ownable == nullptr || !object.is_instance_of(*ownable)) return {};
  return get_field(self, object, "exclusiveOwnerThread");
}

void add_synchronizers(Thread& self, std::vector<ThreadSnapshot>& snapshots) {
  const Class* ownable = ownable_synchronizer(self.vm);
  if (ownable == nullptr) return;
  const std::uint32_t owner_offset = jdk_field(*ownable, "exclusiveOwnerThread").offset;
  self.vm.threads.for_each([&](Thread& thread) { self.vm.heap.retire(thread.buffer); });
  self.vm.heap.for_each_object([&](Object* object) {
    if (!object->klass().is_subtype_of(*ownable) || object->at<Ref>(owner_offset) == Ref::null) return;
    const auto owner =
        std::ranges::find(snapshots, Handle{&object->at<Ref>(owner_offset)}, &ThreadSnapshot::java_thread);
    if (owner != snapshots.end()) owner->synchronizers.push_back(self.handle(keep_alive(encode(object))));
  });
}

ThreadSnapshot snapshot_of(Thread& self, Thread& thread, const SnapshotRequest& request) {
  ThreadSnapshot snapshot{&thread, self.handle(thread.object), thread.status, thread.waits};
  const Frame* top = thread.top_frame;
  snapshot.is_in_native = top != nullptr && top->type == Frame::Type::native && top->method->native_binding != nullptr;
  walk_stack(thread, [&](const Activation& call) {
    if (snapshot.calls.size() == request.max_depth) return false;
    self.mirror(*call.method.holder);
    snapshot.calls.push_back(call);
    return true;
  });
  if (snapshot.is_parked()) {
    snapshot.awaited = get_field(self, snapshot.java_thread, "parkBlocker");
    snapshot.awaited_owner = synchronizer_owner(self, snapshot.awaited);
  } else if (thread.awaited != Ref::null && snapshot.status != ThreadStatus::runnable) {
    snapshot.awaited = self.handle(thread.awaited);
    const std::uint32_t owner = lock_owner(self, snapshot.awaited.raw());
    if (owner != 0 && owner != thread.lock_id) {
      snapshot.awaited_owner = self.handle(self.vm.threads.with_lock_id(owner).object);
    }
  }
  if (request.with_monitors) snapshot.monitors = monitors_of(self, thread);
  for (HeldMonitor& monitor : snapshot.monitors) {
    if (monitor.depth >= std::ssize(snapshot.calls)) monitor.depth = -1;
  }
  return snapshot;
}

}  // namespace

std::vector<ThreadSnapshot> snapshot_threads(Thread& self, const StopTheWorld&, const SnapshotRequest& request) {
  std::vector<Thread*> threads;
  self.vm.threads.for_each([&](Thread& thread) {
    if (thread.object != Ref::null) threads.push_back(&thread);
  });
  std::vector<ThreadSnapshot> snapshots;
  snapshots.reserve(threads.size());
  for (Thread* thread : threads) snapshots.push_back(snapshot_of(self, *thread, request));
  if (request.with_synchronizers) add_synchronizers(self, snapshots);
  return snapshots;
}

// A thread waits for at most one other, so following the waits from any thread ends, or closes one cycle.
std::vector<Deadlock> find_deadlocks(std::span<const ThreadSnapshot> threads, DeadlockKinds kinds) {
  std::unordered_map<Ref, const ThreadSnapshot*> unvisited;
  for (const ThreadSnapshot& thread : threads) {
    const bool counts = thread.status == ThreadStatus::blocked ||
                        (thread.is_parked() && kinds == DeadlockKinds::monitors_and_synchronizers);
    if (counts && thread.awaited_owner) unvisited[thread.java_thread.ref()] = &thread;
  }
  std::vector<Deadlock> deadlocks;
  for (const ThreadSnapshot& start : threads) {
    Deadlock path;
    Handle next = start.java_thread;
    while (const auto visited = unvisited.extract(next.ref())) {
      path.push_back(visited.mapped());
      next = path.back()->awaited_owner;
    }
    const auto closing = std::ranges::find(path, next, &ThreadSnapshot::java_thread);
    if (closing != path.end()) deadlocks.emplace_back(closing, path.end());
  }
  return deadlocks;
}

std::chrono::nanoseconds cpu_time_of(const Thread& thread) {
  clockid_t clock = 0;
  timespec time{};
  if (thread.native_id != 0 && pthread_getcpuclockid(thread.native_thread, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
}

}  // namespace insula::vm
