// Calls from native code to Java: four ways to choose the method, three to pass the arguments, ten result types.
#include <cstdarg>

#include "jni/entry.h"
#include "runtime/calls.h"

namespace insula::vm::jni {
namespace {

// The arguments as native code passes them: an array or a variable argument list.
class NativeArguments {
 public:
  explicit NativeArguments(const jvalue* array) : array_(array) {}
  explicit NativeArguments(std::va_list& list) : list_(&list) {}

  Slot next(Kind kind) {
    return with_storage_type(kind, [&]<class T>(T) {
      using Native = std::conditional_t<std::is_same_v<T, Ref>, jobject, T>;
      return to_slot(list_ != nullptr ? from_list<Native>() : *reinterpret_cast<const Native*>(array_++));
    });
  }

 private:
  template <class Native>
  Native from_list() {
    using Promoted = std::conditional_t<std::is_same_v<Native, float>, double, decltype(+Native{})>;
    return static_cast<Native>(va_arg(*list_, Promoted));
  }

  const jvalue* array_ = nullptr;
  std::va_list* list_ = nullptr;
};

enum class CallKind : std::uint8_t { virtual_, nonvirtual, static_, constructor };

// `target` is the receiver, or the class for the last two kinds.
Slot call_java(Thread& self, CallKind call_kind, jobject target, Method& named, NativeArguments arguments) {
  Method* method = &named;
  Handle receiver;
  if (call_kind == CallKind::constructor) {
    receiver = new_blank_instance(self, from_native<Class&>(self, target));
  } else if (call_kind != CallKind::static_) {
    receiver = require_non_null(self, from_native<Handle>(self, target));
    if (call_kind == CallKind::virtual_) method = &select_method(self, named, receiver.klass());
  }

  std::array<Slot, 256> slots;  // JVMS 4.3.3; no safepoint from here to the call
  Slot* slot = slots.data();
  if (receiver) *slot++ = Slot::of(receiver.ref());
  for (const std::string_view type : Parameters{named.descriptor()}) {
    const Kind kind = kind_of(type);
    *slot = arguments.next(kind);
    slot += slots_of(kind);
  }
  const Slot result = method->invoke(self, slots.data());
  if (self.has_exception()) return {};
  return call_kind == CallKind::constructor ? Slot::of(receiver.ref()) : result;
}

// `Ignored` is the class that the nonvirtual calls name: the method's id says it all.
template <CallKind kind, class Native, class Target, class... Ignored>
struct Calls {
  static Native with(JNIEnv* env, Target target, jmethodID method, NativeArguments arguments) {
    return enter<Native>(env, [&](Thread& self) {
      return call_java(self, kind, target, from_native<Method&>(self, method), arguments);
    });
  }

  static Native with_array(JNIEnv* env, Target target, Ignored..., jmethodID method, const jvalue* array) {
    return with(env, target, method, NativeArguments{array});
  }

  static Native with_list(JNIEnv* env, Target target, Ignored..., jmethodID method, std::va_list passed) {
    std::va_list list;
    va_copy(list, passed);
    const Finally end{[&] { va_end(list); }};
    return with(env, target, method, NativeArguments{list});
  }

  static Native variadic(JNIEnv* env, Target target, Ignored..., jmethodID method, ...) {
    std::va_list list;
    va_start(list, method);
    const Finally end{[&] { va_end(list); }};
    return with(env, target, method, NativeArguments{list});
  }
};

}  // namespace

void add_call_functions(Table& table) {
#define ADD_FORMS(name, ...)                     \
  table.name = Calls<__VA_ARGS__>::variadic;     \
  table.name##V = Calls<__VA_ARGS__>::with_list; \
  table.name##A = Calls<__VA_ARGS__>::with_array;
#define ADD_CALLS(Name, type)                                                          \
  ADD_FORMS(Call##Name##Method, CallKind::virtual_, type, jobject)                     \
  ADD_FORMS(CallNonvirtual##Name##Method, CallKind::nonvirtual, type, jobject, jclass) \
  ADD_FORMS(CallStatic##Name##Method, CallKind::static_, type, jclass)
  INSULA_JNI_PRIMITIVES(ADD_CALLS)
  ADD_CALLS(Object, jobject)
  ADD_CALLS(Void, void)
  ADD_FORMS(NewObject, CallKind::constructor, jobject, jclass)
#undef ADD_CALLS
#undef ADD_FORMS
}

}  // namespace insula::vm::jni
