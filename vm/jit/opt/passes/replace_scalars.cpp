// Escape analysis. An allocation that is only read, written, locked, stored into others of its kind and named by frame
// states is removed with all of that, and its fields become SSA values.
// Needs: no dead nodes, as a dead phi would count as an escape.
// Keeps: in each frame state that names such an object, a snapshot from which deoptimization makes it. The state still
// lists it as locked, and deoptimization takes that lock.
// An object that is loaded back from another one stays for now; it may go when the pass runs again.
#include "jit/opt/analysis/known_memory.h"
#include "jit/opt/passes/passes.h"

namespace insula::vm::opt {
namespace {

// Each element costs a value in every frame state.
constexpr std::int64_t max_replaced_length = 32;

struct Allocation {
  Node* node;
  bool escapes = false;
  std::vector<Snapshot::Entry> entries;
  std::vector<const Node*> loads;
  std::vector<const Node*> stores;
  std::size_t first_value = 0;  // in the Values of all allocations
  Snapshot snapshot{};          // the latest, while its values stand

  Class& klass() const { return *node->facts.klass; }
  std::size_t value_index(const Node& access) const {
    return first_value +
           (std::ranges::find(entries, *constant_offset(access), &Snapshot::Entry::offset) - entries.begin());
  }
};

bool may_be_replaced(const Node& node) {
  if (node.is(Op::new_instance)) return node.klass->layout == Shape::Layout::instance;
  return node.is(Op::new_array) && node.input(0)->is(Op::class_id) && node.input(1)->is_constant() &&
         Range{0, max_replaced_length}.contains(node.input(1)->facts.range);
}

// Code that can never run may still be in the graph, and access an object as what it is not.
bool fits(const Node& access, const Allocation& allocation) {
  const Class& klass = allocation.klass();
  if (access.field != nullptr) return klass.is_subtype_of(*access.field->holder);
  return klass.is_array() && access_kind(klass.component->kind) == access.kind && constant_offset(access) &&
         access.input(1)->immediate < allocation.node->input(1)->immediate;
}

class EscapeAnalysis {
 public:
  explicit EscapeAnalysis(Graph& graph) : graph_(graph), index_(graph) {}

  Changed run() {
    graph_.for_each_node([&](Node& node) {
      if (!may_be_replaced(node)) return;
      allocations_.push_back({&node});
      index_[&node] = allocations_.size();
    });
    if (allocations_.empty()) return Changed::no;
    graph_.for_each_node([&](const Node& node) { note_uses(node); });
    spread_escapes();
    if (std::ranges::all_of(allocations_, &Allocation::escapes)) return Changed::no;
    replace();
    return Changed::yes;
  }

 private:
  using Values = std::vector<Node*>;

  // Null unless `value` is an allocation that is not known to escape.
  Allocation* candidate(Node* value) {
    const std::uint32_t index = index_.get(value->origin());
    return index != 0 && !allocations_[index - 1].escapes ? &allocations_[index - 1] : nullptr;
  }

  // --- Finding what escapes ---

  void note_uses(const Node& node) {
    if (node.is(Op::refine) || node.is(Op::lock) || node.is(Op::unlock) || node.is(Op::keep_alive)) return;
    const bool is_access = node.op >= Op::load_field && node.op <= Op::store_element;
    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      Allocation* allocation = candidate(node.input(i));
      if (allocation == nullptr) continue;
      if (is_access && i == 0 && fits(node, *allocation)) {
        note_access(node, *allocation);
      } else if (is_access && i != 0) {
        containments_.push_back(&node);
      } else {
        allocation->escapes = true;
      }
    }
  }

  static void note_access(const Node& access, Allocation& allocation) {
    (access.has(trait::writes) ? allocation.stores : allocation.loads).push_back(&access);
    if (allocation.value_index(access) == allocation.entries.size()) {
      allocation.entries.push_back({*constant_offset(access), access.kind});
    }
  }

  // Whether what is stored there may be loaded again, or may need a phi.
  static bool may_come_out(const Allocation& container, std::optional<std::uint32_t> offset) {
    return std::ranges::any_of(container.loads, [&](const Node* load) { return constant_offset(*load) == offset; }) ||
           std::ranges::any_of(container.stores, [&](const Node* store) {
             return constant_offset(*store) == offset && store->block != container.node->block;
           });
  }

  void spread_escapes() {
    for (bool again = true; std::exchange(again, false);) {
      for (const Node* store : containments_) {
        Allocation* stored = candidate(store->inputs.back());
        if (stored == nullptr) continue;
        const Allocation* container = candidate(store->input(0));
        if (container == nullptr || may_come_out(*container, constant_offset(*store))) stored->escapes = again = true;
      }
    }
  }

  // --- Replacing the rest ---

  void replace() {
    std::size_t value_count = 0;
    for (Allocation& allocation : allocations_) {
      if (!allocation.escapes)
        allocation.first_value = std::exchange(value_count, value_count + allocation.entries.size());
    }
    at_exit_.resize(graph_.blocks.size());
    for (Block* block : graph_.blocks) {
      Values& values = at_exit_[block->index];
      values = block->predecessors.empty() ? Values(value_count) : at_exit_[block->predecessors.front()->index];
      for (Allocation& allocation : allocations_) {
        allocation.snapshot = {};
        if (!allocation.escapes && block->predecessors.size() > 1) merge(allocation, *block, values);
      }
      std::erase_if(block->nodes, [&](Node* node) { return absorb(*node, values); });
    }
    for (const auto& [phi, index] : phis_) {
      for (std::size_t i = 0; i < phi->inputs.size(); ++i)
        phi->inputs[i] = at_exit_[phi->block->predecessors[i]->index][index];
    }
    for (const Allocation& allocation : allocations_) {
      if (!allocation.escapes) make_virtual(allocation);
    }
    graph_.apply_replacements();
    remove_dead_nodes(graph_);
  }

  static void make_virtual(const Allocation& allocation) {
    Node& node = *allocation.node;
    node.immediate = node.is(Op::new_array) ? node.input(1)->immediate : 0;
    node.klass = &allocation.klass();
    node.op = Op::virtual_object;
    node.inputs = {};
    node.state = nullptr;
  }

  void merge(Allocation& allocation, Block& block, Values& values) {
    const Block& home = *allocation.node->block;
    if (&home == &block || !home.dominates(block)) return;
    for (std::size_t i = 0; i < allocation.entries.size(); ++i) {
      const std::size_t index = allocation.first_value + i;
      const bool varies = block.is_loop_header() ? std::ranges::any_of(allocation.stores,
                                                                       [&](const Node* store) {
                                                                         return block.loop->contains(*store->block) &&
                                                                                allocation.value_index(*store) == index;
                                                                       })
                                                 : std::ranges::any_of(block.predecessors, [&](const Block* from) {
                                                     return at_exit_[from->index][index] != values[index];
                                                   });
      if (!varies) continue;
      values[index] = &graph_.add_phi(block, type_of(allocation.entries[i].kind), Values(block.predecessors.size()));
      phis_.emplace_back(values[index], index);
    }
  }

  // Whether the node goes.
  bool absorb(Node& node, Values& values) {
    Allocation* subject = candidate(node.is_allocation() || node.inputs.empty() ? &node : node.input(0));
    if (subject == nullptr) {
      if (node.state != nullptr) attach_snapshots(node, values);
      return false;
    }
    if (node.is_allocation()) {
      std::ranges::transform(subject->entries, values.begin() + subject->first_value,
                             [&](const Snapshot::Entry& entry) { return graph_.constant(type_of(entry.kind), 0); });
    } else if (node.is(Op::refine)) {
      node.replacement = subject->node;
    } else if (node.has(trait::reads)) {
      node.replacement = values[subject->value_index(node)];
    } else if (node.is(Op::store_field) || node.is(Op::store_element)) {
      values[subject->value_index(node)] = node.inputs.back();
      subject->snapshot = {};
    }
    return true;
  }

  void attach_snapshots(Node& node, const Values& values) {
    std::vector<Snapshot> snapshots{node.state->snapshots.begin(), node.state->snapshots.end()};
    const std::size_t old_count = snapshots.size();
    const auto include = [&](Node* value) {
      Allocation* allocation = candidate(value);
      if (allocation == nullptr || std::ranges::count(snapshots, allocation->node, &Snapshot::object) != 0) return;
      if (allocation->snapshot.object == nullptr) {
        const auto fields = std::span{values}.subspan(allocation->first_value, allocation->entries.size());
        allocation->snapshot = {allocation->node, graph_.copy(allocation->entries), graph_.copy(fields)};
      }
      snapshots.push_back(allocation->snapshot);
    };
    node.state->for_each_value(include);
    for (std::size_t i = old_count; i < snapshots.size(); ++i)
      std::ranges::for_each(std::span{snapshots[i].values}, include);
    if (snapshots.size() == old_count) return;
    node.state = &graph_.make<FrameState>(*node.state);
    node.state->snapshots = graph_.copy(snapshots);
  }

  Graph& graph_;
  std::vector<Allocation> allocations_;
  NodeMap<std::uint32_t> index_;                     // in allocations_, counting from 1
  std::vector<const Node*> containments_;            // the stores whose value is an allocation
  std::vector<Values> at_exit_;                      // by block
  std::vector<std::pair<Node*, std::size_t>> phis_;  // with the index of their value
};

}  // namespace

Changed replace_scalars(Graph& graph) { return EscapeAnalysis{graph}.run(); }

}  // namespace insula::vm::opt
