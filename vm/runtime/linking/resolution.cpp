#include "runtime/linking/resolution.h"

#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/linking/access.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/lookup.h"
#include "runtime/linking/selection.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

// From this version on, only an initializer may write a final field (JVMS 6.5, putfield).
constexpr std::uint16_t strict_finals_version = 53;

ThrowableCopy copy_of(Thread& self, Arena& arena, Handle throwable) {
  Class* klass = &throwable.klass();
  while (!klass->loader->is_boot || klass->declared_method({"<init>", "(Ljava/lang/String;)V"}) == nullptr)
    klass = klass->super;
  return {klass, arena.copy(message_of(self, throwable))};
}

void remember_pending_error(Thread& self, Class& from, unsigned index, const std::uint8_t* instruction) {
  const Handle thrown{&self.exception};
  FailedResolution& failure = from.arena->make<FailedResolution>();
  failure = {static_cast<std::uint16_t>(index), instruction, copy_of(self, *from.arena, thrown)};
  if (const Handle cause = thrown.get(self, self.vm.known.throwable_cause); cause && cause != thrown)
    failure.cause = copy_of(self, *from.arena, cause);
  while (!from.failed_resolutions.compare_exchange_weak(failure.next, &failure)) {
  }
}

[[noreturn]] void fail_again(Thread& self, const FailedResolution& failure) {
  const Handle error = new_throwable(self, *failure.error.klass, failure.error.message);
  if (failure.cause.klass != nullptr)
    error.set(self.vm.known.throwable_cause, new_throwable(self, *failure.cause.klass, failure.cause.message));
  raise(self, error);
}

// Runs `resolve` unless it has failed for this constant before, and remembers a LinkageError.
template <class Resolve>
decltype(auto) resolve_once(Thread& self, Class& from, unsigned index, const std::uint8_t* instruction,
                            Resolve resolve) {
  const HandleScope scope{self};
  for (const FailedResolution* failure = from.failed_resolutions; failure != nullptr; failure = failure->next) {
    if (failure->index == index && failure->instruction == instruction) fail_again(self, *failure);
  }
  try {
    return resolve();
  } catch (const PendingException&) {
    if (pending_is(self, error::linkage)) remember_pending_error(self, from, index, instruction);
    throw;
  }
}

void check_final_write(Thread& self, const Method& from, const Field& field) {
  const bool is_initializer = field.flags.is_static() ? from.info->is_class_initializer() : from.info->is_constructor();
  if (from.holder == field.holder && (is_initializer || from.holder->image->major_version < strict_finals_version))
    return;
  if (may_access_anything(self.vm, *from.holder)) return;
  raise(self, error::illegal_access, "Update to final field {}.{} attempted from '{}', which is not its initializer",
        field.holder->external_name(), field.name(), from.signature());
}

LinkedCall& publish_linkage(Class& from, unsigned index, const std::uint8_t* instruction,
                            const ClassLibrary::Linkage& linkage) {
  Arena& arena = *from.arena;
  LinkedCall& call = arena.make<LinkedCall>();
  call.target = &linkage.target;
  call.argument_slots = linkage.target.info->argument_slots - (linkage.appendix ? 1 : 0);
  call.instruction = instruction;
  arena.keep(call.appendix, linkage.appendix.raw());
  arena.keep(decode(linkage.target.holder->mirror));  // a lambda form's class has an arena of its own
  return from.resolved[index].publish_call(call);
}

Handle load_constant_object(Thread& self, Class& from, unsigned index) {
  const ConstantPool& constants = from.constants();
  ClassLibrary& library = *self.vm.library;
  switch (constants.tag(index)) {
    case Tag::string:
      return intern(self, constants.string(index));
    case Tag::method_type:
      return library.method_type(self, from, constants.method_type(index));
    case Tag::method_handle:
      return library.method_handle(self, from, index);
    default:
      return library.dynamic_constant(self, from, index);
  }
}

LoadedConstant& load_constant(Thread& self, Class& from, unsigned index) {
  const Handle object = load_constant_object(self, from, index);
  LoadedConstant& constant = from.arena->make<LoadedConstant>();
  if (from.constants().tag(index) == Tag::dynamic) constant.kind = kind_of(from.constants().member(index).descriptor);
  if (constant.kind == Kind::reference) {
    from.arena->keep(constant.object, object.raw());
  } else {
    constant.primitive = unbox(self, object)->value;
  }
  LoadedConstant& winner = from.resolved[index].publish(constant);
  from.resolved[index].allow(Use::load);
  return winner;
}

}  // namespace

Class& resolve_class(Thread& self, Class& from, unsigned index) {
  const auto load = [&]() -> Class& {
    if (index == from.image->this_class) return from;  // the only way to name a hidden class
    Class& klass = load_class(self, *from.loader, from.constants().class_name(index));
    check_class_access(self, from, klass);
    return klass;
  };
  // Reflection and nest checks also ask about classes that are not linked, and have no table yet.
  if (from.state == ClassState::loaded) return resolve_once(self, from, index, nullptr, load);
  Resolved& entry = from.resolved[index];
  if (Class* klass = entry.get<Class>(Use::type)) return *klass;
  Class& klass = entry.publish(resolve_once(self, from, index, nullptr, load));
  entry.allow(Use::type);
  return klass;
}

Class& named_class(Thread& self, Class& from, unsigned member) {
  Class& named = resolve_class(self, from, from.constants().member_class(member));
  const Tag tag = from.constants().tag(member);
  if (tag == Tag::field || named.is_interface() == (tag == Tag::interface_method)) return named;
  raise(self, error::incompatible_class_change,
        named.is_interface() ? fmt::format("Found interface {}, but class was expected", named.external_name())
                             : fmt::format("Found class {}, but interface was expected", named.external_name()));
}

Class& resolve_instantiable_class(Thread& self, Class& from, unsigned index) {
  Class& klass = resolve_class(self, from, index);
  if (klass.flags.is_abstract()) raise(self, error::instantiation, klass.external_name());
  initialize(self, klass);
  if (klass.is_initialized()) from.resolved[index].allow(Use::instantiate);
  return klass;
}

Field& find_field(Thread& self, Class* from, Class& named, NameAndType wanted) {
  Field* field = lookup_field(named, wanted);
  if (field == nullptr) raise(self, error::no_such_field, wanted.name);
  if (from != nullptr) {
    check_access(self, *from, named, *field);
    self.vm.loader_constraints.impose(self, *from, *field->holder, wanted);
  }
  return *field;
}

Method& find_method(Thread& self, Class* from, Class& named, NameAndType wanted) {
  Method* method = signature_polymorphic_method(named, wanted.name);
  const bool is_linker = method != nullptr && linker_named(wanted.name) != Linker::none;
  method = is_linker ? &self.vm.linkers.method_for(self.vm, *method, wanted.descriptor) : lookup_method(named, wanted);
  if (method == nullptr)
    raise(self, error::no_such_method, "'{}'", source_signature(named.name, wanted.name, wanted.descriptor));
  if (from != nullptr) {
    check_access(self, *from, named, *method);
    if (!is_linker) self.vm.loader_constraints.impose(self, *from, *method->holder, wanted);
  }
  return *method;
}

void require_staticness(Thread& self, const Method& method, bool is_static) {
  if (method.flags.is_static() == is_static) return;
  raise(self, error::incompatible_class_change, "Expected {} method '{}'", is_static ? "static" : "non-static",
        method.signature());
}

Field& resolve_field(Thread& self, Class& from, unsigned index) {
  link(self, from);
  if (auto* field = from.resolved[index].target<Field>()) return *field;
  return from.resolved[index].publish(
      find_field(self, &from, named_class(self, from, index), from.constants().member(index)));
}

Method& resolve_method(Thread& self, Class& from, unsigned index) {
  link(self, from);
  if (auto* method = from.resolved[index].target<Method>()) return *method;
  Class& named = named_class(self, from, index);
  Method& method = find_method(self, &from, named, from.constants().member(index));
  // The entry of a signature-polymorphic method is kept for its linked call.
  if (method.linker != Linker::none || signature_polymorphic_method(named, method.name()) == nullptr)
    from.resolved[index].publish(method);
  return method;
}

Field& resolve_field_access(Thread& self, Method& from, unsigned index, FieldAccess access) {
  const bool is_static = access == FieldAccess::get_static || access == FieldAccess::put_static;
  const bool is_write = access == FieldAccess::put_field || access == FieldAccess::put_static;
  Field& field = resolve_field(self, *from.holder, index);
  if (field.flags.is_static() != is_static) {
    raise(self, error::incompatible_class_change, "Expected {} field {}.{}", is_static ? "static" : "non-static",
          field.holder->external_name(), field.name());
  }
  if (is_write && field.flags.is_final()) check_final_write(self, from, field);

  Resolved& entry = from.holder->resolved[index];
  if (!is_static) {
    entry.allow(is_write ? Use::put_field : Use::get_field);
    return field;
  }
  initialize(self, *field.holder);
  if (field.holder->is_initialized() && field.scope == 0) entry.allow(Use::static_field);
  return field;
}

Callee resolve_virtual_call(Thread& self, Class& from, unsigned index) {
  if (LinkedCall* call = from.resolved[index].linked_call()) return {.linked = call};
  Class& named = named_class(self, from, index);
  const NameAndType wanted = from.constants().member(index);
  if (signature_polymorphic_method(named, wanted.name) != nullptr && linker_named(wanted.name) == Linker::none) {
    const HandleScope scope{self};
    return {.linked = &publish_linkage(from, index, nullptr,
                                       self.vm.library->link_polymorphic_call(self, from, named, wanted))};
  }
  Method& method = resolve_method(self, from, index);
  require_staticness(self, method, false);
  from.resolved[index].allow(Use::invoke_virtual);
  return {.method = &method};
}

Method& resolve_special_call(Thread& self, Class& from, unsigned index) {
  Method& resolved = resolve_method(self, from, index);
  require_staticness(self, resolved, false);
  Method& selected = select_special(self, from, named_class(self, from, index), resolved);
  if (&selected == &resolved) from.resolved[index].allow(Use::invoke_special);
  return selected;
}

void check_receiver(Thread& self, Class& from, unsigned index, const Class& receiver) {
  const Class& named = *from.resolved[from.constants().member_class(index)].target<Class>();
  if (!receiver.is_subtype_of(named)) raise_not_implemented(self, receiver, named);
}

Method& resolve_static_call(Thread& self, Class& from, unsigned index) {
  Method& method = resolve_method(self, from, index);
  require_staticness(self, method, true);
  initialize(self, *method.holder);
  if (method.holder->is_initialized()) from.resolved[index].allow(Use::invoke_static);
  return method;
}

LinkedCall& resolve_dynamic_call(Thread& self, Class& from, unsigned index, const std::uint8_t* instruction) {
  if (LinkedCall* call = Resolved::find_call(from.resolved[index].linked_call(), instruction)) return *call;
  return resolve_once(self, from, index, instruction, [&]() -> LinkedCall& {
    return publish_linkage(from, index, instruction, self.vm.library->link_call_site(self, from, index));
  });
}

Slot resolve_constant(Thread& self, Class& from, unsigned index) {
  const ConstantPool& constants = from.constants();
  switch (constants.tag(index)) {
    case Tag::integer:
    case Tag::float_:
      return Slot::of(constants.bits32(index));
    case Tag::long_:
    case Tag::double_:
      return Slot::of(constants.bits64(index));
    case Tag::class_:
      return Slot::of(resolve_class(self, from, index).mirror);
    default:
      break;
  }
  link(self, from);
  if (const auto* constant = from.resolved[index].get<LoadedConstant>(Use::load)) return constant->value();
  return resolve_once(self, from, index, nullptr, [&] { return load_constant(self, from, index).value(); });
}

}  // namespace insula::vm
