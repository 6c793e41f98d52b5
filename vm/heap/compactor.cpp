#include "heap/compactor.h"

#include <bit>

#include "heap/scanning.h"
#include "model/metaspace.h"
#include "support/check.h"

namespace insula::vm {
namespace {

// A region this full is not worth moving, unless the heap is about to run out. Debug builds move all that they can.
constexpr std::size_t dense_region_bytes = region_size - region_size / 64;

// Without -mpopcnt, which not every x86-64 has, std::popcount is a call.
[[gnu::always_inline]] inline std::uint32_t count_ones(std::uint64_t bits) {
  bits -= bits >> 1 & 0x5555'5555'5555'5555;
  bits = (bits & 0x3333'3333'3333'3333) + (bits >> 2 & 0x3333'3333'3333'3333);
  return ((bits + (bits >> 4)) & 0x0f0f'0f0f'0f0f'0f0f) * 0x0101'0101'0101'0101 >> 56;
}

// The words at the start of a block that end an object of an earlier one.
std::uint32_t inherited_words(const LiveMap::Block& block) {
  return count_ones(block.starts == 0 ? block.words : block.words & low_bits(std::countr_zero(block.starts)));
}

}  // namespace

[[gnu::always_inline]] inline Ref Compactor::forward(Ref ref) const {
  if (regions_.status(ref) != Status::moving) return ref;
  const LiveMap::Block& block = live_.block_of(ref);
  return Ref{block.destination + count_ones(block.words & low_bits(bit_of(ref) % word_bits))};
}

void Compactor::plan() {
  const bool spares_dense = !debug_build && cycle_.request.cut != Cut::all;
  cycle_.spaces.for_each([](Space& space) { space.old = {}; });
  regions_.for_each([&](Region& region) {
    const std::size_t live = live_bytes(region);
    if (live == 0) {
      regions_.free(region);
      return;
    }
    regions_.make_old(region);
    if (!region.can_move() || (spares_dense && live >= dense_region_bytes)) {
      staying_.push_back(&region);
    } else {
      regions_.set_status(region, Status::moving);
      moving_[region.space].push_back({&region, region.begin});
    }
  });
  for (auto& [space, sources] : moving_) plan_slide(sources);
}

void Compactor::move_objects() {
  for (const Region* region : staying_) process(*region, false);
  for (const auto& [space, sources] : moving_) {
    for (const Source& source : sources) process(*source.region, true);
  }
}

void Compactor::update_roots() {
  cycle_.visit_strong_roots(*this);
  cycle_.metaspace.for_each_arena([this](Arena& arena) {
    for (Ref* root : arena.roots()) visit(*root);
  });
  const auto update_weak = [this](Ref& slot) {
    visit(slot);
    return Fate::old;
  };
  cycle_.roots.visit_weak(update_weak, Scope::full);
}

void Compactor::free_emptied() {
  for (auto& [space, sources] : moving_) {
    for (const auto [region, new_top] : sources) {
      if (new_top == region->begin) {
        regions_.free(*region);
        continue;
      }
      if (debug_build && new_top < region->top) std::memset(new_top, poison_byte, region->top - new_top);
      region->soiled = std::max<std::size_t>(region->soiled, region->used());
      region->top = new_top;
      regions_.set_status(*region, Status::settled);
      space->old = Destination::at_top_of(*region);
    }
  }
}

void Compactor::visit(Ref& slot) { slot = forward(slot); }

std::size_t Compactor::live_bytes(const Region& region) const {
  if (region.is_humongous) return live_.blocks_of(region).front().starts != 0 ? region.used() : 0;
  std::size_t words = 0;
  for (const LiveMap::Block& block : live_.blocks_of(region)) words += count_ones(block.words);
  return words * object_alignment;
}

// The target never overtakes the source: at worst a group fits where it lies.
void Compactor::plan_slide(std::vector<Source>& sources) {
  auto target = sources.begin();
  const auto place_group = [&](LiveMap::Block* first, std::size_t words) {
    if (first == nullptr) return;
    if (words * object_alignment > static_cast<std::size_t>(target->region->end() - target->new_top)) ++target;
    first->destination = bit_of(target->new_top) - inherited_words(*first);
    target->new_top += words * object_alignment;
  };
  for (const Source& source : sources) {
    LiveMap::Block* group = nullptr;
    std::size_t words = 0;
    for (LiveMap::Block& block : live_.blocks_of(*source.region)) {
      if (block.words == 0) continue;
      const std::uint32_t inherited = inherited_words(block);
      words += inherited;
      if (block.starts == 0) continue;
      place_group(group, words);
      group = &block;
      words = count_ones(block.words) - inherited;
    }
    place_group(group, words);
  }
}

void Compactor::process(const Region& region, bool moves) {
  live_.for_each_marked(region, [&](Ref ref) __attribute__((always_inline)) {
    Object* const object = decode(ref);
    const Shape& shape = object->shape();
    const Ref moved = moves ? forward(ref) : ref;
    if (moved != ref) {
      move_object(reinterpret_cast<std::byte*>(decode(moved)), reinterpret_cast<std::byte*>(object),
                  size_of(object, shape));
    }
    regions_.starts().set(bit_of(moved));
    for_each_slot(decode(moved), shape, [this](Ref& slot) __attribute__((always_inline)) {
      if (regions_.status(slot) == Status::moving) slot = forward(slot);
    });
  });
}

}  // namespace insula::vm
