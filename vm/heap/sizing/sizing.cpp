#include "heap/sizing/sizing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace insula::vm {
namespace {

constexpr std::size_t smallest_heap = 2 * MiB;

// Holds all that the JDK allocates while it boots, and is all that an idle process keeps resident for eden.
constexpr std::size_t first_eden = 4 * MiB;

// Old space may grow by this much between full collections, however little is alive.
constexpr std::size_t least_old_growth = 24 * MiB;

// The last 64th of the heap is left for handling the OutOfMemoryError.
constexpr std::size_t reserve_divisor = 64;

// A pause goal that needs less is out of reach.
constexpr std::size_t least_limited_eden = 2 * MiB;

constexpr unsigned default_initiating_occupancy = 45;
constexpr std::size_t most_old_growth = 8;

std::size_t excess(std::size_t amount, std::size_t over) { return amount - std::min(amount, over); }

bool is_concurrent(const HeapOptions& options) { return options.collector >= CollectorKind::cms; }

HeapOptions checked(const HeapOptions& options) {
  const auto require = [](bool holds, const std::string& complaint) {
    if (!holds) throw std::runtime_error(complaint);
  };
  require(options.maximum_size >= smallest_heap && options.maximum_size <= Regions::largest_heap,
          fmt::format("the maximum heap size (-Xmx) must be between {} MiB and {} GiB", smallest_heap / MiB,
                      Regions::largest_heap / GiB));
  require(options.initial_size <= options.maximum_size,
          "the initial heap size (-Xms) is larger than the maximum heap size (-Xmx)");
  require(options.young_size < options.maximum_size,
          "the young generation (-Xmn) must be smaller than the maximum heap size (-Xmx)");
  require(options.new_ratio >= 1, "NewRatio must be at least 1");
  require(options.survivor_ratio >= 1, "SurvivorRatio must be at least 1");
  require(options.max_tenuring_threshold <= Mark::max_age,
          fmt::format("MaxTenuringThreshold must be at most {}", Mark::max_age));
  require(options.workers >= 1, "ParallelGCThreads must be at least 1");
  require(options.initiating_occupancy.value_or(0) <= 100, "InitiatingHeapOccupancyPercent must be at most 100");
  return options;
}

}  // namespace

Sizing::Sizing(const HeapOptions& options)
    : options_(checked(options)), tenuring_threshold_(options.max_tenuring_threshold) {
  const auto young_of = [&](std::size_t heap) {
    return options.young_size != 0 ? options.young_size : heap / (std::size_t{options.new_ratio} + 1);
  };
  largest_young_ = young_of(options.maximum_size);
  largest_eden_ = eden_of(largest_young_);
  smallest_eden_ = std::min(std::max(first_eden, eden_of(young_of(options.initial_size))), largest_eden_);
  eden_ = smallest_eden_;
  adapt_to_live(0);
}

std::size_t Sizing::room(const Occupancy& kept) const { return excess(options_.maximum_size, kept.footprint()); }

// Some of the room is left for the copies of eden's survivors.
std::size_t Sizing::eden_capacity(const Occupancy& kept) const { return std::min(eden(), room(kept) - room(kept) / 8); }

// For the length of a pause, the heap may exceed -Xmx by an eighth.
std::size_t Sizing::copy_allowance(const Occupancy& kept, std::size_t eden) const {
  return excess(room(kept) + options_.maximum_size / 8, eden);
}

// Gaps grow by themselves, and the larger they are, the less is copied to free them.
std::size_t Sizing::tolerated_waste(std::size_t live, Shrinking shrinking) const {
  const std::size_t wanted = shrinking == Shrinking::none ? live / 4 : live / 16;
  return std::min(std::max(wanted, std::min(MiB, options_.maximum_size / 256)),
                  excess(options_.maximum_size, live) / 5);
}

bool Sizing::is_exhausted(const Occupancy& kept, std::size_t wanted) const {
  return room(kept) < wanted + options_.maximum_size / reserve_divisor;
}

// In use: eden, the next survivors, as much again for humongous objects, which take other regions, and what the old
// generation is going to grow by.
std::size_t Sizing::spare(const Occupancy& kept, Shrinking shrinking) const {
  const std::size_t promised = excess(options_.initial_size, kept.footprint());
  if (shrinking != Shrinking::none) return promised;
  const std::size_t young = 2 * eden() + tenuring().survivor_capacity + 4 * MiB;
  return std::max(promised, std::min(young + excess(old_limit_, old_size(kept)), room(kept) + 4 * MiB));
}

void Sizing::adapt_eden(double time_share) {
  time_share_ = (time_share_ + time_share) / 2;
  const double tolerated = tolerated_time_share();
  if (time_share_ > tolerated) {
    eden_ = std::max(eden_, std::min(2 * eden(), largest_eden_));
    time_share_ = tolerated / 2;  // the next step takes new evidence
  } else if (time_share_ < tolerated / 8) {
    eden_ = std::max(eden_ - eden_ / 4, smallest_eden_);
  }
}

void Sizing::adapt_old_growth(double time_share) {
  if (options_.collector != CollectorKind::parallel) return;
  if (time_share > tolerated_time_share()) old_growth_ = std::min(2 * old_growth_, most_old_growth);
  if (time_share < tolerated_time_share() / 4) old_growth_ = std::max<std::size_t>(old_growth_ / 2, 1);
}

void Sizing::limit_eden(std::size_t limit) { eden_limit_ = std::max(limit, least_limited_eden); }

void Sizing::shrink_eden(Shrinking shrinking) {
  if (shrinking == Shrinking::asked) eden_ = std::max(eden_ / 2, smallest_eden_);
  if (shrinking != Shrinking::idle) return;
  eden_ = std::max(eden_ / 4, smallest_eden_);
  old_growth_ = 1;
}

// The youngest survivors are kept, up to half of the capacity.
void Sizing::adapt_tenuring(const AgeTable& survivors) {
  std::size_t bytes = 0;
  unsigned age = 0;
  while (age < options_.max_tenuring_threshold && bytes <= tenuring().survivor_capacity / 2) bytes += survivors[++age];
  tenuring_threshold_ = age;
}

// One quiet marking does not undo the lesson of a busy one.
void Sizing::note_growth_during_marking(const Occupancy& from, const Occupancy& to) {
  growth_during_marking_ = std::max(growth_during_marking_ / 2, excess(old_size(to), old_size(from)));
}

void Sizing::adapt_to_live(std::size_t live) {
  const std::size_t grown = live + std::max({old_growth_ * live, eden_, least_old_growth});
  old_limit_ = is_concurrent(options_) ? marking_limit(live, grown) : compaction_limit(live, grown);
}

std::size_t Sizing::eden_of(std::size_t young_size) const {
  const std::size_t survivor = young_size / (std::size_t{options_.survivor_ratio} + 2);
  return std::max(young_size - 2 * survivor, region_size);
}

// Under cms, promotion fills the gaps.
std::size_t Sizing::old_size(const Occupancy& kept) const {
  return kept.old + (options_.collector == CollectorKind::cms ? kept.waste / 4 : kept.waste);
}

// For parallel it is the user's goal. For the others memory gets dearer the more of it is taken: 1% at an eden of
// 8 MiB, 2% at 32 MiB, 4% at 128 MiB.
double Sizing::tolerated_time_share() const {
  if (options_.collector == CollectorKind::parallel) return 1 / (1.0 + options_.time_ratio);
  return 0.01 * std::sqrt(static_cast<double>(eden()) / (8 * MiB));
}

// Old space may grow to `grown`, or fill its part of -Xms. It leaves the young generation its part of -Xmx while it
// can, and after that half of what is free.
std::size_t Sizing::compaction_limit(std::size_t live, std::size_t grown) const {
  const std::size_t wanted = std::max(excess(options_.initial_size, largest_young_), grown);
  const std::size_t allowed = std::max(options_.maximum_size - largest_young_, (live + options_.maximum_size) / 2);
  return std::min(wanted, allowed);
}

// A percentage that the user has set is obeyed. The default one is of -Xms until the heap has outgrown that. It rises
// when so much is alive that marking would never pause, and falls when a marking might not end in time.
std::size_t Sizing::marking_limit(std::size_t live, std::size_t grown) const {
  const std::size_t maximum = options_.maximum_size;
  const unsigned percentage = options_.initiating_occupancy.value_or(default_initiating_occupancy);
  if (options_.initiating_occupancy) return maximum / 100 * percentage;

  const std::size_t free = excess(maximum, live);
  const std::size_t wanted = std::min(std::max(options_.initial_size / 100 * percentage, grown),
                                      std::max(maximum / 100 * percentage, live + free / 5 * 2));
  const std::size_t latest = excess(maximum - maximum / 16, std::min(eden(), free / 4) + 3 * growth_during_marking_);
  return std::min(wanted, std::max(latest, live + free / 4));
}

}  // namespace insula::vm
