#include "heap/verifier.h"

#include <fmt/format.h>

#include <unordered_map>

#include "heap/scanning.h"
#include "model/metaspace.h"

namespace insula::vm {
namespace {

class HeapVerifier final : RootVisitor {
 public:
  HeapVerifier(HeapParts& heap, Roots& roots)
      : heap_(heap), roots_(roots), regions_(heap.regions), objects_(address_space::end >> ref_shift) {}

  std::string run() {
    regions_.for_each([this](const Region& region) { check_layout(region); });
    if (!fault_.empty()) return fault_;
    regions_.for_each([this](const Region& region) { check_slots(region); });
    check_roots();
    heap_.spaces.for_each([this](const Space& space) {
      require(space.tenant.heap_bytes == bytes_[&space], "the heap_bytes of a tenant are wrong", &space.tenant);
    });
    return fault_;
  }

 private:
  void require(bool holds, std::string_view otherwise, const void* where) {
    if (!holds && fault_.empty()) fault_ = fmt::format("{} at {}", otherwise, where);
  }

  void visit(Ref& slot) override {
    require(slot == Ref::null || objects_.test(bit_of(slot)), "a reference leads to no object", &slot);
  }
  void visit(Arena&) override {}

  void check_layout(const Region& region) {
    const Status status = regions_.status(region.begin);
    require(region.is_young() ? status == Status::young : status <= Status::candidate,
            "a region's status contradicts its role", region.begin);
    bytes_[region.space] += region.filled();
    std::size_t filled = 0;
    const std::byte* free = region.begin;
    regions_.for_each_object(region, [&](Object* object) {
      const auto id = static_cast<std::uintptr_t>(object->class_id());
      require(id >= address_space::shapes && id < address_space::code, "an object has no class", object);
      if (!fault_.empty()) return;
      const auto* begin = reinterpret_cast<std::byte*>(object);
      require(begin >= free, "two objects overlap", object);
      free = begin + object->size();
      require(free > begin && free <= region.top, "an object does not fit in its region", object);
      require(object->mark().load().state() != Mark::State::forwarded, "an object is still forwarded", object);
      objects_.set(bit_of(object));
      filled += object->size();
    });
    require(region.role == Role::eden || filled == region.filled(), "a region's count of gaps is wrong", region.begin);
  }

  void check_slots(const Region& region) {
    regions_.for_each_object(region, [&](Object* object) {
      for_each_slot(object, object->shape(), [&](Ref& slot) {
        visit(slot);
        require(region.is_young() || regions_.status(slot) != Status::young || *card_of(&slot) == Card::dirty,
                "a reference from old to young lies on a clean card", &slot);
      });
    });
  }

  void check_roots() {
    heap_.visit_strong_roots(roots_, *this, Scope::full);
    heap_.metaspace.for_each_arena([this](Arena& arena) {
      for (Ref* root : arena.roots()) visit(*root);
    });
    const auto check_weak = [this](Ref& slot) {
      visit(slot);
      return regions_.status(slot) == Status::young ? Fate::young : Fate::old;
    };
    roots_.visit_weak(check_weak, Scope::full);
  }

  HeapParts& heap_;
  Roots& roots_;
  const Regions& regions_;
  Bitmap objects_;
  std::unordered_map<const Space*, std::size_t> bytes_;
  std::string fault_;
};

}  // namespace

std::string verify_heap(HeapParts& heap, Roots& roots) { return HeapVerifier{heap, roots}.run(); }

}  // namespace insula::vm
