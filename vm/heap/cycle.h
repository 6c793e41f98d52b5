#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "heap/heap.h"
#include "heap/references.h"
#include "heap/regions.h"
#include "heap/spaces.h"
#include "heap/work_stack.h"
#include "support/futex.h"

namespace insula::vm {

// One collection: the parts of the heap that its phases work on, and the time that each took.
struct Cycle {
  struct Phase {
    std::string_view name;
    std::chrono::nanoseconds time;
  };

  Regions& regions;
  Spaces& spaces;
  References& references;
  Metaspace& metaspace;
  WorkStack& stack;
  Roots& roots;
  CollectionRequest request;
  std::vector<Phase> phases;

  template <class Work>
  void phase(std::string_view name, const Work& work) {
    const Clock::time_point start = Clock::now();
    work();
    phases.push_back({name, Clock::now() - start});
  }

  // The runtime's roots, and the heap's own.
  void visit_strong_roots(RootVisitor& visitor) {
    roots.visit_strong(visitor, request.scope);
    visitor.visit(references.pending());
  }
};

}  // namespace insula::vm
