// Reading and writing Java fields from C++.
#pragma once

#include <atomic>
#include <string_view>

#include "runtime/handle.h"

namespace insula::vm {

// Every load is an acquire and every store a release, which x86 gives for nothing; only volatile stores need more.
[[gnu::always_inline]] inline Slot load_value(Object* base, std::size_t offset, Kind kind) {
  return with_storage_type(kind, [&]<class T>(T) {
    if constexpr (std::is_same_v<T, Ref>) {
      return Slot::of(load_reference(base, offset));
    } else {
      return Slot::of(std::atomic_ref{base->at<T>(offset)}.load(std::memory_order_acquire));
    }
  });
}

[[gnu::always_inline]] inline void store_value(Object* base, std::size_t offset, Kind kind, Slot value) {
  with_storage_type(kind, [&]<class T>(T) {
    if constexpr (std::is_same_v<T, Ref>) {
      store_reference(base->at<Ref>(offset), value.as<Ref>());
    } else if constexpr (std::is_same_v<T, std::uint8_t>) {
      base->at<T>(offset) = value.as<T>() & 1;  // a boolean: JVMS 6.5, putfield
    } else {
      std::atomic_ref{base->at<T>(offset)}.store(value.as<T>(), std::memory_order_release);
    }
  });
}

// `base` is the instance, or statics_of(field).
[[gnu::always_inline]] inline Slot load_field(Object* base, const Field& field) {
  return load_value(base, field.offset, field.kind);
}

[[gnu::always_inline]] inline void store_field(Object* base, const Field& field, Slot value) {
  store_value(base, field.offset, field.kind, value);
  if (field.flags.is_volatile()) std::atomic_thread_fence(std::memory_order_seq_cst);
}

inline Object* statics_of(const Field& field) { return field.holder->statics(field.kind); }

// The field that `klass` or its nearest ancestor in the JDK declares; an app's field of the same name does not hide it.
// A missing one means a class library that we do not know, and is fatal. Takes some tens of nanoseconds.
Field& jdk_field(const Class& klass, std::string_view name);

template <class T>
JavaField<T> field_named(const Class& klass, std::string_view name) {
  const Field& field = jdk_field(klass, name);
  INSULA_ASSERT(!field.flags.is_static() &&
                (std::is_same_v<T, Handle>
                     ? field.kind == Kind::reference
                     : size_of(field.kind) == sizeof(T)));  // NOLINT(bugprone-sizeof-expression): T may be a pointer
  return {field.offset};
}

template <class T>
T get_field(Handle object, std::string_view name) {
  return object.get(field_named<T>(object.klass(), name));
}

inline Handle get_field(HandleStack& self, Handle object, std::string_view name) {
  return object.get(self, field_named<Handle>(object.klass(), name));
}

template <class T>
void set_field(Handle object, std::string_view name, T value) {
  object.set(field_named<T>(object.klass(), name), value);
}

inline Slot get_static(const Class& klass, std::string_view name) {
  const Field& field = jdk_field(klass, name);
  return load_field(statics_of(field), field);
}

inline void set_static(const Class& klass, std::string_view name, Slot value) {
  const Field& field = jdk_field(klass, name);
  store_field(statics_of(field), field, value);
}

}  // namespace insula::vm
