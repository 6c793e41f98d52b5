// A heap with one thread and a handful of shapes: all that the collectors need of a VM.
#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "heap/barrier.h"
#include "heap/heap.h"
#include "model/metaspace.h"

namespace insula::vm {

// Every toy instance has these fields, whether its layout uses them or not.
namespace toy {
inline constexpr std::uint32_t value = 8;
inline constexpr std::uint32_t left = 12;
inline constexpr std::uint32_t right = 16;
inline constexpr std::uint32_t referent = 20;
inline constexpr std::uint32_t next = 24;
inline constexpr std::uint32_t discovered = 28;
inline constexpr std::uint32_t timestamp = 32;  // or the Arena* of a holder
inline constexpr std::uint32_t size = 40;
}  // namespace toy

// A root: it follows its object, and keeps it alive until it is dropped.
class Root {
 public:
  explicit Root(Ref& slot) : slot_(&slot) {}

  Object* get() const { return decode(*slot_); }
  Object* operator->() const { return get(); }
  void set(Object* object) const { *slot_ = encode(object); }
  void drop() const { set(nullptr); }

 private:
  Ref* slot_;
};

inline Object* load(Object* object, std::size_t offset) { return decode(object->at<Ref>(offset)); }
inline void store(Object* object, std::size_t offset, Object* value) {
  store_reference(object->at<Ref>(offset), encode(value));
}
inline std::size_t element(std::size_t index) { return Object::elements_offset + index * sizeof(Ref); }
inline std::int32_t& value_of(Object* object) { return object->at<std::int32_t>(toy::value); }

class ToyWorld final : public Roots {
 public:
  using Layout = Shape::Layout;

  explicit ToyWorld(const HeapOptions& options = {.maximum_size = 64 * MiB});

  // Arrays have bytes or references as their elements.
  static const Shape& define(Layout layout, Arena& arena);
  const Shape& shape(Layout layout) { return *shapes_.at(layout); }

  void enter(Tenant& tenant);
  // Null if the heap is full.
  Object* make(const Shape& shape, std::int32_t length = 0);
  Object* node(std::int32_t value);
  Object* bytes(std::size_t length) { return make(shape(Layout::primitive_array), static_cast<std::int32_t>(length)); }
  Object* array(std::int32_t length) { return make(shape(Layout::reference_array), length); }
  Root reference(Layout layout, Object* referent);

  Root root(Object* object) { return Root{strong_.emplace_back(encode(object))}; }
  Root weak_root(Object* object) { return Root{weak_.emplace_back(encode(object))}; }

  // Each also verifies the heap.
  void collect(Scope scope, Cut cut = Cut::by_age);
  void verify();
  // Asks for a marking, and does the chores until there are none.
  void mark(Cut cut = Cut::by_age);
  void do_chores();

  void do_chore();

  std::vector<Object*> take_pending();
  std::int64_t used(std::string_view pool);
  std::uint64_t collections(Scope scope);

  void visit_strong(RootVisitor& visitor, Scope scope) override;
  void visit_weak(WeakVisitor visitor, Scope scope) override;
  void forget_dead_arenas() override { on_dead_arenas(); }

  Tenant system{TenantId::system, "system"};
  Tenant shop{TenantId{1}, "shop"};
  Tenant blog{TenantId{2}, "blog"};
  Metaspace metaspace;
  Arena& boot = metaspace.create_arena(system);
  Heap heap;
  std::function<void()> on_dead_arenas = [] {};

 private:
  AllocationBuffer buffer_;
  Tenant* current_ = &system;
  std::map<Layout, const Shape*> shapes_;
  std::deque<Ref> strong_;
  std::deque<Ref> weak_;
};

// For what must hold in a young and in a full collection alike.
class EitherScope : public testing::TestWithParam<Scope> {
 protected:
  void collect() { world.collect(GetParam()); }

  ToyWorld world;
};

inline std::string scope_name(const testing::TestParamInfo<Scope>& info) {
  return info.param == Scope::young ? "Young" : "Full";
}

class EachCollector : public testing::TestWithParam<CollectorKind> {
 protected:
  // The goal is one that no machine misses, so that sizes do not depend on its speed.
  static HeapOptions options(HeapOptions sizes = {.maximum_size = 64 * MiB}) {
    sizes.collector = GetParam();
    sizes.workers = 2;
    sizes.pause_goal = std::chrono::minutes{1};
    return sizes;
  }
};

inline auto every_collector() {
  return testing::Values(CollectorKind::serial, CollectorKind::parallel, CollectorKind::cms, CollectorKind::g1);
}

inline std::string collector_name(const testing::TestParamInfo<CollectorKind>& info) {
  return std::array{"Serial", "Parallel", "Cms", "G1"}[static_cast<int>(info.param)];
}

}  // namespace insula::vm
