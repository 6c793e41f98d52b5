// The heap's memory: equal regions, each with a role and one owner, and the side tables that describe them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "heap/barrier.h"
#include "heap/memory/bitmap.h"
#include "model/object.h"
#include "support/function_ref.h"
#include "support/reservation.h"

namespace insula::vm {

struct Space;

inline constexpr unsigned region_shift = 17;
inline constexpr std::size_t region_size = std::size_t{1} << region_shift;
inline constexpr std::size_t cards_per_region = region_size >> card_shift;

// A larger object is humongous: it has a run of regions to itself, and never moves.
inline constexpr std::size_t largest_regular_object = region_size / 2;

// What debug builds fill vacated memory with. As a class id or a reference it faults.
inline constexpr int poison_byte = 0xfd;

constexpr std::size_t bit_of(Ref ref) { return static_cast<std::size_t>(ref); }
inline std::size_t bit_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address) >> ref_shift; }

// A humongous object is born in eden, and becomes old where it lies.
enum class Role : std::uint8_t { free, eden, survivor, old, continuation };

// What a collector must know of an address for every reference that it meets. One byte for each region.
enum class Status : std::uint8_t {
  settled,    // old, or no part of the heap, as null is
  candidate,  // old, and waiting for a mixed collection
  young,
  // Only during a collection:
  lingering,  // a humongous object that stays young if it is alive
  moving,     // its live objects get new addresses
  staying,    // its live objects are kept where they are
};

inline Status status_in(const Status* statuses, Ref ref) { return statuses[bit_of(ref) >> (region_shift - ref_shift)]; }

// Objects lie in [begin, top). Eden has zeroed gaps between them; an old region may have gaps of any content, and is
// walked by its start bits. The top of a humongous region lies in the last of the continuations that follow it.
struct Region {
  static constexpr unsigned few_referrers = 64;

  std::byte* begin;
  std::byte* top;
  Space* space;
  std::size_t dead;         // the bytes of an old region's gaps
  std::size_t at_snapshot;  // the bytes of its objects when the running marking began
  std::size_t marked;       // and of those that the marking has reached
  std::atomic<std::uint32_t> pins;
  std::uint32_t soiled;                  // earlier use has left the region non-zero and resident up to this offset
  std::uint32_t rank;                    // of a candidate
  std::atomic<std::uint16_t> referrers;  // of a lingering object, counted to just beyond a few
  Role role;
  bool is_humongous;

  std::byte* end() const { return begin + region_size; }
  std::size_t used() const { return top - begin; }
  std::size_t filled() const { return used() - dead; }
  std::size_t room() const { return end() - top; }
  std::size_t span() const { return is_humongous ? align_up(used(), region_size) / region_size : 1; }
  bool is_young() const { return role == Role::eden || role == Role::survivor; }
  bool can_move() const { return !is_humongous && pins == 0; }
  bool holds_no_references() const {
    return is_humongous && reinterpret_cast<Object*>(begin)->shape().layout == Shape::Layout::primitive_array;
  }
};

// Whoever takes or frees regions holds the allocator's lock, or has stopped the world.
class Regions : Immovable {
 public:
  // The most that -Xmx can be: references reach 32 GiB, and copying needs addresses to spare.
  static constexpr std::size_t largest_heap = 28 * GiB;

  Regions(std::size_t initial_size, std::size_t maximum_size);

  Region& of(const void* address) const { return table()[number_of(address)]; }
  Status status(const void* address) const { return statuses()[number_of(address)]; }
  Status status(Ref ref) const { return status_in(statuses(), ref); }
  Status* statuses() const { return reinterpret_cast<Status*>(statuses_.begin()); }
  void set_status(const Region& region, Status status);

  bool contains(const void* address) const { return address >= memory_.begin() && address < memory_.end(); }
  std::size_t address_bytes() const { return memory_.size(); }
  std::size_t free_count() const { return end_ - first_ - taken_count_; }
  std::size_t spare_bytes() const { return spare_count_ * region_size; }
  std::size_t committed_bytes() const { return (taken_count_ + spare_count_) * region_size; }

  // Both return null if the addresses have run out. The memory is not zeroed: see `zero`.
  Region* take(Space& space, Role role);
  Region* take_humongous(Space& space, std::size_t size);
  void free(Region& region);

  // The region becomes old, with clean cards and no start bits.
  void make_old(Region& region);

  // Zeroes memory that has been allocated. Needs no lock.
  void zero(std::byte* begin, std::size_t size) const;

  // Gives all but `keep` bytes of the free regions back to the operating system, but no more than `most` of them.
  void trim(std::size_t keep, std::size_t most = SIZE_MAX);
  // Counts the next `bytes` of regions to be taken as resident, and returns those that are not yet, lowest first.
  std::vector<std::span<std::byte>> add_spare(std::size_t bytes);
  // As `trim`, for what lies above the top of a region that is in use.
  void trim_tail(Region& region);

  // In address order, without continuations. `visit` may take regions, and free the one that it is given.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t number = taken_.next_set(first_, end_); number != end_;) {
      Region& region = table()[number];
      const std::size_t span = region.span();
      visit(region);
      number = taken_.next_set(number + span, end_);
    }
  }

  void for_each_object(const Region& region, FunctionRef<void(Object*)> visit) const;

  // One bit for each 8 bytes, by `bit_of`: where the objects of old regions start.
  Bitmap& starts() { return *starts_; }
  const Bitmap& starts() const { return *starts_; }
  // A blank one of the same kind.
  std::unique_ptr<Bitmap> new_bitmap() const;
  // The old objects that have no bit in `marks` cease to exist, and `marks` gets the bits that were replaced.
  void keep_only(std::unique_ptr<Bitmap>& marks) { starts_.swap(marks); }

  // While they are wanted, the kernel in time fills up any huge page of which a part has been given back.
  void want_huge_pages(bool is_wanted);
  // For a side table that is read at random and covers all addresses from zero.
  void use_huge_pages(void* table, std::size_t bytes_per_region) const;

 private:
  static std::size_t number_of(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) >> region_shift;
  }
  Region* table() const { return reinterpret_cast<Region*>(table_.begin()); }

  std::size_t find_run(std::size_t from, std::size_t count) const;
  Region& claim(std::size_t number, Space& space, Role role);

  Reservation memory_;
  Reservation cards_;
  Reservation table_;
  Reservation statuses_;
  std::unique_ptr<Bitmap> starts_;
  Bitmap taken_;  // by region number, like the next
  Bitmap spare_;  // free, and still resident
  const std::size_t first_;
  const std::size_t end_;
  std::size_t search_from_;
  const bool is_presized_;  // by -Xms, so that it keeps its memory
  bool wants_huge_pages_ = false;
  std::atomic<std::size_t> taken_count_{};
  std::atomic<std::size_t> spare_count_{};
};

}  // namespace insula::vm
