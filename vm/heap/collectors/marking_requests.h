// The markings that have been asked for. One marking serves every request that was made before it began.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "heap/heap.h"

namespace insula::vm {

// How much memory the heap gives back after a marking.
enum class Shrinking : std::uint8_t {
  none,   // it is going to be used again
  asked,  // the free regions
  idle,   // also eden, and the gaps between old objects
};

struct MarkingOrder {
  Cut cut = Cut::by_age;
  std::string_view cause;
  Shrinking shrinking = Shrinking::none;
};

class MarkingRequests : Immovable {
 public:
  MarkingTicket add(const MarkingOrder& order);
  bool is_pending() const { return is_pending_; }

  // Returns what the marking must do: its `own` order, those that wait, and that of a marking that was abandoned.
  MarkingOrder begin(const MarkingOrder& own);
  void finish();

  bool has_finished(MarkingTicket ticket) const { return finished_ >= static_cast<std::uint32_t>(ticket); }
  void await(MarkingTicket ticket) const;

 private:
  std::atomic<bool> is_pending_{};
  std::atomic<std::uint32_t> finished_{};

  std::mutex mutex_;  // guards the rest
  std::uint32_t begun_ = 0;
  MarkingOrder pending_;
  MarkingOrder running_;
};

}  // namespace insula::vm
