#include <algorithm>

#include "jdk/native_method.h"
#include "jdk/reflection.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/access.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/resolution.h"

namespace insula::vm {
namespace class_natives {

Handle class_array(Thread& self, std::span<Class* const> classes) {
  std::vector<Handle> mirrors;
  for (const Class* klass : classes) mirrors.push_back(self.mirror(*klass));
  return new_array_of(self, *self.vm.known.class_, mirrors);
}

// For the lists in which a class that cannot be loaded is left out.
Class* try_resolve_class(Thread& self, Class& from, unsigned index) {
  Class* klass = catch_pending([&] { return &resolve_class(self, from, index); });
  if (klass != nullptr) return klass;
  if (pending_is(self, ThrowableName{"java/lang/VirtualMachineError"})) throw PendingException{};
  self.take_exception();
  return nullptr;
}

Class& for_name(Thread& self, Handle binary_name, bool should_initialize, Handle loader, Handle /*caller*/) {
  const std::string given = text_of(self, require_non_null(self, binary_name));
  const std::string name = slashed(given);
  if (given.find('/') != std::string::npos) raise(self, error::class_not_found, given);
  const bool is_well_formed = name.starts_with('[') ? is_field_descriptor(name) : is_class_name(name);
  Class* klass = is_well_formed ? try_load_class(self, self.vm.library->loader_of(self, loader), name) : nullptr;
  if (klass == nullptr) raise(self, error::class_not_found, name);
  if (should_initialize) initialize(self, *klass);
  return *klass;
}

Class& primitive_class(Thread& self, Handle name) {
  const std::string wanted = text_of(self, name);
  for (Class* primitive : self.vm.known.primitives) {
    if (primitive->name == wanted) return *primitive;
  }
  raise(self, error::class_not_found, wanted);
}

// --- The type ---

bool is_instance(Thread& self, Object* mirror, Object* object) noexcept {
  return object != nullptr && object->klass().is_subtype_of(self.vm.class_of(mirror));
}
bool is_assignable_from(Thread&, Class& klass, Class& other) { return &other == &klass || other.is_subtype_of(klass); }
bool is_interface(Thread& self, Object* mirror) noexcept { return self.vm.class_of(mirror).is_interface(); }
bool is_array(Thread& self, Object* mirror) noexcept { return self.vm.class_of(mirror).is_array(); }
bool is_primitive(Thread& self, Object* mirror) noexcept { return self.vm.class_of(mirror).is_primitive(); }
bool is_hidden(Thread& self, Object* mirror) noexcept { return self.vm.class_of(mirror).is_hidden; }
bool is_record(Thread&, Class& klass) { return klass.image != nullptr && record_components(*klass.image); }
// Reflection asks at every call of a constructor, so the mirror keeps the answer, inverted to tell it from none.
std::int32_t modifiers(Thread& self, Object* mirror) noexcept {
  static const std::uint32_t offset = jdk_field(mirror->klass(), "vm_modifiers").offset;
  auto& kept = mirror->at<std::int32_t>(offset);
  if (kept == 0) kept = ~class_modifiers(self.vm.class_of(mirror));
  return ~kept;
}

Handle init_name(Thread& self, Class& klass) {
  const Handle name = intern(self, klass.external_name());
  set_field(self.mirror(klass), "name", name);
  return name;
}

Class* superclass(Thread& self, Object* mirror) noexcept {
  const Class& klass = self.vm.class_of(mirror);
  if (klass.is_array()) return self.vm.known.object;
  return klass.is_interface() ? nullptr : klass.super;
}

Handle interfaces(Thread& self, Class& klass) {
  if (klass.is_array()) return class_array(self, std::array{self.vm.known.cloneable, self.vm.known.serializable});
  return class_array(self, klass.interfaces);
}

Handle permitted(Thread& self, Class& klass) {
  const auto indexes = klass.image != nullptr ? permitted_subclasses(*klass.image) : std::nullopt;
  if (!indexes) return {};
  std::vector<Class*> subclasses;
  for (const std::uint16_t index : *indexes) {
    Class* subclass = try_resolve_class(self, klass, index);
    if (subclass != nullptr && !subclass->is_array()) subclasses.push_back(subclass);
  }
  return class_array(self, subclasses);
}

// --- Origin ---

Handle signers(Thread& self, Handle mirror) {
  const Handle signers = get_field(self, mirror, "vm_signers");
  return signers ? clone_object(self, signers) : signers;
}

void set_signers(Thread& self, Handle mirror, Handle signers) {
  if (self.vm.class_of(mirror).image != nullptr) set_field(mirror, "vm_signers", signers);
}

Handle protection_domain(Thread& self, Handle mirror) { return get_field(self, mirror, "vm_protection_domain"); }

// The class's own rule wins, then its nearest package's; among equals, the last one given.
bool wants_assertions(Thread& self, Class& klass) {
  const Options& options = self.vm.options;
  const std::string name = klass.external_name();
  bool enabled = klass.loader->is_boot ? options.system_assertions : options.user_assertions;
  std::size_t longest = 0;
  for (const AssertionRule& rule : options.assertion_rules) {
    const bool in_package = rule.name.empty() ? package_of(klass.name).empty() : name.starts_with(rule.name + '.');
    if ((rule.is_package ? in_package : name == rule.name) && rule.name.size() >= longest) {
      longest = rule.name.size();
      enabled = rule.enabled;
    }
  }
  return enabled;
}

// --- Nesting ---

Handle enclosing(Thread& self, Class& klass) {
  const auto enclosing = klass.image != nullptr ? enclosing_method(*klass.image) : std::nullopt;
  if (!enclosing) return {};
  std::array<Handle, 3> parts{self.mirror(resolve_class(self, klass, enclosing->holder))};
  if (enclosing->method != 0) {
    const NameAndType method = klass.constants().name_and_type(enclosing->method);
    parts[1] = intern(self, method.name);
    parts[2] = new_string(self, method.descriptor);
  }
  return new_array_of(self, *self.vm.known.object, parts);
}

void check_is_listed_by(Thread& self, const Class& outer, const Class& inner) {
  const auto names_inner = [&](const InnerClass& entry) {
    return outer.constants().class_name(entry.inner) == inner.name;
  };
  if (outer.image == nullptr || std::ranges::none_of(inner_classes(*outer.image), names_inner)) {
    raise(self, error::incompatible_class_change, "{} and {} disagree on InnerClasses attribute", outer.external_name(),
          inner.external_name());
  }
}

Class* declaring_class(Thread& self, Class& klass) {
  const std::optional<InnerClass> entry = own_inner_class_entry(klass);
  if (!entry || entry->outer == 0) return nullptr;
  Class& outer = resolve_class(self, klass, entry->outer);
  check_is_listed_by(self, outer, klass);
  return &outer;
}

Handle simple_binary_name(Thread& self, Class& klass) {
  const std::optional<InnerClass> entry = own_inner_class_entry(klass);
  return entry && entry->simple_name != 0 ? intern(self, klass.constants().utf8(entry->simple_name)) : Handle{};
}

Handle declared_classes(Thread& self, Class& klass) {
  if (klass.image == nullptr) return class_array(self, {});
  std::vector<Class*> members;
  for (const InnerClass& entry : inner_classes(*klass.image)) {
    if (entry.outer != 0 && klass.constants().class_name(entry.outer) == klass.name) {
      members.push_back(&resolve_class(self, klass, entry.inner));
    }
  }
  return class_array(self, members);
}

Class& host(Thread& self, Class& klass) { return nest_host_of(self, klass); }

Handle nestmates(Thread& self, Class& klass) {
  Class& host = nest_host_of(self, klass);
  std::vector<Class*> members{&host};
  for (const std::uint16_t index : nest_members(*host.image)) {
    Class* member = try_resolve_class(self, host, index);
    if (member != nullptr && !member->is_array() && &nest_host_of(self, *member) == &host) members.push_back(member);
  }
  return class_array(self, members);
}

// --- Attributes ---

Handle signature(Thread& self, Class& klass) {
  return klass.image != nullptr ? signature_string(self, klass, klass.image->attributes) : Handle{};
}

Handle class_attribute(Thread& self, const Class& klass, std::string_view name) {
  return klass.image != nullptr ? attribute_bytes(self, klass, klass.image->attributes, name) : Handle{};
}
Handle annotations(Thread& self, Class& klass) { return class_attribute(self, klass, "RuntimeVisibleAnnotations"); }
Handle type_annotations(Thread& self, Class& klass) {
  return class_attribute(self, klass, "RuntimeVisibleTypeAnnotations");
}

Handle constant_pool(Thread& self, Class& klass) {
  if (klass.image == nullptr) return {};
  const Handle pool = construct(self, boot_class(self, "jdk/internal/reflect/ConstantPool"), "()V");
  set_field(pool, "constantPoolOop", self.mirror(klass));
  return pool;
}

// --- Members ---

Handle declared_fields(Thread& self, Class& klass, bool public_only) {
  std::vector<Handle> fields;
  if (klass.image != nullptr) {
    link(self, klass);
    for (Field& field : klass.fields.first(klass.image->fields.size())) {  // not the injected ones
      if (!public_only || field.flags.is_public()) fields.push_back(new_reflected_field(self, field));
    }
  }
  return new_array_of(self, boot_class(self, "java/lang/reflect/Field"), fields);
}

template <bool constructors>
Handle declared_executables(Thread& self, Class& klass, bool public_only) {
  if (klass.image != nullptr) link(self, klass);
  std::vector<Handle> executables;
  for (Method& method : klass.methods) {
    const bool is_wanted = constructors ? method.info->is_constructor() : !method.name().starts_with('<');
    if (is_wanted && (!public_only || method.flags.is_public())) {
      executables.push_back(new_reflected_method(self, method));
    }
  }
  const std::string_view type = constructors ? "java/lang/reflect/Constructor" : "java/lang/reflect/Method";
  return new_array_of(self, boot_class(self, type), executables);
}

Handle components(Thread& self, Class& klass) {
  const auto declared = klass.image != nullptr ? record_components(*klass.image) : std::nullopt;
  if (!declared) return {};
  link(self, klass);
  Class& type = boot_class(self, "java/lang/reflect/RecordComponent");
  std::vector<Handle> components;
  for (const auto& [name, descriptor, attributes] : *declared) {
    const Handle component = components.emplace_back(construct(self, type, "()V"));
    set_field(component, "clazz", self.mirror(klass));
    set_field(component, "name", intern(self, name));
    set_field(component, "type", self.mirror(load_type(self, *klass.loader, descriptor)));
    set_field(component, "signature", signature_string(self, klass, attributes));
    set_field(component, "annotations", attribute_bytes(self, klass, attributes, "RuntimeVisibleAnnotations"));
    set_field(component, "typeAnnotations", attribute_bytes(self, klass, attributes, "RuntimeVisibleTypeAnnotations"));
    if (Method* accessor = klass.declared_method({name, fmt::format("(){}", descriptor)})) {
      set_field(component, "accessor", new_reflected_method(self, *accessor));
    }
  }
  return new_array_of(self, type, components);
}

constexpr NativeMethod table[] = {
    no_op("registerNatives", "()V"),
    native<for_name>("forName0", "(Ljava/lang/String;ZLjava/lang/ClassLoader;Ljava/lang/Class;)Ljava/lang/Class;"),
    native<primitive_class>("getPrimitiveClass", "(Ljava/lang/String;)Ljava/lang/Class;"),
    native<is_instance>("isInstance", "(Ljava/lang/Object;)Z"),
    native<is_assignable_from>("isAssignableFrom", "(Ljava/lang/Class;)Z"),
    native<is_interface>("isInterface", "()Z"),
    native<is_array>("isArray", "()Z"),
    native<is_primitive>("isPrimitive", "()Z"),
    native<is_hidden>("isHidden", "()Z"),
    native<is_record>("isRecord0", "()Z"),
    native<modifiers>("getModifiers", "()I"),
    native<init_name>("initClassName", "()Ljava/lang/String;"),
    native<superclass>("getSuperclass", "()Ljava/lang/Class;"),
    native<interfaces>("getInterfaces0", "()[Ljava/lang/Class;"),
    native<permitted>("getPermittedSubclasses0", "()[Ljava/lang/Class;"),
    native<signers>("getSigners", "()[Ljava/lang/Object;"),
    native<set_signers>("setSigners", "([Ljava/lang/Object;)V"),
    native<protection_domain>("getProtectionDomain0", "()Ljava/security/ProtectionDomain;"),
    native<wants_assertions>("desiredAssertionStatus0", "(Ljava/lang/Class;)Z"),
    native<enclosing>("getEnclosingMethod0", "()[Ljava/lang/Object;"),
    native<declaring_class>("getDeclaringClass0", "()Ljava/lang/Class;"),
    native<simple_binary_name>("getSimpleBinaryName0", "()Ljava/lang/String;"),
    native<declared_classes>("getDeclaredClasses0", "()[Ljava/lang/Class;"),
    native<host>("getNestHost0", "()Ljava/lang/Class;"),
    native<nestmates>("getNestMembers0", "()[Ljava/lang/Class;"),
    native<signature>("getGenericSignature0", "()Ljava/lang/String;"),
    native<annotations>("getRawAnnotations", "()[B"),
    native<type_annotations>("getRawTypeAnnotations", "()[B"),
    native<constant_pool>("getConstantPool", "()Ljdk/internal/reflect/ConstantPool;"),
    native<declared_fields>("getDeclaredFields0", "(Z)[Ljava/lang/reflect/Field;"),
    native<declared_executables<false>>("getDeclaredMethods0", "(Z)[Ljava/lang/reflect/Method;"),
    native<declared_executables<true>>("getDeclaredConstructors0", "(Z)[Ljava/lang/reflect/Constructor;"),
    native<components>("getRecordComponents0", "()[Ljava/lang/reflect/RecordComponent;"),
};

}  // namespace class_natives

extern const NativeClass java_lang_Class{"java/lang/Class", class_natives::table};

}  // namespace insula::vm
