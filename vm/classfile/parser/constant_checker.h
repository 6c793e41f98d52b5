// Reads the constant pool, and checks what refers to it (JVMS 4.4).
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "classfile/attribute_kinds.h"
#include "classfile/parser/name_rules.h"
#include "classfile/parser/rejection.h"

namespace insula::vm {

// Finds where the entries stand. Their contents are unchecked.
ConstantPool read_constant_pool(ClassReader& reader, const ClassImage& image);

// What a UTF-8 constant is used as.
enum class TextRole : std::uint8_t { class_constant, field_name, method_name, field_descriptor, method_descriptor };

class ConstantChecker {
 public:
  ConstantChecker(const ClassImage& image, Trust trust);

  // Whether names and flags are checked too.
  bool is_strict() const { return strict_; }

  void check_pool();
  // How many bootstrap methods the pool refers to.
  unsigned bootstrap_methods_needed() const { return bootstrap_methods_needed_; }

  // Gives `index` back if that constant has `tag`. `user` is what holds the index, for the message.
  std::uint16_t expect(std::uint16_t index, Tag tag, std::string_view user) const {
    if (pool_.tag(index) != tag) reject_format("Invalid constant pool index {} for {}", index, user);
    return index;
  }
  std::uint16_t expect_or_zero(std::uint16_t index, Tag tag, std::string_view user) const {
    return index == 0 ? index : expect(index, tag, user);
  }

  // A UTF-8 constant that is fit for `role`. Each is scanned once, however often it is used.
  std::string_view text(std::uint16_t index, TextRole role);
  // The name in a class constant, which must not be an array's.
  std::string_view plain_class(std::uint16_t index, std::string_view user) const;
  // A method's name and descriptor, which must agree.
  NameAndType method(std::uint16_t name, std::uint16_t descriptor);
  AttributeKind attribute_name(std::uint16_t index);

 private:
  struct Findings {
    std::uint8_t roles = 0;  // a bit for each TextRole that has passed
    std::optional<AttributeKind> attribute;
  };

  void check_links(std::uint16_t index);
  void check_meaning(std::uint16_t index);
  void check_handle_target(std::uint16_t index) const;

  const ConstantPool& pool_;
  std::uint16_t version_;
  bool strict_;
  NameRules rules_;
  std::vector<Findings> findings_;  // by constant
  unsigned bootstrap_methods_needed_ = 0;
};

}  // namespace insula::vm
