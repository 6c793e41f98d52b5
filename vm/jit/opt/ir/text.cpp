#include "jit/opt/ir/text.h"

#include <fmt/core.h>

#include <bit>

#include "jit/opt/ir/kernel.h"

namespace insula::vm::opt {
namespace {

std::string constant_text(const Node& node) {
  switch (node.type) {
    case Type::ref:
      return "null";
    case Type::long_:
      return fmt::format("{}L", node.immediate);
    case Type::float_:
      return fmt::format("{}F", std::bit_cast<float>(static_cast<std::int32_t>(node.immediate)));
    case Type::double_:
      return fmt::format("{}D", std::bit_cast<double>(node.immediate));
    default:
      return fmt::format("{}", node.immediate);
  }
}

class GraphPrinter {
 public:
  explicit GraphPrinter(const Names& names) : names_(names) {}

  std::string block(const Block& block, std::string_view remark) const {
    const std::string phis = joined(block.phis, [&](const Node* phi) { return definition(*phi); });
    std::string text = fmt::format("{}{}:{}\n", names_.block(block), parenthesized(phis), remark);
    for (const Node* node : block.nodes) text += fmt::format("  {}\n", line(*node));
    return text;
  }

  std::string line(const Node& node) const {
    std::string text;
    const auto add = [&](std::string_view part) {
      if (!part.empty()) text.append(text.empty() ? "" : " ").append(part);
    };
    if (node.type != Type::none) add(definition(node) + " =");
    if (node.is(Op::guard)) add(names_.node(node) + ":");
    add(name_of(node.op));
    add(detail(node));
    add(values(node.inputs));
    if (node.has(trait::ends_block)) add(targets(*node.block));
    if (node.trap != Trap::none) add(name_of(node.trap));
    if (node.has(trait::writes) && node.kind == Kind::reference && !node.needs_barrier) add("unmarked");
    if (node.is_initializing) add("initializing");
    if (node.anchor != nullptr) add("@" + value(node.anchor));
    if (node.state != nullptr) add(state(*node.state));
    return text;
  }

 private:
  template <class Items, class Text>
  static std::string joined(const Items& items, Text text) {
    std::string all;
    for (const auto& item : items) all.append(all.empty() ? "" : ", ").append(text(item));
    return all;
  }

  static std::string parenthesized(const std::string& text) { return text.empty() ? "" : "(" + text + ")"; }

  std::string definition(const Node& node) const {
    return fmt::format("{}: {}", names_.node(node), type_names[static_cast<int>(node.type)]);
  }

  std::string value(const Node* node) const {
    if (node == nullptr) return "_";
    switch (node->op) {
      case Op::constant:
        return constant_text(*node);
      case Op::object:
        return fmt::format("&{}#{}", node->facts.klass->name, node->id);
      case Op::class_id:
        return fmt::format("#{}", node->klass->name);
      case Op::pin:
        return "pin";
      default:
        return names_.node(*node);
    }
  }

  std::string values(std::span<Node* const> nodes) const {
    return joined(nodes, [&](const Node* node) { return value(node); });
  }

  static std::string detail(const Node& node) {
    if (node.has(trait::tests)) return std::string{condition_names[static_cast<int>(node.condition)]};
    switch (node.op) {
      case Op::parameter:
      case Op::round:
      case Op::fence:
      case Op::call_runtime:
        return fmt::format("{}", node.immediate);
      case Op::refine:
        return fmt::format("{}{}{}", node.facts.is_non_null ? "!" : "?", node.facts.is_exact ? "=" : "",
                           node.facts.klass != nullptr ? node.facts.klass->name : "");
      case Op::load_field:
      case Op::store_field:
        return fmt::format(".{}", node.field->name());
      case Op::load_class:
        return fmt::format("+{}", node.immediate);
      case Op::narrow:
      case Op::load_element:
      case Op::store_element:
      case Op::load_raw:
      case Op::store_raw:
        return std::string{name_of(node.kind)};
      case Op::new_instance:
      case Op::new_multi_array:
        return std::string{node.klass->name};
      case Op::lanewise:
        return fmt::format("{}x{{{}}}", node.kernel->lanes(),
                           joined(node.kernel->steps, [](const Kernel::Step& step) { return name_of(step.op); }));
      case Op::call:
        return node.method != nullptr ? fmt::format("{}.{}", node.method->holder->name, node.method->name()) : "";
      default:
        return "";
    }
  }

  std::string targets(const Block& from) const {
    const std::string list = joined(from.successors, [&](const Block* to) {
      const std::size_t edge = to->predecessor_index(from);
      return names_.block(*to) +
             parenthesized(joined(to->phis, [&](const Node* phi) { return value(phi->input(edge)); }));
    });
    return from.successors.size() > 1 ? "-> " + list : list;
  }

  // The innermost activation comes last, and then the virtual objects.
  std::string state(const FrameState& frame) const {
    std::string text = frame.caller != nullptr ? state(*frame.caller) : "";
    text += '[';
    if (frame.method != nullptr) text += fmt::format("{}@{}: ", frame.method->name(), static_cast<int>(frame.bci));
    text += values(frame.slots());
    if (frame.lock_count != 0) text += " locks " + values(frame.locks());
    text += ']';
    for (const Snapshot& snapshot : frame.snapshots) {
      text += fmt::format(" {}={{{}}}", names_.node(*snapshot.object), values(snapshot.values));
    }
    return text;
  }

  const Names& names_;
};

constexpr auto numbered_node = [](const Node& node) {
  return fmt::format("{}{}", node.is(Op::guard) ? 'g' : 'v', node.id);
};
constexpr auto numbered_block = [](const Block& block) { return fmt::format("b{}", block.index); };

}  // namespace

std::string to_text(const Graph& graph, const Names& names) {
  std::string text;
  for (const Block* block : graph.blocks) text += GraphPrinter{names}.block(*block, "");
  return text;
}

std::string to_text(const Graph& graph) {
  const Names names{numbered_node, numbered_block};
  std::string text;
  for (const Block* block : graph.blocks) {
    text += GraphPrinter{names}.block(*block, fmt::format("  ; {:.3g}", block->frequency));
  }
  return text;
}

std::string to_text(const Node& node) { return GraphPrinter{{numbered_node, numbered_block}}.line(node); }

}  // namespace insula::vm::opt
