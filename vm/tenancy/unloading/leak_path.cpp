#include "tenancy/unloading/leak_path.h"

#include <algorithm>

#include "jdk/diagnostics/root_callback.h"
#include "jdk/diagnostics/thread_dump.h"
#include "runtime/fields.h"
#include "runtime/vm.h"
#include "tenancy/stopping/position.h"
#include "tenancy/unloading/heap_search.h"

namespace insula::vm {
namespace {

// Of a longer path, such as one along a linked list, the middle is left out.
constexpr std::size_t longest_path = 24;

class LeakFinder {
 public:
  LeakFinder(Thread& self, const App& app) : self_(self), vm_(self.vm), app_(app) {}

  // The roots that say most come first, and those that lead through the neighbours' heaps last.
  std::optional<Leak> find() {
    std::optional<Leak> leak = find_running_code();
    if (!leak) leak = search_from([&] { add_statics(true); });
    if (!leak) leak = search_from([&] { add_threads(); });
    if (!leak) leak = search_from([&] { add_statics(false); });
    if (!leak) leak = search_from([&] { add_global_handles(); });
    return leak;
  }

 private:
  struct Root {
    const Field* field = nullptr;
    Thread* thread = nullptr;
  };

  std::string describe(Thread& thread) {
    return fmt::format("the thread \"{}\"", name_of_thread(self_, Handle{&thread.object}));
  }

  std::optional<Leak> find_running_code() {
    std::optional<Leak> leak;
    vm_.threads.for_each([&](Thread& thread) {
      if (leak || !has_frames_of(thread, app_)) return;
      leak = Leak{.path = {describe(thread)},
                  .remedy = "The thread cannot be stopped where it is. End that call when the app stops."};
      walk_stack(thread, [&](const Activation& call) {
        leak->path.push_back("at " + describe_call(call));
        return !belongs_to(*call.method.holder, app_);
      });
    });
    return leak;
  }

  void add_root(Ref object, Root root) {
    if (object != Ref::null && roots_.try_emplace(object, root).second) search_.add_root(object);
  }

  void add_statics(bool of_system) {
    vm_.metaspace.for_each_arena([&](Arena& arena) {
      if (arena.tenant().is_system() != of_system || arena.tenant().retired) return;
      for (const Class* klass : arena.classes()) {
        // A hidden class that may die by itself, as a method handle's does, is alive because the app is.
        if (&arena != &klass->loader->arena) continue;
        for (const Field& field : klass->fields) {
          if (field.flags.is_static() && field.kind == Kind::reference)
            add_root(load_field(statics_of(field), field).as<Ref>(), {.field = &field});
        }
      }
    });
  }

  void add_threads() {
    vm_.threads.for_each([&](Thread& thread) {
      RootCallback add{[&](Object* object) { add_root(encode(object), {.thread = &thread}); }};
      add.visit(thread.object);
      visit_stack_roots(thread, add);
    });
  }

  void add_global_handles() {
    for (const Ref global : vm_.global_handles.slots()) add_root(global, {});
  }

  std::optional<Leak> search_from(FunctionRef<void()> add_roots) {
    add_roots();
    Object* found = search_.run([&](Object* object) {
      const Shape& shape = object->shape();
      const Tenant& tenant =
          shape.layout == Shape::Layout::arena_holder ? tenant_of(vm_, object) : shape.arena->tenant();
      if (&tenant == &app_ || &shape.arena->tenant() == &app_) return HeapSearch::Verdict::found;
      // What only another retired app leads to goes with that.
      return tenant.retired ? HeapSearch::Verdict::pass_by : HeapSearch::Verdict::enter;
    });
    if (found == nullptr) return std::nullopt;
    return explain(search_.path_to(found));
  }

  Leak explain(const std::vector<Object*>& objects) {
    Leak leak = explain_root(roots_.at(encode(objects.front())));
    for (std::size_t i = 0; i + 1 < objects.size(); ++i) leak.path.push_back(describe_edge(objects[i], objects[i + 1]));
    leak.path.push_back(describe_target(objects.back()));
    if (const std::size_t length = leak.path.size(); length > longest_path) {
      const auto gap = leak.path.erase(leak.path.begin() + longest_path / 2, leak.path.end() - longest_path / 2);
      leak.path.insert(gap, fmt::format("{} further steps", length - longest_path));
    }
    return leak;
  }

  Leak explain_root(const Root& root) {
    if (root.field != nullptr) {
      const Class& holder = *root.field->holder;
      const std::string name = fmt::format("{}.{}", holder.external_name(), root.field->name());
      return {.path = {fmt::format("the static field {}, of the loader {}", name, holder.loader->description)},
              .remedy = fmt::format(
                  "When the app stops, in contextDestroyed for instance, remove what it has put into {}.", name)};
    }
    if (root.thread != nullptr) {
      return {
          .path = {describe(*root.thread)},
          .remedy =
              "When the app stops, take back what it has handed to that thread: a task, a listener or a thread-local."};
    }
    return {.path = {"a global reference of native code"},
            .remedy = "When the app stops, close or unregister what it has handed to that native library."};
  }

  static std::string describe_edge(Object* from, Object* to) {
    const Class& klass = from->klass();
    for (const Class* holder = &klass; holder != nullptr; holder = holder->super) {
      for (const Field& field : holder->fields) {
        if (!field.flags.is_static() && field.kind == Kind::reference && from->at<Ref>(field.offset) == encode(to))
          return fmt::format("the field {} of a {}", field.name(), klass.external_name());
      }
    }
    return fmt::format("an element of an array of {}", klass.component->external_name());
  }

  std::string describe_target(Object* object) {
    const Class& klass = object->klass();
    if (&klass == vm_.known.class_) return fmt::format("the app's class {}", vm_.class_of(object).external_name());
    if (klass.is_subtype_of(*vm_.known.class_loader)) return "the app's class loader";
    return fmt::format("an instance of the app's class {}", klass.external_name());
  }

  Thread& self_;
  Vm& vm_;
  const App& app_;
  HeapSearch search_;
  std::unordered_map<Ref, Root> roots_;
};

}  // namespace

std::optional<Leak> find_leak(Thread& self, const App& app) {
  std::optional<Leak> leak = LeakFinder{self, app}.find();
  if (leak) {
    leak->app = app.name;
    leak->version = app.setup.version;
    leak->bytes = app.heap_bytes + app.metaspace_bytes;
  }
  return leak;
}

}  // namespace insula::vm
