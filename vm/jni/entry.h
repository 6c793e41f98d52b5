// How native code enters the VM. A JNI function is written as VM code, and `entry` fits it to its place in the table:
//
//   Class* superclass(Thread& self, Class& klass) { ... }
//   table.GetSuperclass = entry<superclass>;
//
// Handle, Class&, Method& and Field& stand for JNI's references and ids. A noexcept function is a leaf: it reaches no
// safepoint, sees the pending exception, and makes no handle but its result.
#pragma once

#include <type_traits>

#include "jni/interface.h"
#include "runtime/exceptions.h"
#include "runtime/vm.h"

namespace insula::vm::jni {

using Table = JNINativeInterface_;

void add_array_functions(Table& table);
void add_call_functions(Table& table);
void add_class_functions(Table& table);
void add_exception_functions(Table& table);
void add_field_functions(Table& table);
void add_reference_functions(Table& table);
void add_string_functions(Table& table);

// Makes `method` call `function`. Null sends it back to the search by name.
void bind(Method& method, void* function);

// Calls `action(Name, type)` for each primitive type, as the table's members spell it.
#define INSULA_JNI_PRIMITIVES(action)                                                                       \
  action(Boolean, jboolean) action(Byte, jbyte) action(Char, jchar) action(Short, jshort) action(Int, jint) \
      action(Long, jlong) action(Float, jfloat) action(Double, jdouble)

// `Native` is a primitive type or a jobject. Any jboolean but zero is true.
template <class Native>
Slot to_slot(Native value) {
  if constexpr (std::is_pointer_v<Native>) {
    return Slot::of(keep_alive(from_jni(value).ref()));
  } else if constexpr (std::is_same_v<Native, jboolean>) {
    return Slot::of(value != JNI_FALSE);
  } else {
    return Slot::of(value);
  }
}

// A weak global reference is copied, so that it cannot be cleared while the function runs.
template <class Parameter, bool is_leaf = false, class Native>
Parameter from_native(Thread& self, Native value) {
  if constexpr (std::is_same_v<Parameter, Handle>) {
    return is_leaf ? from_jni(value) : self.handle(keep_alive(from_jni(value).ref()));
  } else if constexpr (std::is_same_v<Parameter, Class&>) {
    const Handle mirror = from_native<Handle, is_leaf>(self, value);
    return self.vm.class_of(is_leaf ? mirror : require_non_null(self, mirror));
  } else if constexpr (std::is_same_v<Parameter, Method&> || std::is_same_v<Parameter, Field&>) {
    return *reinterpret_cast<std::remove_reference_t<Parameter>*>(value);
  } else if constexpr (std::is_same_v<Parameter, Slot>) {
    return to_slot(value);
  } else {
    return value;
  }
}

// A result leaves the function's handles behind as a Slot, and only then becomes a local reference.
template <class T>
auto detach(T value) {
  if constexpr (std::is_same_v<T, Handle>) {
    return Slot::of(value.ref());
  } else if constexpr (std::is_same_v<T, Class*>) {
    return Slot::of(value != nullptr ? value->mirror : Ref::null);
  } else {
    return value;
  }
}

template <class Native, class T>
Native to_native(Thread& self, T value) {
  if constexpr (std::is_same_v<T, Slot> && std::is_pointer_v<Native>) {
    return static_cast<Native>(to_jni(self.handle(value.template as<Ref>())));
  } else if constexpr (std::is_same_v<T, Slot>) {
    return value.template as<Native>();
  } else if constexpr (std::is_same_v<T, Method*> || std::is_same_v<T, Field*>) {
    return reinterpret_cast<Native>(value);
  } else {
    return value;
  }
}

// Keeps what native code has left pending away from the VM's code, and puts it back unless that throws too.
class ExceptionSetAside : Immovable {
 public:
  explicit ExceptionSetAside(Thread& self) : self_(self), scope_(self), exception_(self.take_exception()) {}
  ~ExceptionSetAside() {
    if (!self_.has_exception()) self_.exception = exception_.ref();
  }

 private:
  Thread& self_;
  HandleScope scope_;
  Handle exception_;
};

// Runs `action(self)` for native code. If it throws, the result is zero.
template <class Native, bool is_leaf = false, class Action>
[[gnu::always_inline]] inline Native enter(JNIEnv* env, Action action) {
  Thread& self = Thread::of(env);
  const RunningRegion running{self};
  const auto detached = [&] {
    if constexpr (std::is_void_v<Native>) {
      action(self);
    } else {
      return detach(action(self));
    }
  };
  const auto guarded = [&] {
    if constexpr (is_leaf) {
      return detached();
    } else {
      const ExceptionSetAside aside{self};
      return catch_pending(detached);
    }
  };
  if constexpr (std::is_void_v<Native>) {
    guarded();
  } else {
    return to_native<Native>(self, guarded());
  }
}

// For the functions that answer JNI_OK or JNI_ERR.
template <class Action>
jint status_of(Action action) {
  return catch_pending([&] { return action(), true; }) ? JNI_OK : JNI_ERR;
}

template <auto function, class... Parameters>
struct Entry {
  static constexpr bool is_leaf = std::is_nothrow_invocable_v<decltype(function), Thread&, Parameters...>;

  template <class Native, class... Arguments>
  using Pointer = Native (*)(JNIEnv*, Arguments...);

  template <class Native, class... Arguments>
  constexpr operator Pointer<Native, Arguments...>() const {
    return [](JNIEnv* env, Arguments... arguments) {
      return enter<Native, is_leaf>(
          env, [&](Thread& self) { return function(self, from_native<Parameters, is_leaf>(self, arguments)...); });
    };
  }
};

template <auto function, class Result, class... Parameters>
Entry<function, Parameters...> entry_of(Result (*)(Thread&, Parameters...));

template <auto function>
inline constexpr decltype(entry_of<function>(function)) entry{};

}  // namespace insula::vm::jni
