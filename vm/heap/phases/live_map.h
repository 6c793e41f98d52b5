#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "heap/memory/regions.h"
#include "heap/roots.h"
#include "model/address_space.h"

namespace insula::vm {

// What a marking has found, beside the heap, so that no header is disturbed. It lasts for one collection.
class LiveMap {
 public:
  // Describes 64 words of the heap.
  struct Block {
    std::uint64_t starts;  // the first word of each live object
    std::uint64_t words;   // all their words; not kept for humongous objects
    // Set by compaction: the new place of an object that starts here is this, plus the live words before it.
    std::uint32_t destination;
  };

  static constexpr std::size_t blocks_per_region = region_size / object_alignment / word_bits;

  // `is_shared` if several workers mark.
  LiveMap(const Regions& regions, bool is_shared)
      : memory_((address_space::heap + regions.address_bytes()) / region_size * blocks_per_region * sizeof(Block)),
        is_shared_(is_shared) {
    regions.use_huge_pages(memory_.begin(), blocks_per_region * sizeof(Block));
  }

  Block& block_of(Ref ref) const { return blocks()[bit_of(ref) / word_bits]; }
  std::span<Block> blocks_of(const Region& region) const {
    return {blocks() + bit_of(region.begin) / word_bits, region.is_humongous ? 1 : blocks_per_region};
  }

  bool is_marked(Ref ref) const { return (block_of(ref).starts >> bit_of(ref) % word_bits & 1) != 0; }

  // What one worker marks through. It gathers the words of a few blocks at a time, since neighbours are mostly marked
  // together, and an atomic write for each object would cost what a second worker gains.
  class alignas(64) Writer {
   public:
    explicit Writer(LiveMap& map) : map_(map) {}

    Fate fate_of(Ref ref) const { return map_.is_marked(ref) ? Fate::old : Fate::dead; }

    bool try_mark(Ref ref) {
      return !map_.is_marked(ref) &&
             set_bits(map_.block_of(ref).starts, std::uint64_t{1} << bit_of(ref) % word_bits, map_.is_shared_);
    }

    // Sets the bits of a marked object's words, by the time of `flush`.
    [[gnu::always_inline]] void count(Ref ref, std::size_t size) {
      if (size > largest_regular_object) return;
      std::size_t block = bit_of(ref) / word_bits;
      std::uint64_t mask = ~low_bits(bit_of(ref) % word_bits);
      std::size_t end = bit_of(ref) % word_bits + size / object_alignment;
      for (; end > word_bits; end -= word_bits) gather(block++, std::exchange(mask, ~std::uint64_t{0}));
      gather(block, mask & ~std::uint64_t{0} >> (word_bits - end));
    }

    void flush() {
      for (Gathered& entry : gathered_) write(std::exchange(entry, {}));
    }

   private:
    struct Gathered {
      std::size_t block = 0;
      std::uint64_t words = 0;
    };

    [[gnu::always_inline]] void gather(std::size_t block, std::uint64_t words) {
      Gathered& entry = gathered_[block % gathered_.size()];
      if (entry.block != block) write(std::exchange(entry, {block, 0}));
      entry.words |= words;
    }

    void write(const Gathered& entry) {
      if (entry.words != 0) set_bits(map_.blocks()[entry.block].words, entry.words, map_.is_shared_);
    }

    LiveMap& map_;
    std::array<Gathered, 64> gathered_;
  };

  template <class Visit>
  void for_each_marked(const Region& region, const Visit& visit) const {
    std::size_t first_bit = bit_of(region.begin);
    for (const Block& block : blocks_of(region)) {
      for (std::uint64_t starts = block.starts; starts != 0; starts &= starts - 1) {
        visit(static_cast<Ref>(first_bit + std::countr_zero(starts)));
      }
      first_bit += word_bits;
    }
  }

 private:
  Block* blocks() const { return reinterpret_cast<Block*>(memory_.begin()); }

  Reservation memory_;
  const bool is_shared_;
};

}  // namespace insula::vm
