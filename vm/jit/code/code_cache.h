// The executable memory at address_space::code.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <span>

#include "insula/vm.h"
#include "jit/compilation.h"
#include "support/reservation.h"

namespace insula::vm::jit {

enum class Tier : std::uint8_t { stub, baseline, optimized };

// Whatever owns a piece of the cache.
struct MachineCode {
  explicit MachineCode(Tier tier) : tier(tier) {}

  bool is_placed() const { return begin != nullptr; }
  std::uint8_t* at(CodeOffset offset) const { return begin + static_cast<std::size_t>(offset); }
  CodeOffset offset_of(const std::uint8_t* address) const { return static_cast<CodeOffset>(address - begin); }

  const Tier tier;
  std::uint32_t size = 0;
  std::uint8_t* begin = nullptr;
};

// Safe to use from several threads. A process has one at a time.
class CodeCache : Immovable {
 public:
  // Code starts at a multiple of this, and takes a whole number of them.
  static constexpr std::size_t granule = 128;

  explicit CodeCache(std::size_t capacity);

  // Copies `bytes` in and applies the relocations that need no object. False if there is no room.
  bool place(MachineCode& code, ByteSpan bytes, std::span<const Relocation> relocations);
  void remove(MachineCode& code);

  // `address` lies within code that cannot be removed meanwhile, such as a frame's. Takes no lock.
  MachineCode& code_at(const std::uint8_t* address) const { return *owners()[index_of(address)]; }

  // Whether a tier has used most of its share.
  bool is_crowded() const;
  MemoryPool usage() const;

 private:
  // A range of the cache, handed out by best fit. Each tier has one, which keeps the hottest code on few pages.
  class Segment {
   public:
    Segment(std::uint8_t* begin, std::size_t size);

    std::uint8_t* take(std::size_t size);
    void give_back(std::uint8_t* begin, std::size_t size);
    std::size_t used() const { return used_; }
    std::size_t capacity() const { return capacity_; }

   private:
    using Holes = std::map<std::uint8_t*, std::size_t>;

    void add_hole(std::uint8_t* begin, std::size_t size);
    void remove_hole(Holes::iterator hole);

    std::size_t capacity_;
    std::atomic<std::size_t> used_{};
    Holes holes_;
    std::set<std::pair<std::size_t, std::uint8_t*>> holes_by_size_;
  };

  std::uint8_t* base() const { return reinterpret_cast<std::uint8_t*>(memory_.begin()); }
  std::size_t index_of(const std::uint8_t* address) const { return (address - base()) / granule; }
  MachineCode** owners() const { return reinterpret_cast<MachineCode**>(owners_.begin()); }
  Segment& segment_for(Tier tier) { return tier == Tier::baseline ? baseline_ : optimized_; }

  Reservation memory_;
  Reservation owners_;  // by granule
  std::mutex mutex_;
  Segment optimized_;  // and the stubs
  Segment baseline_;
  std::atomic<std::uint64_t> allocated_bytes_{};
};

}  // namespace insula::vm::jit
