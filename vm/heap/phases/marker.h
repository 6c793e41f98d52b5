// Marks every object and arena that the roots reach. An object reaches the arena of its class, a mirror or a loader
// also the arena that it stands for, and an arena the objects that it keeps.
//
// An object is white until it has its mark, grey while it is on a stack, and black once it has been scanned.
#pragma once

#include "heap/memory/regions.h"
#include "heap/phases/references.h"
#include "heap/phases/work_stack.h"

namespace insula::vm {

// One worker. `Marks` is where its findings go: a LiveMap::Writer in a full collection, or SnapshotMarks beside the
// program.
template <class Marks>
class alignas(cache_line_size) Marker final : public Trace, public RootVisitor {
 public:
  Marker(Marks& marks, WorkStack& stack, References& references, Cut cut)
      : marks_(marks), stack_(stack), discovery_(references, cut), cut_(cut) {}

  // These two only make objects grey.
  void visit(Ref& slot) override;
  void visit(Arena& arena) override;

  // Scans grey objects, but stops after about `slots` of their slots.
  void scan_some(std::ptrdiff_t slots);
  // Leaves nothing on the stack. With `shares`, some may be on its shelf.
  void drain(bool shares);

  Fate fate_of(Ref& slot) override;
  void revive(Ref& slot) override;

  Discovery& discovery() { return discovery_; }

 private:
  // These take the top of the stack, so that `scan_some` can keep it in a register.
  void mark(Ref ref, Task*& top);
  std::size_t scan(Task task, Task*& top);

  void scan_special(Object* object);

  Marks& marks_;
  WorkStack& stack_;
  Discovery discovery_;
  const Cut cut_;
};

// The marks of a concurrent marking. It began with no young objects, so those are newer than its snapshot, and alive.
class SnapshotMarks {
 public:
  SnapshotMarks(const Regions& regions, Bitmap& bits) : regions_(regions), bits_(bits) {}

  bool try_mark(Ref ref) { return !is_young(ref) && bits_.try_set(bit_of(ref)); }
  void count(Ref ref, std::size_t size) { regions_.of(decode(ref)).marked += size; }

  Fate fate_of(Ref ref) const { return is_young(ref) ? Fate::young : bits_.test(bit_of(ref)) ? Fate::old : Fate::dead; }

 private:
  bool is_young(Ref ref) const { return regions_.status(ref) == Status::young; }

  const Regions& regions_;
  Bitmap& bits_;
};

}  // namespace insula::vm
