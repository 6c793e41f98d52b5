// Soft, weak, final and phantom references, for any kind of trace (java.lang.ref, JLS 12.6).
#pragma once

#include <chrono>
#include <vector>

#include "heap/heap.h"
#include "heap/regions.h"

namespace insula::vm {

// A trace that has reached everything that is strongly reachable.
class Trace {
 public:
  // Updates the slot, which is not null, if its object is alive and has moved.
  virtual Fate fate_of(Ref& slot) = 0;
  // Makes the slot's object alive, with all that it reaches.
  virtual void revive(Ref& slot) = 0;

 protected:
  ~Trace() = default;
};

class References : Immovable {
 public:
  explicit References(const Regions& regions) : regions_(regions) {}

  void set_fields(const ReferenceFields& fields) { fields_ = fields; }

  // Before a trace. The less room the heap has, the sooner an unread soft reference goes.
  void begin(Cut cut, std::size_t free_bytes);

  // For a reference whose referent is not known to be alive. False if the trace must follow the referent after all.
  bool discover(Object* reference);

  // Clears or revives what was discovered, and adds those references to the pending list.
  void process(Trace& trace);

  Ref& pending() { return pending_; }

  std::int64_t clock() const { return clock_; }
  void set_clock(std::chrono::milliseconds now) { clock_ = now.count(); }

 private:
  bool should_cut_soft(Object* reference) const;
  bool belongs_to_retired(Object* object) const;
  void clear_dead(std::vector<Object*>& references, Trace& trace);
  void revive_finalizable(Trace& trace);
  void add_pending(Object* reference);

  const Regions& regions_;
  ReferenceFields fields_;
  Ref pending_ = Ref::null;
  std::atomic<std::int64_t> clock_{};
  Cut cut_ = Cut::by_age;
  std::int64_t soft_lifetime_ = 0;
  // A reference may be listed twice.
  std::vector<Object*> weak_;  // with the soft ones that are cut
  std::vector<Object*> final_;
  std::vector<Object*> phantom_;
};

}  // namespace insula::vm
