// The holes that a sweep has found among a tenant's old objects, sorted by size. The lists run through the holes.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "heap/memory/regions.h"

namespace insula::vm {

// One list for each class of size: each multiple of 8 up to 128 bytes, then each power of two.
class HoleLists {
 public:
  static constexpr unsigned classes = 28;

  // What is too small for any array is not worth a visit.
  void add(std::byte* begin, std::size_t size);

 private:
  friend class FreeLists;

  struct Hole {
    std::uint32_t size;
    Ref next;
  };

  static Hole& hole_at(Ref ref) { return *reinterpret_cast<Hole*>(decode(ref)); }
  static unsigned class_of(std::size_t size);

  std::array<Ref, classes> heads_{};
  std::uint32_t stocked_ = 0;  // a bit for each list that is not empty
};

// Each worker allocates from lists of its own, and comes here for one region's list at a time.
class FreeLists : Immovable {
 public:
  // Lists the holes of an old region. Not during a pause.
  void sweep(const Regions& regions, const Region& region);

  // From a hole of the least class that has room; null if there is none.
  std::byte* allocate(HoleLists& own, std::size_t size);

  void clear();

 private:
  bool stock(HoleLists& own, unsigned size_class);

  std::mutex mutex_;
  std::array<std::vector<Ref>, HoleLists::classes> lists_;
  std::atomic<std::uint32_t> stocked_{};
};

}  // namespace insula::vm
