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

struct Options {
  HeapOptions heap;
  std::size_t stack_size = 1 * MiB;
  std::optional<std::size_t> max_metaspace;
  std::size_t metaspace_trigger = 64 * MiB;  // the first size at which growth asks for class unloading
  bool explicit_gc = true;                   // whether System.gc() collects
  unsigned collect_every = 0;                // debug builds: collect at every Nth safepoint
  bool verbose_class = false;
  bool handle_signals = true;  // false when the host keeps TERM, INT, HUP and QUIT

  unsigned top_tier = 4;  // as in -XX:TieredStopAtLevel: 0 only interprets
  bool escape_analysis = true;

  bool user_assertions = false;
  bool system_assertions = false;
  std::vector<AssertionRule> assertion_rules;

  std::vector<std::pair<std::string, std::string>> properties;  // a later one wins
  std::vector<std::string> arguments;                           // all flags, as given
};

}  // namespace insula::vm
