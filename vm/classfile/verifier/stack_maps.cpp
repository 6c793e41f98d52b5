#include "classfile/verifier/stack_maps.h"

#include <algorithm>

#include "classfile/attribute_kinds.h"

namespace insula::vm {
namespace {

// The first frame_type of each form.
namespace frame_form {
constexpr unsigned one_operand = 64;
constexpr unsigned reserved = 128;
constexpr unsigned one_operand_extended = 247;
constexpr unsigned same_extended = 251;  // those just below chop locals, those just above append them
constexpr unsigned full = 255;
}  // namespace frame_form

}  // namespace

StackMaps::StackMaps(TypeSystem& types, const Code& code, const StaticConstraints& layout, const TypeFrame& entry)
    : types_(types), code_(code), layout_(layout) {
  const auto body = find_attribute(types.image(), code.attributes(), AttributeKind::stack_map_table);
  if (!body || body->empty()) return;
  Reader reader{*body};
  const std::size_t count = reader.u16();
  frames_.reserve(std::min(count, body->size()));
  slots_.reserve(entry.locals.size() + 2 * body->size());
  slots_ = entry.locals;

  Frame frame{.this_is_uninitialized = entry.this_is_uninitialized,
              .locals = {0, static_cast<std::uint32_t>(slots_.size())}};
  for (int offset = -1; frames_.size() < count;) {
    offset += read_frame(reader, frame) + 1;
    if (!layout.starts_instruction(offset))
      refuse("A stack map frame stands at offset {}, where no instruction does", offset);
    frame.bci = bci_at(offset);
    frames_.push_back(frame);
  }
  if (reader.remaining() != 0) refuse<BadStackMap>("The StackMapTable attribute is too long");
}

const StackMaps::Frame& StackMaps::frame_at(Bci bci) const {
  const auto found = std::ranges::lower_bound(frames_, bci, {}, &Frame::bci);
  if (found == frames_.end() || found->bci != bci) refuse("Expecting a stack map frame at offset {}", offset_of(bci));
  return *found;
}

void StackMaps::refuse_overrun() { refuse<BadStackMap>("The StackMapTable attribute is too short"); }

// Turns the previous frame into the next, and gives its offset_delta.
unsigned StackMaps::read_frame(Reader& reader, Frame& frame) {
  const unsigned form = reader.u8();
  if (form >= frame_form::reserved && form < frame_form::one_operand_extended) {
    refuse<BadStackMap>("Reserved stack map frame type {}", form);
  }
  const unsigned delta = form < frame_form::reserved ? form % frame_form::one_operand : reader.u16();
  frame.stack = {};
  if (form == frame_form::full) {
    frame.this_is_uninitialized = false;
    frame.locals = read_types(reader, frame, {}, reader.u16(), code_.max_locals);
    frame.stack = read_types(reader, frame, {}, reader.u16(), code_.max_stack);
  } else if (form > frame_form::same_extended) {
    frame.locals = read_types(reader, frame, frame.locals, form - frame_form::same_extended, code_.max_locals);
  } else if (form > frame_form::one_operand_extended && form < frame_form::same_extended) {
    chop(frame, frame_form::same_extended - form);
  } else if (form >= frame_form::one_operand && form <= frame_form::one_operand_extended) {
    frame.stack = read_types(reader, frame, {}, 1, code_.max_stack);
  }
  return delta;
}

void StackMaps::chop(Frame& frame, unsigned count) const {
  for (; count > 0; --count) {
    if (frame.locals.size == 0) refuse<BadTable>("A stack map frame drops more locals than there are");
    frame.locals.size -= slots(frame.locals).back() == Type::Sort::upper_half ? 2 : 1;
  }
  types_.spend(frame.locals.size);
  frame.this_is_uninitialized = std::ranges::count(slots(frame.locals), Type::Sort::uninitialized_this) > 0;
}

StackMaps::Run StackMaps::read_types(Reader& reader, Frame& frame, Run inherited, unsigned count, unsigned max_slots) {
  std::uint32_t first = inherited.first;
  if (inherited.first + inherited.size != slots_.size()) {
    types_.store(inherited.size);
    first = slots_.size();
    slots_.resize(first + inherited.size);
    std::ranges::copy(slots(inherited), slots_.begin() + first);
  }
  for (; count > 0; --count) {
    const Type type = read_type(reader);
    append_slots(slots_, type);
    frame.this_is_uninitialized |= type == Type::Sort::uninitialized_this;
  }
  const Run run{first, static_cast<std::uint32_t>(slots_.size() - first)};
  if (run.size > max_slots) refuse<BadTable>("A stack map frame is larger than the method's");
  types_.store(run.size - inherited.size);
  return run;
}

Type StackMaps::read_type(Reader& reader) {
  using enum Type::Sort;
  constexpr Type::Sort by_tag[] = {top, int_, float_, double_, long_, null, uninitialized_this, named, uninitialized};
  const unsigned tag = reader.u8();
  if (tag >= std::size(by_tag)) refuse<BadStackMap>("Unknown verification type {} in a stack map frame", tag);
  if (by_tag[tag] == named) {
    const std::uint16_t index = reader.u16();
    if (types_.image().constants.tag(index) != Tag::class_) refuse<BadStackMap>("Bad class index in a stack map frame");
    return types_.of_class_constant(index);
  }
  if (by_tag[tag] != uninitialized) return by_tag[tag];
  const std::uint16_t offset = reader.u16();
  if (!layout_.starts_instruction(offset) || Opcode{code_.bytes[offset]} != Opcode::new_) {
    refuse<BadTable>("A stack map frame expects a new at offset {}", offset);
  }
  return {uninitialized, offset};
}

}  // namespace insula::vm
