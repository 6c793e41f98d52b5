#pragma once

#include <deque>
#include <unordered_map>

#include "model/class.h"
#include "support/function_ref.h"

namespace insula::vm {

// A breadth-first search along strong references, which remembers how it got to each object. For a stopped world.
class HeapSearch {
 public:
  enum class Verdict : std::uint8_t { enter, pass_by, found };

  // Bounds the pause to some tenths of a second.
  static constexpr std::size_t max_objects = 2'000'000;

  void add_root(Ref root);

  // Searches on from the roots added since the last run. Returns the first object that `judge` finds, or null.
  Object* run(FunctionRef<Verdict(Object*)> judge);

  // From a root to an object that the search has met.
  std::vector<Object*> path_to(Object* object) const;

 private:
  void reach(Ref from, Ref object);

  std::unordered_map<Ref, Ref> reached_from_;
  std::deque<Ref> queue_;
};

}  // namespace insula::vm
