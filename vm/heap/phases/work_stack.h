// What a tracer has yet to do. The stack is private, so a push costs a store. Now and then its owner puts the oldest
// entries, which stand for the most work, on a shelf from which others can steal.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "support/reservation.h"
#include "support/units.h"

namespace insula::vm {

// Each kind of trace has its own encoding. Never zero.
using Task = std::uintptr_t;

inline constexpr std::size_t cache_line_size = 64;

class alignas(cache_line_size) WorkStack {
 public:
  // It has addresses for every slot of the heap, so a push needs no check.
  explicit WorkStack(std::size_t heap_size) : memory_(align_up(2 * heap_size, page_size) + 2 * resident_size) {}

  // The inner loops keep a copy of `top` in a register.
  Task* bottom() const { return bottom_; }
  Task*& top() { return top_; }

  std::size_t size() const { return top_ - bottom_; }
  void push(Task task) { *top_++ = task; }

  // Stocks the shelf if it is empty.
  void offer() {
    if (size() < 2 || shelved_.load(std::memory_order_acquire) != 0) return;
    const std::size_t count = std::min(size() / 2, shelf_.size());
    std::copy_n(bottom_, count, shelf_.begin());
    bottom_ += count;
    shelved_.store(count, std::memory_order_release);
  }

  bool has_offer() const { return shelved_.load(std::memory_order_relaxed) > 0; }

  // Fills this stack, which is empty, from the shelf of `victim`, which may be its own.
  bool steal_from(WorkStack& victim) {
    std::ptrdiff_t count = victim.shelved_.load(std::memory_order_relaxed);
    if (count <= 0 || !victim.shelved_.compare_exchange_strong(count, being_emptied)) return false;
    bottom_ = base();
    top_ = std::copy_n(victim.shelf_.begin(), count, bottom_);
    victim.shelved_.store(0, std::memory_order_release);
    return true;
  }

  // Gives back what an unusually deep trace has touched.
  void trim() {
    bottom_ = top_ = base();
    std::byte* excess = memory_.begin() + resident_size;
    if (*reinterpret_cast<Task*>(excess) != 0) Reservation::release(excess, memory_.end() - excess);
  }

 private:
  static constexpr std::size_t resident_size = 256 * KiB;
  static constexpr std::ptrdiff_t being_emptied = -1;

  Task* base() const { return reinterpret_cast<Task*>(memory_.begin()); }

  Reservation memory_;
  Task* bottom_ = base();
  Task* top_ = base();
  alignas(cache_line_size) std::atomic<std::ptrdiff_t> shelved_{};
  std::array<Task, 256> shelf_;
};

}  // namespace insula::vm
