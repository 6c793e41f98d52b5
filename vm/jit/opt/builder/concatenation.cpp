// For Java 8, and in the JDK itself, javac turns a + b into new StringBuilder().append(a).append(b).toString(). Nobody
// can ask such a builder for its capacity, so it starts with as much as its text will probably need.
#include "jit/opt/builder/intrinsics.h"

namespace insula::vm::opt {
namespace {

constexpr unsigned default_capacity = 16;
constexpr unsigned max_capacity = 512;

unsigned usual_length(std::string_view appended) {
  if (appended.starts_with("(C)")) return 1;
  return appended.starts_with("(L") ? 24 : 8;
}

// Of the text that the code from `start` on appends to the builder on top of the stack. Nothing unless that code runs
// straight to toString(), and hands the builder to nothing but append().
std::optional<unsigned> expected_length(const Method& method, Bci start, std::string_view builder_class) {
  const ConstantPool& constants = method.holder->constants();
  unsigned length = 0;
  unsigned slots_above = 0;
  std::optional<unsigned> literal;  // the length of the string that the last instruction has pushed
  for (const Instruction& instruction : Instructions{method.code(), start, Bci{method.code().length}}) {
    if (instruction.info().has(OpInfo::branches) || instruction.info().has(OpInfo::ends_flow)) break;
    const StackEffect effect = stack_effect(constants, instruction);
    if (effect.popped <= slots_above) {
      slots_above += effect.pushed - effect.popped;
      const bool is_literal = instruction.opcode == Opcode::ldc && constants.tag(instruction.index) == Tag::string;
      literal = is_literal ? std::optional<unsigned>{constants.string(instruction.index).size()} : std::nullopt;
      continue;
    }
    const bool is_receiver = instruction.opcode == Opcode::invokevirtual && effect.popped == slots_above + 1;
    if (!is_receiver || constants.class_name(constants.member_class(instruction.index)) != builder_class) break;
    const NameAndType called = constants.member(instruction.index);
    if (called.name == "toString") return length;
    if (called.name != "append") break;
    length += std::exchange(literal, {}).value_or(usual_length(called.descriptor));
    slots_above = 0;
  }
  return std::nullopt;
}

}  // namespace

Node* Intrinsics::construct_builder() {
  const Node* builder = argument(0)->origin();
  const Path& path = builder_.path;
  const auto is_builder = [&](Node* slot) { return slot != nullptr && slot->origin() == builder; };
  // Made in this block, it has no other name in a phi.
  const bool is_only_on_top = builder->is(Op::new_instance) && builder->block == path.block &&
                              path.slots.size() > parser_.code_.max_locals && is_builder(path.slots.back()) &&
                              std::ranges::count_if(path.slots, is_builder) == 1;
  if (method_.descriptor() != "()V" || parser_.instruction_.opcode != Opcode::invokespecial || !is_only_on_top)
    return nullptr;
  const auto length = expected_length(parser_.method_, parser_.instruction_.next(), method_.holder->name);
  if (!length || *length <= default_capacity) return nullptr;
  arguments_.push_back(graph_.int_constant(static_cast<std::int32_t>(std::min(*length, max_capacity))));
  parser_.call(*method_.holder->declared_method({"<init>", "(I)V"}), arguments_);
  return nothing();
}

}  // namespace insula::vm::opt
