#include "heap/verifier.h"

#include <fmt/format.h>

#include <unordered_map>

#include "heap/scanning.h"
#include "model/metaspace.h"

namespace insula::vm {
namespace {

class HeapVerifier final : RootVisitor {
 public:
  explicit HeapVerifier(Cycle& cycle)
      : cycle_(cycle), regions_(cycle.regions), objects_(address_space::end >> ref_shift) {}

  std::string run() {
    regions_.for_each([this](const Region& region) { check_layout(region); });
    if (!fault_.empty()) return fault_;
    regions_.for_each([this](const Region& region) { check_slots(region); });
    check_roots();
    cycle_.spaces.for_each([this](const Space& space) {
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
    require(regions_.status(region.begin) == (region.is_young() ? Status::young : Status::settled),
            "a region's status contradicts its role", region.begin);
    bytes_[region.space] += region.used();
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
    });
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
    cycle_.visit_strong_roots(*this);
    cycle_.metaspace.for_each_arena([this](Arena& arena) {
      for (Ref* root : arena.roots()) visit(*root);
    });
    const auto check_weak = [this](Ref& slot) {
      visit(slot);
      return regions_.status(slot) == Status::young ? Fate::young : Fate::old;
    };
    cycle_.roots.visit_weak(check_weak, Scope::full);
  }

  Cycle& cycle_;
  const Regions& regions_;
  Bitmap objects_;
  std::unordered_map<const Space*, std::size_t> bytes_;
  std::string fault_;
};

}  // namespace

std::string verify_heap(Cycle& cycle) { return HeapVerifier{cycle}.run(); }

}  // namespace insula::vm
