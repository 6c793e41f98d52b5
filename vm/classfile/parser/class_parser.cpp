// Reads a ClassFile structure (JVMS 4.1) from top to bottom.
#include <algorithm>
#include <tuple>

#include "classfile/class_image.h"
#include "classfile/parser/attribute_parser.h"
#include "classfile/parser/flag_rules.h"

namespace insula::vm {
namespace {

constexpr std::uint32_t class_file_magic = 0xcafebabe;
constexpr std::uint16_t preview_minor_version = 0xffff;
constexpr unsigned max_argument_slots = 255;

int java_release(std::uint16_t major_version) { return major_version - (class_version::java_1 - 1); }

std::optional<std::string> version_complaint(std::uint16_t major, std::uint16_t minor) {
  const int newest = java_release(newest_class_version);
  if (major > newest_class_version) {
    return fmt::format(
        "class-file version {} (Java {}); Insula runs up to {} (Java {}). Recompile it with --release {}", major,
        java_release(major), newest_class_version, newest, newest);
  }
  if (major >= class_version::java_12 && minor == preview_minor_version) {
    return fmt::format(
        "class-file version {}.{} needs the preview features of Java {}, which Insula does not offer. "
        "Recompile it without --enable-preview",
        major, minor, java_release(major));
  }
  if (major < class_version::java_1 || (major >= class_version::java_12 && minor != 0)) {
    return fmt::format("class-file version {}.{} belongs to no release of Java", major, minor);
  }
  return std::nullopt;
}

void read_header(ClassReader& reader, ClassImage& image) {
  const std::uint32_t magic = reader.u32();
  if (magic != class_file_magic) reject_format("Incompatible magic value {:#x}: this is not a class file", magic);
  image.minor_version = reader.u16();
  image.major_version = reader.u16();
  if (const auto complaint = version_complaint(image.major_version, image.minor_version)) {
    throw MalformedClass{MalformedClass::Fault::version, *complaint};
  }
}

void read_supertypes(ClassReader& reader, ClassImage& image, const ConstantChecker& constants) {
  const std::uint16_t super_class = reader.u16();
  const bool is_root = image.name == "java/lang/Object";
  if (super_class != 0 || !is_root) image.super_name = constants.plain_class(super_class, "the superclass");
  if (image.flags.is_interface() && image.super_name != "java/lang/Object") {
    reject_format("An interface must have java.lang.Object as its superclass");
  }

  image.interface_names.resize(reader.u16());
  for (std::string_view& name : image.interface_names) name = constants.plain_class(reader.u16(), "an interface");
  if (image.interface_names.size() > 1) {
    std::vector<std::string_view> names = image.interface_names;
    std::ranges::sort(names);
    const auto twice = std::ranges::adjacent_find(names);
    if (twice != names.end()) reject_format("Duplicate interface {}", *twice);
  }
}

void read_field(ClassReader& reader, const ClassImage& image, ConstantChecker& constants, FieldInfo& field) {
  field.flags = field_flags(reader.u16());
  field.name = constants.text(reader.u16(), TextRole::field_name);
  field.descriptor = constants.text(reader.u16(), TextRole::field_descriptor);
  field.hash = member_hash({field.name, field.descriptor});
  if (constants.is_strict() && !has_legal_flags(field, image)) {
    reject_format("Illegal modifiers {:#x} of field {}", field.flags.bits, field.name);
  }
}

void read_method(ClassReader& reader, const ClassImage& image, ConstantChecker& constants, MethodInfo& method) {
  method.flags = method_flags(reader.u16());
  const std::uint16_t name = reader.u16();
  const NameAndType member = constants.method(name, reader.u16());
  method.name = member.name;
  method.descriptor = member.descriptor;
  method.hash = member_hash(member);

  if (method.is_class_initializer()) {
    if (image.major_version >= class_version::java_7 && !method.flags.is_static()) {
      reject_format("Method <clinit> is not static");
    }
    method.flags = {AccessFlags::static_};
  } else if (method.is_constructor() && image.flags.is_interface()) {
    reject_format("An interface cannot have a constructor");
  } else if (constants.is_strict() && !has_legal_flags(method, image)) {
    reject_format("Illegal modifiers {:#x} of method {}", method.flags.bits, method.name);
  }

  const unsigned slots = Parameters{method.descriptor}.slots() + (method.flags.is_static() ? 0 : 1);
  if (slots > max_argument_slots) reject_format("Method {} has too many arguments", method.name);
  method.argument_slots = slots;
  method.result = kind_of(result_type(method.descriptor));
}

template <class Member>
void reject_duplicates(const std::vector<Member>& members, std::string_view kind) {
  if (members.size() < 2) return;
  std::vector<const MemberInfo*> sorted;
  sorted.reserve(members.size());
  for (const Member& member : members) sorted.push_back(&member);
  const auto key = [](const MemberInfo* member) { return std::tie(member->hash, member->name, member->descriptor); };
  std::ranges::sort(sorted, {}, key);
  const auto twice = std::ranges::adjacent_find(sorted, {}, key);
  if (twice != sorted.end()) reject_format("Duplicate {} {} {}", kind, (*twice)->name, (*twice)->descriptor);
}

void number_resolvable_constants(ClassImage& image) {
  image.resolved_entries.resize(image.constants.size());
  for (unsigned index = 0; index < image.constants.size(); ++index) {
    const Tag tag = image.constants.tag(index);
    if (tag >= Tag::class_ && tag != Tag::name_and_type) image.resolved_entries[index] = image.resolved_count++;
  }
}

}  // namespace

std::unique_ptr<ClassImage> parse_class(std::vector<std::uint8_t> bytes, Trust trust) {
  auto result = std::make_unique<ClassImage>();
  ClassImage& image = *result;
  image.bytes = std::move(bytes);
  ClassReader reader{image.bytes};

  read_header(reader, image);
  image.constants = read_constant_pool(reader, image);
  image.flags = class_flags(reader.u16(), image.major_version);
  if (image.flags.has_any(AccessFlags::module)) {
    throw MalformedClass{MalformedClass::Fault::not_a_class, "A module descriptor is not a class"};
  }
  ConstantChecker constants{image, trust};
  constants.check_pool();
  if (constants.is_strict() && !are_legal_class_flags(image.flags, image.major_version)) {
    reject_format("Illegal class modifiers {:#x}", image.flags.bits);
  }
  image.this_class = reader.u16();
  image.name = constants.plain_class(image.this_class, "the class itself");
  read_supertypes(reader, image, constants);

  AttributeParser attributes{image, constants};
  image.fields.resize(reader.u16());
  for (FieldInfo& field : image.fields) {
    read_field(reader, image, constants, field);
    attributes.read_for_field(reader, field);
  }
  image.methods = std::vector<MethodInfo>(reader.u16());
  image.method_hashes.reserve(image.methods.size());
  for (MethodInfo& method : image.methods) {
    read_method(reader, image, constants, method);
    attributes.read_for_method(reader, method);
    image.method_hashes.push_back(method.hash);
  }
  attributes.read_for_class(reader);
  if (reader.remaining() != 0) reject_format("Extra bytes at the end of the class file");

  if (constants.is_strict()) {
    reject_duplicates(image.fields, "field");
    reject_duplicates(image.methods, "method");
  }
  number_resolvable_constants(image);
  return result;
}

}  // namespace insula::vm
