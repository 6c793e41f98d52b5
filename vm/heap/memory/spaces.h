// Who owns the regions, and how threads allocate in them.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "heap/heap.h"
#include "heap/memory/free_lists.h"
#include "heap/memory/regions.h"
#include "heap/phases/work_stack.h"
#include "model/tenant.h"

namespace insula::vm {

// The free end of a region that a collector is copying into. The region's own top lags until `flush`.
struct Destination {
  std::byte* top = nullptr;
  std::byte* end = nullptr;
  Region* region = nullptr;

  static Destination at_top_of(Region& region) { return {region.top, region.end(), &region}; }

  void flush() const {
    if (region != nullptr) region->top = top;
  }
};

// Where one worker puts its copies of one tenant's objects.
struct alignas(cache_line_size) Lane {
  Destination survivor;
  Destination old;
  HoleLists holes;
};

// A tenant's part of the heap: the regions that it is filling.
struct Space {
  Space(Tenant& tenant, unsigned workers) : tenant(tenant), lanes(workers) {}

  Tenant& tenant;
  Region* eden = nullptr;
  std::vector<Lane> lanes;
  FreeLists free_lists;
  std::size_t tally = 0;
};

struct Occupancy {
  std::size_t eden = 0;
  std::size_t survivor = 0;
  std::size_t old = 0;    // with every humongous object that has survived a pause
  std::size_t waste = 0;  // the gaps between old objects

  std::size_t total() const { return eden + survivor + old; }
  // What -Xmx bounds.
  std::size_t footprint() const { return total() + waste; }
};

class Spaces : Immovable {
 public:
  Spaces(Regions& regions, std::size_t maximum_size, unsigned workers)
      : regions_(regions), maximum_size_(maximum_size), workers_(workers) {}

  // As Heap::try_allocate and Heap::retire.
  void* try_allocate(AllocationBuffer& buffer, Tenant& tenant, std::size_t size);
  void retire(AllocationBuffer& buffer);

  // As Regions::trim, beside the program.
  void trim(std::size_t keep, std::size_t most);

  // These two take no lock.
  std::size_t eden_bytes() const { return eden_bytes_; }
  std::uint64_t allocated_bytes() const { return allocated_bytes_; }

  // The rest is for a stopped world.

  template <class Visit>
  void for_each(const Visit& visit) {
    for (auto& [tenant, space] : spaces_) visit(space);
  }

  std::size_t count() const { return spaces_.size(); }

  // Before the gaps between old objects change.
  void forget_holes();
  // Copies no longer go to the ends of the old regions that `is_dropped` picks.
  void drop_destinations(FunctionRef<bool(const Region&)> is_dropped);

  // Counts what a collection has left, for each tenant and in all.
  Occupancy recount();

  // Lets threads allocate until eden has taken `capacity` bytes.
  void set_eden_capacity(std::size_t capacity) { eden_capacity_ = capacity; }

  void transfer(Tenant& from, Tenant& to);

 private:
  Space& space_of(Tenant& tenant) { return spaces_.try_emplace(&tenant, tenant, workers_).first->second; }

  // These need the lock.
  std::span<std::byte> cut(Space& space, std::size_t least, std::size_t most);
  std::span<std::byte> cut_humongous(Space& space, std::size_t size);
  bool has_room_for(std::size_t size) const;
  void give_back(AllocationBuffer& buffer);

  Regions& regions_;
  const std::size_t maximum_size_;
  const unsigned workers_;
  std::mutex mutex_;  // never held across a safepoint
  std::unordered_map<const Tenant*, Space> spaces_;
  std::size_t kept_bytes_ = 0;  // by the last collection
  std::size_t eden_capacity_ = 0;
  std::size_t eden_spent_ = 0;  // unlike eden_bytes_, with the ends of regions that were left empty
  std::atomic<std::size_t> eden_bytes_{};
  std::atomic<std::uint64_t> allocated_bytes_{};
};

}  // namespace insula::vm
