#include "heap/phases/compactor.h"

#include <bit>
#include <ranges>
#include <unordered_map>

#include "heap/scanning.h"
#include "model/metaspace.h"
#include "support/check.h"

namespace insula::vm {
namespace {

// A region this full is not worth moving, unless the heap is about to run out. Debug builds move all that they can.
constexpr std::size_t dense_region_bytes = region_size - region_size / 64;

// Each chain leaves a region half empty, but the last one must not keep a single worker busy for long.
constexpr std::size_t shortest_chain = 32;
constexpr std::size_t chains_per_worker = 16;

constexpr std::size_t regions_per_claim = 16;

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
  Workers& workers = cycle_.heap.workers;
  cycle_.heap.spaces.forget_holes();
  cycle_.heap.spaces.drop_destinations([](const Region&) { return true; });
  std::vector<Region*> all;
  regions_.for_each([&](Region& region) { all.push_back(&region); });
  measure(all);

  const bool spares_dense = !debug_build && cycle_.order.cut != Cut::all;
  const std::size_t longest_chain =
      workers.count() == 1 ? SIZE_MAX : std::max(shortest_chain, all.size() / workers.count() / chains_per_worker);
  std::unordered_map<const Space*, Chain> open;
  for (Region* region : all) {
    if (region->filled() == 0) {
      regions_.free(*region);
    } else if (!region->can_move() || (spares_dense && region->filled() >= dense_region_bytes)) {
      staying_.push_back(region);
    } else {
      regions_.set_status(*region, Status::moving);
      Chain& chain = open[region->space];
      if (chain.size() == longest_chain) chains_.push_back(std::exchange(chain, {}));
      chain.push_back({region, region->begin});
    }
  }
  for (auto& [space, chain] : open) chains_.push_back(std::move(chain));
  workers.for_each_index(chains_.size(), [this](std::size_t index) { plan_slide(chains_[index]); });
}

void Compactor::measure(std::span<Region* const> regions) {
  cycle_.heap.workers.for_each_index(regions.size() / regions_per_claim + 1, [&](std::size_t index) {
    for (Region* region : regions | std::views::drop(index * regions_per_claim) | std::views::take(regions_per_claim)) {
      region->dead = region->used() - live_bytes(*region);
      if (region->filled() != 0) regions_.make_old(*region);
    }
  });
}

// The chains come first, as they are the longer jobs.
void Compactor::move_objects() {
  cycle_.heap.workers.for_each_index(chains_.size() + staying_.size(), [this](std::size_t index) {
    if (index >= chains_.size()) return process(*staying_[index - chains_.size()], false);
    for (const Source& source : chains_[index]) process(*source.region, true);
  });
}

void Compactor::update_roots() {
  cycle_.visit_strong_roots(*this, Scope::full);
  cycle_.heap.metaspace.for_each_arena([this](Arena& arena) {
    for (Ref* root : arena.roots()) visit(*root);
  });
  const auto update_weak = [this](Ref& slot) {
    visit(slot);
    return Fate::old;
  };
  cycle_.roots.visit_weak(update_weak, Scope::full);
}

void Compactor::free_emptied() {
  for (const Chain& chain : chains_) {
    for (const auto [region, new_top] : chain) {
      if (new_top == region->begin) {
        regions_.free(*region);
        continue;
      }
      if (debug_build && new_top < region->top) std::memset(new_top, poison_byte, region->top - new_top);
      region->soiled = std::max<std::size_t>(region->soiled, region->used());
      region->top = new_top;
      region->dead = 0;
      regions_.set_status(*region, Status::settled);
      region->space->lanes.front().old = Destination::at_top_of(*region);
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
void Compactor::plan_slide(Chain& sources) {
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
    __builtin_prefetch(&object->at<std::byte>(KiB));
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
