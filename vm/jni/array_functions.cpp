// Arrays and direct buffers.
#include <cstdlib>
#include <cstring>

#include "jni/entry.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"

namespace insula::vm {

Handle new_direct_buffer(Thread& self, void* address, std::int64_t capacity) {
  if (capacity < 0 || capacity > INT32_MAX) {
    raise(self, error::illegal_argument, "a buffer cannot have the capacity {}", capacity);
  }
  return construct(self, boot_class(self, "java/nio/DirectByteBuffer"), "(JI)V", reinterpret_cast<jlong>(address),
                   static_cast<jint>(capacity));
}

namespace jni {
namespace {

std::span<std::byte> contents_of(Handle array) {
  return {&array.raw()->at<std::byte>(Object::elements_offset), static_cast<std::size_t>(array.length())
                                                                    << array.klass().element_shift};
}

std::span<std::byte> checked_region(Thread& self, Handle array, jsize start, jsize count) {
  const jsize length = require_non_null(self, array).length();
  if (count < 0) raise(self, error::array_index, "Length {} is negative", count);
  if (start < 0 || start > length - count) {
    raise(self, error::array_index, "Array region {}..{} out of bounds for length {}", start, jlong{start} + count,
          length);
  }
  const std::size_t width = std::size_t{1} << array.klass().element_shift;
  return contents_of(array).subspan(start * width, count * width);
}

void check_index(Thread& self, Handle array, jsize index) {
  const jsize length = require_non_null(self, array).length();
  if (index < 0 || index >= length) raise_array_index(self, index, length);
}

jsize array_length(Thread&, Handle array) noexcept { return array.length(); }

Handle object_element(Thread& self, Handle array, jsize index) {
  check_index(self, array, index);
  return array.element(self, index);
}

void set_object_element(Thread& self, Handle array, jsize index, Handle value) {
  check_index(self, array, index);
  if (value && !value.is_instance_of(*array.klass().component)) raise_array_store(self, value.klass());
  array.set_element(index, value);
}

Handle new_object_array(Thread& self, jsize length, Class& component, Handle initial) {
  const Handle array = new_array_of(self, component, length);
  for (jsize i = 0; initial && i < length; ++i) set_object_element(self, array, i, initial);
  return array;
}

template <char letter>
Handle new_array(Thread& self, jsize length) {
  constexpr char descriptor[] = {letter, 0};
  return new_primitive_array(self, kind_of(descriptor), length);
}

void get_region(Thread& self, Handle array, jsize start, jsize count, void* buffer) {
  std::ranges::copy(checked_region(self, array, start, count), static_cast<std::byte*>(buffer));
}

void set_region(Thread& self, Handle array, jsize start, jsize count, const void* buffer) {
  const std::span<std::byte> region = checked_region(self, array, start, count);
  std::copy_n(static_cast<const std::byte*>(buffer), region.size(), region.begin());
}

// A copy, since native code may hold the elements for as long as it likes.
template <class Native>
Native* get_elements(Thread& self, Handle array, jboolean* is_copy) {
  const std::span<std::byte> contents = contents_of(require_non_null(self, array));
  void* copy = std::malloc(contents.size() + 1);
  if (copy == nullptr) raise_out_of_memory(self, "no native memory for a copy of an array");
  if (is_copy != nullptr) *is_copy = JNI_TRUE;
  return static_cast<Native*>(std::memcpy(copy, contents.data(), contents.size()));
}

void release_elements(Thread&, Handle array, void* copy, jint mode) noexcept {
  const std::span<std::byte> contents = contents_of(array);
  if (mode != JNI_ABORT) std::memcpy(contents.data(), copy, contents.size());
  if (mode != JNI_COMMIT) std::free(copy);
}

// Collections go on meanwhile, around the array.
void* get_critical(Thread& self, Handle array, jboolean* is_copy) noexcept {
  if (is_copy != nullptr) *is_copy = JNI_FALSE;
  self.vm.heap.pin(array.raw());
  return contents_of(array).data();
}

void release_critical(Thread& self, Handle array, void*, jint) noexcept { self.vm.heap.unpin(array.raw()); }

bool is_direct_buffer(Thread& self, Handle object) {
  return object.is_instance_of(boot_class(self, "sun/nio/ch/DirectBuffer"));
}

void* buffer_address(Thread& self, Handle buffer) {
  return is_direct_buffer(self, buffer) ? get_field<void*>(buffer, "address") : nullptr;
}

jlong buffer_capacity(Thread& self, Handle buffer) {
  return is_direct_buffer(self, buffer) ? get_field<jint>(buffer, "capacity") : -1;
}

}  // namespace

void add_array_functions(Table& table) {
  table.GetArrayLength = entry<array_length>;
  table.NewObjectArray = entry<new_object_array>;
  table.GetObjectArrayElement = entry<object_element>;
  table.SetObjectArrayElement = entry<set_object_element>;
  table.NewBooleanArray = entry<new_array<'Z'>>;
  table.NewByteArray = entry<new_array<'B'>>;
  table.NewCharArray = entry<new_array<'C'>>;
  table.NewShortArray = entry<new_array<'S'>>;
  table.NewIntArray = entry<new_array<'I'>>;
  table.NewLongArray = entry<new_array<'J'>>;
  table.NewFloatArray = entry<new_array<'F'>>;
  table.NewDoubleArray = entry<new_array<'D'>>;
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define ADD_ACCESSORS(Name, type)                             \
  table.Get##Name##ArrayRegion = entry<get_region>;           \
  table.Set##Name##ArrayRegion = entry<set_region>;           \
  table.Get##Name##ArrayElements = entry<get_elements<type>>; \
  table.Release##Name##ArrayElements = entry<release_elements>;
  INSULA_JNI_PRIMITIVES(ADD_ACCESSORS)
#undef ADD_ACCESSORS
  // NOLINTEND(bugprone-macro-parentheses)
  table.GetPrimitiveArrayCritical = entry<get_critical>;
  table.ReleasePrimitiveArrayCritical = entry<release_critical>;
  table.NewDirectByteBuffer = entry<new_direct_buffer>;
  table.GetDirectBufferAddress = entry<buffer_address>;
  table.GetDirectBufferCapacity = entry<buffer_capacity>;
}

}  // namespace jni
}  // namespace insula::vm
