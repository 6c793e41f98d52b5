// Replaces a check that every round of a loop makes of a changing value by checks, before the loop, of the least and
// the greatest that the value can be: for a[i + 1], of its first and last index, and for t[x & 255], that t is so long.
// That is a guess, since the loop may end early and a mask may be generous. Like a guard that hoist_invariants moves,
// it takes the state of the loop's header; if it fails, the loop keeps its checks from then on. Needs: invariants
// hoisted, and the checks gone that need no guess. Keeps: the CFG. What relied on a replaced check is pinned, since it
// now relies on the loop's exit test.
#include <bit>

#include "jit/opt/analysis/counter.h"
#include "jit/opt/analysis/simplifier.h"
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

// With fewer, two checks before the loop save nothing.
constexpr float min_rounds_to_hoist = 6;
// An index whose facts allow more than this is seldom meant to use all of it.
constexpr Range table_indexes{0, 4095};
// These two keep the extremes far from a long's ends.
constexpr int max_index_depth = 3;
constexpr std::int64_t max_factor_bits = 8;

// Longs, of a value as it would be if no int wrapped around. Once both fit an int, they hold of the value as it is.
struct Extremes {
  Node* least;
  Node* greatest;
};

class BoundHoisting {
 public:
  BoundHoisting(Graph& graph, const Loop& loop)
      : graph_(graph), loop_(loop), code_(graph), counter_(Counter::of(loop)) {
    if (counter_ && !std::has_single_bit(stride())) counter_.reset();
  }

  bool run() {
    Block& preheader = loop_.preheader();
    Node& entry = preheader.last();
    preheader.nodes.pop_back();
    code_.block = &preheader;
    bool changed = false;
    for (const Block* block : graph_.blocks_of(loop_)) {
      if (block->loop != &loop_ || !loop_.runs_every_round(*block)) continue;
      for (Node* node : block->nodes) changed |= node->is(Op::guard) && try_hoist(*node, entry.state);
    }
    preheader.append(entry);
    return changed;
  }

 private:
  bool try_hoist(Node& guard, FrameState* state) {
    guard_ = &guard;
    tests_.clear();
    const auto must_fail = [](const Test& test) { return Conditions::decide(test) == false; };
    if (!find_tests(Test::of(guard)) || std::ranges::any_of(tests_, must_fail)) return false;
    for (const Test& test : tests_) {
      Node& hoisted = graph_.node(Op::guard, Type::none, test);
      hoisted.trap = Trap::range_guess;
      hoisted.state = state;
      code_.add(hoisted);
    }
    guard.replacement = graph_.pin();
    return true;
  }

  // Those that imply `test` in every round.
  bool find_tests(Test test) {
    if (loop_.is_invariant(test.a)) test = test.mirrored();
    const bool is_upper_bound = test.condition == Condition::lt || test.condition == Condition::le;
    const bool is_lower_bound = test.condition == Condition::gt || test.condition == Condition::ge;
    if (!is_upper_bound && !is_lower_bound && test.condition != Condition::below) return false;
    if (test.a->type != Type::int_ || loop_.is_invariant(test.a) || !loop_.is_invariant(test.b)) return false;
    const std::optional<Extremes> value = extremes(test.a, max_index_depth);
    if (!value) return false;

    Node* bound = widened(test.b);
    if (test.condition == Condition::below) {
      tests_.push_back({Condition::ge, value->least, constant(0)});
      tests_.push_back({Condition::lt, value->greatest, bound});
      return true;
    }
    tests_.push_back({test.condition, is_upper_bound ? value->greatest : value->least, bound});
    if (!test.a->is(Op::phi)) require_int(is_upper_bound ? value->least : value->greatest, is_lower_bound);
    return true;
  }

  void require_int(Node* value, bool may_be_too_great) {
    tests_.push_back(may_be_too_great ? Test{Condition::le, value, constant(INT32_MAX)}
                                      : Test{Condition::ge, value, constant(INT32_MIN)});
  }

  std::optional<Extremes> extremes(Node* value, int depth) {
    if (loop_.is_invariant(value)) return Extremes{widened(value), widened(value)};
    if (counter_ && value == counter_->phi) {
      return counter_->is_tested_before(*guard_) ? std::optional{extremes_of_counter()} : std::nullopt;
    }
    if (const auto found = depth != 0 ? extremes_by_operands(*value, depth - 1) : std::nullopt) return found;
    const Range range = value->facts.range;
    if (guard_->trap != Trap::range_check || value->is(Op::phi) || !table_indexes.contains(range)) return std::nullopt;
    return Extremes{constant(range.low), constant(range.high)};
  }

  std::optional<Extremes> extremes_by_operands(const Node& value, int depth) {
    const bool is_sum = value.is(Op::add) || value.is(Op::sub);
    const std::int64_t factor = is_sum ? 0 : factor_of(value);
    const std::optional<Extremes> a = is_sum || factor != 0 ? extremes(value.input(0), depth) : std::nullopt;
    if (!a) return std::nullopt;
    if (!is_sum) return Extremes{code_.binary(Op::mul, a->least, factor), code_.binary(Op::mul, a->greatest, factor)};
    std::optional<Extremes> b = extremes(value.input(1), depth);
    if (!b) return std::nullopt;
    if (value.is(Op::sub)) std::swap(b->least, b->greatest);
    return Extremes{code_.binary(value.op, a->least, b->least), code_.binary(value.op, a->greatest, b->greatest)};
  }

  // Zero unless the value is a small positive multiple of its first input.
  static std::int64_t factor_of(const Node& value) {
    if ((!value.is(Op::mul) && !value.is(Op::shl)) || !value.input(1)->is_constant()) return 0;
    const std::int64_t operand = value.input(1)->immediate;
    if (value.is(Op::shl)) return operand >= 0 && operand <= max_factor_bits ? 1 << operand : 0;
    return operand > 0 && operand <= 1 << max_factor_bits ? operand : 0;
  }

  // If the loop has no round, its "last" value lies before the first, and asks for less than a round would.
  Extremes extremes_of_counter() {
    const Counter& counter = *counter_;
    const Op forwards = counter.rises() ? Op::add : Op::sub;
    Node* first = widened(counter.start());
    Node* last = code_.binary(forwards, widened(counter.limit), counter.reaches_limit ? 0 : -1);
    if (stride() != 1) {
      Node* distance = counter.rises() ? code_.binary(Op::sub, last, first) : code_.binary(Op::sub, first, last);
      last = code_.binary(forwards, first, code_.binary(Op::and_, distance, -static_cast<std::int64_t>(stride())));
    }
    if (stride() != 1 || counter.reaches_limit) require_int(code_.binary(Op::add, last, counter.step), counter.rises());
    return counter.rises() ? Extremes{first, last} : Extremes{last, first};
  }

  std::uint64_t stride() const { return std::abs(std::int64_t{counter_->step}); }
  Node* constant(std::int64_t value) { return graph_.constant(Type::long_, value); }
  Node* widened(Node* value) { return code_.add(Op::convert, Type::long_, {value}); }

  Graph& graph_;
  const Loop& loop_;
  Simplifier code_;
  std::optional<Counter> counter_;  // only one whose last value a mask can find
  const Node* guard_ = nullptr;
  std::vector<Test> tests_;  // to replace it
};

}  // namespace

Changed hoist_bounds(Graph& graph) {
  bool changed = false;
  for (const Loop* loop : graph.loops) {
    const Node& entry = loop->preheader().last();
    if (entry.state == nullptr || entry.keeps_checks || loop->expected_rounds() < min_rounds_to_hoist) continue;
    changed |= BoundHoisting{graph, *loop}.run();
  }
  if (changed) graph.apply_replacements();
  return Changed{changed};
}

}  // namespace insula::vm::opt
