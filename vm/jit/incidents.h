#pragma once

#include <atomic>
#include <cstdint>

#include "classfile/class_image.h"

namespace insula::vm::jit {

// Something that has happened at an instruction: a Trap, or one of these.
enum class Incident : std::uint8_t { thrown = 30, loop_refused = 31 };

// What has happened at the instructions of one method. It only grows, and any thread may read it or add to it.
class Incidents : Immovable {
 public:
  ~Incidents() {
    for (const Entry* entry = newest_; entry != nullptr;) delete std::exchange(entry, entry->older);
  }

  bool contains(Bci bci, auto what) const {
    for (const Entry* entry = newest_; entry != nullptr; entry = entry->older) {
      if (entry->bci == bci && entry->what == static_cast<std::uint8_t>(what)) return true;
    }
    return false;
  }

  void add(Bci bci, auto what) {
    if (contains(bci, what)) return;
    auto* added = new Entry{bci, static_cast<std::uint8_t>(what), newest_};
    while (!newest_.compare_exchange_weak(added->older, added)) {
    }
  }

 private:
  struct Entry {
    Bci bci;
    std::uint8_t what;
    const Entry* older;
  };

  std::atomic<const Entry*> newest_{};
};

}  // namespace insula::vm::jit
