// The message is worked out when somebody asks for it, from the bytecode alone: a data flow finds the instruction that
// pushed each operand, and those instructions spell the expression.
#include "jdk/null_pointer_message.h"

#include <fmt/core.h>

#include <bitset>
#include <map>

#include "classfile/attributes.h"
#include "classfile/flow/flow_graph.h"

namespace insula::vm {
namespace {

// An expression is followed this many steps back; the rest is left out.
constexpr int max_expression_depth = 5;

struct OperandOrigins {
  std::vector<std::optional<Bci>> stack;  // what pushed each slot; nothing where paths disagree
  std::bitset<256> assigned;              // the locals that may no longer hold their arguments

  void step(const ConstantPool& constants, const Instruction& instruction) {
    if (instruction.opcode == Opcode::checkcast) return;
    const OpInfo& op = instruction.info();
    if (op.has(OpInfo::writes_local) && instruction.opcode != Opcode::iinc && instruction.index < assigned.size()) {
      assigned.set(instruction.index);
    }
    const StackEffect effect = stack_effect(constants, instruction);
    const std::size_t base = stack.size() - effect.popped;
    std::vector<std::optional<Bci>> pushed(effect.pushed, instruction.bci);
    if (op.has(OpInfo::shuffles)) {
      for_each_shuffled_slot(op, [&](unsigned from, unsigned to) { pushed[to] = stack[base + from]; });
    }
    stack.resize(base);
    stack.insert(stack.end(), pushed.begin(), pushed.end());
  }

  // True if that changes anything.
  bool merge(const OperandOrigins& other) {
    const OperandOrigins before = *this;
    assigned |= other.assigned;
    for (std::size_t i = 0; i < stack.size(); ++i) {
      if (stack[i] != other.stack[i]) stack[i].reset();
    }
    return *this != before;
  }

  bool operator==(const OperandOrigins&) const = default;
};

constexpr std::string_view java_lang = "java.lang.";

std::string short_class_name(const std::string& name) {
  return name == "java.lang.Object" || name == "java.lang.String" ? name.substr(java_lang.size()) : name;
}

// Among parameters HotSpot also shortens the names that merely start alike, such as StringBuilder.
std::string short_parameter_name(const std::string& name) {
  return name.starts_with("java.lang.Object") || name.starts_with("java.lang.String") ? name.substr(java_lang.size())
                                                                                      : name;
}

class NullExplainer {
 public:
  NullExplainer(const ClassImage& image, const MethodInfo& method)
      : image_(image), constants_(image.constants), method_(method), graph_(constants_, method.code) {
    std::vector<std::uint32_t> pending;
    const auto reach = [&](std::uint32_t block, const OperandOrigins& origins) {
      const auto [entry, is_new] = at_entry_.try_emplace(block, origins);
      if (is_new || entry->second.merge(origins)) pending.push_back(block);
    };
    reach(0, {});
    while (!pending.empty()) {
      const std::uint32_t index = pending.back();
      pending.pop_back();
      const BasicBlock& block = graph_.blocks()[index];
      const OperandOrigins after = origins_within(index, block.end);
      for (const std::uint32_t successor : block.successors) reach(successor, after);
      for (const std::uint32_t handler : block.handlers) reach(handler, {{std::nullopt}, after.assigned});
    }
  }

  std::optional<std::string> explain(Bci bci) const {
    const std::optional<Attempt> attempt = attempt_of(decode(method_.code, bci));
    if (!attempt || graph_.blocks_at(bci).empty()) return std::nullopt;
    std::string message = "Cannot " + attempt->action;
    if (const std::optional<std::string> culprit = expression(bci, attempt->null_operand, max_expression_depth)) {
      const bool is_result = origin_of(bci, attempt->null_operand)->info().has(OpInfo::invokes);
      message += fmt::format(" because {}\"{}\" is null", is_result ? "the return value of " : "", *culprit);
    }
    return message;
  }

 private:
  struct Attempt {
    std::string action;
    unsigned null_operand;  // in slots from the top of the stack
  };

  OperandOrigins origins_within(std::uint32_t block, Bci bci) const {
    OperandOrigins origins = at_entry_.at(block);
    for (const Instruction& instruction : Instructions{method_.code, graph_.blocks()[block].begin, bci}) {
      origins.step(constants_, instruction);
    }
    return origins;
  }

  OperandOrigins origins_before(Bci bci) const { return origins_within(graph_.blocks_at(bci).front(), bci); }

  std::optional<Instruction> origin_of(Bci user, unsigned operand) const {
    const std::optional<Bci> origin = origins_before(user).stack.rbegin()[operand];
    return origin ? std::optional{decode(method_.code, *origin)} : std::nullopt;
  }

  // The object is always the lowest operand.
  std::optional<Attempt> attempt_of(const Instruction& instruction) const {
    constexpr std::string_view elements[] = {"int",    "long",         "float", "double",
                                             "object", "byte/boolean", "char",  "short"};
    const auto attempt = [&](std::string action) {
      return Attempt{std::move(action), stack_effect(constants_, instruction).popped - 1};
    };
    const Opcode opcode = instruction.opcode;
    if (opcode >= Opcode::iaload && opcode <= Opcode::saload) {
      return attempt(fmt::format("load from {} array", elements[opcode - Opcode::iaload]));
    }
    if (opcode >= Opcode::iastore && opcode <= Opcode::sastore) {
      return attempt(fmt::format("store to {} array", elements[opcode - Opcode::iastore]));
    }
    switch (opcode) {
      case Opcode::arraylength:
        return attempt("read the array length");
      case Opcode::athrow:
        return attempt("throw exception");
      case Opcode::monitorenter:
        return attempt("enter synchronized block");
      case Opcode::monitorexit:
        return attempt("exit synchronized block");
      case Opcode::getfield:
        return attempt(fmt::format("read field \"{}\"", constants_.member(instruction.index).name));
      case Opcode::putfield:
        return attempt(fmt::format("assign field \"{}\"", constants_.member(instruction.index).name));
      case Opcode::invokevirtual:
      case Opcode::invokespecial:
      case Opcode::invokeinterface:
        if (constants_.member(instruction.index).name == "<init>") return std::nullopt;  // the program made it
        return attempt(fmt::format("invoke \"{}\"", called_method(instruction.index)));
      default:
        return std::nullopt;
    }
  }

  std::optional<std::string> expression(Bci user, unsigned operand, int depth) const {
    const std::optional<Instruction> origin = depth > 0 ? origin_of(user, operand) : std::nullopt;
    if (!origin) return std::nullopt;
    const Opcode opcode = origin->opcode;
    if (opcode >= Opcode::iconst_m1 && opcode <= Opcode::iconst_5) return std::to_string(origin->immediate);
    switch (opcode) {
      case Opcode::aconst_null:
        return "null";
      case Opcode::bipush:
      case Opcode::sipush:
        return std::to_string(origin->immediate);
      case Opcode::iload:
      case Opcode::aload:
        return local_name(*origin, user);
      case Opcode::iaload:
      case Opcode::aaload:
        return fmt::format("{}[{}]", expression(origin->bci, 1, depth - 1).value_or("..."),
                           expression(origin->bci, 0, depth - 1).value_or("..."));
      case Opcode::getstatic:
        return qualified_member(origin->index);
      case Opcode::getfield: {
        const std::optional<std::string> object = expression(origin->bci, 0, depth - 1);
        return (object ? *object + '.' : "").append(constants_.member(origin->index).name);
      }
      case Opcode::invokevirtual:
      case Opcode::invokespecial:
      case Opcode::invokestatic:
      case Opcode::invokeinterface:
        return called_method(origin->index);
      default:
        return std::nullopt;
    }
  }

  std::string local_name(const Instruction& load, Bci user) const {
    if (const auto name = local_variable_name(image_, method_, load.index, load.bci)) return std::string{*name};
    if (load.index < method_.argument_slots && !origins_before(user).assigned[load.index]) {
      unsigned slot = method_.flags.is_static() ? 0 : 1;
      if (load.index < slot) return "this";
      unsigned position = 1;
      for (const std::string_view type : Parameters{method_.descriptor}) {
        if (slot == load.index) return fmt::format("<parameter{}>", position);
        slot += slots_of(kind_of(type));
        ++position;
      }
    }
    return fmt::format("<local{}>", load.index);
  }

  std::string qualified_member(unsigned index) const {
    return fmt::format("{}.{}", short_class_name(dotted(constants_.class_name(constants_.member_class(index)))),
                       constants_.member(index).name);
  }

  std::string called_method(unsigned index) const {
    std::string parameters;
    for (const std::string_view type : Parameters{constants_.member(index).descriptor}) {
      parameters += (parameters.empty() ? "" : ", ") + short_parameter_name(source_name(type));
    }
    return fmt::format("{}({})", qualified_member(index), parameters);
  }

  const ClassImage& image_;
  const ConstantPool& constants_;
  const MethodInfo& method_;
  const FlowGraph graph_;
  std::map<std::uint32_t, OperandOrigins> at_entry_;  // by block
};

}  // namespace

std::optional<std::string> null_pointer_message(const ClassImage& image, const MethodInfo& method, Bci bci) {
  return NullExplainer{image, method}.explain(bci);
}

}  // namespace insula::vm
