// Field and method descriptors (JVMS 4.3). Everything here takes descriptors that the parser has checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace insula::vm {

inline constexpr unsigned max_array_dimensions = 255;

// The primitive kinds stand in the order of newarray's type codes, which start at 4.
enum class Kind : std::uint8_t { boolean, char_, float_, double_, byte, short_, int_, long_, void_, reference };
inline constexpr std::size_t primitive_kinds = 9;  // void included

constexpr Kind kind_of_type_code(unsigned code) { return static_cast<Kind>(code - 4); }

// The kind of the type that `descriptor` starts with.
constexpr Kind kind_of(std::string_view descriptor) {
  switch (descriptor.front()) {
    case 'Z':
      return Kind::boolean;
    case 'C':
      return Kind::char_;
    case 'F':
      return Kind::float_;
    case 'D':
      return Kind::double_;
    case 'B':
      return Kind::byte;
    case 'S':
      return Kind::short_;
    case 'I':
      return Kind::int_;
    case 'J':
      return Kind::long_;
    case 'V':
      return Kind::void_;
    default:
      return Kind::reference;
  }
}

constexpr char letter_of(Kind kind) { return "ZCFDBSIJVL"[static_cast<int>(kind)]; }

constexpr std::string_view name_of(Kind kind) {
  constexpr std::string_view names[] = {"boolean", "char", "float", "double", "byte",
                                        "short",   "int",  "long",  "void",   "reference"};
  return names[static_cast<int>(kind)];
}

// Bytes in an object or an array.
constexpr unsigned size_of(Kind kind) { return "\1\2\4\10\1\2\4\10\0\4"[static_cast<int>(kind)]; }

// Slots in a frame.
constexpr unsigned slots_of(Kind kind) { return "\1\1\1\2\1\1\1\2\0\1"[static_cast<int>(kind)]; }

// The field descriptor that `types` starts with.
constexpr std::string_view first_type(std::string_view types) {
  const std::size_t element = types.find_first_not_of('[');
  return types.substr(0, (types[element] == 'L' ? types.find(';', element) : element) + 1);
}

// The parameter types of a method descriptor: for (std::string_view type : Parameters{descriptor}).
class Parameters {
 public:
  struct End {};
  struct Iterator {
    std::string_view rest;
    constexpr std::string_view operator*() const { return first_type(rest); }
    constexpr void operator++() { rest.remove_prefix(first_type(rest).size()); }
    constexpr bool operator==(End) const { return rest.front() == ')'; }
  };

  constexpr explicit Parameters(std::string_view descriptor) : descriptor_(descriptor) {}
  constexpr Iterator begin() const { return {descriptor_.substr(1)}; }
  constexpr End end() const { return {}; }

  constexpr unsigned count() const {
    unsigned count = 0;
    for (Iterator at = begin(); at != end(); ++at) ++count;
    return count;
  }

  constexpr unsigned slots() const {
    unsigned slots = 0;
    for (const std::string_view type : *this) slots += slots_of(kind_of(type));
    return slots;
  }

 private:
  std::string_view descriptor_;
};

constexpr std::string_view result_type(std::string_view descriptor) {
  Parameters::Iterator at = Parameters{descriptor}.begin();  // a class name may itself contain ')'
  while (at != Parameters::End{}) ++at;
  return at.rest.substr(1);
}

// What a class constant would call a reference type: "Lp/A;" gives "p/A", and an array type stays as it is.
constexpr std::string_view class_name_of(std::string_view descriptor) {
  return descriptor.front() == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

// "p/q/A" gives "p/q", and "A" gives "".
constexpr std::string_view package_of(std::string_view class_name) {
  const std::size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// "p/A" gives "p.A", and back.
std::string dotted(std::string_view internal_name);
std::string slashed(std::string_view binary_name);

// A type as source code spells it: "[Lp/A;" gives "p.A[]".
std::string source_name(std::string_view descriptor);

// A method as error messages show it: "int p.A.size(long, p.B)".
std::string source_signature(std::string_view class_name, std::string_view name, std::string_view descriptor);

// Whether any text is well formed by JVMS 4.2.1, 4.3.2 and 4.3.3. A class name here is not an array's.
bool is_class_name(std::string_view text);
bool is_field_descriptor(std::string_view text);
bool is_method_descriptor(std::string_view text);

}  // namespace insula::vm
