#include "tenancy/stopping/eviction.h"

#include <fmt/format.h>

#include <csignal>
#include <thread>

#include "heap/scanning.h"
#include "jdk/diagnostics/root_callback.h"
#include "jdk/diagnostics/thread_dump.h"
#include "jdk/java_threads.h"
#include "runtime/collection.h"
#include "runtime/fields.h"
#include "tenancy/jdk/registries.h"
#include "tenancy/limits/descriptors.h"
#include "tenancy/stopping/children.h"
#include "tenancy/stopping/position.h"
#include "tenancy/supervision.h"
#include "tenancy/unloading/heap_search.h"

namespace insula::vm {
namespace {

constexpr std::chrono::milliseconds time_to_finish{250};
constexpr std::chrono::seconds time_for_threads{5};
constexpr std::chrono::seconds time_for_children{1};
constexpr std::size_t most_names_in_notice = 5;

// The JDK keeps a descriptor's number in an int called fd, fdVal, epfd or the like.
class DescriptorFields {
 public:
  void for_each_in(Object* object, FunctionRef<void(std::int32_t&)> visit) {
    const auto [known, is_new] = offsets_.try_emplace(&object->klass());
    for (const Class* holder = known->first; is_new && holder != nullptr; holder = holder->super) {
      for (const Field& field : holder->fields) {
        if (holder->loader->is_jdk && field.kind == Kind::int_ && !field.flags.is_static() &&
            field.name().find("fd") != std::string_view::npos) {
          known->second.push_back(field.offset);
        }
      }
    }
    for (const std::uint32_t offset : known->second) visit(object->at<std::int32_t>(offset));
  }

 private:
  std::unordered_map<const Class*, std::vector<std::uint32_t>> offsets_;
};

// False unless it was the app's, and was not made to run the app's code.
bool adopt_thread(Thread& self, Handle java_thread, const App& app) {
  Thread* thread = thread_of(java_thread);
  const Handle target = get_field(self, java_thread, "target");
  if (thread == nullptr || thread->supervision->owner != &app || (target && belongs_to(target.klass(), app)))
    return false;
  change_owner(*thread, nullptr);
  change_payer(*thread, nullptr);
  return true;
}

bool runs_only_shared_code(Thread& self, Thread& thread, const App& app) {
  const Handle java_thread{&thread.object};
  const Handle target = get_field(self, java_thread, "target");
  return is_shared_code((target ? target : java_thread).klass()) && !has_frames_of(thread, app);
}

// These lead to everything, to every child process, or to whoever waits, which does not make it the system's.
bool is_dead_end(const Class& klass, const Class& thread_group) {
  constexpr std::string_view prefixes[] = {"java/lang/ProcessImpl", "java/util/concurrent/locks/",
                                           "java/util/concurrent/SynchronousQueue$",
                                           "java/util/concurrent/LinkedTransferQueue$"};
  return !klass.arena->tenant().is_system() || klass.layout == Shape::Layout::arena_holder || has_referent(klass) ||
         klass.is_subtype_of(thread_group) ||
         std::ranges::any_of(prefixes, [&](std::string_view prefix) { return klass.name.starts_with(prefix); });
}

void adopt_what_is_found(Thread& self, const App& app, HeapSearch& search) {
  Vm& vm = self.vm;
  const Class& thread_class = *vm.boot_loader.find_class("java/lang/Thread");
  const Class& thread_group = *vm.boot_loader.find_class("java/lang/ThreadGroup");
  const std::set<int> descriptors = descriptors_of(app);
  DescriptorFields fields;
  search.run([&](Object* object) {
    const Class& klass = object->klass();
    if (is_dead_end(klass, thread_group) ||
        (klass.is_subtype_of(thread_class) && !adopt_thread(self, self.handle(object), app)))
      return HeapSearch::Verdict::pass_by;
    fields.for_each_in(object, [&](std::int32_t& number) {
      if (descriptors.contains(number) && &vm.heap.owner_of(object) == &app) disown_descriptor(number);
    });
    return HeapSearch::Verdict::enter;
  });
}

void adopt_what_the_system_uses(Thread& self, const App& app) {
  HeapSearch search;
  self.vm.metaspace.for_each_arena([&](Arena& arena) {
    if (!arena.tenant().is_system()) return;
    for (const Class* klass : arena.classes()) search.add_root(klass->static_references);
  });
  self.vm.threads.for_each([&](Thread& thread) {
    if (thread.supervision->owner == &app && runs_only_shared_code(self, thread, app)) search.add_root(thread.object);
  });
  adopt_what_is_found(self, app, search);
}

// Lists the app's objects that hold a descriptor, after giving up those that a neighbour has borrowed, from a shared
// pool for instance. One walk of the heap serves both.
std::vector<Object*> find_descriptor_holders(Thread& self, const App& app) {
  Heap& heap = self.vm.heap;
  HeapSearch borrowed;
  RootCallback note{[&](Object* object) {
    if (&heap.owner_of(object) == &app) borrowed.add_root(encode(object));
  }};
  self.vm.threads.for_each([&](Thread& thread) {
    if (const App* owner = thread.supervision->owner; owner != nullptr && owner != &app)
      visit_stack_roots(thread, note);
  });

  std::vector<Object*> holders;
  DescriptorFields fields;
  heap.for_each_object([&](Object* object) {
    const Tenant& owner = heap.owner_of(object);
    if (&owner == &app) {
      if (holds_file_locks(object)) holders.push_back(object);
      fields.for_each_in(object, [&](std::int32_t&) { holders.push_back(object); });
    } else if (!owner.is_system() && !owner.retired && !has_referent(object->shape())) {
      for_each_strong_slot(object, object->shape(), [&](Ref& slot) { note.visit(slot); });
    }
  });
  adopt_what_is_found(self, app, borrowed);
  return holders;
}

// In a process of its own the app would have these as well, and could not end them either.
bool is_jdk_service(std::string_view thread_name) {
  constexpr std::string_view prefixes[] = {"Finalizer", "ForkJoinPool.commonPool-", "CompletableFutureDelayScheduler",
                                           "Keep-Alive-", "process reaper"};
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return thread_name.starts_with(prefix); });
}

// "2 threads ("poller", "Timer-0")", or nothing.
std::string describe_threads_of(Thread& self, const App& app) {
  std::vector<std::string> names;
  self.vm.threads.for_each([&](Thread& thread) {
    if (thread.supervision->owner != &app) return;
    const std::string name = name_of_thread(self, self.handle(thread.object));
    if (!is_jdk_service(name) || has_frames_of(thread, app)) names.push_back('"' + name + '"');
  });
  const std::size_t count = names.size();
  if (count > most_names_in_notice) {
    names.resize(most_names_in_notice);
    names.emplace_back("...");
  }
  return count == 0 ? "" : fmt::format("{} thread{} ({})", count, count > 1 ? "s" : "", fmt::join(names, ", "));
}

// Their Java objects forget the numbers, or a cleaner would one day close whatever has got them since.
void sever_descriptors(Thread& self, const App& app) {
  std::set<int> descriptors;
  std::vector<Handle> locking_channels;
  while_paused(self, [&] {
    const std::vector<Object*> holders = find_descriptor_holders(self, app);
    descriptors = descriptors_of(app);
    DescriptorFields fields;
    for (Object* object : holders) {
      if (!holds_file_locks(object)) continue;
      const Handle channel = self.handle(keep_alive(encode(object)));
      if (descriptors.contains(get_field<std::int32_t>(get_field(self, channel, "fd"), "fd")))
        locking_channels.push_back(channel);
    }
    for (Object* object : holders) {
      fields.for_each_in(object, [&](std::int32_t& number) {
        if (descriptors.contains(number)) number = -1;
      });
    }
  });
  if (descriptors.empty()) return;
  for (const Handle channel : locking_channels) forget_file_locks(self, channel);
  const SafeRegion in_the_kernel{self};
  for (const int descriptor : descriptors) sever_descriptor(app, descriptor);
  app.notice(fmt::format("left {} files or sockets open, which were closed", descriptors.size()));
}

bool await_threads(const App& app, Deadline deadline) {
  while (app.owned_threads != 0 && Clock::now() < deadline) std::this_thread::sleep_for(std::chrono::milliseconds{2});
  return app.owned_threads == 0;
}

// A pool that has just been shut down is no leak, so threads get a moment to finish before they are named.
std::string describe_lasting_threads_of(Thread& self, const App& app) {
  {
    const SafeRegion waiting{self};
    await_threads(app, deadline_after(time_to_finish));
  }
  std::string threads;
  while_paused(self, [&] { threads = describe_threads_of(self, app); });
  return threads;
}

}  // namespace

// A child has a thread of the app's waiting for it, so it is gone when they are.
void evict(Vm& vm, Governor& governor, App& app) {
  std::string threads;
  if (app.owned_threads != 0 || app.open_files != 0) {
    run_attached(vm, "Insula evictor", [&](Thread& self) {
      while_paused(self, [&] {
        adopt_what_the_system_uses(self, app);
        threads = describe_threads_of(self, app);
      });
      if (!threads.empty()) threads = describe_lasting_threads_of(self, app);
      if (const std::size_t children = signal_children(self, app, SIGTERM))
        app.notice(fmt::format("left {} child processes running, which will be ended", children));
    });
  }
  app.stopped_at = Clock::now();
  governor.look_again();
  if (!threads.empty()) app.notice(fmt::format("left {} running, which will be stopped", threads));

  const Deadline patience_ends = deadline_after(time_for_threads);
  if (!await_threads(app, deadline_after(time_for_children)))
    run_attached(vm, "Insula evictor", [&](Thread& self) { signal_children(self, app, SIGKILL); });
  await_threads(app, patience_ends);
  if (app.open_files != 0) run_attached(vm, "Insula evictor", [&](Thread& self) { sever_descriptors(self, app); });
}

}  // namespace insula::vm
