#include "jdk/reflective_call.h"

#include "jdk/reflection.h"
#include "jni/interface.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

[[noreturn]] void raise_type_mismatch(Thread& self) { raise(self, error::illegal_argument, "argument type mismatch"); }

bool widens_to(Kind from, Kind to) {
  constexpr std::string_view ladder = "BSIJFD";  // a char goes wherever a short does, but for short itself
  const std::size_t from_rung = ladder.find(from == Kind::char_ ? 'S' : letter_of(from));
  const std::size_t to_rung = ladder.find(letter_of(to));
  return to_rung != std::string_view::npos && from_rung < to_rung;
}

Slot argument_as(Thread& self, Handle argument, const Class& type) {
  if (!type.is_primitive()) {
    if (argument && !argument.is_instance_of(type)) raise_type_mismatch(self);
    return Slot::of(argument.ref());
  }
  if (!argument) raise(self, error::illegal_argument);
  const std::optional<Unboxed> primitive = unbox(self, argument);
  if (!primitive) raise_type_mismatch(self);
  return widen(self, *primitive, type.kind);
}

// Valid until the next safepoint.
std::vector<Slot> slots_for(Thread& self, Handle executable, Handle receiver, Handle arguments) {
  const Handle types = get_field(self, executable, "parameterTypes");
  const std::int32_t count = arguments ? arguments.length() : 0;
  if (count != types.length()) raise(self, error::illegal_argument, "wrong number of arguments");
  std::vector<Slot> slots;
  slots.reserve(2 * count + 1);
  if (receiver) slots.push_back(Slot::of(receiver.ref()));
  for (std::int32_t i = 0; i < count; ++i) {
    const Class& type = self.vm.class_of(types.element(self, i));
    slots.insert(slots.end(), slots_of(type.kind), argument_as(self, arguments.element(self, i), type));
  }
  return slots;
}

Slot call_wrapping_exceptions(Thread& self, Method& method, Handle receiver, const std::vector<Slot>& slots) {
  const Slot result = catch_pending(
      [&] { return (receiver ? select_method(self, method, receiver.klass()) : method).invoke(self, slots.data()); });
  if (!self.has_exception()) return result;
  const Handle thrown = self.take_exception();
  raise(self, construct(self, boot_class(self, "java/lang/reflect/InvocationTargetException"),
                        "(Ljava/lang/Throwable;)V", thrown));
}

}  // namespace

Slot widen(Thread& self, Unboxed value, Kind to) {
  if (value.kind == to) return value.value;
  if (!widens_to(value.kind, to)) raise_type_mismatch(self);
  if (value.kind == Kind::float_) return Slot::of(double{value.value.as<float>()});
  const std::int64_t integer =
      value.kind == Kind::long_ ? value.value.as<std::int64_t>() : value.value.as<std::int32_t>();
  return with_storage_type(to, [&]<class T>(T) { return Slot::of(static_cast<T>(integer)); });
}

Handle invoke_reflected_method(Thread& self, Handle method, Handle receiver, Handle arguments) {
  Method& named = method_reflected_by(self, method);
  initialize(self, *named.holder);
  if (named.flags.is_static()) {
    receiver = {};
  } else if (!require_non_null(self, receiver).is_instance_of(*named.holder)) {
    raise(self, error::illegal_argument, "object is not an instance of declaring class");
  }
  const Slot result = call_wrapping_exceptions(self, named, receiver, slots_for(self, method, receiver, arguments));
  const Kind kind = named.info->result;
  if (kind == Kind::void_) return {};
  return kind == Kind::reference ? self.handle(result.as<Ref>()) : box(self, kind, result);
}

Handle invoke_reflected_constructor(Thread& self, Handle constructor, Handle arguments) {
  Method& named = method_reflected_by(self, constructor);
  const Handle instance = new_blank_instance(self, *named.holder);
  call_wrapping_exceptions(self, named, {}, slots_for(self, constructor, instance, arguments));
  return instance;
}

}  // namespace insula::vm
