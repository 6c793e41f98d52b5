#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "heap/collectors/marking_requests.h"
#include "heap/heap.h"
#include "heap/memory/regions.h"
#include "heap/memory/spaces.h"
#include "heap/phases/references.h"
#include "heap/phases/workers.h"
#include "heap/sizing/pause_model.h"
#include "heap/sizing/sizing.h"
#include "support/futex.h"

namespace insula::vm {

// What every collector works on.
struct HeapParts : Immovable {
  HeapParts(const HeapOptions& options, Metaspace& metaspace) : options(options), metaspace(metaspace) {}

  // The runtime's roots, and the heap's own.
  void visit_strong_roots(Roots& roots, RootVisitor& visitor, Scope scope) {
    roots.visit_strong(visitor, scope);
    visitor.visit(references.pending());
  }

  const HeapOptions options;
  Metaspace& metaspace;
  Sizing sizing{options};
  PauseModel pause_model{options};
  Regions regions{options.initial_size, options.maximum_size};
  Workers workers{options.collector == CollectorKind::serial ? 1 : options.workers, options.maximum_size};
  Spaces spaces{regions, options.maximum_size, workers.count()};
  References references{regions};
  MarkingRequests requests;
  Occupancy kept;  // by the last pause, without eden
  std::atomic<std::uint64_t> pauses{};
};

enum class Pause : std::uint8_t {
  young,
  mixed,         // young, and some old regions too
  initial_mark,  // young, and begins a concurrent marking
  remark,        // ends that marking; the only one that leaves eden as it is
  full,
};

// One pause: why it is made, and what it has done so far.
struct Cycle {
  struct Phase {
    std::string_view name;
    std::chrono::nanoseconds time;
  };

  HeapParts& heap;
  Roots& roots;
  MarkingOrder order;      // a young collection has only the cause
  bool is_needed = false;  // the heap has run into a limit, rather than somebody asking
  Clock::time_point start = Clock::now();
  Pause pause = Pause::young;
  std::vector<Phase> phases;
  CopyingWork copying;
  std::chrono::nanoseconds help{};  // given to concurrent work that is behind
  bool has_stranded = false;        // some object, for want of room to copy it

  // Returns the time that `work` took.
  template <class Work>
  std::chrono::nanoseconds phase(std::string_view name, const Work& work) {
    const Clock::time_point since = Clock::now();
    work();
    return phases.emplace_back(Phase{name, Clock::now() - since}).time;
  }

  void visit_strong_roots(RootVisitor& visitor, Scope scope) { heap.visit_strong_roots(roots, visitor, scope); }
};

}  // namespace insula::vm
