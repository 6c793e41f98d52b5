#include "runtime/linking/linkers.h"

#include "runtime/exceptions.h"
#include "runtime/linking/selection.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

Object* reference_in(Object* object, JavaField<Handle> field) { return decode(object->at<Ref>(field.offset)); }

Method& method_of_member(const Known& known, Object* member) {
  return *member->at<Method*>(known.member_method.offset);
}

Slot invoke_basic(Thread& self, Method& /*linker*/, const Slot* arguments) noexcept {
  const Known& known = self.vm.known;
  Object* form = reference_in(arguments[0].as<Object*>(), known.handle_form);
  return method_of_member(known, reference_in(form, known.form_entry)).invoke(self, arguments);
}

Slot link_to_member(Thread& self, Method& linker, const Slot* arguments) noexcept {
  Method* target = &method_of_member(self.vm.known, arguments[linker.info->argument_slots - 1].as<Object*>());
  if (linker.linker != Linker::to_static) {
    target = catch_pending([&] {
      auto* receiver = arguments[0].as<Object*>();
      if (receiver == nullptr) raise(self, error::null_pointer);
      return linker.linker == Linker::to_special ? target : &select_method(self, *target, receiver->klass());
    });
  }
  return target != nullptr ? target->invoke(self, arguments) : Slot{};
}

std::string erased(std::string_view descriptor) {
  const auto erase = [](std::string_view type) -> std::string_view {
    const Kind kind = kind_of(type);
    if (kind == Kind::reference) return "Ljava/lang/Object;";
    return kind != Kind::void_ && size_of(kind) < sizeof(std::int32_t) ? "I" : type;
  };
  std::string result = "(";
  for (const std::string_view type : Parameters{descriptor}) result += erase(type);
  return result.append(")").append(erase(result_type(descriptor)));
}

}  // namespace

Linker linker_named(std::string_view name) {
  if (name == "invokeBasic") return Linker::invoke_basic;
  if (name == "linkToStatic") return Linker::to_static;
  if (name == "linkToSpecial") return Linker::to_special;
  if (name == "linkToVirtual") return Linker::to_virtual;
  if (name == "linkToInterface") return Linker::to_interface;
  return Linker::none;
}

Method& Linkers::method_for(Vm& vm, Method& declaration, std::string_view descriptor) {
  const Linker linker = linker_named(declaration.name());
  const std::lock_guard lock{mutex_};
  auto& [key, method] = *methods_.try_emplace({linker, erased(descriptor)}).first;
  if (method != nullptr) return *method;

  MethodInfo& info = vm.boot_loader.arena.make<MethodInfo>();
  info.name = declaration.name();
  info.descriptor = key.second;
  info.flags = declaration.flags;
  info.argument_slots = Parameters{descriptor}.slots() + (info.flags.is_static() ? 0 : 1);
  info.result = kind_of(result_type(info.descriptor));

  method = &vm.boot_loader.arena.make<Method>();
  method->holder = declaration.holder;
  method->info = &info;
  method->flags = info.flags;
  method->linker = linker;
  method->is_hidden = true;
  method->invoker = linker == Linker::invoke_basic ? invoke_basic : link_to_member;
  if (vm.compiler != nullptr) method->entry = vm.compiler->invoker_entry;
  return *method;
}

}  // namespace insula::vm
