#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "runtime/handle.h"

namespace insula::vm {

// Handles that outlive a scope, as JNI's global references do. The VM has a strong table and a weak one.
class GlobalHandles : Immovable {
 public:
  static constexpr std::size_t capacity = 64'000'000;

  Handle create(Handle object);
  void destroy(Handle global);

  bool contains(Handle handle) const { return handle.slot() >= base() && handle.slot() < base() + capacity; }

  // For a stopped world. Free slots are null.
  std::span<Ref> slots() const { return {base(), used_}; }

 private:
  Ref* base() const { return reinterpret_cast<Ref*>(memory_.begin()); }

  std::mutex mutex_;
  Reservation memory_{capacity * sizeof(Ref)};
  std::size_t used_ = 0;
  std::vector<Ref*> free_;
};

}  // namespace insula::vm
