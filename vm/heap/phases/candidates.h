// The old regions that mixed collections are going to empty, and for each the cards that point into it.
//
// There are no remembered sets at other times. A concurrent pass over the old objects finds the pointers that exist,
// and the pauses report those that the program has stored since, or that they have moved themselves.
#pragma once

#include <vector>

#include "heap/scanning.h"

namespace insula::vm {

// The emptiest of `regions`, as many as must go for no more than `tolerated_waste` to remain. Emptiest first.
std::vector<Region*> choose_candidates(std::vector<Region*> regions, std::size_t tolerated_waste);

class Candidates : Immovable {
 public:
  struct Pointer {
    const Ref* slot;
    Ref target;
  };

  // How much one pause takes: about `work`, but in any case a region, and as many as free `least_gain` bytes.
  struct Portion {
    std::size_t work;
    std::size_t least_gain;
  };

  struct Taken {
    std::vector<Region*> regions;
    std::size_t work = 0;
  };

  Candidates(Regions& regions, const std::vector<Region*>& chosen);
  ~Candidates();

  bool knows_all_pointers() const { return unsearched_.empty(); }
  // A short step of the concurrent pass.
  void find_pointers();
  void remember(Pointer pointer);

  bool empty() const { return next_ == entries_.size(); }
  std::size_t total_work() const;
  // Dirties the cards that point into the regions that it returns.
  Taken take(Portion portion);

 private:
  struct Entry {
    Region* region;  // null if it has been given up
    std::vector<std::uint32_t> cards;
  };

  void give_up(Entry& entry);

  Regions& regions_;
  std::vector<Entry> entries_;
  std::size_t next_ = 0;
  std::vector<SlotRange> unsearched_;
};

}  // namespace insula::vm
