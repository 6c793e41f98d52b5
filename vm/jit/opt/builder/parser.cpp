#include "jit/opt/builder/parser.h"

namespace insula::vm::opt {
namespace {

// Runs and rounds that a profile needs before what it has not seen counts as unlikely.
constexpr std::uint32_t mature_profile_count = 30;

constexpr float unknown_loop_rounds = 8;
constexpr float max_loop_rounds = 1000;

bool is_if(Opcode opcode) {
  return (opcode >= Opcode::ifeq && opcode <= Opcode::if_acmpne) || opcode == Opcode::ifnull ||
         opcode == Opcode::ifnonnull;
}

// Whether a path had better run the instruction by itself than join the others before it. That is how the result of an
// inlined predicate turns into a jump, and never into a value.
bool runs_apart(const Instruction& instruction, const Path& path) {
  const OpInfo& op = instruction.info();
  if (op.has(OpInfo::returns)) return path.locks.empty();
  if (instruction.opcode == Opcode::goto_) return instruction.target() > instruction.bci;
  return is_if(instruction.opcode) && op.popped_slots == 1 && path.slots.back()->is_constant();
}

}  // namespace

Parser::Parser(Builder& builder, Method& method, const Parser* caller, FrameState* caller_state)
    : builder_(builder),
      graph_(builder.graph),
      environment_(builder.environment),
      path_(builder.path),
      method_(method),
      code_(method.code()),
      flow_(builder.flow_of(method)),
      profile_(method),
      is_mature_(profile_.has_counts() &&
                 std::uint64_t{profile_.invocations()} + profile_.loop_iterations() >= mature_profile_count),
      caller_(caller),
      caller_state_(caller_state) {
  if (flow_.has_subroutines()) throw Unsupported{"it has subroutines"};
  environment_.keep(*method.holder);
  path_.slots.assign(code_.max_locals, nullptr);
  path_.locks.clear();
  path_.reentries.reset();
  path_.count = static_cast<float>(profile_.invocations());
}

void Parser::parse_method(Builder& builder, Method& method) {
  Arguments arguments;
  unsigned slot = 0;
  const auto add_parameter = [&](Kind kind, const Facts& facts) {
    Node& parameter = builder.graph.node(Op::parameter, type_of(kind));
    parameter.immediate = std::exchange(slot, slot + slots_of(kind));
    parameter.facts = facts;
    arguments.push_back(builder.add(parameter));
  };
  if (!method.flags.is_static())
    add_parameter(Kind::reference, Facts::instance_of(method.holder).both({.is_non_null = true}));
  for (const std::string_view type : Parameters{method.descriptor()}) {
    add_parameter(kind_of(type), builder.environment.declared_facts(*method.holder, type));
  }
  Parser parser{builder, method, nullptr, nullptr};
  parser.enter(arguments);
  parser.parse_all();
}

void Parser::parse_from_loop(Builder& builder, Method& method, Bci header) {
  Parser parser{builder, method, nullptr, nullptr};
  parser.began_in_loop_ = true;
  Node* locals = builder.add(Op::parameter, Type::long_);
  parser.flow_.live_locals(header).for_each([&](unsigned local) {
    const Type type = parser.flow_.local_type(header, local);
    if (type == Type::none) return;
    Node* address = builder.binary(Op::add, locals, static_cast<std::int64_t>(local * sizeof(Slot)));
    Node& load = builder.graph.node(Op::load_raw, type, {builder.graph.null(), address});
    load.kind = kind_for(type);
    builder.path.slots[local] = builder.add(load);
  });
  parser.jump_to(header);
  parser.parse_all();
}

void Parser::enter(const Arguments& arguments) {
  unsigned slot = 0;
  for (Node* argument : arguments) set_local(std::exchange(slot, slot + (is_wide(argument->type) ? 2 : 1)), argument);
  if (!method_.flags.is_synchronized()) return;
  has_method_lock_ = true;
  lock(method_.flags.is_static() ? environment_.object(method_.holder->mirror) : arguments.front(), Bci{0});
}

// --- The walk ---

void Parser::parse_all() {
  if (path_) jump_to(Bci{0});
  parse_span(Bci{0}, Bci{code_.length});
}

void Parser::parse_span(Bci begin, Bci end) {
  for (Bci at = begin; at < end;) {
    const MethodFlow::LoopSpan* loop = flow_.loop_at(at);
    if (loop != nullptr && loop != innermost_span_) {
      if (path_) jump_to(at);
      parse_loop(*loop);
      at = loop->end;
      continue;
    }
    if (loop == nullptr) take_waiting_paths(at);
    if (!path_) {
      at = bci_at(offset_of(at) + 1);
      continue;
    }
    start_instruction(at);
    at = instruction_.next();
    parse_instruction();
  }
  if (path_) jump_to(end);
}

void Parser::parse_loop(const MethodFlow::LoopSpan& span) {
  const ScopedValue<const MethodFlow::LoopSpan*> inside{innermost_span_, &span};
  const auto side_entry = waiting_.upper_bound(span.begin);
  if (side_entry != waiting_.end() && side_entry->first < span.end) parse_span(span.begin, span.end);

  auto entries = waiting_.extract(span.begin);
  if (entries.empty()) return;
  join_at(span.begin, entries.mapped());
  open_loop(span);
  Block& header = *path_.block;
  const Path at_header = path_;
  Node* poll = add_slow_path(graph_.node(Op::poll, Type::none), state_at(span.begin));

  open_loops_.push_back({span.begin});
  parse_span(span.begin, span.end);
  const std::vector<Path> back_edges = std::move(open_loops_.back().back_edges);
  open_loops_.pop_back();

  if (back_edges.empty()) std::erase(header.nodes, poll);
  for (const Path& edge : back_edges) {
    if (edge.locks != at_header.locks || edge.reentries != at_header.reentries)
      throw Unsupported{"its monitors are not balanced"};
    graph_.add_jump(*edge.block, header);
  }
  for (std::size_t slot = 0; slot < at_header.slots.size(); ++slot) {
    Node* phi = at_header.slots[slot];
    if (phi == nullptr || phi->block != &header) continue;
    std::vector<Node*> inputs{phi->input(0)};
    for (const Path& edge : back_edges) inputs.push_back(builder_.refined(edge.slots[slot], *edge.block));
    phi->inputs = graph_.copy(inputs);
  }
}

// Leaves the path in the header, whose phis have as yet only the values from before the loop.
void Parser::open_loop(const MethodFlow::LoopSpan& span) {
  start_instruction(span.begin);
  const float rounds = expected_rounds(span);
  Block& header = graph_.new_block(path_.block->frequency * rounds);
  Node& jump = graph_.add_jump(*path_.block, header);
  if (may_guess(Trap::loop_guess)) jump.state = state_before();
  jump.keeps_checks = !may_guess(Trap::range_guess);
  header.find_dominator();
  for (unsigned slot = 0; slot < path_.slots.size(); ++slot) {
    Node*& value = path_.slots[slot];
    if (value == nullptr || (slot < code_.max_locals && !span.assigned.contains(slot))) continue;
    value = &graph_.add_phi(header, value->type, std::array{builder_.refined(value)});
  }
  path_.block = &header;
  path_.count *= rounds;
  path_.memory.forget_mutable();
}

// The first branch runs once in each round.
float Parser::expected_rounds(const MethodFlow::LoopSpan& span) const {
  for (const Instruction& instruction : Instructions{code_, span.begin, span.end}) {
    if (instruction.is_switch() || instruction.info().has(OpInfo::ends_flow)) break;
    if (!is_if(instruction.opcode)) continue;
    const jit::BranchProfile counts = profile_.branch(instruction.bci);
    const float total = static_cast<float>(counts.taken) + static_cast<float>(counts.not_taken);
    if (total == 0) break;
    return began_in_loop_ && open_loops_.empty()
               ? max_loop_rounds
               : std::clamp(total / std::max(path_.count, 1.0F), 1.0F, max_loop_rounds);
  }
  return unknown_loop_rounds;
}

void Parser::take_waiting_paths(Bci bci) {
  const auto found = waiting_.find(bci);
  if (found == waiting_.end()) return;
  std::vector<Path> paths = std::move(waiting_.extract(found).mapped());
  if (path_) paths.push_back(std::exchange(path_, {}));
  if (paths.size() > 1) {
    const Instruction instruction = decode(code_, bci);
    for (Path& path : paths) {
      if (!runs_apart(instruction, path)) continue;
      path_ = std::exchange(path, {});
      start_instruction(bci);
      parse_instruction();
      if (path_) jump_to(instruction.next());
    }
  }
  join_at(bci, paths);
}

void Parser::join_at(Bci bci, std::span<Path> paths) {
  if (paths.size() > 1 || flow_.loop_at(bci) != nullptr) {
    const LocalSet live = flow_.live_locals(bci);
    for (Path& path : paths) {
      for (unsigned local = 0; path && local < code_.max_locals; ++local) {
        if (!live.contains(local)) path.slots[local] = nullptr;
      }
    }
  }
  builder_.join(paths);
}

void Parser::start_instruction(Bci bci) {
  instruction_ = decode(code_, bci);
  operands_before_.assign(path_.slots.begin() + code_.max_locals, path_.slots.end());
  state_before_ = nullptr;
}

void Parser::jump_to(Bci target) {
  const auto loop = std::ranges::find(open_loops_, target, &OpenLoop::bci);
  (loop != open_loops_.end() ? loop->back_edges : waiting_[target]).push_back(std::exchange(path_, {}));
}

// --- The frame ---

void Parser::push(Node* value) {
  path_.slots.push_back(value->origin());
  if (is_wide(value->type)) path_.slots.push_back(nullptr);
}

Node* Parser::pop(Type type) {
  if (is_wide(type)) path_.slots.pop_back();
  Node* value = path_.slots.back();
  path_.slots.pop_back();
  return builder_.refined(value);
}

void Parser::set_local(unsigned index, Node* value) {
  path_.slots[index] = value->origin();
  if (is_wide(value->type)) path_.slots[index + 1] = nullptr;
}

FrameState* Parser::state_at(Bci bci) { return make_state(bci, std::span{path_.slots}.subspan(code_.max_locals)); }

FrameState* Parser::state_before() {
  if (state_before_ == nullptr) state_before_ = make_state(bci(), operands_before_);
  return state_before_;
}

FrameState* Parser::make_state(Bci bci, std::span<Node* const> operands) {
  FrameState& state = graph_.make<FrameState>(caller_state_, &method_, bci);
  state.lock_count = path_.locks.size();
  state.has_method_lock = has_method_lock_ && !path_.locks.empty();
  state.reentries = path_.reentries;
  state.values = graph_.make_array<Node*>(code_.max_locals + operands.size() + path_.locks.size());
  flow_.live_locals(bci).for_each([&](unsigned local) { state.values[local] = path_.slots[local]; });
  std::ranges::copy(path_.locks, std::ranges::copy(operands, state.values.begin() + code_.max_locals).out);
  return &state;
}

// --- Giving up ---

// A method that has trapped too often still takes for granted that nothing throws where nothing has.
bool Parser::may_guess(Trap trap) const {
  const bool is_bold =
      trap == Trap::unreached || trap == Trap::type_guess || trap == Trap::null_guess || trap == Trap::loop_guess;
  return (builder_.may_speculate || !is_bold) && !profile_.has_trapped(bci(), trap);
}

Node* Parser::guard(const Test& test, Trap trap) {
  return builder_.guard(test, trap, [&] { return state_before(); });
}

void Parser::trap(Trap reason) {
  Node& trap = graph_.node(Op::trap, Type::none);
  trap.trap = reason;
  trap.state = state_before();
  builder_.end(trap);
}

// The interpreter has run the instruction since, so another trap would change nothing.
void Parser::refuse_if_still_unresolved() const {
  if (!profile_.has_trapped(bci(), Trap::unresolved)) return;
  if (caller_ != nullptr) throw NotInlinable{&method_};
  throw Unsupported{"it uses a constant that stays unresolved"};
}

void Parser::trap_unresolved() {
  refuse_if_still_unresolved();
  trap(Trap::unresolved);
}

// For a test against an unresolved class, which null does not resolve.
void Parser::trap_unless_null(Node* object) {
  const Test is_null = builder_.is_non_null(object).negated();
  if (builder_.decide(is_null) != true) refuse_if_still_unresolved();
  guard(is_null, Trap::unresolved);
}

}  // namespace insula::vm::opt
