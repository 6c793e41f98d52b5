#include "jit/opt/builder/environment.h"

#include "runtime/fields.h"
#include "runtime/vm.h"

namespace insula::vm::opt {
namespace {

using jit::Dependency;

bool is_boot_class(const Class& klass, std::string_view name) { return klass.loader->is_boot && klass.name == name; }

// Final, but System's natives write the three streams (JLS 17.5.4).
bool is_write_protected(const Field& field) { return is_boot_class(*field.holder, "java/lang/System"); }

bool is_call_site_target(const Field& field) {
  return is_boot_class(*field.holder, "java/lang/invoke/CallSite") && field.name() == "target";
}

}  // namespace

Environment::Environment(Thread& self, Graph& graph, jit::Compilation& compilation)
    : self_(self), graph_(graph), compilation_(compilation) {}

const Known& Environment::known() const { return self_.vm.known; }

Class* Environment::boot_class(std::string_view name) const { return self_.vm.boot_loader.find_class(name); }

Class& Environment::keep(Class& klass) {
  if (kept_.insert(&klass).second) {
    // Profiles hold classes weakly, and the mirror of one that was hollowed stands for its husk and keeps only that.
    if (&self_.vm.class_of(self_.handle(keep_alive(klass.mirror))) != &klass)
      throw Unsupported{"its app has been undeployed"};
    compilation_.classes.push_back(&klass);
  }
  return klass;
}

Node* Environment::object(Ref ref) {
  if (ref == Ref::null) return graph_.null();
  const auto found = std::ranges::find(objects_, ref, [](const Node* node) { return *node->object; });
  if (found != objects_.end()) return *found;

  const Handle handle = compilation_.objects.emplace_back(self_.handle(ref));
  Node& node = graph_.node(Op::object, Type::ref);
  node.object = handle.slot();
  node.facts = Facts::exactly(keep(handle.klass()));
  if (handle.klass().is_array()) node.immediate = handle.length();
  return objects_.emplace_back(&node);
}

std::uint32_t Environment::index_of(const Node* object) const {
  return std::ranges::find(objects_, object) - objects_.begin();
}

Node* Environment::value(Kind kind, Slot value) {
  return kind == Kind::reference ? object(value.as<Ref>()) : graph_.constant(type_of(kind), value.as<std::int64_t>());
}

Class* Environment::class_in(const Node* mirror) {
  if (!mirror->is(Op::object) || mirror->facts.klass != known().class_) return nullptr;
  return &keep(self_.vm.class_of(object_in(mirror)));
}

bool Environment::is_immutable(const Field& field) const {
  if (!field.flags.is_final() || field.flags.is_static()) return false;
  const Class& holder = *field.holder;
  if (holder.is_hidden || (holder.super != nullptr && is_boot_class(*holder.super, "java/lang/Record"))) return true;
  if (!holder.loader->is_boot || is_call_site_target(field)) return false;
  const std::string_view package = package_of(holder.name);
  return package == "java/lang/invoke" || package.starts_with("sun/invoke") || &holder == known().string ||
         holder.name == "java/lang/Enum" || std::ranges::count(known().boxes, &holder) != 0 ||
         (package == "java/util/concurrent/atomic" && holder.name.ends_with("FieldUpdaterImpl"));
}

Node* Environment::constant_field(Node* base, const Field& field, bool may_speculate) {
  Object* object = object_in(base);
  if (object == nullptr) return nullptr;
  const bool is_static = field.flags.is_static();
  if (!is_static && !base->facts.is_instance_of(*field.holder)) return nullptr;
  const bool is_final = is_static ? field.flags.is_final() && !is_write_protected(field) : is_immutable(field);
  const bool is_target = may_speculate && is_call_site_target(field);
  if (!is_final && !field.is_stable && !is_target) return nullptr;

  const Slot slot = load_field(object, field);
  // A final instance field is zero too while its object is under construction.
  if (slot.bits == 0 && !(is_final && (is_static || field.kind != Kind::reference))) return nullptr;
  Node* constant = value(field.kind, slot);
  if (field.is_stable && field.descriptor().starts_with('[')) stable_arrays_.insert(constant);
  if (is_target) {
    compilation_.dependencies.push_back(
        {.type = Dependency::Type::call_site_target, .call_site = index_of(base), .target = index_of(constant)});
  }
  return constant;
}

Node* Environment::constant_element(Node* array, const Node* index, Kind kind) {
  if (!array->is(Op::object) || !index->is_constant() || !stable_arrays_.contains(array)) return nullptr;
  const Class& component = *array->facts.klass->component;
  if (index->immediate < 0 || index->immediate >= array->immediate || access_kind(component.kind) != kind)
    return nullptr;
  const Slot slot = load_value(object_in(array), Object::elements_offset + index->immediate * size_of(kind), kind);
  if (slot.bits == 0) return nullptr;
  Node* constant = value(kind, slot);
  if (component.is_array()) stable_arrays_.insert(constant);
  return constant;
}

Facts Environment::declared_facts(const Class& holder, std::string_view descriptor) {
  if (kind_of(descriptor) != Kind::reference) return {};
  const auto look_up = [&] {
    const std::size_t dimensions = descriptor.find_first_not_of('[');
    const std::string_view element = descriptor.substr(dimensions);
    Class* klass = nullptr;
    if (kind_of(element) != Kind::reference) {
      klass = &known().primitive(kind_of(element));
    } else {
      // Only the JDK's loaders may define classes in java.*.
      Loader& loader = element.starts_with("Ljava/") ? self_.vm.boot_loader : *holder.loader;
      klass = loader.find_class(class_name_of(element));
    }
    for (std::size_t i = 0; i < dimensions && klass != nullptr; ++i) klass = klass->array_class;
    return klass != known().object ? Facts::instance_of(klass) : Facts{};
  };
  if (!holder.loader->is_boot) return look_up();  // other loaders share images
  const auto [entry, is_new] = declared_facts_.try_emplace(descriptor.data());
  if (is_new) entry->second = look_up();
  return entry->second;
}

bool Environment::is_never_overridden(Method& method) {
  if (method.dispatch == Dispatch::direct || method.flags.is_final()) return true;
  if (method.dispatch != Dispatch::vtable || method.flags.is_abstract() || method.is_overridden) return false;
  if (depended_on_.insert(&method).second) {
    keep(*method.holder);
    compilation_.dependencies.push_back({.type = Dependency::Type::not_overridden, .method = &method});
  }
  return true;
}

Class* Environment::sole_concrete_subtype(Class& klass) {
  Class* subtype = jit::sole_concrete_subtype(klass);
  if (subtype != nullptr && depended_on_.insert(&klass).second) {
    compilation_.dependencies.push_back(
        {.type = Dependency::Type::sole_concrete, .klass = &keep(klass), .subtype = &keep(*subtype)});
  }
  return subtype;
}

}  // namespace insula::vm::opt
