// Puts before a straight loop over arrays another one, which does whole vectors of the rounds that are sure to
// complete. The loop itself stays as it is. It does the rest, and so it alone exits, traps or throws.
//
//   preheader   left = the rounds that are sure to complete
//   strips      poll; if left < lanes, go on to the loop
//               lanewise over a strip of them; advance the phis; repeat
//
// Needs: invariant checks hoisted. No pass that moves nodes or tracks memory may follow.
#include "jit/opt/analysis/lanes.h"
#include "jit/opt/analysis/simplifier.h"
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

// Rounds between two polls: a few microseconds.
constexpr std::int32_t strip_length = 16 * KiB;
// Counting the rounds costs about as much as doing this many.
constexpr float min_expected_rounds = 12;

class Vectorization {
 public:
  Vectorization(Graph& graph, const StraightLoop& loop, Lanes lanes)
      : graph_(graph), loop_(loop), header_(*loop.loop->header), lanes_(std::move(lanes)), code_(graph) {}

  void run() {
    Block& preheader = loop_.loop->preheader();
    preheader.nodes.pop_back();
    preheader.successors.clear();
    code_.block = &preheader;
    Node* rounds = count_sure_rounds();

    Block& strips = graph_.new_block(2 * preheader.frequency);
    graph_.add_jump(preheader, strips);
    strips.find_dominator();
    const auto carry = [&](Node* first) { return &graph_.add_phi(strips, first->type, std::array{first, first}); };
    Node* left = carry(rounds);
    for (Node* phi : header_.phis) phi->inputs[0] = carry(phi->input(0));
    strips.append(copy_of_poll());
    strips.append(graph_.node(Op::branch, Type::none, {Condition::ge, left, graph_.int_constant(lane_count())}));

    const auto successor = [&]() -> Block& {
      Block& block = graph_.new_block(preheader.frequency);
      strips.add_successor(block);
      block.find_dominator();
      return block;
    };
    code_.block = &successor();
    do_strip(*left);
    graph_.add_jump(*code_.block, strips);

    graph_.add_jump(successor(), header_);
    header_.predecessors.front() = header_.predecessors.back();
    header_.predecessors.pop_back();
  }

 private:
  std::int32_t lane_count() const { return static_cast<std::int32_t>(lanes_.kernel->lanes()); }
  Node* smaller(Node* a, Node* b) { return code_.select({Condition::lt, a, b}, a, b); }
  Node* widened(Node* value) { return code_.add(Op::convert, Type::long_, {value}); }

  // What a phi, a rising value or an invariant is on entry to the loop.
  Node* on_entry(Node* value) {
    if (loop_.is_invariant(value)) return value;
    if (value->is(Op::phi)) return value->input(0);
    return code_.binary(value->op, on_entry(value->input(0)), on_entry(value->input(1)));
  }

  Node& copy_of_poll() {
    const auto entering = [&](std::span<Node*> values) {
      const std::span<Node*> copies = graph_.copy(values);
      for (Node*& value : copies) value = value != nullptr ? on_entry(value) : nullptr;
      return copies;
    };
    Node& poll = graph_.node(Op::poll, Type::none);
    poll.on_throw = loop_.poll->on_throw;
    poll.state = &graph_.make<FrameState>(*loop_.poll->state);
    poll.state->values = entering(poll.state->values);
    poll.state->snapshots = graph_.copy(poll.state->snapshots);
    for (Snapshot& snapshot : poll.state->snapshots) snapshot.values = entering(snapshot.values);
    return poll;
  }

  // --- The rounds that are sure to complete. In longs, so that no difference wraps around. ---

  Node* count_sure_rounds() {
    sure_ = graph_.constant(Type::long_, INT32_MAX);
    for (const Test& test : loop_.conditions) limit_by(test);
    for (const Node* access : lanes_.accesses) {
      limit_by({Condition::below, access->input(1), code_.add(Op::length, Type::int_, {access->input(0)})});
      if (!access->is(Op::store_element)) continue;
      for (const Node* other : lanes_.accesses) keep_apart(*access, *other);
    }
    require({Condition::gt, sure_, no_rounds()});
    return code_.add(Op::convert, Type::int_, {sure_});
  }

  Node* no_rounds() { return graph_.constant(Type::long_, 0); }
  void require(const Test& test) { sure_ = code_.select(test, sure_, no_rounds()); }

  // May fall short of the truth.
  void limit_by(const Test& test) {
    Node* first = on_entry(test.a);
    const auto is_same = [&](const Test& old) {
      return old.condition == test.condition && old.a == first && old.b == test.b;
    };
    if (std::ranges::any_of(limits_, is_same)) return;
    limits_.push_back({test.condition, first, test.b});

    const bool is_lower_bound = test.condition == Condition::ge || test.condition == Condition::gt;
    if (is_lower_bound) require(limits_.back());
    if (test.condition >= Condition::below) require({Condition::ge, first, graph_.int_constant(0)});
    Node* end = is_lower_bound ? graph_.int_constant(INT32_MAX) : test.b;
    sure_ = smaller(sure_, code_.binary(Op::sub, widened(end), widened(first)));
  }

  // Within one array, a round must touch no element but its own.
  void keep_apart(const Node& store, const Node& other) {
    if (other.kind != store.kind || other.input(1) == store.input(1)) return;
    Node* if_same =
        code_.select({Condition::eq, on_entry(store.input(1)), on_entry(other.input(1))}, sure_, no_rounds());
    sure_ = code_.select({Condition::eq, store.input(0), other.input(0)}, if_same, sure_);
  }

  // --- One strip ---

  void do_strip(Node& left) {
    Node* count = code_.binary(Op::and_, smaller(&left, graph_.int_constant(strip_length)), -lane_count());
    Node& work = graph_.node(Op::lanewise, loop_.reduction != nullptr ? loop_.reduction->type : Type::none);
    work.kernel = lanes_.kernel;
    work.inputs = graph_.copy(lanes_.inputs);
    work.inputs.front() = count;
    for (Node*& input : work.inputs.subspan(1)) input = on_entry(input);
    code_.add(work);

    left.inputs[1] = code_.binary(Op::sub, &left, count);
    for (const Node* phi : header_.phis) {
      Node* carried = phi->input(0);
      carried->inputs[1] = code_.binary(phi->input(1)->op, carried, phi == loop_.reduction ? &work : count);
    }
  }

  Graph& graph_;
  const StraightLoop& loop_;
  Block& header_;
  const Lanes lanes_;
  Simplifier code_;
  Node* sure_ = nullptr;
  std::vector<Test> limits_;
};

}  // namespace

Changed vectorize_loops(Graph& graph) {
  bool changed = false;
  for (const Loop* loop : graph.loops) {
    const float rounds = loop->expected_rounds();
    const auto straight = rounds >= min_expected_rounds ? StraightLoop::recognize(graph, *loop) : std::nullopt;
    std::optional<Lanes> lanes = straight ? lay_out_in_lanes(graph, *straight) : std::nullopt;
    if (!lanes || rounds < static_cast<float>(lanes->kernel->lanes())) continue;
    Vectorization{graph, *straight, std::move(*lanes)}.run();
    changed = true;
  }
  if (changed) graph.order_blocks();
  return Changed{changed};
}

}  // namespace insula::vm::opt
