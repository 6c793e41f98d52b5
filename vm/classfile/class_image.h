// A class image is what parsing yields. It is immutable and knows no loader, so every loader that brings the same bytes
// can share it. Names are views of the file's own modified UTF-8: there is no symbol table to purge.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "classfile/access_flags.h"
#include "classfile/constant_pool.h"
#include "classfile/derived.h"
#include "classfile/descriptor.h"
#include "support/function_ref.h"
#include "support/scoped.h"

namespace insula::vm {

// A position in a method's bytecode.
enum class Bci : std::uint16_t {};

// An attribute table, left in the file until somebody asks.
struct Attributes {
  const std::uint8_t* table = nullptr;  // at its count; null for none

  // The body of the first attribute called `name`.
  std::optional<ByteSpan> find(const ConstantPool& constants, std::string_view name) const;
  // The bodies of all of them, until `visit` returns false.
  void for_each(const ConstantPool& constants, std::string_view name, FunctionRef<bool(ByteSpan)> visit) const;
};

// Makes nearly every comparison of two members' names and descriptors one comparison of integers.
std::uint32_t member_hash(NameAndType member);

struct MemberInfo {
  std::string_view name;
  std::string_view descriptor;
  Attributes attributes;
  std::uint32_t hash = 0;  // member_hash
  AccessFlags flags;

  bool matches(NameAndType other, std::uint32_t other_hash) const {
    return hash == other_hash && name == other.name && descriptor == other.descriptor;
  }
};

struct FieldInfo : MemberInfo {
  std::uint16_t constant_value = 0;  // of a static field: a constant of its type, or 0
};

struct ExceptionHandler {
  Bci start;
  Bci end;  // exclusive
  Bci handler;
  std::uint16_t catch_type;  // a class constant, or 0 for any
};

struct Code {
  const std::uint8_t* bytes = nullptr;  // null for abstract and native methods
  std::uint16_t length = 0;
  std::uint16_t max_stack = 0;
  std::uint16_t max_locals = 0;  // at least the method's argument slots
  std::uint16_t handler_count = 0;

  ExceptionHandler handler(unsigned index) const {
    const std::uint8_t* entry = bytes + length + 2 + 8 * index;
    return {Bci{read_u16(entry)}, Bci{read_u16(entry + 2)}, Bci{read_u16(entry + 4)}, read_u16(entry + 6)};
  }
  Attributes attributes() const { return {bytes + length + 2 + 8 * handler_count}; }
};

class ReferenceMaps;
class BaselineCode;
class Verdict;

struct MethodInfo : MemberInfo {
  std::uint8_t argument_slots = 0;  // the receiver included
  Kind result = Kind::void_;
  Code code;
  Lazy<ReferenceMaps> reference_maps;
  Lazy<BaselineCode> baseline_code;

  bool is_constructor() const { return name == "<init>"; }
  bool is_class_initializer() const { return name == "<clinit>"; }
};

struct BootstrapMethod {
  std::uint16_t handle;
  std::vector<std::uint16_t> arguments;
};

struct ClassImage : std::enable_shared_from_this<ClassImage>, Immovable {
  std::vector<std::uint8_t> bytes;
  std::uint16_t major_version = 0;
  std::uint16_t minor_version = 0;
  ConstantPool constants;
  AccessFlags flags;
  std::uint16_t this_class = 0;
  std::string_view name;
  std::string_view super_name;  // empty for java/lang/Object
  std::vector<std::string_view> interface_names;
  std::vector<FieldInfo> fields;
  std::vector<MethodInfo> methods;
  std::vector<std::uint32_t> method_hashes;  // theirs, side by side for a quick search
  // By constant: its entry in a class's table of resolved constants. Those that resolve to nothing share entry 0.
  std::vector<std::uint16_t> resolved_entries;
  std::uint16_t resolved_count = 1;
  std::vector<BootstrapMethod> bootstrap_methods;
  Attributes attributes;
  Lazy<Verdict> verdict;

  // The memory that the image takes.
  std::size_t footprint() const;
};

inline constexpr std::uint16_t newest_class_version = 61;  // Java 17

class MalformedClass : public std::runtime_error {
 public:
  // In order: ClassFormatError, UnsupportedClassVersionError, and NoClassDefFoundError for a module-info.
  enum class Fault : std::uint8_t { format, version, not_a_class };

  MalformedClass(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

// The JDK's own classes skip the checks of names and flags, for speed.
enum class Trust : bool { untrusted, trusted };

// Checks the format (JVMS 4.8) and throws MalformedClass, whose message leaves it to the caller to name the class.
// No input makes it crash.
std::unique_ptr<ClassImage> parse_class(std::vector<std::uint8_t> bytes, Trust trust = Trust::untrusted);

}  // namespace insula::vm
