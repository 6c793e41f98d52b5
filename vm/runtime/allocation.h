// Each of these is a safepoint, and throws OutOfMemoryError.
#pragma once

#include <span>

#include "runtime/thread.h"

namespace insula::vm {

// The longest array; ArraysSupport.SOFT_MAX_ARRAY_LENGTH stays below it.
inline constexpr std::int32_t max_array_length = INT32_MAX - 2;

// For callers that store the result before the next safepoint.
Object* allocate_instance(Thread& self, Class& klass);
// Also throws NegativeArraySizeException.
Object* allocate_array(Thread& self, Class& array_class, std::int32_t length);

// Runs no constructor, and does not initialize the class.
inline Handle new_instance(Thread& self, Class& klass) { return self.handle(allocate_instance(self, klass)); }

Handle new_array_of(Thread& self, Class& component, std::int32_t length);
Handle new_array_of(Thread& self, Class& component, std::span<const Handle> elements);
Handle new_primitive_array(Thread& self, Kind kind, std::int32_t length);
Handle new_byte_array(Thread& self, ByteSpan bytes);
Handle new_multi_array(Thread& self, Class& array_class, std::span<const std::int32_t> lengths);

// A shallow copy.
Handle clone_object(Thread& self, Handle original);

// java.lang.Integer and its kin. `unbox` gives nothing for any other object.
struct Unboxed {
  Kind kind;
  Slot value;
};
Handle box(Thread& self, Kind kind, Slot value);
std::optional<Unboxed> unbox(Thread& self, Handle object);

}  // namespace insula::vm
