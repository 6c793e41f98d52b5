// Soft, weak, final and phantom references, for any kind of trace (java.lang.ref, JLS 12.6).
#pragma once

#include <array>
#include <chrono>
#include <vector>

#include "heap/heap.h"
#include "heap/memory/regions.h"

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

  Ref& pending() { return pending_; }

  std::int64_t clock() const { return clock_; }
  // The less room the heap has, the sooner an unread soft reference goes.
  void set_clock(std::chrono::milliseconds now, std::size_t free_bytes);

 private:
  friend class Discovery;

  bool should_cut_soft(Object* reference, Cut cut) const;
  bool belongs_to_retired(Object* object) const;
  void add_pending(Object* reference);

  const Regions& regions_;
  ReferenceFields fields_;
  Ref pending_ = Ref::null;
  std::atomic<std::int64_t> clock_{};
  std::int64_t soft_lifetime_ = 0;
};

// The references that one worker of one trace has met, and whose referents were not known to be alive.
class Discovery {
 public:
  Discovery(References& references, Cut cut) : references_(references), cut_(cut) {}

  // False if the trace must follow the referent after all.
  bool discover(Object* reference);

  void absorb(Discovery& other);

  // Forgets some of those whose referents the trace has reached since. False when it has been through them all.
  bool preclean(Trace& trace);

  // Clears or revives what was discovered, and adds those references to the pending list.
  void process(Trace& trace);

 private:
  void clear_dead(std::vector<Object*>& references, Trace& trace);
  void revive_finalizable(Trace& trace);

  References& references_;
  const Cut cut_;
  // A reference may be listed twice.
  std::vector<Object*> weak_;  // with the soft ones that are cut
  std::vector<Object*> final_;
  std::vector<Object*> phantom_;
  std::array<std::size_t, 3> precleaned_{};  // of each
};

}  // namespace insula::vm
