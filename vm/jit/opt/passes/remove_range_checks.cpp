// Removes the range checks that follow from a loop's counter and its exit test, from a mask or a remainder, or from a
// chain of comparisons. The simplifier has already removed those that constant bounds decide.
// Keeps: the CFG. What relied on a removed check is pinned, since it now relies on its place.
#include "jit/opt/analysis/conditions.h"
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

// Of the chain of values between an index and a length.
constexpr int max_proof_depth = 3;

class RangeCheckRemoval {
 public:
  explicit RangeCheckRemoval(Graph& graph) : graph_(graph), conditions_(graph), never_rises_(graph) {}

  Changed run() {
    if (!graph_.loops.empty()) bound_counters();
    bool changed = false;
    walk(conditions_, [&](Node& guard) {
      if (!is_within_bounds(*guard.block, Test::of(guard))) return;
      guard.replacement = graph_.pin();
      changed = true;
    });
    if (changed) graph_.apply_replacements();
    return Changed{changed};
  }

 private:
  // Visits each guard with what is known before it.
  template <class Visit>
  void walk(Conditions& conditions, Visit visit) {
    for (const Block* block : graph_.blocks) {
      conditions.assume_on_entry(*block);
      for (Node* node : block->nodes) {
        if (!node->is(Op::guard)) continue;
        visit(*node);
        conditions.assume(*block, Test::of(*node));
      }
    }
  }

  void bound_counters() {
    Conditions everywhere{graph_};
    walk(everywhere, [](Node&) {});
    for (const Block* block : graph_.blocks) {
      if (!block->is_loop_header()) continue;
      for (Node* phi : block->phis) {
        if (phi->type == Type::int_) bound_counter(*phi, everywhere);
      }
    }
  }

  // A counter that goes one way and never wraps around stays on that side of its start.
  void bound_counter(Node& counter, const Conditions& everywhere) {
    bool rises = false;
    bool falls = false;
    for (std::size_t i = 1; i < counter.inputs.size(); ++i) {
      const auto step = counter.input(i)->offset_from(counter);
      if (!step) return;
      const Range before = everywhere.range(*counter.block->predecessors[i], &counter);
      if (before.low + *step < INT32_MIN || before.high + *step > INT32_MAX) return;
      rises |= *step > 0;
      falls |= *step < 0;
    }
    const Range start = everywhere.range(*counter.block->predecessors[0], counter.input(0));
    counter.facts.range =
        counter.facts.range.intersection({falls ? INT32_MIN : start.low, rises ? INT32_MAX : start.high});
    never_rises_[&counter] = !rises;
  }

  bool is_within_bounds(const Block& block, Test test) const {
    if (test.condition == Condition::above) test = test.mirrored();
    if (conditions_.proves(block, test)) return true;
    if (test.condition != Condition::below || test.a->type != Type::int_) return false;
    Node* index = test.a;
    Node* length = test.b;
    if (conditions_.range(block, length).low > 0 && index->is(Op::and_)) {
      const auto is_last_index = [&](const Node* mask) { return mask->offset_from(*length) == -1; };
      if (std::ranges::any_of(index->inputs, is_last_index)) return true;
    }
    if (index->is(Op::rem) && index->input(1) == length) {
      return conditions_.range(block, index->input(0)).low >= 0 && length->facts.range.low >= 0;
    }
    return conditions_.range(block, index).low >= 0 && is_ordered(block, index, length, true, max_proof_depth);
  }

  // Whether a < b, or a <= b if not `strictly`.
  bool is_ordered(const Block& block, Node* a, Node* b, bool strictly, int depth) const {
    if (conditions_.proves(block, {strictly ? Condition::lt : Condition::le, a, b})) return true;
    if (depth-- == 0) return false;
    if (never_rises_.get(a) != 0 && is_ordered(block, a->input(0), b, strictly, depth)) return true;
    if (a->is(Op::add) && a->input(1)->is_constant() && a->input(1)->immediate < 0 &&
        conditions_.range(block, a->input(0)).low + a->input(1)->immediate >= INT32_MIN &&
        is_ordered(block, a->input(0), b, false, depth)) {
      return true;
    }
    bool found = false;
    conditions_.for_each(block, a, [&](Relations relations, Node* bound) {
      if (found || bound->is_constant() || (relations & relation::greater) != 0) return;
      found = is_ordered(block, bound, b, strictly && (relations & relation::equal) != 0, depth);
    });
    return found;
  }

  Graph& graph_;
  Conditions conditions_;
  NodeMap<std::uint8_t> never_rises_;
};

}  // namespace

Changed remove_range_checks(Graph& graph) { return RangeCheckRemoval{graph}.run(); }

}  // namespace insula::vm::opt
