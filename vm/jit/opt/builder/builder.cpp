#include "jit/opt/builder/builder.h"

namespace insula::vm::opt {
namespace {

// Inlining stops long before; this bounds one huge method, and the copies that a loop with several entries needs.
constexpr std::size_t max_graph_size = 40'000;

bool is_mirror_of_class(const Node& node) { return node.is(Op::load_class) && node.type == Type::ref; }

}  // namespace

Builder::Builder(Graph& graph, Environment& environment, bool may_speculate,
                 std::span<const Method* const> not_inlinable)
    : graph(graph),
      environment(environment),
      may_speculate(may_speculate),
      not_inlinable(not_inlinable),
      simplifier_(graph),
      refinements_(graph),
      was_cast_(graph) {
  path.block = &graph.entry();
}

const MethodFlow& Builder::flow_of(const Method& method) {
  std::unique_ptr<MethodFlow>& flow = flows_[&method];
  if (flow == nullptr) flow = std::make_unique<MethodFlow>(method.code());
  return *flow;
}

Node* Builder::add(Node& node) {
  const bool is_store = node.is(Op::store_field) || node.is(Op::store_element);
  if (is_store || node.is(Op::load_field) || node.is(Op::load_element)) {
    Node* known = path.memory.find(graph, node);
    // Another thread may rely on a store that changes nothing, but not on one of zero to a new object.
    const bool is_needless =
        is_store && known == node.inputs.back() && known->is_constant(0) && node.input(0)->is_allocation();
    if (known != nullptr && (!is_store || is_needless)) return known;
  }
  Node* value = simplifier().add(node);
  if (value != &node) return value;
  if (!node.is(Op::refine) && ++size_ > max_graph_size) throw Unsupported{"it is too large"};
  path.memory.update(node);
  return value;
}

Node* Builder::narrowed(Node* value, Kind kind) {
  if (size_of(kind) >= sizeof(std::int32_t)) return value;
  if (kind == Kind::boolean) return binary(Op::and_, value, 1);
  Node& narrow = graph.node(Op::narrow, Type::int_, {value});
  narrow.kind = kind;
  return add(narrow);
}

Node* Builder::class_of(Node* object) { return add(Op::class_of, Type::int_, {refined(object)}); }

Node* Builder::class_member(Node* klass, Kind kind, std::size_t offset) {
  Node& member = graph.node(Op::load_class, type_of(kind), {klass});
  member.kind = kind;
  member.immediate = static_cast<std::int64_t>(offset);
  // Only every class has the members before the vtable, and a component may be none.
  if (offset >= sizeof(Class) || klass->is(Op::load_class)) member.anchor = graph.pin();
  if (kind == Kind::reference) member.facts = Facts::exactly(*environment.known().class_);
  return add(member);
}

Node* Builder::mirror_of(Node* klass) {
  if (klass->is(Op::class_id)) return environment.object(klass->klass->mirror);
  return class_member(klass, Kind::reference, offsetof(Class, mirror));
}

Node* Builder::class_in_mirror(Node* mirror) {
  if (Class* klass = environment.class_in(mirror)) return graph.class_id(*klass);
  Node& klass = graph.node(Op::class_in_mirror, Type::int_, {refined(mirror)});
  klass.immediate = environment.known().mirror_class.offset;
  klass.anchor = graph.pin();
  return add(klass);
}

Node* Builder::length_of(Node* array) {
  Node& length = graph.node(Op::length, Type::int_, {refined(array)});
  const Class* klass = length.input(0)->facts.klass;
  length.anchor = anchor_for(array, klass != nullptr && klass->is_array());
  return add(length);
}

Test Builder::is_instance(Node* object, Node* klass) {
  if (klass->is(Op::class_id) && Facts::instance_of(klass->klass).is_exact)
    return {Condition::eq, class_of(object), klass};
  if (klass->is(Op::class_id) &&
      (klass->klass == environment.known().object || refined(object)->facts.is_instance_of(*klass->klass))) {
    return is_true(graph.int_constant(1));
  }
  Node& is_subtype = graph.node(Op::is_subtype, Type::int_, {class_of(object), klass});
  if (klass->is(Op::load_class)) is_subtype.anchor = graph.pin();
  return is_true(add(is_subtype));
}

Node* Builder::refined(Node* value, const Block& block) const {
  if (value->type != Type::ref) return value;
  for (const Refinement* known = refinements_.get(value->origin()); known != nullptr; known = known->older) {
    if (known->node->block->dominates(block)) return known->node;
  }
  return value;
}

Node* Builder::refine(Node* value, const Facts& facts, Node* anchor) {
  Node& refinement = graph.node(Op::refine, Type::ref, {refined(value)});
  refinement.facts = facts;
  refinement.anchor = anchor;
  Node* result = add(refinement);
  if (result == &refinement) {
    const Refinement*& newest = refinements_[value->origin()];
    newest = &graph.make<Refinement>(result, newest);
    if (facts.klass != nullptr) was_cast_[value->origin()] = true;
  }
  return result;
}

Node* Builder::anchor_for(Node* object, bool has_that_class) const {
  return has_that_class || was_cast_.get(object->origin()) == 0 ? nullptr : graph.pin();
}

// Classes are quicker to compare than their mirrors, and tell more.
Test Builder::simplified(const Test& test) {
  const Test simple = simplifier().simplified(test);
  if (!is_mirror_of_class(*simple.a)) return simple;
  if (is_mirror_of_class(*simple.b)) return {simple.condition, simple.a->input(0), simple.b->input(0)};
  Class* klass = environment.class_in(simple.b);
  return klass != nullptr ? Test{simple.condition, simple.a->input(0), graph.class_id(*klass)} : simple;
}

void Builder::learn(const Test& test, Node* anchor) {
  Node& a = *test.a;
  if (test.condition == Condition::eq && a.is(Op::class_of) && test.b->is(Op::class_id)) {
    refine(a.input(0), Facts::exactly(*test.b->klass), anchor);
  } else if (test.condition == Condition::ne && test.b->is_null()) {
    refine(&a, {.is_non_null = true}, anchor);
  } else if (test.condition == Condition::ne && test.b->is_constant(0) && a.is(Op::is_subtype) &&
             a.input(0)->is(Op::class_of) && a.input(1)->is(Op::class_id)) {
    refine(a.input(0)->input(0), Facts::instance_of(a.input(1)->klass), anchor);
  }
}

Node* Builder::guard(const Test& test, Trap trap, FunctionRef<FrameState*()> state) {
  const Test simple = simplified(test);
  if (Conditions::decide(simple) == true) return nullptr;
  Node& guard = graph.node(Op::guard, Type::none, simple);
  guard.trap = trap;
  Node* proof = add(guard);
  if (proof == &guard) guard.state = state();
  learn(simple, as_anchor(proof));
  return as_anchor(proof);
}

Path Builder::fork(const Test& test, float probability) {
  const std::optional<bool> holds = decide(test);
  if (!holds) return split(test, probability);
  learn(*holds ? simplified(test) : simplified(test).negated(), graph.pin());
  return *holds ? Path{} : std::exchange(path, {});
}

Path Builder::split(const Test& test, float probability) {
  const Test simple = simplified(test);
  path.block->append(graph.node(Op::branch, Type::none, simple));
  ++size_;
  Path other = successor(probability);
  path = successor(1 - probability);
  for (const Test& known : {simple.negated(), simple}) {
    simplifier_.conditions.assume(*path.block, known);
    learn(known, graph.pin());
    std::swap(path, other);
  }
  std::swap(path, other);
  return other;
}

Path Builder::successor(float share) {
  Path next = path;
  next.block = &graph.new_block(path.block->frequency * share);
  next.count *= share;
  path.block->add_successor(*next.block);
  next.block->find_dominator();
  return next;
}

void Builder::end(Node& last) {
  path.block->append(last);
  path = {};
}

void Builder::join(std::span<Path> paths) {
  paths = paths.first(std::ranges::remove(paths, nullptr, &Path::block).begin() - paths.begin());
  if (paths.size() <= 1) {
    path = paths.empty() ? Path{} : std::move(paths.front());
    return;
  }
  Block& block = graph.new_block(0);
  std::vector<const KnownMemory*> memories;
  path.count = 0;
  for (const Path& from : paths) {
    if (from.reentries != paths.front().reentries) throw Unsupported{"its monitors are not balanced"};
    graph.add_jump(*from.block, block);
    block.frequency += from.block->frequency;
    path.count += from.count;
    memories.push_back(&from.memory);
  }
  block.find_dominator();
  path.block = &block;
  path.memory = KnownMemory::meet(graph, memories, [](std::span<Node* const>) -> Node* { return nullptr; });
  join_values(paths, &Path::slots, block);
  join_values(paths, &Path::locks, block);
  path.reentries = paths.front().reentries;
}

void Builder::join_values(std::span<Path> paths, std::vector<Node*> Path::* values, Block& block) {
  std::vector<Node*>& joined = path.*values = paths.front().*values;
  for (const Path& from : paths) {
    if ((from.*values).size() != joined.size()) throw Unsupported{"its monitors are not balanced"};
  }
  std::vector<Node*> inputs;
  for (std::size_t i = 0; i < joined.size(); ++i) {
    if (std::ranges::all_of(paths, [&](const Path& from) { return (from.*values)[i] == joined[i]; })) continue;
    inputs.clear();
    for (const Path& from : paths) {
      Node* value = (from.*values)[i];
      if (value != nullptr && joined[i] != nullptr && value->type == joined[i]->type)
        inputs.push_back(refined(value, *from.block));
    }
    // The second half of a long counts as live, whatever the other paths have there.
    if (inputs.size() < paths.size()) {
      joined[i] = nullptr;
      continue;
    }
    joined[i] = &graph.add_phi(block, joined[i]->type, inputs);
    joined[i]->facts = merged_facts(inputs);
  }
}

}  // namespace insula::vm::opt
