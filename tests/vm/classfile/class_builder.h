// Writes class files by hand, the malformed ones too.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "classfile/bytecode.h"
#include "classfile/class_image.h"

namespace insula::vm::test {

using Bytes = std::vector<std::uint8_t>;

struct U16 {
  int value;
};
struct U32 {
  std::int64_t value;
};

// A piece of a class file: an int, an opcode and a tag are one byte each.
struct Piece {
  Piece(int byte) : bytes{static_cast<std::uint8_t>(byte)} {}
  Piece(Opcode opcode) : Piece(static_cast<int>(opcode)) {}
  Piece(Tag tag) : Piece(static_cast<int>(tag)) {}
  Piece(U16 number);
  Piece(U32 number);
  Piece(Bytes bytes) : bytes(std::move(bytes)) {}

  Bytes bytes;
};
using Pieces = std::vector<Piece>;

Bytes join(const Pieces& pieces);
// A count, and then the items.
Bytes table(const std::vector<Bytes>& items);

struct Handler {
  int start;
  int end;
  int handler;
  U16 catch_type{0};
};

struct MethodSpec {
  std::string name = "f";
  std::string descriptor = "()V";
  int flags = AccessFlags::static_;
  int max_stack = 4;
  int max_locals = 4;
  Pieces code;  // no Code attribute if empty
  std::vector<Handler> handlers;
  std::vector<Pieces> frames;
  std::vector<Bytes> code_attributes;
  std::vector<Bytes> attributes;
};

class ClassBuilder {
 public:
  explicit ClassBuilder(int major_version = newest_class_version) : major_version(major_version) {}

  U16 constant(const Pieces& entry);
  U16 utf8(const std::string& text);
  U16 class_(const std::string& class_name) { return constant({Tag::class_, utf8(class_name)}); }
  U16 member(Tag tag, const std::string& holder, const std::string& member_name, const std::string& descriptor);
  Bytes attribute(const std::string& attribute_name, const Pieces& body);

  void add_field(int field_flags, const std::string& field_name, const std::string& descriptor,
                 const std::vector<Bytes>& field_attributes = {});
  void add_method(const MethodSpec& method);

  Bytes build();
  std::unique_ptr<ClassImage> parse() { return parse_class(build()); }

  int major_version;
  int minor_version = 0;
  int flags = AccessFlags::public_;
  std::string name = "p/Subject";
  std::string super_name = "java/lang/Object";
  std::vector<std::string> interfaces;
  std::vector<Bytes> attributes;

 private:
  Bytes pool_;
  int next_index_ = 1;
  std::map<Bytes, int> indexes_;
  std::vector<Bytes> fields_;
  std::vector<Bytes> methods_;
};

}  // namespace insula::vm::test
