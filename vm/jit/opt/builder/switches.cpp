// A switch becomes a test for a case that takes most of the runs, a table where the cases are dense, and a search tree
// balanced by the profile elsewhere. Cases that have never run are traps.
#include "jit/opt/builder/parser.h"

namespace insula::vm::opt {

class SwitchLowering {
 public:
  SwitchLowering(Parser& parser, Node* key) : parser_(parser), builder_(parser.builder_), key_(key) {}

  void run() {
    const Switch cases{parser_.code_, parser_.bci()};
    const auto count = [&](unsigned index) {
      return static_cast<float>(parser_.profile_.case_count(parser_.bci(), index));
    };
    float total = 0;
    for (unsigned i = 0; i <= cases.size(); ++i) total += count(i);
    const bool prunes = total >= min_count_to_prune && parser_.may_prune() && !key_->is_constant();

    Runs runs;
    const auto add = [&](std::int64_t low, std::int64_t high, Bci target, float weight) {
      low = std::max<std::int64_t>(low, key_->facts.range.low);
      high = std::min<std::int64_t>(high, key_->facts.range.high);
      if (low <= high) append(runs, {low, high, prunes && weight == 0 ? Target{} : target, weight + least_weight});
    };
    // The profile does not tell which of the gaps the default's keys were in.
    const float gap_weight = count(cases.size()) / static_cast<float>(cases.is_dense() ? 2 : cases.size() + 1);
    std::int64_t next = INT32_MIN;
    for (unsigned i = 0; i < cases.size(); ++i) {
      add(next, std::int64_t{cases.key(i)} - 1, cases.default_target(), gap_weight);
      add(cases.key(i), cases.key(i), cases.target(i), count(i));
      next = std::int64_t{cases.key(i)} + 1;
    }
    add(next, INT32_MAX, cases.default_target(), gap_weight);
    builder_.path.count = total;
    dispatch(runs);
  }

 private:
  static constexpr float min_count_to_prune = 30;
  static constexpr float least_weight = 0.01F;
  static constexpr std::size_t min_table_runs = 7;
  static constexpr std::int64_t max_keys_per_run = 12;

  using Target = std::optional<Bci>;  // nothing for a trap

  // Neighbouring keys with one target.
  struct Run {
    std::int64_t low;
    std::int64_t high;
    Target target;
    float weight;
  };
  using Runs = std::vector<Run>;

  static void append(Runs& runs, const Run& run) {
    if (runs.empty() || runs.back().target != run.target) return runs.push_back(run);
    runs.back().high = run.high;
    runs.back().weight += run.weight;
  }

  static float weight_of(std::span<const Run> runs) {
    float sum = 0;
    for (const Run& run : runs) sum += run.weight;
    return sum;
  }

  Node* constant(std::int64_t value) { return builder_.graph.constant(Type::int_, value); }

  Test is_between(std::int64_t low, std::int64_t high) {
    if (low == high) return {Condition::eq, key_, constant(low)};
    return {Condition::below_eq, builder_.binary(Op::sub, key_, low), constant(high - low)};
  }

  void go_to(Target target) { target ? parser_.jump_to(*target) : parser_.trap(Trap::unreached); }

  // `runs` cover every key that can get here.
  void dispatch(const Runs& runs) {
    if (!builder_.path) return;
    if (runs.size() == 1) return go_to(runs.front().target);
    const float total = weight_of(runs);
    const auto heaviest = std::ranges::max_element(runs, {}, &Run::weight);
    const bool is_inner = heaviest != runs.begin() && heaviest != runs.end() - 1;
    if (runs.size() == 3 && runs.front().target == runs.back().target) return test_run(runs, 1);
    if (is_inner && heaviest->weight > total / 2) return test_run(runs, heaviest - runs.begin());
    if (runs.size() >= min_table_runs && heaviest->weight <= total / 2 &&
        runs.back().low - runs.front().high <= max_keys_per_run * std::ssize(runs)) {
      return use_table(runs);
    }
    auto middle = runs.begin() + 1;
    for (float below = runs.front().weight; middle != runs.end() - 1 && below + middle->weight / 2 < total / 2;) {
      below += middle++->weight;
    }
    choose({Condition::lt, key_, constant(middle->low)}, {runs.begin(), middle}, {middle, runs.end()});
  }

  void choose(const Test& test, const Runs& if_true, const Runs& if_false) {
    const auto is_trap = [](const Runs& runs) { return runs.size() == 1 && !runs.front().target; };
    if (is_trap(if_true) || is_trap(if_false)) {
      parser_.guard(is_trap(if_true) ? test.negated() : test, Trap::unreached);
      return dispatch(is_trap(if_true) ? if_false : if_true);
    }
    Path other = builder_.fork(test, weight_of(if_true) / (weight_of(if_true) + weight_of(if_false)));
    dispatch(if_true);
    builder_.path = std::move(other);
    dispatch(if_false);
  }

  void test_run(const Runs& runs, std::size_t index) {
    Runs rest;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      append(rest, i != index ? runs[i] : Run{runs[i].low, runs[i].high, runs[i - 1].target, 0});
    }
    choose(is_between(runs[index].low, runs[index].high), {runs[index]}, rest);
  }

  // For all but the first and the last run, which may be vast.
  void use_table(const Runs& runs) {
    const std::span<const Run> inner = std::span{runs}.subspan(1, runs.size() - 2);
    const std::int64_t low = inner.front().low;
    Runs outer{runs.front()};
    append(outer, runs.back());
    Path outside = builder_.fork(is_between(low, inner.back().high), weight_of(inner) / weight_of(runs));
    if (builder_.path) jump_through_table(inner, builder_.binary(Op::sub, key_, low));
    builder_.path = std::move(outside);
    dispatch(outer);
  }

  void jump_through_table(std::span<const Run> runs, Node* index) {
    Graph& graph = builder_.graph;
    Runs successors;  // one for each target
    std::vector<std::uint16_t> table;
    for (const Run& run : runs) {
      const std::size_t successor = std::ranges::find(successors, run.target, &Run::target) - successors.begin();
      if (successor == successors.size()) successors.push_back({.target = run.target});
      successors[successor].weight += run.weight;
      table.insert(table.end(), run.high - run.low + 1, successor);
    }
    Node& jump = graph.node(Op::table_switch, Type::none, {index});
    jump.table = &graph.make<std::span<std::uint16_t>>(graph.copy(table));
    builder_.path.block->append(jump);
    const Path before = builder_.path;
    const float total = weight_of(successors);
    for (const Run& successor : successors) {
      builder_.path = before;
      builder_.path = builder_.successor(successor.weight / total);
      go_to(successor.target);
    }
  }

  Parser& parser_;
  Builder& builder_;
  Node* key_;
};

void Parser::parse_switch() { SwitchLowering{*this, pop(Type::int_)}.run(); }

}  // namespace insula::vm::opt
