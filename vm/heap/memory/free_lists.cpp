#include "heap/memory/free_lists.h"

#include <bit>

namespace insula::vm {
namespace {

constexpr std::size_t smallest_hole = Object::elements_offset;
constexpr std::size_t largest_exact_class = 128;

}  // namespace

unsigned HoleLists::class_of(std::size_t size) {
  if (size <= largest_exact_class) return size / object_alignment;
  return largest_exact_class / object_alignment + std::bit_width(size / largest_exact_class);
}

void HoleLists::add(std::byte* begin, std::size_t size) {
  if (size < smallest_hole) return;
  const unsigned size_class = class_of(size);
  const auto hole = static_cast<Ref>(bit_of(begin));
  hole_at(hole) = {static_cast<std::uint32_t>(size), std::exchange(heads_[size_class], hole)};
  stocked_ |= 1U << size_class;
}

void FreeLists::sweep(const Regions& regions, const Region& region) {
  HoleLists found;
  std::byte* free = region.begin;
  regions.for_each_object(region, [&](Object* object) {
    auto* const begin = reinterpret_cast<std::byte*>(object);
    found.add(free, begin - free);
    free = begin + object->size();
  });
  found.add(free, region.top - free);

  for (unsigned size_class = 0; size_class < HoleLists::classes; ++size_class) {
    if (found.heads_[size_class] != Ref::null) lists_[size_class].push_back(found.heads_[size_class]);
  }
  stocked_ |= found.stocked_;
}

// Only in the object's own class can a hole be too small, and there only the first is tried.
std::byte* FreeLists::allocate(HoleLists& own, std::size_t size) {
  std::uint32_t choices = (own.stocked_ | stocked_.load(std::memory_order_relaxed)) & ~0U << HoleLists::class_of(size);
  for (; choices != 0; choices &= choices - 1) {
    const unsigned size_class = std::countr_zero(choices);
    Ref& head = own.heads_[size_class];
    if ((head == Ref::null && !stock(own, size_class)) || HoleLists::hole_at(head).size < size) continue;

    auto* const memory = reinterpret_cast<std::byte*>(decode(head));
    const HoleLists::Hole hole = HoleLists::hole_at(head);
    head = hole.next;
    if (head == Ref::null) own.stocked_ &= ~(1U << size_class);
    __builtin_prefetch(decode(head), 1);
    own.add(memory + size, hole.size - size);
    return memory;
  }
  return nullptr;
}

void FreeLists::clear() {
  lists_ = {};
  stocked_ = 0;
}

bool FreeLists::stock(HoleLists& own, unsigned size_class) {
  const std::lock_guard lock{mutex_};
  std::vector<Ref>& lists = lists_[size_class];
  if (lists.empty()) return false;
  own.heads_[size_class] = lists.back();
  own.stocked_ |= 1U << size_class;
  lists.pop_back();
  if (lists.empty()) stocked_ &= ~(1U << size_class);
  return true;
}

}  // namespace insula::vm
