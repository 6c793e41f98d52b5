#pragma once

#include <cstddef>

#include "support/reservation.h"
#include "support/units.h"

namespace insula::vm {

// The memory of a tracer's stack. It has addresses for every slot of the heap, so a push needs no check.
class WorkStack {
 public:
  explicit WorkStack(std::size_t heap_size) : memory_(align_up(2 * heap_size, page_size) + 2 * resident_size) {}

  template <class T>
  T* bottom() const {
    return reinterpret_cast<T*>(memory_.begin());
  }

  // Gives back what an unusually deep trace has touched. No entry is zero.
  void trim() {
    std::byte* excess = memory_.begin() + resident_size;
    if (*reinterpret_cast<std::uint64_t*>(excess) != 0) Reservation::release(excess, memory_.end() - excess);
  }

 private:
  static constexpr std::size_t resident_size = 256 * KiB;

  Reservation memory_;
};

}  // namespace insula::vm
