#include "heap/sizing.h"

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

// The share of time that young collections may take before eden grows. Memory gets dearer the more of it is taken:
// 1% at 8 MiB, 2% at 32 MiB, 4% at 128 MiB.
double tolerated_time_share(std::size_t eden) { return 0.01 * std::sqrt(static_cast<double>(eden) / (8 * MiB)); }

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
  set_old_limit(0);
}

// Some of the room is left for the copies of eden's survivors.
std::size_t Sizing::eden_capacity(const Occupancy& kept) const {
  const std::size_t room = options_.maximum_size - kept.total();
  return std::min(eden_, room - room / 8);
}

bool Sizing::is_exhausted(const Occupancy& kept, std::size_t wanted) const {
  return options_.maximum_size - kept.total() < wanted + options_.maximum_size / reserve_divisor;
}

// Eden, the next survivors, and as much again for humongous objects, which take other regions.
std::size_t Sizing::spare_after_young() const {
  return std::max(options_.initial_size, 2 * eden_ + tenuring().survivor_capacity + 4 * MiB);
}

std::size_t Sizing::spare_after_full(const Occupancy& kept, bool was_needed) const {
  const std::size_t promised = options_.initial_size - std::min(options_.initial_size, kept.total());
  return std::max(promised, was_needed ? eden_capacity(kept) : 0);
}

void Sizing::adapt_eden(double time_share) {
  time_share_ = (time_share_ + time_share) / 2;
  const double tolerated = tolerated_time_share(eden_);
  if (time_share_ > tolerated) {
    eden_ = std::min(2 * eden_, largest_eden_);
    time_share_ = tolerated / 2;  // the next step takes new evidence
  } else if (time_share_ < tolerated / 8) {
    eden_ = std::max(eden_ - eden_ / 4, smallest_eden_);
  }
}

// The youngest survivors are kept, up to half of the capacity.
void Sizing::adapt_tenuring(const AgeTable& survivors) {
  std::size_t bytes = 0;
  unsigned age = 0;
  while (age < options_.max_tenuring_threshold && bytes <= tenuring().survivor_capacity / 2) bytes += survivors[++age];
  tenuring_threshold_ = age;
}

void Sizing::adapt_to_full(const Occupancy& kept, bool was_needed) {
  if (!was_needed) eden_ = std::max(eden_ / 2, smallest_eden_);
  set_old_limit(kept.old);
}

std::size_t Sizing::eden_of(std::size_t young_size) const {
  const std::size_t survivor = young_size / (std::size_t{options_.survivor_ratio} + 2);
  return std::max(young_size - 2 * survivor, region_size);
}

// Old space may double, or fill its part of -Xms. It leaves the young generation its part of -Xmx while it can, and
// after that half of what is free.
void Sizing::set_old_limit(std::size_t live) {
  const std::size_t initial_old = options_.initial_size - std::min(options_.initial_size, largest_young_);
  const std::size_t wanted = std::max(initial_old, live + std::max({live, eden_, least_old_growth}));
  const std::size_t allowed = std::max(options_.maximum_size - largest_young_, (live + options_.maximum_size) / 2);
  old_limit_ = std::min(wanted, allowed);
}

}  // namespace insula::vm
