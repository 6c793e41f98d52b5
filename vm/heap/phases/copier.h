// The inner loops of an evacuation (evacuator.h): one worker, copying depth first.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "heap/cycle.h"
#include "heap/phases/candidates.h"
#include "heap/scanning.h"

namespace insula::vm {

struct EvacuationPlan {
  Tenuring tenuring;
  Bitmap* marks = nullptr;           // of a concurrent marking, for which whatever becomes old is alive
  Candidates* candidates = nullptr;  // is told of the cards that point into its regions
  std::vector<Region*> old_regions;  // are evacuated with the young ones
  bool fills_holes = false;
};

// What the workers of one evacuation have in common.
struct Evacuation : Immovable {
  // Null if the copies have taken all the room that there is.
  Region* take_region(Space& space, Role role);
  // Zero once the survivor space is full.
  std::size_t take_survivor_room(std::size_t wanted);

  HeapParts& heap;
  const EvacuationPlan& plan;
  std::atomic<std::ptrdiff_t> regions_left;
  std::atomic<std::ptrdiff_t> survivor_room;
  bool is_shared = false;  // several workers are copying
  std::mutex mutex;
};

// One worker. Its tasks are heap slots that point at something other than a settled region.
class alignas(cache_line_size) Copier final : public Trace, public RootVisitor {
 public:
  // An object that could not be copied, and the mark that it had.
  struct Stranded {
    Object* object;
    Mark mark;
  };

  // What a worker has to report.
  struct Results {
    Discovery discovery;
    AgeTable ages{};
    std::size_t old_bytes = 0;  // copied into old regions
    std::size_t cards = 0;
    std::vector<Stranded> stranded;
    std::vector<Candidates::Pointer> into_candidates;
  };

  Copier(Evacuation& evacuation, unsigned worker);

  // These two leave some work on the stack.
  void visit(Ref& slot) override;
  void scan_cards(std::span<const SlotRange> ranges);

  void drain();

  Fate fate_of(Ref& slot) override;
  void revive(Ref& slot) override;

  Results& results() { return results_; }

 private:
  struct Header;

  void visit(Arena&) override {}

  // These take the top of the stack, so that `drain` can keep it in a register.
  Ref evacuate(Ref ref, Task*& top);
  Ref copy(Object* object, Header header, Task*& top);
  void push_slots(Object* object, Object* original, const Shape& shape, Task*& top);

  bool has_survivor_room(std::size_t size);
  std::byte* allocate_slowly(Space& space, Role role, std::size_t size);
  void undo_allocation(Destination& destination, std::byte* memory, std::size_t size);
  bool try_replace_header(Object* object, Header& expected, Header replacement) const;
  void add_old_object(Ref ref);
  Ref strand(Object* object, Header header);
  void keep_in_place(Ref ref, Status status);
  void push_referent(Object* reference);
  void remember(Ref& slot);
  void remember_again(Ref& slot, const Shape& holder);

  Evacuation& evacuation_;
  Regions& regions_;
  const Status* const statuses_;
  Bitmap& starts_;
  Bitmap* const marks_;
  WorkStack& stack_;
  const unsigned worker_;
  const std::uint64_t pause_number_;
  const bool fills_holes_;
  unsigned tenuring_threshold_;
  std::size_t survivor_room_ = 0;
  std::vector<SlotRange> runs_;
  Results results_;
};

}  // namespace insula::vm
