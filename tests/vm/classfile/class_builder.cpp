#include "class_builder.h"

namespace insula::vm::test {

Piece::Piece(U16 number) : bytes(join({number.value >> 8, number.value})) {}

Piece::Piece(U32 number)
    : bytes(join({U16{static_cast<int>(number.value >> 16)}, U16{static_cast<int>(number.value)}})) {}

Bytes join(const Pieces& pieces) {
  Bytes joined;
  for (const Piece& piece : pieces) joined.insert(joined.end(), piece.bytes.begin(), piece.bytes.end());
  return joined;
}

Bytes table(const std::vector<Bytes>& items) {
  return join({U16{static_cast<int>(items.size())}, join({items.begin(), items.end()})});
}

U16 ClassBuilder::constant(const Pieces& entry) {
  const auto [known, is_new] = indexes_.try_emplace(join(entry), next_index_);
  if (is_new) {
    const Bytes& bytes = known->first;
    pool_.insert(pool_.end(), bytes.begin(), bytes.end());
    next_index_ += Tag{bytes[0]} == Tag::long_ || Tag{bytes[0]} == Tag::double_ ? 2 : 1;
  }
  return {known->second};
}

U16 ClassBuilder::utf8(const std::string& text) {
  return constant({Tag::utf8, U16{static_cast<int>(text.size())}, Bytes{text.begin(), text.end()}});
}

U16 ClassBuilder::member(Tag tag, const std::string& holder, const std::string& member_name,
                         const std::string& descriptor) {
  return constant({tag, class_(holder), constant({Tag::name_and_type, utf8(member_name), utf8(descriptor)})});
}

Bytes ClassBuilder::attribute(const std::string& attribute_name, const Pieces& body) {
  const Bytes bytes = join(body);
  return join({utf8(attribute_name), U32{std::ssize(bytes)}, bytes});
}

void ClassBuilder::add_field(int field_flags, const std::string& field_name, const std::string& descriptor,
                             const std::vector<Bytes>& field_attributes) {
  fields_.push_back(join({U16{field_flags}, utf8(field_name), utf8(descriptor), table(field_attributes)}));
}

void ClassBuilder::add_method(const MethodSpec& method) {
  std::vector<Bytes> own = method.attributes;
  if (!method.code.empty()) {
    std::vector<Bytes> handlers;
    handlers.reserve(method.handlers.size());
    for (const Handler& entry : method.handlers) {
      handlers.push_back(join({U16{entry.start}, U16{entry.end}, U16{entry.handler}, entry.catch_type}));
    }
    std::vector<Bytes> frames;
    frames.reserve(method.frames.size());
    for (const Pieces& frame : method.frames) frames.push_back(join(frame));
    std::vector<Bytes> of_code = method.code_attributes;
    if (!frames.empty()) of_code.push_back(attribute("StackMapTable", {table(frames)}));
    const Bytes code = join(method.code);
    own.push_back(attribute("Code", {U16{method.max_stack}, U16{method.max_locals}, U32{std::ssize(code)}, code,
                                     table(handlers), table(of_code)}));
  }
  methods_.push_back(join({U16{method.flags}, utf8(method.name), utf8(method.descriptor), table(own)}));
}

Bytes ClassBuilder::build() {
  std::vector<Bytes> implemented;
  implemented.reserve(interfaces.size());
  for (const std::string& interface : interfaces) implemented.push_back(join({class_(interface)}));
  const Bytes body = join({U16{flags}, class_(name), super_name.empty() ? U16{0} : class_(super_name),
                           table(implemented), table(fields_), table(methods_), table(attributes)});
  return join({U32{0xcafebabe}, U16{minor_version}, U16{major_version}, U16{next_index_}, pool_, body});
}

}  // namespace insula::vm::test
