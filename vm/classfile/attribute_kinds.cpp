#include "classfile/attribute_kinds.h"

#include <algorithm>
#include <iterator>

#include "classfile/versions.h"

namespace insula::vm {
namespace {

struct KnownAttribute {
  std::string_view name;
  std::uint16_t since = class_version::java_1;
};

// In the order of AttributeKind, which has the commonest first.
constexpr KnownAttribute known_attributes[] = {
    {"Code"},
    {"LineNumberTable"},
    {"LocalVariableTable"},
    {"StackMapTable", class_version::java_6},
    {"LocalVariableTypeTable", class_version::java_5},
    {"Signature", class_version::java_5},
    {"Exceptions"},
    {"SourceFile"},
    {"InnerClasses"},
    {"ConstantValue"},
    {"MethodParameters"},  // HotSpot reads it in any version, and tools that lower the version count on that
    {"RuntimeVisibleAnnotations", class_version::java_5},
    {"RuntimeInvisibleAnnotations", class_version::java_5},
    {"RuntimeVisibleParameterAnnotations", class_version::java_5},
    {"RuntimeInvisibleParameterAnnotations", class_version::java_5},
    {"RuntimeVisibleTypeAnnotations", class_version::java_5},
    {"RuntimeInvisibleTypeAnnotations", class_version::java_5},
    {"AnnotationDefault", class_version::java_5},
    {"BootstrapMethods", class_version::java_7},
    {"EnclosingMethod", class_version::java_5},
    {"NestHost", class_version::java_11},
    {"NestMembers", class_version::java_11},
    {"Record", class_version::java_16},
    {"PermittedSubclasses", class_version::java_17},
    {"SourceDebugExtension"},
    {"Synthetic"},
    {"Deprecated"},
};
static_assert(std::size(known_attributes) == static_cast<std::size_t>(AttributeKind::unknown));

}  // namespace

std::string_view name_of(AttributeKind kind) { return known_attributes[static_cast<int>(kind)].name; }

AttributeKind attribute_kind(std::string_view name, std::uint16_t major_version) {
  const KnownAttribute* known = std::ranges::find(known_attributes, name, &KnownAttribute::name);
  if (known == std::end(known_attributes) || major_version < known->since) return AttributeKind::unknown;
  return static_cast<AttributeKind>(known - known_attributes);
}

std::optional<ByteSpan> find_attribute(const ClassImage& image, Attributes of, AttributeKind kind) {
  const KnownAttribute& known = known_attributes[static_cast<int>(kind)];
  return image.major_version < known.since ? std::nullopt : of.find(image.constants, known.name);
}

}  // namespace insula::vm
