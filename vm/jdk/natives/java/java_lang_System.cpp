#include <cstring>

#include "jdk/machine.h"
#include "jdk/native_method.h"
#include "runtime/linking/loading.h"
#include "runtime/tenancy.h"

namespace insula::vm {
namespace system_natives {

void set_stream(Thread& self, std::string_view field, Handle stream) {
  const Field& own = jdk_field(boot_class(self, "java/lang/System"), field);
  store_static(self, own, Slot::of(stream.ref()));
}
void set_in(Thread& self, Handle stream) { set_stream(self, "in", stream); }
void set_out(Thread& self, Handle stream) { set_stream(self, "out", stream); }
void set_err(Thread& self, Handle stream) { set_stream(self, "err", stream); }

std::int64_t current_time_millis(Thread& /*self*/) noexcept { return epoch_nanoseconds() / std::micro::den; }

std::int64_t nano_time(Thread& /*self*/) noexcept { return monotonic_nanoseconds(); }

std::int32_t identity_hash_code(Thread& self, Object* object) noexcept {
  return object != nullptr ? identity_hash(self, object) : 0;
}

std::string_view array_type_name(const Class& array) {
  return array.component->is_primitive() ? array.component->name : "object array";
}

void check_copy_types(Thread& self, const Class& source, const Class& target) {
  if (!source.is_array())
    raise(self, error::array_store, "arraycopy: source type {} is not an array", source.external_name());
  if (!target.is_array())
    raise(self, error::array_store, "arraycopy: destination type {} is not an array", target.external_name());
  if (source.component->kind != target.component->kind) {
    raise(self, error::array_store, "arraycopy: type mismatch: can not copy {}[] into {}[]", array_type_name(source),
          array_type_name(target));
  }
}

[[noreturn]] void refuse_index(Thread& self, std::string_view role, Handle array, std::int64_t index) {
  raise(self, error::array_index, "arraycopy: {} index {} out of bounds for {}[{}]", role, index,
        array_type_name(array.klass()), array.length());
}

// Copies up to the first element that the target cannot hold. The arrays differ, as their types do.
void copy_checking_each(Thread& self, Handle source, std::int32_t from, Handle target, std::int32_t to,
                        std::int32_t count) {
  const Class& wanted = *target.klass().component;
  for (std::int32_t i = 0; i < count; ++i) {
    const Ref element = source.elements<Ref>()[from + i];
    if (element != Ref::null && !decode(element)->klass().is_subtype_of(wanted)) {
      raise(self, error::array_store,
            "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the destination "
            "array, {}",
            source.klass().component->external_name(), wanted.external_name());
    }
    store_reference(target.elements<Ref>()[to + i], element);
  }
}

void array_copy(Thread& self, Handle source, std::int32_t from, Handle target, std::int32_t to, std::int32_t count) {
  const Class& type = require_non_null(self, source).klass();
  check_copy_types(self, type, require_non_null(self, target).klass());
  if (from < 0) refuse_index(self, "source", source, from);
  if (to < 0) refuse_index(self, "destination", target, to);
  if (count < 0) raise(self, error::array_index, "arraycopy: length {} is negative", count);
  if (count > source.length() - from) refuse_index(self, "last source", source, std::int64_t{from} + count);
  if (count > target.length() - to) refuse_index(self, "last destination", target, std::int64_t{to} + count);

  const auto bytes = [&](std::size_t elements) { return elements << type.element_shift; };
  const auto address = [&](Handle array, std::int32_t index) {
    return &array.raw()->at<std::byte>(Object::elements_offset + bytes(index));
  };
  if (type.layout == Shape::Layout::primitive_array) {
    std::memmove(address(target, to), address(source, from), bytes(count));
  } else if (type.is_subtype_of(target.klass())) {
    move_references(address(target, to), address(source, from), bytes(count));
  } else {
    copy_checking_each(self, source, from, target, to, count);
  }
}

constexpr NativeMethod table[] = {
    no_op("registerNatives", "()V"),
    native<set_in>("setIn0", "(Ljava/io/InputStream;)V"),
    native<set_out>("setOut0", "(Ljava/io/PrintStream;)V"),
    native<set_err>("setErr0", "(Ljava/io/PrintStream;)V"),
    native<current_time_millis>("currentTimeMillis", "()J"),
    native<nano_time>("nanoTime", "()J"),
    native<array_copy>("arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V"),
    native<identity_hash_code>("identityHashCode", "(Ljava/lang/Object;)I"),
};

}  // namespace system_natives

extern const NativeClass java_lang_System{"java/lang/System", system_natives::table};

}  // namespace insula::vm
