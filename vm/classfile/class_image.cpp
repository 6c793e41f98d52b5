#include "classfile/class_image.h"

#include <functional>

namespace insula::vm {

void Attributes::for_each(const ConstantPool& constants, std::string_view name,
                          FunctionRef<bool(ByteSpan)> visit) const {
  if (table == nullptr) return;
  const std::uint8_t* at = table + 2;
  for (unsigned left = read_u16(table); left > 0; --left) {
    const ByteSpan body{at + 6, read_u32(at + 2)};
    if (constants.utf8(read_u16(at)) == name && !visit(body)) return;
    at = body.data() + body.size();
  }
}

std::optional<ByteSpan> Attributes::find(const ConstantPool& constants, std::string_view name) const {
  std::optional<ByteSpan> first;
  for_each(constants, name, [&](ByteSpan body) {
    first = body;
    return false;
  });
  return first;
}

std::uint32_t member_hash(NameAndType member) {
  const std::hash<std::string_view> hash;
  return static_cast<std::uint32_t>(hash(member.name) * 31 + hash(member.descriptor));
}

std::size_t ClassImage::footprint() const {
  std::size_t total =
      sizeof(ClassImage) + constants.size() * sizeof(std::uint32_t) +
      bytes_in(bytes, interface_names, fields, methods, method_hashes, resolved_entries, bootstrap_methods);
  for (const BootstrapMethod& method : bootstrap_methods) total += bytes_in(method.arguments);
  return total;
}

}  // namespace insula::vm
