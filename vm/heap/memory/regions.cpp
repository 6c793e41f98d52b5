#include "heap/memory/regions.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "model/address_space.h"
#include "support/check.h"

namespace insula::vm {
namespace {

constexpr std::size_t region_numbers = address_space::end >> region_shift;
constexpr std::size_t huge_page_size = 2 * MiB;

// Regions are taken lowest first, so a heap that stays below this size never pays for a huge page.
constexpr std::size_t small_page_prefix = 24 * MiB;

constexpr std::size_t heap_with_small_page_tables = 128 * MiB;

// Debug builds go round this many regions before they use one again, so that a stale pointer meets poison.
constexpr std::size_t quarantined_regions = 128;

// A shorter tail is not worth a system call and a split huge page.
constexpr std::size_t shortest_trimmed_tail = 16 * KiB;

// A region may be half empty, its objects may be copied, and each tenant has a few that are barely begun.
std::size_t addresses_for(std::size_t maximum_size) {
  return std::min(align_up(4 * maximum_size + 512 * MiB, 2 * huge_page_size), address_space::end - address_space::heap);
}

}  // namespace

// Regular regions fill the lower half of the addresses first and humongous objects the upper, so neither splits the
// other's free runs.
Regions::Regions(std::size_t initial_size, std::size_t maximum_size)
    : memory_(address_space::heap, addresses_for(maximum_size)),
      cards_(address_space::cards, address_space::end >> card_shift),
      table_(region_numbers * sizeof(Region)),
      statuses_(region_numbers),
      starts_(new_bitmap()),
      taken_(region_numbers),
      spare_(region_numbers),
      first_(number_of(memory_.begin())),
      end_(number_of(memory_.end())),
      search_from_(first_),
      is_presized_(initial_size > 4 * small_page_prefix) {
  madvise(memory_.begin(), memory_.size(), MADV_NOHUGEPAGE);
  want_huge_pages(true);
}

void Regions::want_huge_pages(bool is_wanted) {
  is_wanted |= is_presized_;
  if (std::exchange(wants_huge_pages_, is_wanted) == is_wanted) return;
  const std::size_t half = memory_.size() / 2;
  const std::size_t prefix = is_presized_ ? 0 : small_page_prefix;
  for (std::byte* begin : {memory_.begin(), memory_.begin() + half})
    madvise(begin + prefix, half - prefix, is_wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

std::unique_ptr<Bitmap> Regions::new_bitmap() const { return std::make_unique<Bitmap>(bit_of(memory_.end())); }

// Only for regular regions, and from the size of heap on at which one more huge page hardly counts.
void Regions::use_huge_pages(void* table, std::size_t bytes_per_region) const {
  const auto entry = [&](const std::byte* address) {
    return align_up(reinterpret_cast<std::uintptr_t>(table) + number_of(address) * bytes_per_region, page_size);
  };
  const std::uintptr_t from = entry(memory_.begin() + heap_with_small_page_tables);
  madvise(reinterpret_cast<void*>(from), entry(memory_.begin() + memory_.size() / 2) - from, MADV_HUGEPAGE);
}

void Regions::set_status(const Region& region, Status status) {
  std::fill_n(statuses() + number_of(region.begin), region.span(), status);
}

Region* Regions::take(Space& space, Role role) {
  if (debug_build && search_from_ > first_ + taken_count_ + quarantined_regions) search_from_ = first_;
  std::size_t number = taken_.next_clear(search_from_, end_);
  if (number == end_) number = taken_.next_clear(first_, end_);
  if (number == end_) return nullptr;
  search_from_ = number + 1;

  Region& region = claim(number, space, role);
  if (role == Role::old) {
    make_old(region);
  } else {
    set_status(region, Status::young);
  }
  return &region;
}

Region* Regions::take_humongous(Space& space, std::size_t size) {
  const std::size_t count = align_up(size, region_size) / region_size;
  std::size_t number = find_run((first_ + end_) / 2, count);
  if (number == end_) number = find_run(first_, count);
  if (number == end_) return nullptr;

  Region& head = claim(number, space, Role::eden);
  for (std::size_t i = 1; i < count; ++i) claim(number + i, space, Role::continuation);
  head.is_humongous = true;
  head.top += size;
  set_status(head, Status::young);
  return &head;
}

void Regions::free(Region& region) {
  if (debug_build) std::memset(region.begin, poison_byte, region.used());
  set_status(region, Status::settled);
  const std::size_t number = number_of(region.begin);
  const std::size_t count = region.span();
  for (std::size_t i = 0; i < count; ++i) {
    Region& part = table()[number + i];
    part.soiled = std::max<std::size_t>(part.soiled, std::min(region.top, part.end()) - part.begin);
    part.role = Role::free;
    part.space = nullptr;
    taken_.clear(number + i);
    spare_.set(number + i);
  }
  taken_count_ -= count;
  spare_count_ += count;
  if (!debug_build) search_from_ = std::min(search_from_, number);
}

void Regions::make_old(Region& region) {
  region.role = Role::old;
  set_status(region, Status::settled);
  std::fill_n(card_of(region.begin), region.span() * cards_per_region, Card::clean);
  const std::size_t words = region.is_humongous ? 1 : region_size / object_alignment / word_bits;
  std::fill_n(starts_->words() + bit_of(region.begin) / word_bits, words, 0);
}

void Regions::zero(std::byte* begin, std::size_t size) const {
  for (std::byte* const end = begin + size; begin < end; begin = of(begin).end()) {
    const Region& region = of(begin);
    std::byte* const soiled_end = std::min(end, region.begin + region.soiled);
    if (begin < soiled_end) std::memset(begin, 0, soiled_end - begin);
  }
}

// The highest regions go first, as the lowest are the next to be taken.
void Regions::trim(std::size_t keep, std::size_t most) {
  std::size_t excess = std::min(spare_bytes() - std::min(spare_bytes(), keep), most) / region_size;
  for (std::size_t from = end_; excess != 0;) {
    const std::size_t to = spare_.previous_set(from - 1, 0) + 1;
    for (from = to; excess != 0 && spare_.test(from - 1); --excess) {
      table()[--from].soiled = 0;
      spare_.clear(from);
    }
    Reservation::release(table()[from].begin, (to - from) * region_size);
    spare_count_ -= to - from;
  }
}

std::vector<std::span<std::byte>> Regions::add_spare(std::size_t bytes) {
  std::vector<std::span<std::byte>> added;
  std::size_t number = taken_.next_clear(search_from_, end_);
  for (std::size_t left = bytes / region_size; left != 0 && number != end_; --left) {
    if (!spare_.test(number)) {
      spare_.set(number);
      ++spare_count_;
      table()[number].begin = reinterpret_cast<std::byte*>(number << region_shift);
      added.emplace_back(table()[number].begin, region_size);
    }
    number = taken_.next_clear(number + 1, end_);
  }
  return added;
}

void Regions::trim_tail(Region& region) {
  Region& last = (&region)[region.span() - 1];
  const std::size_t kept = align_up(region.top - last.begin, page_size);
  if (last.soiled < kept + shortest_trimmed_tail) return;
  Reservation::release(last.begin + kept, region_size - kept);
  last.soiled = kept;
}

void Regions::for_each_object(const Region& region, FunctionRef<void(Object*)> visit) const {
  if (region.role == Role::old && !region.is_humongous) {
    const std::size_t end = bit_of(region.top);
    for (std::size_t bit = starts_->next_set(bit_of(region.begin), end); bit != end;
         bit = starts_->next_set(bit + 1, end)) {
      visit(decode(static_cast<Ref>(bit)));
    }
    return;
  }
  for (std::byte* at = region.begin; at < region.top;) {
    auto* object = reinterpret_cast<Object*>(at);
    if (object->class_id() == ClassId::none) {
      at += object_alignment;
    } else {
      at += object->size();
      visit(object);
    }
  }
}

std::size_t Regions::find_run(std::size_t from, std::size_t count) const {
  for (from = taken_.next_clear(from, end_); from + count <= end_;) {
    const std::size_t obstacle = taken_.next_set(from, from + count);
    if (obstacle == from + count) return from;
    from = taken_.next_clear(obstacle, end_);
  }
  return end_;
}

Region& Regions::claim(std::size_t number, Space& space, Role role) {
  if (spare_.test(number)) --spare_count_;
  spare_.clear(number);
  taken_.set(number);
  ++taken_count_;

  Region& region = table()[number];
  region.begin = region.top = reinterpret_cast<std::byte*>(number << region_shift);
  region.space = &space;
  region.dead = region.at_snapshot = region.marked = 0;
  region.pins = 0;
  region.referrers = 0;
  region.role = role;
  region.is_humongous = false;
  return region;
}

}  // namespace insula::vm
