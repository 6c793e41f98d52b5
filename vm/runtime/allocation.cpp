#include "runtime/allocation.h"

#include <algorithm>
#include <cstring>

#include "runtime/collection.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/linking/initialization.h"
#include "runtime/linking/loading.h"
#include "runtime/tenancy.h"

namespace insula::vm {
namespace {

void* allocate_slowly(Thread& self, const Class& klass, std::size_t size) {
  const HandleScope scope{self};
  self.mirror(klass);  // a class without instances may have nothing else to keep it through a collection
  stress_collector(self);
  void* memory = self.buffer.try_allocate(size);
  Tenancy* tenancy = self.vm.tenancy;
  if (memory == nullptr && tenancy != nullptr && !self.tenant->is_system() && !self.is_reporting_exhaustion)
    tenancy->admit_heap(self, size);
  if (memory == nullptr) memory = self.vm.heap.try_allocate(self.buffer, *self.tenant, size);
  // A collection has just failed to make room, so the error that reports it makes do with what is left.
  if (memory == nullptr && self.is_reporting_exhaustion) raise(self, self.vm.known.out_of_memory);
  if (memory == nullptr) memory = collect_and_allocate(self, size);
  if (memory == nullptr && tenancy != nullptr && tenancy->make_room(self)) memory = collect_and_allocate(self, size);
  if (memory != nullptr) return memory;
  const ScopedValue reporting{self.is_reporting_exhaustion, true};
  raise_out_of_memory(self, "Java heap space");
}

void* allocate(Thread& self, const Class& klass, std::size_t size) {
  void* memory = debug_build ? nullptr : self.buffer.try_allocate(size);
  return memory != nullptr ? memory : allocate_slowly(self, klass, size);
}

}  // namespace

Object* allocate_instance(Thread& self, Class& klass) {
  return Object::create(allocate(self, klass, klass.instance_size), klass);
}

Object* allocate_array(Thread& self, Class& array_class, std::int32_t length) {
  if (length < 0) raise(self, error::negative_array_size, "{}", length);
  if (length > max_array_length) raise_out_of_memory(self, "Requested array size exceeds VM limit");
  return Object::create_array(allocate(self, array_class, Object::array_size(array_class, length)), array_class,
                              length);
}

Handle new_array_of(Thread& self, Class& component, std::int32_t length) {
  return self.handle(allocate_array(self, array_of(self, component), length));
}

Handle new_array_of(Thread& self, Class& component, std::span<const Handle> elements) {
  const Handle array = new_array_of(self, component, static_cast<std::int32_t>(elements.size()));
  for (std::size_t i = 0; i < elements.size(); ++i) array.set_element(i, elements[i]);
  return array;
}

Handle new_primitive_array(Thread& self, Kind kind, std::int32_t length) {
  return new_array_of(self, self.vm.known.primitive(kind), length);
}

Handle new_byte_array(Thread& self, ByteSpan bytes) {
  const Handle array = new_primitive_array(self, Kind::byte, static_cast<std::int32_t>(bytes.size()));
  std::ranges::copy(bytes, array.elements<std::uint8_t>().begin());
  return array;
}

Handle new_multi_array(Thread& self, Class& array_class, std::span<const std::int32_t> lengths) {
  for (const std::int32_t length : lengths) {
    if (length < 0) raise(self, error::negative_array_size, "{}", length);
  }
  const Handle array = self.handle(allocate_array(self, array_class, lengths.front()));
  for (std::int32_t i = 0; lengths.size() > 1 && i < lengths.front(); ++i) {
    const HandleScope scope{self};
    array.set_element(i, new_multi_array(self, *array_class.component, lengths.subspan(1)));
  }
  return array;
}

Handle clone_object(Thread& self, Handle original) {
  Class& klass = original.klass();
  Object* copy = klass.is_array() ? allocate_array(self, klass, original.length()) : allocate_instance(self, klass);
  void* to = &copy->at<std::byte>(Object::header_size);
  const void* from = &original.raw()->at<std::byte>(Object::header_size);
  if (klass.layout == Shape::Layout::primitive_array) {
    std::memcpy(to, from, copy->size() - Object::header_size);
  } else {
    copy_into_new(to, from, copy->size() - Object::header_size);
  }
  const Handle result = self.handle(copy);
  if (klass.has_finalizer) self.vm.library->register_finalizer(self, result);
  return result;
}

Handle box(Thread& self, Kind kind, Slot value) {
  Class& klass = *self.vm.known.boxes[static_cast<int>(kind)];
  initialize(self, klass);
  const Handle boxed = new_instance(self, klass);
  store_value(boxed.raw(), Object::header_size, kind, value);  // its only field
  return boxed;
}

std::optional<Unboxed> unbox(Thread& self, Handle object) {
  if (!object) return std::nullopt;
  const auto& boxes = self.vm.known.boxes;
  const auto kind = static_cast<Kind>(std::ranges::find(boxes, &object.klass()) - boxes.begin());
  if (kind >= Kind::void_) return std::nullopt;
  return Unboxed{kind, load_value(object.raw(), Object::header_size, kind)};
}

}  // namespace insula::vm
