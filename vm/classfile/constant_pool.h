#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "support/units.h"

namespace insula::vm {

// JVMS table 4.4-B. `unusable` is entry 0 and the entry after a long or a double.
enum class Tag : std::uint8_t {
  unusable = 0,
  utf8 = 1,
  integer = 3,
  float_ = 4,
  long_ = 5,
  double_ = 6,
  class_ = 7,
  string = 8,
  field = 9,
  method = 10,
  interface_method = 11,
  name_and_type = 12,
  method_handle = 15,
  method_type = 16,
  dynamic = 17,
  invoke_dynamic = 18,
  module = 19,
  package = 20,
};

// JVMS table 4.4-C.
constexpr bool is_loadable(Tag tag) {
  return (tag >= Tag::integer && tag <= Tag::string) || (tag >= Tag::method_handle && tag <= Tag::dynamic);
}

// JVMS table 5.4.3.5-A.
enum class ReferenceKind : std::uint8_t {
  get_field = 1,
  get_static,
  put_field,
  put_static,
  invoke_virtual,
  invoke_static,
  invoke_special,
  new_invoke_special,
  invoke_interface,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

// Reads constants in place from the bytes of a checked class file. An accessor takes the index of an entry of its kind.
class ConstantPool {
 public:
  ConstantPool() = default;
  // `offsets[i]` is where entry i's tag stands in `file`, or 0 if the entry is unusable.
  ConstantPool(const std::uint8_t* file, std::vector<std::uint32_t> offsets)
      : file_(file), offsets_(std::move(offsets)) {}

  unsigned size() const { return offsets_.size(); }
  // Takes any index.
  Tag tag(unsigned index) const {
    return index < size() && offsets_[index] != 0 ? Tag{file_[offsets_[index]]} : Tag::unusable;
  }

  std::string_view utf8(unsigned index) const {
    return {reinterpret_cast<const char*>(body(index) + 2), read_u16(body(index))};
  }
  // The bits of an integer or a float; of a long or a double.
  std::uint32_t bits32(unsigned index) const { return read_u32(body(index)); }
  std::uint64_t bits64(unsigned index) const { return std::uint64_t{bits32(index)} << 32 | read_u32(body(index) + 4); }

  std::string_view class_name(unsigned index) const { return utf8(first(index)); }
  std::string_view string(unsigned index) const { return utf8(first(index)); }
  std::string_view method_type(unsigned index) const { return utf8(first(index)); }
  NameAndType name_and_type(unsigned index) const { return {utf8(first(index)), utf8(second(index))}; }

  // For fields and methods.
  std::uint16_t member_class(unsigned index) const { return first(index); }
  // For those, and for dynamic constants and call sites.
  std::uint16_t member_name_and_type(unsigned index) const { return second(index); }
  NameAndType member(unsigned index) const { return name_and_type(second(index)); }
  // For dynamic constants and call sites: an index into the BootstrapMethods attribute.
  std::uint16_t bootstrap_index(unsigned index) const { return first(index); }

  ReferenceKind handle_kind(unsigned index) const { return ReferenceKind{*body(index)}; }
  std::uint16_t handle_member(unsigned index) const { return read_u16(body(index) + 1); }

 private:
  friend class ConstantChecker;

  const std::uint8_t* body(unsigned index) const { return file_ + offsets_[index] + 1; }
  std::uint16_t first(unsigned index) const { return read_u16(body(index)); }
  std::uint16_t second(unsigned index) const { return read_u16(body(index) + 2); }

  const std::uint8_t* file_ = nullptr;
  std::vector<std::uint32_t> offsets_;
};

}  // namespace insula::vm
