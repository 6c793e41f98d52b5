#include "heap/memory/spaces.h"

#include <algorithm>

namespace insula::vm {
namespace {

// A thread's buffers double while it keeps allocating. The largest is still in the first-level cache once zeroed.
constexpr std::size_t smallest_buffer = 2 * KiB;
constexpr std::size_t largest_buffer = 32 * KiB;

// A buffer with more than this share left is kept, and the object that does not fit goes beside it.
constexpr std::size_t tolerated_waste_divisor = 32;

}  // namespace

void* Spaces::try_allocate(AllocationBuffer& buffer, Tenant& tenant, std::size_t size) {
  const std::size_t refill = std::clamp(2 * buffer.last_size, smallest_buffer, largest_buffer);
  const auto left = static_cast<std::size_t>(buffer.end - buffer.top);
  const bool replaces_buffer = size <= refill && left <= refill / tolerated_waste_divisor;
  std::span<std::byte> memory;
  {
    const std::lock_guard lock{mutex_};
    if (replaces_buffer) give_back(buffer);
    if (!has_room_for(size)) return nullptr;
    Space& space = space_of(tenant);
    memory = size > largest_regular_object ? cut_humongous(space, size)
                                           : cut(space, size, replaces_buffer && has_room_for(refill) ? refill : size);
    if (memory.empty()) return nullptr;
    eden_bytes_ += memory.size();
    allocated_bytes_ += memory.size();
  }
  tenant.heap_bytes += memory.size();
  tenant.allocated_bytes += memory.size();
  regions_.zero(memory.data(), memory.size());
  buffer.taken += memory.size();
  if (replaces_buffer) buffer = {memory.data() + size, memory.data() + memory.size(), refill, buffer.taken};
  return memory.data();
}

void Spaces::retire(AllocationBuffer& buffer) {
  buffer.last_size /= 4;
  if (buffer.end == nullptr) return;
  const std::lock_guard lock{mutex_};
  give_back(buffer);
}

void Spaces::trim(std::size_t keep, std::size_t most) {
  const std::lock_guard lock{mutex_};
  regions_.trim(keep, most);
}

void Spaces::forget_holes() {
  for_each([](Space& space) {
    space.free_lists.clear();
    for (Lane& lane : space.lanes) lane.holes = {};
  });
}

void Spaces::drop_destinations(FunctionRef<bool(const Region&)> is_dropped) {
  for_each([&](Space& space) {
    for (Lane& lane : space.lanes) {
      if (lane.old.region != nullptr && is_dropped(*lane.old.region)) lane.old = {};
    }
  });
}

Occupancy Spaces::recount() {
  Occupancy occupancy;
  regions_.for_each([&](const Region& region) {
    std::size_t& part = region.role == Role::eden                               ? occupancy.eden
                        : region.role == Role::survivor && !region.is_humongous ? occupancy.survivor
                                                                                : occupancy.old;
    part += region.filled();
    occupancy.waste += region.dead;
    region.space->tally += region.filled();
  });
  for_each([](Space& space) {
    space.tenant.heap_bytes = std::exchange(space.tally, 0);
    if (space.eden != nullptr && space.eden->role != Role::eden) space.eden = nullptr;
  });
  kept_bytes_ = occupancy.footprint() - occupancy.eden;
  eden_bytes_ = occupancy.eden;
  if (occupancy.eden == 0) eden_spent_ = 0;
  return occupancy;
}

void Spaces::transfer(Tenant& from, Tenant& to) {
  const std::lock_guard lock{mutex_};
  if (&from == &to || !spaces_.contains(&from)) return;
  Space& heir = space_of(to);
  regions_.for_each([&](Region& region) {
    if (&region.space->tenant != &from) return;
    for (Region& part : std::span{&region, region.span()}) part.space = &heir;
  });
  to.live_bytes += from.live_bytes.exchange(0);
  to.heap_bytes += from.heap_bytes.exchange(0);
  spaces_.erase(&from);
}

std::span<std::byte> Spaces::cut(Space& space, std::size_t least, std::size_t most) {
  if (space.eden == nullptr || space.eden->room() < least) {
    if (space.eden != nullptr) eden_spent_ += space.eden->room();
    space.eden = regions_.take(space, Role::eden);
    if (space.eden == nullptr) return {};
  }
  const std::span memory{space.eden->top, std::min(most, space.eden->room())};
  space.eden->top += memory.size();
  eden_spent_ += memory.size();
  return memory;
}

std::span<std::byte> Spaces::cut_humongous(Space& space, std::size_t size) {
  const Region* region = regions_.take_humongous(space, size);
  if (region == nullptr) return {};
  eden_spent_ += region->span() * region_size;
  return {region->begin, size};
}

// An empty eden takes an object of any size, since no young collection could make more room for it.
bool Spaces::has_room_for(std::size_t size) const {
  return kept_bytes_ + eden_bytes_ + size <= maximum_size_ &&
         (eden_spent_ == 0 || eden_spent_ + size <= eden_capacity_);
}

void Spaces::give_back(AllocationBuffer& buffer) {
  std::byte* const top = std::exchange(buffer.top, nullptr);
  std::byte* const end = std::exchange(buffer.end, nullptr);
  const std::size_t left = end - top;
  if (left == 0) return;
  Region& region = regions_.of(top);
  Tenant& tenant = region.space->tenant;
  tenant.allocated_bytes -= left;
  allocated_bytes_ -= left;
  buffer.taken -= left;
  if (region.top != end) return;  // it stays as a zeroed gap
  region.top = top;
  tenant.heap_bytes -= left;
  eden_bytes_ -= left;
  eden_spent_ -= left;
}

}  // namespace insula::vm
