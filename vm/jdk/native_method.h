// The VM's own natives, which are searched before any library. One file for each Java class ends in its table:
//
//   void notify_all(Thread& self, Handle receiver) { ... }
//   constexpr NativeMethod natives[] = {native<notify_all>("notifyAll", "()V")};
//
// The C++ signature says how to unpack the arguments, and is checked against the descriptor at compile time. After the
// Thread come the receiver, unless the method is static, and the parameters:
//
//   bool, std::int8_t, char16_t, std::int16_t, std::int32_t, std::int64_t, float, double
//   Handle     any reference
//   Class&     a java.lang.Class; null throws NullPointerException. A Class* may be null. Both can be results too
//   Object*    any reference, in a leaf
//
// A noexcept function is a leaf: it never throws or reaches a safepoint, so it needs neither a frame nor handles.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "runtime/exceptions.h"
#include "runtime/vm.h"

namespace insula::vm {

struct NativeMethod {
  std::string_view name;
  std::string_view descriptor;
  Invoker invoker;
};

struct NativeClass {
  std::string_view name;
  std::span<const NativeMethod> methods;
};

namespace native_detail {

template <class T>
consteval Kind java_kind() {
  if (std::is_void_v<T>) return Kind::void_;
  if (std::is_same_v<T, bool>) return Kind::boolean;
  if (std::is_same_v<T, std::int8_t>) return Kind::byte;
  if (std::is_same_v<T, char16_t>) return Kind::char_;
  if (std::is_same_v<T, std::int16_t>) return Kind::short_;
  if (std::is_same_v<T, std::int32_t>) return Kind::int_;
  if (std::is_same_v<T, std::int64_t>) return Kind::long_;
  if (std::is_same_v<T, float>) return Kind::float_;
  if (std::is_same_v<T, double>) return Kind::double_;
  return Kind::reference;
}

template <class T>
T unpack(Thread& self, Slot slot) {
  if constexpr (std::is_same_v<T, Handle>) {
    return self.handle(slot.as<Ref>());
  } else if constexpr (std::is_same_v<T, Class&>) {
    return self.vm.class_of(require_non_null(self, unpack<Handle>(self, slot)));
  } else if constexpr (std::is_same_v<T, Class*>) {
    return slot.as<Ref>() != Ref::null ? &unpack<Class&>(self, slot) : nullptr;
  } else {
    return slot.as<T>();
  }
}

inline Slot pack(Handle value) { return Slot::of(value.ref()); }
inline Slot pack(Class& value) { return Slot::of(value.mirror); }
inline Slot pack(Class* value) { return value != nullptr ? pack(*value) : Slot{}; }
template <class T>
Slot pack(T value) {
  return Slot::of(value);
}

template <auto function, class Result, class... Arguments>
struct Binding {
  static constexpr bool is_leaf = std::is_nothrow_invocable_v<decltype(function), Thread&, Arguments...>;
  static constexpr std::array<Kind, sizeof...(Arguments)> kinds{java_kind<Arguments>()...};

  static consteval unsigned slot_of(std::size_t argument) {
    unsigned slot = 0;
    for (std::size_t i = 0; i < argument; ++i) slot += slots_of(kinds[i]);
    return slot;
  }

  static consteval bool fits(std::string_view descriptor) {
    const Parameters parameters{descriptor};
    std::size_t next = kinds.size() - parameters.count();  // past the receiver, if any
    if (next > 1 || (next == 1 && kinds[0] != Kind::reference)) return false;
    for (const std::string_view type : parameters) {
      if (kinds[next++] != kind_of(type)) return false;
    }
    return java_kind<Result>() == kind_of(result_type(descriptor));
  }

  template <std::size_t... i>
  static Slot apply(Thread& self, [[maybe_unused]] const Slot* slots, std::index_sequence<i...>) {
    if constexpr (std::is_void_v<Result>) {
      function(self, unpack<Arguments>(self, slots[slot_of(i)])...);
      return {};
    } else {
      return pack(function(self, unpack<Arguments>(self, slots[slot_of(i)])...));
    }
  }

  static Slot invoke(Thread& self, [[maybe_unused]] Method& method, const Slot* slots) noexcept {
    INSULA_ASSERT(method.info->argument_slots == slot_of(kinds.size()));
    if constexpr (is_leaf) {
      static_assert(((std::is_arithmetic_v<Arguments> || std::is_same_v<Arguments, Object*>) && ...));
      return apply(self, slots, std::index_sequence_for<Arguments...>{});
    } else {
      static_assert(!(std::is_same_v<Arguments, Object*> || ...), "a collection would leave it dangling");
      const NativeFrame frame{self, method};
      return catch_pending([&] { return apply(self, slots, std::index_sequence_for<Arguments...>{}); });
    }
  }
};

template <auto function, class Result, class... Arguments>
Binding<function, Result, Arguments...> binding_of(Result (*)(Thread&, Arguments...));

void descriptor_does_not_match_the_function();  // not constexpr, so naming it stops the compiler

}  // namespace native_detail

template <auto function>
consteval NativeMethod native(std::string_view name, std::string_view descriptor) {
  using Binding = decltype(native_detail::binding_of<function>(function));
  if (!Binding::fits(descriptor)) native_detail::descriptor_does_not_match_the_function();
  return {name, descriptor, &Binding::invoke};
}

// A native that has nothing to do in this VM, and returns zero, false or null.
consteval NativeMethod no_op(std::string_view name, std::string_view descriptor) {
  return {name, descriptor, [](Thread&, Method&, const Slot*) noexcept { return Slot{}; }};
}

// A native that throws UnsupportedOperationException with its name.
Slot refuse_native(Thread& self, Method& method, const Slot* arguments) noexcept;
consteval NativeMethod refused(std::string_view name, std::string_view descriptor) {
  return {name, descriptor, refuse_native};
}

}  // namespace insula::vm
