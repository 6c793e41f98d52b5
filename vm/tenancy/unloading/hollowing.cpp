#include "tenancy/unloading/hollowing.h"

#include <algorithm>

#include "jdk/backtrace.h"
#include "jdk/jdk.h"
#include "runtime/collection.h"
#include "runtime/fields.h"
#include "tenancy/stopping/position.h"
#include "tenancy/unloading/husks.h"

namespace insula::vm {
namespace {

// In MemberName.flags.
constexpr std::int32_t member_is_field = 1 << 18;

// What a mirror needs to go on being one. The rest is caches.
constexpr std::string_view essential_mirror_fields[] = {"name", "packageName", "module", "classLoader",
                                                        "componentType"};

void clear_references(Object* array) {
  for (Ref& element : array->elements<Ref>()) store_reference(element, Ref::null);
}

class Hollower {
 public:
  Hollower(Thread& self, const App& app) : self_(self), vm_(self.vm), app_(app), husks_(self.vm, app) {}

  void run() {
    const bool may_replace_classes = !is_linked_against();
    vm_.metaspace.for_each_arena([&](Arena& arena) {
      if (&arena.tenant() != &app_) return;
      for (const Class* klass : arena.classes()) {
        if (Object* statics = klass->statics(Kind::reference)) clear_references(statics);
      }
    });
    vm_.heap.for_each_object([&](Object* object) {
      clear_own_fields(object);
      if (may_replace_classes) point_at_husks(object);
    });
    husks_.finish();
  }

 private:
  bool is_own_mirror(Ref object) const {
    return object != Ref::null && &decode(object)->klass() == vm_.known.class_ &&
           &tenant_of(vm_, decode(object)) == &app_;
  }

  // Whoever has resolved a class of another loader keeps its mirror, and plain pointers to its members beside that.
  // So does a thread that works on a class, as the optimizer's does, in a handle.
  bool is_linked_against() const {
    bool is_linked = std::ranges::any_of(vm_.global_handles.slots(), [&](Ref global) { return is_own_mirror(global); });
    vm_.metaspace.for_each_arena([&](Arena& arena) {
      if (&arena.tenant() == &app_) return;
      is_linked |= std::ranges::any_of(arena.roots(), [&](const Ref* root) { return is_own_mirror(*root); });
    });
    vm_.threads.for_each([&](Thread& thread) {
      if (&thread != &self_)
        is_linked |= std::ranges::any_of(thread.handles(), [&](Ref handle) { return is_own_mirror(handle); });
    });
    return is_linked;
  }

  // Inherited fields stay, as the JDK's code goes on using them.
  void clear_own_fields(Object* object) const {
    for (const Class* holder = &object->klass(); holder != nullptr && belongs_to(*holder, app_);
         holder = holder->super) {
      for (const Field& field : holder->fields) {
        if (!field.flags.is_static() && field.kind == Kind::reference)
          store_reference(object->at<Ref>(field.offset), Ref::null);
      }
    }
  }

  void point_at_husks(Object* object) {
    const HandleScope scope{self_};
    Class& klass = object->klass();
    if (&klass == vm_.known.class_) {
      if (is_own_mirror(encode(object))) hollow_mirror(self_.handle(object));
    } else if (klass.layout == Shape::Layout::arena_holder) {
      hollow_loader(self_.handle(object));
    } else if (&klass == member_name_) {
      retarget_member(self_.handle(object));
    } else if (&klass == module_) {
      forget_module(self_.handle(object));
    } else if (klass.is_subtype_of(*vm_.known.throwable)) {
      forget_own_backtrace(self_.handle(object));
    }
    if (belongs_to(klass, app_)) object->at<ClassId>(Object::class_offset) = husks_.of(klass).id();
  }

  void hollow_mirror(Handle mirror) {
    Class& husk = husks_.of(vm_.class_of(mirror));
    mirror.set(vm_.known.mirror_class, husk.id());
    set_field(mirror, "vm_arena", husk.arena);
    for (const Field& field : vm_.known.class_->fields) {
      if (field.flags.is_static() || field.kind != Kind::reference) continue;
      if (std::ranges::count(essential_mirror_fields, field.name()) == 0)
        mirror.set(JavaField<Handle>{field.offset}, Handle{});
    }
    set_field(mirror, "module", Handle{&husk.loader->unnamed_module.object});
  }

  // Its lists of classes, locks, packages and domains are emptied in place.
  void hollow_loader(Handle object) {
    Loader* loader = existing_loader_of(object);
    if (loader == nullptr || &loader->arena.tenant() != &app_) return;
    Loader& husk = husks_.of(*loader);
    set_field(object, "vm_loader", &husk);
    set_field(object, "vm_arena", &husk.arena);
    for (const ReferenceRun& run : object.klass().references) {
      for (std::uint32_t i = 0; i < run.count; ++i) {
        if (const Handle part = object.get(self_, JavaField<Handle>{run.offset + i * 4})) empty_container(part);
      }
    }
  }

  void empty_container(Handle container) {
    if (container.klass().name == "java/util/ArrayList") {
      clear_references(get_field(self_, container, "elementData").raw());
      set_field(container, "size", 0);
    } else if (container.klass().name == "java/util/concurrent/ConcurrentHashMap") {
      for (const std::string_view part : {"table", "nextTable", "counterCells"}) set_field(container, part, Handle{});
      set_field(container, "baseCount", std::int64_t{0});
      set_field(container, "sizeCtl", 0);
    }
  }

  void retarget_member(Handle member) {
    void* target = get_field<void*>(member, "vm_target");
    if (target == nullptr) return;
    if ((get_field<std::int32_t>(member, "flags") & member_is_field) != 0) {
      set_field(member, "vm_target", &husks_.of(*static_cast<Field*>(target)));
    } else {
      set_field(member, "vm_target", &husks_.of(*static_cast<Method*>(target)));
    }
  }

  void forget_module(Handle object) const {
    const auto* module = get_field<Module*>(object, "vm_module");
    if (module != nullptr && &module->loader.arena.tenant() == &app_) set_field<Module*>(object, "vm_module", nullptr);
  }

  // It holds plain pointers to methods, and their mirrors, which may have been hollowed already.
  void forget_own_backtrace(Handle throwable) {
    const auto is_own = [&](const Activation& call) { return belongs_to(*call.method.holder, app_); };
    if (std::ranges::any_of(activations_in(self_, throwable), is_own)) forget_backtrace(self_, throwable);
  }

  Thread& self_;
  Vm& vm_;
  const App& app_;
  Husks husks_;
  const Class* member_name_ = vm_.boot_loader.find_class("java/lang/invoke/MemberName");
  const Class* module_ = vm_.boot_loader.find_class("java/lang/Module");
};

}  // namespace

// To the compiler a husk is a second class in the place of the first.
void prepare_for_hollowing(Thread& self, const App& app) {
  if (self.vm.compiler == nullptr) return;
  const HandleScope scope{self};
  std::vector<Class*> classes;
  while_paused(self, [&] {
    self.vm.metaspace.for_each_arena([&](Arena& arena) {
      if (&arena.tenant() != &app) return;
      for (Class* klass : arena.classes()) classes.push_back(&self.vm.class_of(self.handle(keep_alive(klass->mirror))));
    });
  });
  for (Class* klass : classes) self.vm.compiler->on_class_defined(self, *klass);
}

void hollow(Thread& self, const App& app) {
  bool is_running = false;
  self.vm.threads.for_each([&](Thread& thread) { is_running |= has_frames_of(thread, app); });
  if (!is_running) Hollower{self, app}.run();
}

}  // namespace insula::vm
