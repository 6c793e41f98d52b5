#include "jit/opt/analysis/known_memory.h"

#include "jit/opt/analysis/conditions.h"

namespace insula::vm::opt {
namespace {

bool is_element_access(const Node& node) { return node.is(Op::load_element) || node.is(Op::store_element); }
bool is_typed_store(const Node& node) { return node.is(Op::store_field) || node.is(Op::store_element); }
bool writes_any_element(const Node& node) { return node.is(Op::call_routine) && node.routine->writes_memory; }

// The same field, or elements of the same kind.
bool are_alike(const Node& a, const Node& b) { return a.field == b.field && a.kind == b.kind; }

bool is_same_place(const Node& a, const Node& b) {
  return are_alike(a, b) && a.input(0)->origin() == b.input(0)->origin() &&
         (!is_element_access(a) || a.input(1) == b.input(1));
}

bool may_overlap(const Node& a, const Node& b) {
  if (!are_alike(a, b) || are_distinct(a.input(0), b.input(0))) return false;
  return !is_element_access(a) || Conditions::decide({Condition::ne, a.input(1), b.input(1)}) != true;
}

// Every bit if the place is unknown or lies beyond them.
std::uint64_t word_bits(const Node& access) {
  const std::uint32_t word = constant_offset(access).value_or(UINT32_MAX) / 4;
  return word < 63 ? std::uint64_t{1} << word : ~std::uint64_t{0};
}

}  // namespace

std::optional<std::uint32_t> constant_offset(const Node& access) {
  if (!is_element_access(access)) return access.immediate;
  const Node& index = *access.input(1);
  if (!index.is_constant() || index.immediate < 0 || index.immediate > UINT16_MAX) return std::nullopt;
  return access.immediate + index.immediate * size_of(access.kind);
}

MemoryEffects::MemoryEffects(const Graph& graph, const Loop& loop) {
  for (const Block* block : graph.blocks_of(loop)) {
    for (const Node* node : block->nodes) {
      clobbers_ |= node->clobbers_memory();
      writes_any_element_ |= writes_any_element(*node);
      if (is_typed_store(*node)) stores_.push_back(node);
    }
  }
}

bool MemoryEffects::may_change(const Node& access) const {
  if ((clobbers_ && !access.is_immutable) || (writes_any_element_ && is_element_access(access))) return true;
  return std::ranges::any_of(stores_, [&](const Node* store) {
    return are_alike(*store, access) && !are_distinct(store->input(0), access.input(0));
  });
}

Node* KnownMemory::find(Graph& graph, const Node& access) const {
  if (access.is_volatile) return nullptr;
  for (const Entry& entry : entries()) {
    if (is_same_place(*entry.access, access)) return entry.value;
  }
  const auto fresh = std::ranges::find(fresh_, access.input(0)->origin(), &Fresh::object);
  const bool is_untouched = fresh != fresh_.end() && (fresh->written & word_bits(access)) == 0;
  return is_untouched ? graph.constant(type_of(access.kind), 0) : nullptr;
}

void KnownMemory::update(Node& node) {
  if (node.clobbers_memory()) {
    forget_mutable();
  } else if (node.is(Op::load_field) || node.is(Op::load_element)) {
    add({&node, &node});
  } else if (is_typed_store(node)) {
    note_store(node);
  } else if (node.is_allocation()) {
    std::shift_right(fresh_.begin(), fresh_.end(), 1);
    fresh_.front() = {&node};
  } else if (writes_any_element(node)) {
    forget_if(is_element_access);
    std::ranges::replace_if(
        fresh_, [](const Fresh& fresh) { return fresh.object != nullptr && fresh.object->is(Op::new_array); }, Fresh{});
  }
}

void KnownMemory::note_store(Node& store) {
  forget_if([&](const Node& access) { return may_overlap(access, store); });
  for (Fresh& fresh : fresh_) {
    const bool is_like_it = fresh.object != nullptr && fresh.object->is(Op::new_array) == is_element_access(store);
    if (is_like_it && !are_distinct(fresh.object, store.input(0))) fresh.written |= word_bits(store);
  }
  Node* value = store.inputs.back();
  if (Range::of(store.kind).contains(value->facts.range)) add({&store, value});  // else the store cuts it short
}

void KnownMemory::keep_fresh_of(const KnownMemory& other) {
  for (Fresh& fresh : fresh_) {
    const auto there = std::ranges::find(other.fresh_, fresh.object, &Fresh::object);
    fresh = there != other.fresh_.end() ? Fresh{fresh.object, fresh.written | there->written} : Fresh{};
  }
}

const Node* KnownMemory::true_on_all(Graph& graph, const Node* access, std::span<const KnownMemory* const> paths) {
  const auto has_run_it = [&](const KnownMemory* path) {
    return std::ranges::find(path->entries(), access, &Entry::access) != path->entries().end();
  };
  if (!access->input(0)->is(Op::refine) || std::ranges::all_of(paths, has_run_it)) return access;
  Node& plain = graph.make<Node>(*access);
  plain.inputs = graph.copy(access->inputs);
  plain.inputs.front() = access->input(0)->origin();
  return &plain;
}

void KnownMemory::add(Entry entry) {
  if (size_ == entries_.size()) size_ = std::shift_left(entries_.begin(), entries_.end(), 4) - entries_.begin();
  entries_[size_++] = entry;
}

void KnownMemory::forget_mutable() {
  forget_if([](const Node& access) { return !access.is_immutable; });
  fresh_ = {};
}

void KnownMemory::forget(const MemoryEffects& effects) {
  forget_if([&](const Node& access) { return effects.may_change(access); });
  fresh_ = {};
}

}  // namespace insula::vm::opt
