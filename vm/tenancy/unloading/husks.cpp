#include "tenancy/unloading/husks.h"

#include "runtime/exceptions.h"
#include "runtime/linking/layout.h"
#include "tenancy/method_copy.h"
#include "tenancy/stopping/position.h"

namespace insula::vm {
namespace {

Slot invoke_hollow(Thread& self, Method& method, const Slot* arguments) noexcept {
  if (method.info->result == Kind::void_ && !method.info->is_constructor()) return {};
  if (const std::string_view name = method.name(); name == "hashCode" || name == "equals" || name == "toString") {
    Method* inherited = self.vm.known.object->declared_method({name, method.descriptor()});
    if (inherited != nullptr) return inherited->invoke(self, arguments);
  }
  const NativeFrame frame{self, method};
  return catch_pending([&]() -> Slot {
    raise(self, error::illegal_state, "'{}' belongs to an app that has been undeployed", method.signature());
  });
}

}  // namespace

// The enclosing classes come last, as one may be a subclass, which needs this one whole.
void Husks::finish() {
  for (const auto& [klass, husk] : std::unordered_map{classes_}) {
    if (!klass->is_array()) resolve_enclosing_classes(*klass, *husk);
  }
}

Class& Husks::of(Class& klass) {
  if (!belongs_to(klass, app_)) return klass;
  if (const auto known = classes_.find(&klass); known != classes_.end()) return *known->second;

  Class* component = klass.is_array() ? &of(*klass.component) : nullptr;
  Arena& arena = component != nullptr ? *component->arena : vm_.metaspace.create_arena(vm_.system_tenant);
  void* shape = arena.allocate_shape(sizeof(Class) + klass.vtable_length * sizeof(Method*));
  if (shape == nullptr) fatal("there is no address left for a class");
  Class& husk = *(classes_[&klass] = new (shape) Class);

  static_cast<Shape&>(husk) = klass;
  husk.references = arena.copy(std::vector<ReferenceRun>{klass.references.begin(), klass.references.end()});
  husk.arena = &arena;
  husk.state = ClassState::initialized;
  husk.flags = klass.flags;
  husk.is_hidden = klass.is_hidden;
  husk.fields_end = klass.fields_end;
  husk.name = arena.copy(klass.name);
  husk.loader = &of(*klass.loader);
  husk.package = &husk.loader->package(klass.package->name);
  husk.nest_host = &husk;
  husk.component = component;
  if (component != nullptr) {
    component->array_class = &husk;
  } else {
    husk.image = klass.image;
    arena.use(klass.image->shared_from_this());
    arena.add_class(husk);
  }
  arena.keep(husk.mirror, decode(klass.mirror));
  arena.keep(husk.static_references, decode(klass.static_references));
  arena.keep(husk.static_primitives, decode(klass.static_primitives));
  copy_members(klass, husk);
  copy_supertypes(klass, husk);
  husk.vtable_length = klass.vtable_length;
  for (std::uint32_t i = 0; i < klass.vtable_length; ++i) husk.vtable()[i] = &of(*klass.vtable()[i]);
  return husk;
}

Method& Husks::of(Method& method) {
  Class& holder = of(*method.holder);
  return &holder == method.holder ? method : holder.methods[&method - method.holder->methods.data()];
}

Field& Husks::of(Field& field) { return of(*field.holder).fields[&field - field.holder->fields.data()]; }

// It knows no class, so that it keeps none.
Loader& Husks::of(Loader& loader) {
  if (&loader.arena.tenant() != &app_) return loader;
  Loader*& husk = loaders_[&loader];
  if (husk != nullptr) return *husk;
  Arena& arena = vm_.metaspace.create_arena(vm_.system_tenant);
  husk = &arena.make<Loader>(arena);
  husk->description = loader.description;
  arena.keep(husk->object, decode(loader.object));
  arena.keep(husk->unnamed_module.object, decode(loader.unnamed_module.object));
  return *husk;
}

void Husks::copy_members(const Class& klass, Class& husk) {
  husk.fields = husk.arena->copy(std::vector<Field>{klass.fields.begin(), klass.fields.end()});
  for (Field& field : husk.fields) field.holder = &husk;
  husk.methods = husk.arena->make_array<Method>(klass.methods.size());
  for (std::size_t i = 0; i < klass.methods.size(); ++i) {
    copy_method(vm_, klass.methods[i], husk, husk.methods[i]);
    make_native(husk.methods[i], invoke_hollow);
  }
}

void Husks::copy_supertypes(const Class& klass, Class& husk) {
  if (klass.super != nullptr) husk.super = &kept_by(husk, *klass.super);
  std::vector<Class*> interfaces;
  interfaces.reserve(klass.interfaces.size());
  for (Class* interface : klass.interfaces) interfaces.push_back(&kept_by(husk, *interface));
  husk.interfaces = husk.arena->copy(interfaces);
  build_itable(husk);

  husk.depth = klass.depth;
  husk.in_display = klass.in_display;
  for (std::size_t depth = 0; depth < Class::display_size; ++depth) {
    if (Class* ancestor = class_with_id(klass.display[depth])) husk.display[depth] = of(*ancestor).id();
  }
}

// Reflection needs these for as little as a class's simple name, and the husk's loader would not find them.
void Husks::resolve_enclosing_classes(const Class& klass, Class& husk) {
  husk.resolved = {husk.arena->make_array<Resolved>(klass.image->resolved_count).data(), *klass.image};
  const std::string_view own_name = klass.image->name;
  for (unsigned index = 1; index < klass.constants().size(); ++index) {
    if (klass.constants().tag(index) != Tag::class_) continue;
    const std::string_view name = klass.constants().class_name(index);
    const bool encloses = own_name.starts_with(name) && own_name.substr(name.size()).starts_with('$');
    if (Class* outer = encloses ? klass.loader->find_class(name) : nullptr) {
      husk.resolved[index].publish(kept_by(husk, *outer));
    } else if (name == own_name) {
      husk.resolved[index].publish(husk);
    } else {
      continue;
    }
    husk.resolved[index].allow(Use::type);
  }
}

// No loader's table keeps it for the husk.
Class& Husks::kept_by(Class& husk, Class& other) {
  if (!other.loader->is_jdk) husk.arena->keep(decode(other.mirror));
  return of(other);
}

}  // namespace insula::vm
