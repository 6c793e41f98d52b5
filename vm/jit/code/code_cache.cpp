#include "jit/code/code_cache.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include "model/address_space.h"

namespace insula::vm::jit {
namespace {

void apply_relocation(const MachineCode& code, const Relocation& relocation) {
  std::uint8_t* field = code.at(relocation.at);
  std::uint32_t value = relocation.value;
  if (relocation.type == Relocation::Type::stub) value -= reinterpret_cast<std::uintptr_t>(field + sizeof value);
  if (relocation.type == Relocation::Type::internal) value += reinterpret_cast<std::uintptr_t>(code.begin);
  std::memcpy(field, &value, sizeof value);
}

}  // namespace

CodeCache::CodeCache(std::size_t capacity)
    : memory_(address_space::code, align_up(capacity, 2 * page_size)),
      owners_(align_up(memory_.size() / granule * sizeof(void*), page_size)),
      optimized_(base(), memory_.size() / 2),
      baseline_(base() + memory_.size() / 2, memory_.size() / 2) {
  if (mprotect(base(), memory_.size(), PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make the code cache executable; -Xint needs none");
  }
}

bool CodeCache::place(MachineCode& code, ByteSpan bytes, std::span<const Relocation> relocations) {
  // A return address may be the end of the code, and must still find its owner.
  const std::size_t size = align_up(bytes.size() + 1, granule);
  {
    const std::lock_guard lock{mutex_};
    code.begin = segment_for(code.tier).take(size);
  }
  if (!code.is_placed()) return false;
  code.size = size;
  allocated_bytes_ += size;
  std::ranges::copy(bytes, code.begin);
  for (const Relocation& relocation : relocations) apply_relocation(code, relocation);
  std::fill_n(owners() + index_of(code.begin), size / granule, &code);
  return true;
}

void CodeCache::remove(MachineCode& code) {
  if (!code.is_placed()) return;
  const std::lock_guard lock{mutex_};
  segment_for(code.tier).give_back(std::exchange(code.begin, nullptr), code.size);
}

bool CodeCache::is_crowded() const {
  const auto crowded = [](const Segment& segment) { return segment.used() > segment.capacity() / 4 * 3; };
  return crowded(baseline_) || crowded(optimized_);
}

MemoryPool CodeCache::usage() const {
  const auto used = static_cast<std::int64_t>(baseline_.used() + optimized_.used());
  return {.name = "CodeCache",
          .usage = {.used = used, .committed = used, .max = static_cast<std::int64_t>(memory_.size())},
          .after_collection = std::nullopt,
          .allocated_bytes = allocated_bytes_};
}

CodeCache::Segment::Segment(std::uint8_t* begin, std::size_t size) : capacity_(size) { add_hole(begin, size); }

std::uint8_t* CodeCache::Segment::take(std::size_t size) {
  const auto best = holes_by_size_.lower_bound({size, nullptr});
  if (best == holes_by_size_.end()) return nullptr;
  const auto [room, begin] = *best;
  remove_hole(holes_.find(begin));
  if (room > size) add_hole(begin + size, room - size);
  used_ += size;
  return begin;
}

void CodeCache::Segment::give_back(std::uint8_t* begin, std::size_t size) {
  used_ -= size;
  const auto page_of = [](const std::uint8_t* address, auto align) {
    return align(reinterpret_cast<std::uintptr_t>(address), page_size);
  };
  std::uintptr_t first_page = page_of(begin, align_down);
  std::uintptr_t end_page = page_of(begin + size, align_up);

  if (const auto next = holes_.find(begin + size); next != holes_.end()) {
    size += next->second;
    remove_hole(next);
  }
  if (auto previous = holes_.lower_bound(begin); previous != holes_.begin()) {
    if (--previous; previous->first + previous->second == begin) {
      begin = previous->first;
      size += previous->second;
      remove_hole(previous);
    }
  }
  add_hole(begin, size);

  first_page = std::max(first_page, page_of(begin, align_up));
  end_page = std::min(end_page, page_of(begin + size, align_down));
  if (first_page < end_page) Reservation::release(reinterpret_cast<void*>(first_page), end_page - first_page);
}

void CodeCache::Segment::add_hole(std::uint8_t* begin, std::size_t size) {
  holes_.emplace(begin, size);
  holes_by_size_.emplace(size, begin);
}

void CodeCache::Segment::remove_hole(Holes::iterator hole) {
  holes_by_size_.erase({hole->second, hole->first});
  holes_.erase(hole);
}

}  // namespace insula::vm::jit
