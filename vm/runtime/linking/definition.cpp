#include "runtime/linking/definition.h"

#include <algorithm>
#include <bit>

#include "classfile/attributes.h"
#include "runtime/allocation.h"
#include "runtime/collection.h"
#include "runtime/exceptions.h"
#include "runtime/linking/access.h"
#include "runtime/linking/invokers.h"
#include "runtime/linking/layout.h"
#include "runtime/tenancy.h"

namespace insula::vm {
namespace {

std::shared_ptr<const ClassImage> image_for(Thread& self, const Loader& loader, ClassDefinition& definition) {
  if (Tenant& tenant = loader.arena.tenant(); self.vm.tenancy != nullptr && !tenant.is_system())
    self.vm.tenancy->admit_metaspace(self, tenant, definition.bytes.size());
  reserve_metaspace(self, definition.bytes.size());
  if (definition.image != nullptr) return definition.image;
  Metaspace& metaspace = self.vm.metaspace;
  try {
    if (loader.is_jdk || loader.is_reflection)
      return metaspace.private_image(std::move(definition.bytes), Trust::trusted);
    if (definition.is_hidden) return metaspace.private_image(std::move(definition.bytes), Trust::untrusted);
    return metaspace.shared_image(std::move(definition.bytes));
  } catch (const MalformedClass& problem) {
    constexpr ThrowableName by_fault[] = {error::class_format, error::class_version, error::no_class_def};
    raise(self, by_fault[static_cast<int>(problem.fault())], "{}{}{}{}{}", definition.name,
          definition.name.empty() ? "" : ": ", problem.what(), definition.source.empty() ? "" : ", from ",
          definition.source);
  }
}

Class& new_class(Thread& self, Arena& arena, Loader& loader, std::span<Method* const> vtable) {
  void* shape = arena.allocate_shape(sizeof(Class) + vtable.size_bytes());
  if (shape == nullptr) raise_out_of_memory(self, "Metaspace");
  Class& klass = *new (shape) Class;
  klass.arena = &arena;
  klass.loader = &loader;
  klass.vtable_length = vtable.size();
  std::ranges::copy(vtable, klass.vtable());
  return klass;
}

// Gives the class its objects: the mirror and the statics.
void materialize(Thread& self, Class& klass, Handle protection_domain = {}, Handle class_data = {}) {
  const HandleScope scope{self};
  self.vm.library->create_mirror(self, klass, protection_domain, class_data);
  const StaticCounts counts = count_statics(klass);
  if (counts.references > 0)
    klass.arena->keep(klass.static_references, new_array_of(self, *self.vm.known.object, counts.references).raw());
  if (counts.primitives > 0)
    klass.arena->keep(klass.static_primitives, new_primitive_array(self, Kind::long_, counts.primitives).raw());
}

// One class on its way from bytes to a loader's table (JVMS 5.3.5).
class Definer {
 public:
  Definer(Thread& self, Loader& loader, ClassDefinition& definition)
      : self_(self),
        vm_(self.vm),
        loader_(loader),
        definition_(definition),
        image_(image_for(self, loader, definition)),
        name_(definition.name.empty() ? image_->name : definition.name),
        arena_(definition.is_strong ? loader.arena : vm_.metaspace.create_arena(loader.arena.tenant())),
        link_{loader, definition.is_hidden ? "" : name_, arena_, self.defining},
        in_chain_(self.defining, &link_) {}

  // The class that stands under the name, and whether it is this one.
  std::pair<Class&, bool> define() {
    check_name();
    if (Class* earlier = loader_.find_class(link_.name)) return {*earlier, false};
    load_supertypes();
    Class& klass = build();
    check_supertypes(klass);
    if (vm_.known.class_ != nullptr) materialize(self_, klass, definition_.protection_domain, definition_.class_data);
    self_.mirror(klass);
    note_overrides(klass);  // before another thread can find the class and make an instance
    if (!klass.is_hidden) {
      if (Class& winner = vm_.loader_constraints.record_class(self_, loader_, klass); &winner != &klass)
        return {winner, false};
    }
    announce(klass);
    return {klass, true};
  }

 private:
  void check_name() {
    if (!definition_.is_hidden && name_ != image_->name)
      raise(self_, error::no_class_def, "{} (wrong name: {})", name_, image_->name);
    if (!loader_.is_jdk && name_.starts_with("java/"))
      raise(self_, error::security, "Prohibited package name: {}", dotted(package_of(name_)));
  }

  Class& load_supertype(std::string_view name) {
    for (const ClassBeingDefined* pending = &link_; pending != nullptr; pending = pending->outer) {
      if (&pending->loader == &loader_ && pending->name == name && loader_.find_class(name) == nullptr)
        raise(self_, error::class_circularity, name);
    }
    return load_class(self_, loader_, name);
  }

  void load_supertypes() {
    for (const std::string_view name : image_->interface_names) {
      if (!interfaces_.emplace_back(&load_supertype(name))->is_interface()) {
        refuse("class {} can not implement {}, because it is not an interface", *interfaces_.back());
      }
    }
    if (image_->super_name.empty()) return;
    super_ = &load_supertype(image_->super_name);
    if (super_->is_interface()) refuse("class {} has interface {} as super class", *super_);
    if (super_->flags.is_final()) refuse("class {} cannot inherit from final class {}", *super_);
  }

  std::span<Method> make_methods() {
    const std::span<Method> methods = arena_.make_array<Method>(image_->methods.size());
    for (std::size_t i = 0; i < methods.size(); ++i) {
      const MethodInfo& info = image_->methods[i];
      methods[i].info = &info;
      methods[i].flags = info.flags;
      methods[i].is_hidden = definition_.is_hidden;
      methods[i].invoker.store(first_invoker(vm_, *image_, info), std::memory_order_relaxed);
      if (vm_.compiler == nullptr) continue;
      methods[i].entry.store(vm_.compiler->invoker_entry, std::memory_order_relaxed);
      if (info.baseline_code.exists())
        methods[i].heat = vm_.compiler->hot_threshold;  // made for another app or version
    }
    return methods;
  }

  Class& build() {
    Package& package = loader_.package(package_of(name_));
    const std::span<Method> methods = make_methods();
    const Vtable vtable = build_vtable(*image_, methods, super_, package);
    if (vtable.overridden_final != nullptr) {
      raise(self_, error::incompatible_class_change, "class {} overrides final method '{}'", dotted(name_),
            vtable.overridden_final->signature());
    }

    arena_.use(image_);
    Class& klass = new_class(self_, arena_, loader_, vtable.methods);
    klass.image = image_.get();
    klass.is_hidden = definition_.is_hidden;
    klass.name = klass.is_hidden
                     ? arena_.copy(fmt::format("{}+{:#018x}", name_, static_cast<std::uint32_t>(klass.id())))
                     : image_->name;
    klass.source = loader_.remember_source(definition_.source);
    klass.flags = image_->flags;
    klass.package = &package;
    klass.super = super_;
    klass.interfaces = arena_.copy(interfaces_);
    klass.nest_host = definition_.nest_host;
    if (definition_.nest_host != nullptr && definition_.nest_host->arena != &loader_.arena)
      arena_.keep(decode(definition_.nest_host->mirror));
    klass.methods = methods;
    for (Method& method : methods) method.holder = &klass;
    inherit_traits(klass);

    build_display(klass, super_);
    build_itable(klass);
    lay_out_fields(klass, loader_.is_boot ? vm_.library->injected_fields(name_) : std::span<const FieldInfo>{});
    if (loader_.is_jdk || definition_.trust_annotations) vm_.library->annotate(klass);
    list_references(klass);
    return klass;
  }

  void inherit_traits(Class& klass) const {
    if (super_ == nullptr) return;
    klass.layout = super_->layout;
    klass.special_offset = super_->special_offset;
    const Method* finalize = klass.declared_method({"finalize", "()V"});
    const bool is_declared = finalize != nullptr && !finalize->flags.is_static();
    klass.has_finalizer = is_declared ? finalize->code().length != 1 : super_->has_finalizer;  // more than a `return`
  }

  void check_supertypes(Class& klass) {
    if (super_ != nullptr) check_supertype(klass, *super_);
    for (Class* interface : interfaces_) check_supertype(klass, *interface);
  }

  void check_supertype(Class& klass, Class& supertype) {
    if (loader_.is_boot) return;
    if (!permits(supertype, klass)) refuse("class {} cannot inherit from sealed class {}", supertype);
    check_class_access(self_, klass, supertype);
  }

  static bool permits(const Class& supertype, const Class& klass) {
    const auto permitted = permitted_subclasses(*supertype.image);
    if (!permitted) return true;
    if (supertype.package->module != klass.package->module) return false;
    if (!klass.flags.is_public() && supertype.package != klass.package) return false;
    return std::ranges::any_of(*permitted,
                               [&](unsigned index) { return supertype.constants().class_name(index) == klass.name; });
  }

  void note_overrides(Class& klass) {
    for (std::uint32_t i = 0; super_ != nullptr && i < super_->vtable_length; ++i) {
      if (Method* inherited = super_->vtable()[i]; inherited != klass.vtable()[i]) inherited->is_overridden = true;
    }
    if (vm_.compiler != nullptr) vm_.compiler->on_class_defined(self_, klass);
  }

  void announce(Class& klass) {
    arena_.add_class(klass);
    klass.package->has_classes = true;
    if (vm_.options.verbose_class) {
      fmt::print("[class,load] {} source: {}\n", klass.external_name(),
                 klass.source.empty() ? loader_.description : klass.source);
      std::fflush(stdout);
    }
    if (!loader_.is_boot && definition_.is_strong) vm_.library->register_class(self_, klass);
  }

  [[noreturn]] void refuse(fmt::format_string<std::string, std::string> format, const Class& supertype) {
    raise(self_, error::incompatible_class_change, format, dotted(name_), supertype.external_name());
  }

  Thread& self_;
  Vm& vm_;
  Loader& loader_;
  const ClassDefinition& definition_;
  const std::shared_ptr<const ClassImage> image_;
  const std::string_view name_;
  Arena& arena_;
  const ClassBeingDefined link_;
  const ScopedValue<const ClassBeingDefined*> in_chain_;
  Class* super_ = nullptr;
  std::vector<Class*> interfaces_;
};

constexpr std::uint16_t final_and_abstract = AccessFlags::final_ | AccessFlags::abstract;

// String[][] comes after Object[][], that after Object[], and that after Object.
Class& display_parent_of_array(Thread& self, Class& component) {
  if (component.super == nullptr) return *self.vm.known.object;
  return array_of(self, component.is_array() ? display_parent_of_array(self, *component.component) : *component.super);
}

Class& create_array_class(Thread& self, Class& component) {
  const Known& known = self.vm.known;
  const std::string name = "[" + component.descriptor();
  if (name.find_first_not_of('[') > max_array_dimensions)
    raise(self, error::illegal_argument, "an array has at most 255 dimensions");
  Class& parent = display_parent_of_array(self, component);

  Arena& arena = *component.arena;
  Class& array = new_class(self, arena, *component.loader, {known.object->vtable(), known.object->vtable_length});
  array.layout = component.is_primitive() ? Shape::Layout::primitive_array : Shape::Layout::reference_array;
  array.element_shift = std::countr_zero(size_of(component.kind));
  array.name = arena.copy(name);
  array.flags = {static_cast<std::uint16_t>((component.flags.bits & AccessFlags::public_) | final_and_abstract)};
  array.state = ClassState::initialized;
  array.component = &component;
  array.package = component.package;
  array.super = known.object;
  array.interfaces = arena.copy(std::vector{known.cloneable, known.serializable});
  build_display(array, &parent);
  build_itable(array);
  materialize(self, array);
  return array;
}

Class& create_primitive_class(Thread& self, Kind kind) {
  Vm& vm = self.vm;
  Class& klass = new_class(self, vm.boot_loader.arena, vm.boot_loader, {});
  klass.kind = kind;
  klass.name = name_of(kind);
  klass.flags = {AccessFlags::public_ | final_and_abstract};
  klass.state = ClassState::initialized;
  klass.package = vm.known.object->package;
  build_display(klass, nullptr);
  build_itable(klass);
  materialize(self, klass);
  return klass;
}

}  // namespace

Class& define_class(Thread& self, Loader& loader, ClassDefinition definition) {
  const auto [klass, is_new] = Definer{self, loader, definition}.define();
  if (!is_new) {
    raise(self, error::linkage, "loader {} attempted duplicate class definition for {}. ({})", loader.description,
          klass.external_name(), describe_origin(klass));
  }
  return klass;
}

Class& define_boot_class(Thread& self, ClassDefinition definition) {
  const HandleScope scope{self};
  return Definer{self, self.vm.boot_loader, definition}.define().first;
}

Class& array_of(Thread& self, Class& component) {
  Class* array = component.array_class.load(std::memory_order_acquire);
  if (array != nullptr) return *array;
  const HandleScope scope{self};
  self.mirror(component);
  Class& created = create_array_class(self, component);
  return component.array_class.compare_exchange_strong(array, &created) ? created : *array;
}

void complete_first_classes(Thread& self) {
  Vm& vm = self.vm;
  for (std::size_t kind = 0; kind < primitive_kinds; ++kind)
    vm.known.primitives[kind] = &create_primitive_class(self, static_cast<Kind>(kind));
  for (Class* klass : vm.boot_loader.arena.classes()) materialize(self, *klass);
}

}  // namespace insula::vm
