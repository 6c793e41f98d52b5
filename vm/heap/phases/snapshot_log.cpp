#include "heap/phases/snapshot_log.h"

namespace insula::vm {
namespace {

// Bare pointers, since `shade` must not call anything.
struct BarrierTables {
  const Status* statuses;
  std::uint64_t* marks;
  Ref* entries;
  alignas(64) std::size_t logged;
} barrier_tables;

void set_marking_flag(bool value) { *reinterpret_cast<bool*>(marking_flag) = value; }

}  // namespace

// A young object is newer than the snapshot.
void shade(Ref ref) noexcept {
  const auto bit = static_cast<std::size_t>(ref);
  if (ref == Ref::null || barrier_tables.statuses[bit >> (region_shift - ref_shift)] != Status::settled) return;
  std::uint64_t* const word = barrier_tables.marks + bit / word_bits;
  const std::uint64_t mask = std::uint64_t{1} << bit % word_bits;
  if ((__atomic_load_n(word, __ATOMIC_RELAXED) & mask) != 0) return;
  if ((__atomic_fetch_or(word, mask, __ATOMIC_RELAXED) & mask) != 0) return;
  Ref* const entry = barrier_tables.entries + __atomic_fetch_add(&barrier_tables.logged, 1, __ATOMIC_RELAXED);
  __atomic_store(entry, &ref, __ATOMIC_RELEASE);
}

void shade_elements(std::span<const Ref> elements) noexcept {
  if (barrier_tables.statuses[bit_of(elements.data()) >> (region_shift - ref_shift)] != Status::settled) return;
  for (const Ref element : elements) shade(element);
}

SnapshotLog::SnapshotLog(const Regions& regions, Bitmap& marks)
    : entries_(regions.address_bytes() / Object::header_size * sizeof(Ref)) {
  barrier_tables = {regions.statuses(), marks.words(), reinterpret_cast<Ref*>(entries_.begin()), 0};
  set_marking_flag(true);
}

SnapshotLog::~SnapshotLog() { set_marking_flag(false); }

Ref SnapshotLog::take() {
  const Ref entry = std::atomic_ref{barrier_tables.entries[taken_]}.load(std::memory_order_acquire);
  if (entry != Ref::null) ++taken_;
  return entry;
}

}  // namespace insula::vm
