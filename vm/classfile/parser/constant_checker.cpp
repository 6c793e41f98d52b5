#include "classfile/parser/constant_checker.h"

#include <algorithm>

namespace insula::vm {
namespace {

struct EntryFormat {
  std::uint8_t size;    // after the tag; a UTF-8 entry's text comes on top
  std::uint16_t since;  // the first version that has it
};

EntryFormat entry_format(Tag tag) {
  switch (tag) {
    case Tag::utf8:
    case Tag::class_:
    case Tag::string:
      return {2, class_version::java_1};
    case Tag::integer:
    case Tag::float_:
    case Tag::field:
    case Tag::method:
    case Tag::interface_method:
    case Tag::name_and_type:
      return {4, class_version::java_1};
    case Tag::long_:
    case Tag::double_:
      return {8, class_version::java_1};
    case Tag::method_handle:
      return {3, class_version::java_7};
    case Tag::method_type:
      return {2, class_version::java_7};
    case Tag::invoke_dynamic:
      return {4, class_version::java_7};
    case Tag::module:
    case Tag::package:
      return {2, class_version::java_9};
    case Tag::dynamic:
      return {4, class_version::java_11};
    default:
      reject_format("Unknown constant tag {}", static_cast<int>(tag));
  }
}

struct RoleRule {
  std::string_view name;
  bool (NameRules::*accepts)(std::string_view) const;
};

// In the order of TextRole.
constexpr RoleRule role_rules[] = {
    {"class name", &NameRules::is_class_constant},
    {"field name", &NameRules::is_field_name},
    {"method name", &NameRules::is_method_name},
    {"field descriptor", &NameRules::is_field_descriptor},
    {"method descriptor", &NameRules::is_method_descriptor},
};

}  // namespace

ConstantPool read_constant_pool(ClassReader& reader, const ClassImage& image) {
  std::vector<std::uint32_t> offsets(reader.u16());
  if (offsets.empty()) reject_format("Illegal constant pool size 0");
  for (unsigned index = 1; index < offsets.size(); ++index) {
    offsets[index] = reader.position() - image.bytes.data();
    const Tag tag{reader.u8()};
    if (tag == Tag::utf8) {
      reader.take(reader.u16());
      continue;
    }
    const EntryFormat format = entry_format(tag);
    if (image.major_version < format.since) {
      reject_format("Class file version {} does not support constant tag {}", image.major_version,
                    static_cast<int>(tag));
    }
    reader.take(format.size);
    if (format.size == 8 && ++index == offsets.size()) reject_format("A long or a double overruns the constant pool");
  }
  return {image.bytes.data(), std::move(offsets)};
}

ConstantChecker::ConstantChecker(const ClassImage& image, Trust trust)
    : pool_(image.constants),
      version_(image.major_version),
      strict_(trust == Trust::untrusted),
      rules_(version_),
      findings_(pool_.size()) {}

void ConstantChecker::check_pool() {
  for (unsigned index = 1; index < pool_.size(); ++index) check_links(index);
  if (!strict_) return;
  for (unsigned index = 1; index < pool_.size(); ++index) check_meaning(index);
}

// After this pass, the pool's accessors are safe.
void ConstantChecker::check_links(std::uint16_t index) {
  switch (pool_.tag(index)) {
    case Tag::utf8:
      if (strict_ && !rules_.is_modified_utf8(pool_.utf8(index))) reject_format("Illegal UTF-8 in constant {}", index);
      break;
    case Tag::name_and_type:
      expect(pool_.second(index), Tag::utf8, "a descriptor");
      [[fallthrough]];
    case Tag::class_:
    case Tag::string:
    case Tag::method_type:
      expect(pool_.first(index), Tag::utf8, "a constant's text");
      break;
    case Tag::field:
    case Tag::method:
    case Tag::interface_method:
      expect(pool_.member_class(index), Tag::class_, "a member's class");
      expect(pool_.member_name_and_type(index), Tag::name_and_type, "a member's name and type");
      break;
    case Tag::dynamic:
    case Tag::invoke_dynamic:
      expect(pool_.member_name_and_type(index), Tag::name_and_type, "a dynamic constant's name and type");
      bootstrap_methods_needed_ = std::max(bootstrap_methods_needed_, pool_.bootstrap_index(index) + 1U);
      break;
    case Tag::method_handle:
      check_handle_target(index);
      break;
    case Tag::module:
    case Tag::package:
      reject_format("Constant {} belongs in a module descriptor", index);
    default:
      break;
  }
}

void ConstantChecker::check_handle_target(std::uint16_t index) const {
  const ReferenceKind kind = pool_.handle_kind(index);
  if (kind < ReferenceKind::get_field || kind > ReferenceKind::invoke_interface) {
    reject_format("Bad method handle kind in constant {}", index);
  }
  const std::uint16_t member = pool_.handle_member(index);
  const bool takes_either = (kind == ReferenceKind::invoke_static || kind == ReferenceKind::invoke_special) &&
                            version_ >= class_version::java_8;
  if (takes_either && pool_.tag(member) == Tag::interface_method) return;
  const Tag method_tag = kind == ReferenceKind::invoke_interface ? Tag::interface_method : Tag::method;
  expect(member, kind <= ReferenceKind::put_static ? Tag::field : method_tag, "a method handle");
}

void ConstantChecker::check_meaning(std::uint16_t index) {
  switch (const Tag tag = pool_.tag(index)) {
    case Tag::class_:
      text(pool_.first(index), TextRole::class_constant);
      break;
    case Tag::method_type:
      text(pool_.first(index), TextRole::method_descriptor);
      break;
    case Tag::name_and_type:
      if (pool_.name_and_type(index).descriptor.starts_with('(')) {
        method(pool_.first(index), pool_.second(index));
      } else {
        text(pool_.first(index), TextRole::field_name);
        text(pool_.second(index), TextRole::field_descriptor);
      }
      break;
    case Tag::field:
    case Tag::dynamic:
    case Tag::method:
    case Tag::interface_method:
    case Tag::invoke_dynamic: {
      const auto [name, descriptor] = pool_.member(index);
      if (descriptor.starts_with('(') == (tag == Tag::field || tag == Tag::dynamic)) {
        reject_format("Constant {} has the wrong kind of descriptor, \"{}\"", index, descriptor);
      }
      if (tag == Tag::method && name == "<clinit>") reject_format("Constant {} refers to a class initializer", index);
      break;
    }
    case Tag::method_handle: {
      const ReferenceKind kind = pool_.handle_kind(index);
      if (kind < ReferenceKind::invoke_virtual || kind == ReferenceKind::invoke_interface) break;
      const std::string_view name = pool_.member(pool_.handle_member(index)).name;
      if ((name == "<init>") != (kind == ReferenceKind::new_invoke_special)) {
        reject_format("Method handle constant {} is of the wrong kind for \"{}\"", index, name);
      }
      break;
    }
    default:
      break;
  }
}

std::string_view ConstantChecker::text(std::uint16_t index, TextRole role) {
  const RoleRule& rule = role_rules[static_cast<int>(role)];
  const std::string_view result = pool_.utf8(expect(index, Tag::utf8, rule.name));
  const unsigned bit = 1U << static_cast<int>(role);
  // The parser itself walks the methods' descriptors, so it takes none on trust.
  if ((findings_[index].roles & bit) == 0 && (strict_ || role == TextRole::method_descriptor)) {
    if (!(rules_.*rule.accepts)(result)) reject_format("Illegal {} \"{}\"", rule.name, result);
    findings_[index].roles |= bit;
  }
  return result;
}

std::string_view ConstantChecker::plain_class(std::uint16_t index, std::string_view user) const {
  const std::string_view name = pool_.class_name(expect(index, Tag::class_, user));
  if (name.starts_with('[')) reject_format("The array type {} cannot be {}", name, user);
  return name;
}

NameAndType ConstantChecker::method(std::uint16_t name, std::uint16_t descriptor) {
  const NameAndType result{text(name, TextRole::method_name), text(descriptor, TextRole::method_descriptor)};
  if (result.name.starts_with('<')) {
    const bool takes_nothing = result.name == "<clinit>" && version_ >= class_version::java_7;
    if (takes_nothing ? result.descriptor != "()V" : !result.descriptor.ends_with('V')) {
      reject_format("Method {} has the illegal descriptor \"{}\"", result.name, result.descriptor);
    }
  }
  return result;
}

AttributeKind ConstantChecker::attribute_name(std::uint16_t index) {
  std::optional<AttributeKind>& kind = findings_[expect(index, Tag::utf8, "an attribute's name")].attribute;
  if (!kind) kind = attribute_kind(pool_.utf8(index), version_);
  return *kind;
}

}  // namespace insula::vm
