// Each native is passed the pool's `constantPoolOop`, which is the mirror of its class.
#include "jdk/native_method.h"
#include "jdk/reflection.h"
#include "runtime/calls.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/resolution.h"

namespace insula::vm {
namespace constant_pool_natives {

enum class Loading : bool { allowed, forbidden };

Tag tag_at(Thread& self, const Class& klass, std::int32_t index) {
  if (index <= 0 || static_cast<unsigned>(index) >= klass.constants().size()) {
    raise(self, error::illegal_argument, "Constant pool index out of bounds");
  }
  return klass.constants().tag(index);
}

template <Tag... tags>
const ConstantPool& expect(Thread& self, const Class& klass, std::int32_t index) {
  const Tag tag = tag_at(self, klass, index);
  if (((tag != tags) && ...)) raise(self, error::illegal_argument, "Wrong type at constant pool index");
  return klass.constants();
}

constexpr auto expect_member = expect<Tag::field, Tag::method, Tag::interface_method>;

Handle string_array(Thread& self, std::initializer_list<std::string_view> texts) {
  std::vector<Handle> strings;
  for (const std::string_view text : texts) strings.push_back(new_string(self, text));
  return new_array_of(self, *self.vm.known.string, strings);
}

std::int32_t size(Thread&, Handle, Class& klass) { return static_cast<std::int32_t>(klass.constants().size()); }

std::int8_t tag(Thread& self, Handle, Class& klass, std::int32_t index) {
  return static_cast<std::int8_t>(tag_at(self, klass, index));
}

template <Tag tag, class T>
T number(Thread& self, Handle, Class& klass, std::int32_t index) {
  const ConstantPool& constants = expect<tag>(self, klass, index);
  return Slot{sizeof(T) == 8 ? constants.bits64(index) : constants.bits32(index)}.as<T>();
}

Handle string(Thread& self, Handle, Class& klass, std::int32_t index) {
  return intern(self, expect<Tag::string>(self, klass, index).string(index));
}

Handle utf8(Thread& self, Handle, Class& klass, std::int32_t index) {
  return new_string(self, expect<Tag::utf8>(self, klass, index).utf8(index));
}

template <Loading loading>
Class* type(Thread& self, Handle, Class& klass, std::int32_t index) {
  const std::string_view name = expect<Tag::class_>(self, klass, index).class_name(index);
  return loading == Loading::allowed ? &resolve_class(self, klass, index) : klass.loader->find_class(name);
}

template <Loading loading>
Handle method(Thread& self, Handle, Class& klass, std::int32_t index) {
  const ConstantPool& constants = expect<Tag::method, Tag::interface_method>(self, klass, index);
  Class* named = type<loading>(self, {}, klass, constants.member_class(index));
  if (named == nullptr) return {};
  return new_reflected_method(self, find_method(self, nullptr, *named, constants.member(index)));
}

template <Loading loading>
Handle field(Thread& self, Handle, Class& klass, std::int32_t index) {
  const ConstantPool& constants = expect<Tag::field>(self, klass, index);
  Class* named = type<loading>(self, {}, klass, constants.member_class(index));
  if (named == nullptr) return {};
  return new_reflected_field(self, find_field(self, nullptr, *named, constants.member(index)));
}

std::int32_t member_class(Thread& self, Handle, Class& klass, std::int32_t index) {
  return expect_member(self, klass, index).member_class(index);
}

Handle member_names(Thread& self, Handle, Class& klass, std::int32_t index) {
  const ConstantPool& constants = expect_member(self, klass, index);
  const NameAndType member = constants.member(index);
  return string_array(self, {constants.class_name(constants.member_class(index)), member.name, member.descriptor});
}

std::int32_t member_name_and_type(Thread& self, Handle, Class& klass, std::int32_t index) {
  return expect<Tag::field, Tag::method, Tag::interface_method, Tag::invoke_dynamic>(self, klass, index)
      .member_name_and_type(index);
}

Handle name_and_type(Thread& self, Handle, Class& klass, std::int32_t index) {
  const NameAndType pair = expect<Tag::name_and_type>(self, klass, index).name_and_type(index);
  return string_array(self, {pair.name, pair.descriptor});
}

constexpr NativeMethod table[] = {
    native<size>("getSize0", "(Ljava/lang/Object;)I"),
    native<tag>("getTagAt0", "(Ljava/lang/Object;I)B"),
    native<number<Tag::integer, std::int32_t>>("getIntAt0", "(Ljava/lang/Object;I)I"),
    native<number<Tag::long_, std::int64_t>>("getLongAt0", "(Ljava/lang/Object;I)J"),
    native<number<Tag::float_, float>>("getFloatAt0", "(Ljava/lang/Object;I)F"),
    native<number<Tag::double_, double>>("getDoubleAt0", "(Ljava/lang/Object;I)D"),
    native<string>("getStringAt0", "(Ljava/lang/Object;I)Ljava/lang/String;"),
    native<utf8>("getUTF8At0", "(Ljava/lang/Object;I)Ljava/lang/String;"),
    native<type<Loading::allowed>>("getClassAt0", "(Ljava/lang/Object;I)Ljava/lang/Class;"),
    native<type<Loading::forbidden>>("getClassAtIfLoaded0", "(Ljava/lang/Object;I)Ljava/lang/Class;"),
    native<method<Loading::allowed>>("getMethodAt0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Member;"),
    native<method<Loading::forbidden>>("getMethodAtIfLoaded0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Member;"),
    native<field<Loading::allowed>>("getFieldAt0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Field;"),
    native<field<Loading::forbidden>>("getFieldAtIfLoaded0", "(Ljava/lang/Object;I)Ljava/lang/reflect/Field;"),
    native<member_class>("getClassRefIndexAt0", "(Ljava/lang/Object;I)I"),
    native<member_names>("getMemberRefInfoAt0", "(Ljava/lang/Object;I)[Ljava/lang/String;"),
    native<member_name_and_type>("getNameAndTypeRefIndexAt0", "(Ljava/lang/Object;I)I"),
    native<name_and_type>("getNameAndTypeRefInfoAt0", "(Ljava/lang/Object;I)[Ljava/lang/String;"),
};

}  // namespace constant_pool_natives

extern const NativeClass jdk_internal_reflect_ConstantPool{"jdk/internal/reflect/ConstantPool",
                                                           constant_pool_natives::table};

}  // namespace insula::vm
