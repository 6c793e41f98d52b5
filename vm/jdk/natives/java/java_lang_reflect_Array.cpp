#include "jdk/native_method.h"
#include "jdk/reflective_call.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"

namespace insula::vm {
namespace array_natives {

std::int32_t length_of(Thread& self, Handle array) {
  if (!require_non_null(self, array).klass().is_array()) {
    raise(self, error::illegal_argument, "Argument is not an array");
  }
  return array.length();
}

struct Element {
  std::size_t offset;
  Kind kind;
};

Element element_at(Thread& self, Handle array, std::int32_t index) {
  if (const std::int32_t length = length_of(self, array); index < 0 || index >= length) raise(self, error::array_index);
  const Kind kind = array.klass().component->kind;
  return {Object::elements_offset + std::size_t{size_of(kind)} * index, kind};
}

Element primitive_element_at(Thread& self, Handle array, std::int32_t index) {
  if (require_non_null(self, array).klass().layout == Shape::Layout::reference_array) {
    raise(self, error::illegal_argument, "Argument is not an array of primitive type");
  }
  return element_at(self, array, index);
}

Handle get(Thread& self, Handle array, std::int32_t index) {
  const auto [offset, kind] = element_at(self, array, index);
  return kind == Kind::reference ? array.element(self, index) : box(self, kind, load_value(array.raw(), offset, kind));
}

void set(Thread& self, Handle array, std::int32_t index, Handle value) {
  const auto [offset, kind] = element_at(self, array, index);
  if (kind == Kind::reference) {
    if (value && !value.is_instance_of(*array.klass().component)) {
      raise(self, error::illegal_argument, "array element type mismatch");
    }
    return array.set_element(index, value);
  }
  if (!value) raise(self, error::illegal_argument);
  const Slot widened = widen(self, unbox(self, value).value_or(Unboxed{Kind::reference}), kind);
  store_value(array.raw(), offset, kind, widened);
}

template <class T>
T get_primitive(Thread& self, Handle array, std::int32_t index) {
  const auto [offset, kind] = primitive_element_at(self, array, index);
  return widen(self, {kind, load_value(array.raw(), offset, kind)}, native_detail::java_kind<T>()).template as<T>();
}

template <class T>
void set_primitive(Thread& self, Handle array, std::int32_t index, T value) {
  const auto [offset, kind] = primitive_element_at(self, array, index);
  const Slot widened = widen(self, {native_detail::java_kind<T>(), Slot::of(value)}, kind);
  store_value(array.raw(), offset, kind, widened);
}

Class& array_class(Thread& self, Class& component, std::size_t added_dimensions) {
  if (component.kind == Kind::void_ ||
      component.name.find_first_not_of('[') + added_dimensions > max_array_dimensions) {
    raise(self, error::illegal_argument);
  }
  Class* klass = &component;
  while (added_dimensions-- != 0) klass = &array_of(self, *klass);
  return *klass;
}

Handle create(Thread& self, Class& component, std::int32_t length) {
  return self.handle(allocate_array(self, array_class(self, component, 1), length));
}

Handle create_multi(Thread& self, Class& component, Handle dimensions) {
  const auto given = require_non_null(self, dimensions).elements<std::int32_t>();
  const std::vector<std::int32_t> lengths(given.begin(), given.end());
  if (lengths.empty()) raise(self, error::illegal_argument, "Wrong number of dimensions");
  return new_multi_array(self, array_class(self, component, lengths.size()), lengths);
}

constexpr NativeMethod table[] = {
    native<length_of>("getLength", "(Ljava/lang/Object;)I"),
    native<get>("get", "(Ljava/lang/Object;I)Ljava/lang/Object;"),
    native<set>("set", "(Ljava/lang/Object;ILjava/lang/Object;)V"),
    native<get_primitive<bool>>("getBoolean", "(Ljava/lang/Object;I)Z"),
    native<set_primitive<bool>>("setBoolean", "(Ljava/lang/Object;IZ)V"),
    native<get_primitive<std::int8_t>>("getByte", "(Ljava/lang/Object;I)B"),
    native<set_primitive<std::int8_t>>("setByte", "(Ljava/lang/Object;IB)V"),
    native<get_primitive<char16_t>>("getChar", "(Ljava/lang/Object;I)C"),
    native<set_primitive<char16_t>>("setChar", "(Ljava/lang/Object;IC)V"),
    native<get_primitive<std::int16_t>>("getShort", "(Ljava/lang/Object;I)S"),
    native<set_primitive<std::int16_t>>("setShort", "(Ljava/lang/Object;IS)V"),
    native<get_primitive<std::int32_t>>("getInt", "(Ljava/lang/Object;I)I"),
    native<set_primitive<std::int32_t>>("setInt", "(Ljava/lang/Object;II)V"),
    native<get_primitive<std::int64_t>>("getLong", "(Ljava/lang/Object;I)J"),
    native<set_primitive<std::int64_t>>("setLong", "(Ljava/lang/Object;IJ)V"),
    native<get_primitive<float>>("getFloat", "(Ljava/lang/Object;I)F"),
    native<set_primitive<float>>("setFloat", "(Ljava/lang/Object;IF)V"),
    native<get_primitive<double>>("getDouble", "(Ljava/lang/Object;I)D"),
    native<set_primitive<double>>("setDouble", "(Ljava/lang/Object;ID)V"),
    native<create>("newArray", "(Ljava/lang/Class;I)Ljava/lang/Object;"),
    native<create_multi>("multiNewArray", "(Ljava/lang/Class;[I)Ljava/lang/Object;"),
};

}  // namespace array_natives

extern const NativeClass java_lang_reflect_Array{"java/lang/reflect/Array", array_natives::table};

}  // namespace insula::vm
