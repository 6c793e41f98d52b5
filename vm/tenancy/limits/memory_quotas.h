// The limits on heap, Metaspace and direct memory. An app is refused only what a marking has confirmed that it cannot
// have; it waits for that marking alone, and the collections that it asks for take a bounded share of the time.
//
// Besides its own limit, an app has a fair share of each: the one that holds most may not take the last eighth.
#pragma once

#include "runtime/vm.h"
#include "tenancy/apps.h"

namespace insula::vm {

class MemoryQuotas : Immovable {
 public:
  MemoryQuotas(Vm& vm, Apps& apps) : vm_(vm), apps_(apps) {}

  // These throw OutOfMemoryError.
  void admit_heap(Thread& self, App& app, std::size_t size) {
    if (app.allocated_bytes + size > app.next_heap_review) review_heap(self, app.shared_from_this(), size);
  }
  void admit_metaspace(Thread& self, App& app, std::size_t size);
  void admit_direct_memory(Thread& self, App& app, std::size_t size);

  // The heap is full all the same. Restarts the app that holds most, unless that is the caller's, and waits for it.
  bool make_room(Thread& self);

  // System.gc().
  void collect_for(Thread& self, App& app);

 private:
  enum class Excess : std::uint8_t { none, own_limit, fair_share };
  struct Fill {
    std::uint64_t used;
    std::uint64_t capacity;
  };

  void review_heap(Thread& self, const std::shared_ptr<App>& app, std::size_t size);
  void admit_after_marking(Thread& self, App& app, Limit limit, std::size_t size, Clock::duration settling);
  Excess excess(App& app, Limit limit, std::size_t size, bool with_slack = false);
  Fill fill(Limit limit);
  std::shared_ptr<App> largest_holder(Limit limit);
  bool mark_in_turn(Thread& self, App& app, std::string_view cause, FunctionRef<bool()> is_needed);
  [[noreturn]] void refuse(Thread& self, App& app, Limit limit, Excess excess);

  Vm& vm_;
  Apps& apps_;
};

}  // namespace insula::vm
