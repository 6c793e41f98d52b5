// Objects as they lie in the heap, 8-byte aligned.
//
//   instance   | mark 4 | class id 4 | fields, widest first ...
//   array      | mark 4 | class id 4 | length 4 | unused 4 | elements ...
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "support/units.h"

namespace insula::vm {

class Arena;
struct Class;
class Object;

inline constexpr unsigned ref_shift = 3;
inline constexpr std::size_t object_alignment = 1 << ref_shift;

// A reference as heap, frames and handles store it: the object's address, shifted.
enum class Ref : std::uint32_t { null = 0 };

inline Object* decode(Ref ref) { return reinterpret_cast<Object*>(static_cast<std::uintptr_t>(ref) << ref_shift); }
inline Ref encode(const Object* object) {
  return static_cast<Ref>(reinterpret_cast<std::uintptr_t>(object) >> ref_shift);
}

// The address of a shape.
enum class ClassId : std::uint32_t { none = 0 };

//              31                12 11        6 5   2 1 0
//   unlocked   | identity hash, or 0           | age | 0 |
//   thin       | owner's lock id   | reentries | age | 1 |
//   inflated   | monitor index                 | age | 2 |   the monitor keeps the hash
//   forwarded  |                                     | 3 |   in a collection: the class id word is the new Ref
struct Mark {
  enum class State : std::uint8_t { unlocked, thin, inflated, forwarded };

  static constexpr std::uint32_t state_mask = 0b11;
  static constexpr unsigned age_shift = 2;
  static constexpr unsigned max_age = 15;
  static constexpr std::uint32_t age_mask = max_age << age_shift;
  static constexpr unsigned payload_shift = 6;
  static constexpr std::uint32_t max_payload = ~0U >> payload_shift;
  static constexpr unsigned max_reentries = 63;
  static constexpr std::uint32_t one_reentry = 1 << payload_shift;
  static constexpr unsigned owner_shift = 12;
  static constexpr std::uint32_t max_owner = ~0U >> owner_shift;

  std::uint32_t bits = 0;

  // Locked once, at age 0.
  static constexpr Mark thin(std::uint32_t owner) {
    return {owner << owner_shift | static_cast<unsigned>(State::thin)};
  }

  constexpr State state() const { return static_cast<State>(bits & state_mask); }
  constexpr unsigned age() const { return (bits & age_mask) >> age_shift; }
  constexpr std::uint32_t payload() const { return bits >> payload_shift; }
  constexpr std::uint32_t owner() const { return bits >> owner_shift; }
  constexpr unsigned reentries() const { return payload() & max_reentries; }

  constexpr Mark with_age(unsigned age) const { return {(bits & ~age_mask) | age << age_shift}; }
  constexpr Mark with(State state, std::uint32_t payload) const {
    return {payload << payload_shift | (bits & age_mask) | static_cast<unsigned>(state)};
  }
};

// `count` reference fields side by side.
struct ReferenceRun {
  std::uint32_t offset;
  std::uint32_t count;
};

// All that the collector knows of a class. Some layouts give a meaning to the field at `special_offset`.
struct Shape {
  enum class Layout : std::uint8_t {
    instance,
    primitive_array,
    reference_array,
    arena_holder,  // a mirror or a loader; the field is an Arena*, or null, that lives while the object does
    cache_holder,  // the field is a reference, listed in `references`, that may be cleared to let a tenant go
    // The field is the referent, and is not listed in `references`:
    soft_reference,
    weak_reference,
    final_reference,
    phantom_reference,
  };

  Layout layout = Layout::instance;
  std::uint8_t element_shift = 0;  // of an array: log2 of an element's size
  std::uint16_t special_offset = 0;
  std::uint32_t instance_size = 0;
  std::span<const ReferenceRun> references;  // inherited fields included
  Arena* arena = nullptr;                    // lives while any instance does

  bool is_array() const { return layout == Layout::primitive_array || layout == Layout::reference_array; }
  ClassId id() const { return static_cast<ClassId>(reinterpret_cast<std::uintptr_t>(this)); }
};

// A bare Object* is valid only until the next safepoint or allocation. Beyond that, hold a Handle.
class Object {
 public:
  static constexpr std::uint32_t mark_offset = 0;
  static constexpr std::uint32_t class_offset = 4;
  static constexpr std::uint32_t header_size = 8;
  static constexpr std::uint32_t length_offset = 8;
  static constexpr std::uint32_t elements_offset = 16;

  // Make an object of zeroed memory.
  static Object* create(void* memory, const Shape& shape) {
    auto* object = static_cast<Object*>(memory);
    object->at<ClassId>(class_offset) = shape.id();
    return object;
  }
  static Object* create_array(void* memory, const Shape& shape, std::int32_t length) {
    Object* array = create(memory, shape);
    array->at<std::int32_t>(length_offset) = length;
    return array;
  }

  static std::size_t array_size(const Shape& shape, std::int32_t length) {
    return align_up(elements_offset + (static_cast<std::size_t>(length) << shape.element_shift), object_alignment);
  }

  // Storing a reference takes the barrier: see heap/barrier.h.
  template <class T>
  T& at(std::size_t offset) {
    return *reinterpret_cast<T*>(reinterpret_cast<std::byte*>(this) + offset);
  }

  std::atomic<Mark>& mark() { return at<std::atomic<Mark>>(mark_offset); }
  ClassId class_id() { return at<ClassId>(class_offset); }
  const Shape& shape() { return *reinterpret_cast<const Shape*>(static_cast<std::uintptr_t>(class_id())); }
  Class& klass() { return *reinterpret_cast<Class*>(static_cast<std::uintptr_t>(class_id())); }

  std::int32_t length() { return at<std::int32_t>(length_offset); }
  template <class T>
  std::span<T> elements() {
    return {&at<T>(elements_offset), static_cast<std::size_t>(length())};
  }

  std::size_t size() { return shape().is_array() ? array_size(shape(), length()) : shape().instance_size; }
};

}  // namespace insula::vm
