// C++ holds objects through handles, which a collection updates. Functions that make objects return handles in the
// caller's scope; natives and JNI frames open one, so only loops and calls from Java code need their own.
#pragma once

#include <atomic>
#include <span>

#include "heap/barrier.h"
#include "model/class.h"
#include "support/check.h"
#include "support/reservation.h"

namespace insula::vm {

class HandleStack;

// An instance field of a JDK class that holds a T.
template <class T>
struct JavaField {
  std::uint32_t offset = 0;
};

// The accessors are members of the handle so that it is read last, after arguments that may allocate.
class Handle {
 public:
  Handle() = default;
  explicit Handle(Ref* slot) : slot_(slot) {}

  Ref* slot() const { return slot_; }
  Ref ref() const { return slot_ != nullptr ? *slot_ : Ref::null; }
  Object* raw() const { return decode(ref()); }
  explicit operator bool() const { return ref() != Ref::null; }
  bool operator==(Handle other) const { return ref() == other.ref(); }

  Class& klass() const { return raw()->klass(); }
  bool is_instance_of(const Class& type) const { return *this && klass().is_subtype_of(type); }

  template <class T>
  T get(JavaField<T> field) const {
    return std::atomic_ref{raw()->at<T>(field.offset)}.load(std::memory_order_acquire);
  }
  template <class T>
  void set(JavaField<T> field, std::type_identity_t<T> value) const {
    std::atomic_ref{raw()->at<T>(field.offset)}.store(value, std::memory_order_release);
  }
  Handle get(HandleStack& self, JavaField<Handle> field) const;
  void set(JavaField<Handle> field, Handle value) const { store_reference(raw()->at<Ref>(field.offset), value.ref()); }

  std::int32_t length() const { return raw()->length(); }
  Handle element(HandleStack& self, std::size_t index) const;
  void set_element(std::size_t index, Handle value) const { store_reference(elements<Ref>()[index], value.ref()); }
  // Valid until the next safepoint or allocation.
  template <class T>
  std::span<T> elements() const {
    return raw()->elements<T>();
  }

 private:
  Ref* slot_ = nullptr;
};

// A thread's handles. JNI's local references are the same slots.
class HandleStack : Immovable {
 public:
  static constexpr std::size_t capacity = 16'000'000;

  Handle handle(Ref ref) {
    if (ref == Ref::null) return {};
    INSULA_CHECK(handles_top != handles_base() + capacity);
    *handles_top = ref;
    return Handle{handles_top++};
  }
  Handle handle(Object* object) { return handle(encode(object)); }
  // While the handle lives, so does the class.
  Handle mirror(const Class& klass) { return handle(klass.mirror); }

  Ref* handles_base() const { return reinterpret_cast<Ref*>(memory_.begin()); }
  std::span<Ref> handles() const { return {handles_base(), handles_top}; }

 private:
  Reservation memory_{capacity * sizeof(Ref)};

 public:
  Ref* handles_top = handles_base();
};

// Releases the handles made since it was opened.
class HandleScope : Immovable {
 public:
  explicit HandleScope(HandleStack& self) : self_(self), top_(self.handles_top) {}
  ~HandleScope() { self_.handles_top = top_; }

 private:
  HandleStack& self_;
  Ref* top_;
};

inline Handle Handle::get(HandleStack& self, JavaField<Handle> field) const {
  return self.handle(get(JavaField<Ref>{field.offset}));
}

inline Handle Handle::element(HandleStack& self, std::size_t index) const {
  return self.handle(elements<Ref>()[index]);
}

}  // namespace insula::vm
