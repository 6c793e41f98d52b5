#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "heap/heap.h"
#include "support/units.h"

namespace insula::vm {

// One -ea or -da with a name.
struct AssertionRule {
  std::string name;  // dotted
  bool is_package;
  bool enabled;
};

struct CompilerOptions {
  // Interpreted calls and loop iterations before baseline code, which costs about as much to make as that many runs.
  unsigned baseline_threshold = 60;
  // Calls of baseline code before the optimizer, which needs a profile that has seen the usual paths.
  unsigned optimize_threshold = 4000;
  std::size_t code_cache_size = 240 * MiB;
  bool batch = false;  // the thread that asks for optimized code waits for it
  bool deoptimize_at_random = false;
  bool print_compilation = false;
  bool perf_map = false;
  std::string optimize_only;    // a part of the "p.A::name" of every method that may be optimized
  std::string print_optimized;  // the same, for methods whose graph and code are printed
};

struct Options {
  HeapOptions heap;
  // Of the memory that the process may use; they count where the heap's sizes are not given.
  std::optional<double> initial_heap_share;
  std::optional<double> maximum_heap_share;
  unsigned processors = 1;  // what Java is told, and sizes its pools by
  std::size_t stack_size = 1 * MiB;
  std::optional<std::size_t> max_metaspace;
  std::size_t metaspace_trigger = 64 * MiB;  // the first size at which growth asks for class unloading
  bool explicit_gc = true;                   // whether System.gc() collects
  bool explicit_gc_only_marks = false;       // and whether a concurrent marking will do for that
  unsigned collect_every = 0;                // debug builds: collect at every Nth safepoint
  bool verbose_class = false;
  bool handle_signals = true;  // false when the host keeps TERM, INT and HUP
  bool dumps_heap_when_full = false;
  std::string heap_dump_path = ".";  // a file or a folder

  unsigned top_tier = 4;  // as in -XX:TieredStopAtLevel: 0 only interprets
  bool escape_analysis = true;
  CompilerOptions compiler;

  bool user_assertions = false;
  bool system_assertions = false;
  std::vector<AssertionRule> assertion_rules;

  std::vector<std::pair<std::string, std::string>> properties;  // a later one wins
  std::vector<std::string> arguments;                           // the user's flags, as given
};

}  // namespace insula::vm
