#include "toy_world.h"

#include <algorithm>

namespace insula::vm {

ToyWorld::ToyWorld(const HeapOptions& options) : heap(options, metaspace, system) {
  heap.set_reference_fields({toy::next, toy::discovered, toy::timestamp});
  for (int layout = 0; layout <= static_cast<int>(Layout::phantom_reference); ++layout) {
    shapes_[static_cast<Layout>(layout)] = &define(static_cast<Layout>(layout), boot);
  }
}

const Shape& ToyWorld::define(Layout layout, Arena& arena) {
  static constexpr ReferenceRun fields[] = {{toy::left, 2}, {toy::next, 2}};
  Shape& shape = *new (arena.allocate_shape(sizeof(Shape))) Shape{.layout = layout, .arena = &arena};
  if (shape.is_array()) {
    shape.element_shift = layout == Layout::reference_array ? 2 : 0;
    return shape;
  }
  shape.instance_size = toy::size;
  shape.references = fields;
  shape.special_offset = layout == Layout::arena_holder   ? toy::timestamp
                         : layout == Layout::cache_holder ? toy::right
                                                          : toy::referent;
  return shape;
}

void ToyWorld::enter(Tenant& tenant) {
  heap.retire(buffer_);
  current_ = &tenant;
}

Object* ToyWorld::make(const Shape& shape, std::int32_t length) {
  const std::size_t size = shape.is_array() ? Object::array_size(shape, length) : shape.instance_size;
  void* memory = buffer_.try_allocate(size);
  if (memory == nullptr) memory = heap.try_allocate(buffer_, *current_, size);
  if (memory == nullptr) {
    heap.retire(buffer_);
    memory = heap.collect_and_allocate(buffer_, *current_, size, *this);
  }
  if (memory == nullptr) return nullptr;
  return shape.is_array() ? Object::create_array(memory, shape, length) : Object::create(memory, shape);
}

Object* ToyWorld::node(std::int32_t value) {
  Object* node = make(shape(Layout::instance));
  value_of(node) = value;
  return node;
}

Root ToyWorld::reference(Layout layout, Object* referent) {
  const Root held = root(referent);
  Object* reference = make(shape(layout));
  store(reference, toy::referent, held.get());
  reference->at<std::int64_t>(toy::timestamp) = heap.soft_reference_clock();
  held.set(reference);
  return held;
}

void ToyWorld::collect(Scope scope, Cut cut) {
  heap.retire(buffer_);
  heap.collect({scope, cut, "test"}, *this);
  verify();
}

void ToyWorld::verify() {
  heap.retire(buffer_);
  ASSERT_EQ(heap.verify(*this), "");
}

void ToyWorld::mark(Cut cut) {
  heap.request_marking(cut, "test");
  do_chores();
}

void ToyWorld::do_chores() {
  while (heap.next_chore() != Chore::none) do_chore();
  verify();
}

void ToyWorld::do_chore() {
  const Chore chore = heap.next_chore();
  if (chore == Chore::work_concurrently) heap.work_concurrently();
  if (chore != Chore::work_in_pause) return;
  heap.retire(buffer_);
  heap.work_in_pause(*this);
}

std::vector<Object*> ToyWorld::take_pending() {
  std::vector<Object*> pending;
  for (Object* reference = heap.take_pending_references(); reference != nullptr;) {
    pending.push_back(reference);
    reference = decode(exchange_reference(reference->at<Ref>(toy::discovered), Ref::null));
  }
  return pending;
}

std::int64_t ToyWorld::used(std::string_view pool) {
  const HeapStatistics statistics = heap.statistics();
  return std::ranges::find(statistics.pools, pool, &MemoryPool::name)->usage.used;
}

std::uint64_t ToyWorld::collections(Scope scope) {
  const std::vector<CollectorTotals> collectors = heap.statistics().collectors;
  return (scope == Scope::young ? collectors.front() : collectors.back()).collections;
}

void ToyWorld::visit_strong(RootVisitor& visitor, Scope) {
  visitor.visit(boot);
  for (Ref& slot : strong_) visitor.visit(slot);
}

void ToyWorld::visit_weak(WeakVisitor visitor, Scope) {
  for (Ref& slot : weak_) {
    if (slot != Ref::null && visitor(slot) == Fate::dead) slot = Ref::null;
  }
}

}  // namespace insula::vm
