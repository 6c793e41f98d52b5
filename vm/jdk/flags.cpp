#include "jdk/flags.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "heap/memory/regions.h"
#include "insula/vm.h"
#include "model/address_space.h"
#include "support/cgroup.h"
#include "support/check.h"

namespace insula::vm {
namespace {

// Thrown with what is wrong; the caller adds the flag.
using BadFlag = std::invalid_argument;

std::size_t parse_size(std::string_view text) {
  std::size_t count = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), count);
  const std::string_view unit{end, text.end()};
  const std::size_t power =
      unit.empty() ? 0 : std::string_view{"kmgt"}.find(static_cast<char>(std::tolower(unit[0]))) + 1;
  if (problem != std::errc{} || unit.size() > 1 || (power == 0) != unit.empty() || count > SIZE_MAX >> 10 * power) {
    throw BadFlag{"expected a size such as 512m or 2g"};
  }
  return count << 10 * power;
}

unsigned parse_number(std::string_view text, unsigned least, unsigned most = INT32_MAX) {
  unsigned number = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
  if (problem != std::errc{} || end != text.end() || number < least || number > most) {
    throw BadFlag{fmt::format("expected a number from {} to {}", least, most)};
  }
  return number;
}

double parse_percentage(std::string_view text) {
  double percent = 0;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), percent);
  if (problem == std::errc{} && end == text.end() && percent > 0 && percent <= 100) return percent / 100;
  throw BadFlag{"expected a percentage such as 75 or 62.5"};
}

void add_property(Options& options, std::string_view name, std::string_view value) {
  options.properties.emplace_back(name, value);
}

// The module system reads a repeatable flag as the properties name.0, name.1 and so on.
void add_numbered_property(Options& options, std::string_view name, std::string_view value) {
  const auto count =
      std::ranges::count_if(options.properties, [&](const auto& property) { return property.first.starts_with(name); });
  add_property(options, fmt::format("{}.{}", name, count), value);
}

// "" is every class but the JDK's, ":p..." a package and those under it, ":p.A" a class.
template <bool enabled>
void set_assertions(Options& options, std::string_view scope) {
  if (scope.empty()) {
    options.user_assertions = enabled;
    return;
  }
  if (!scope.starts_with(':')) throw BadFlag{"expected :package... or :class"};
  const bool is_package = scope.ends_with("...");
  options.assertion_rules.push_back(
      {std::string{scope.substr(1, scope.size() - (is_package ? 4 : 1))}, is_package, enabled});
}

void set_stack_size(Options& options, std::string_view size) {
  options.stack_size = parse_size(size);
  if (options.stack_size < 192 * KiB || options.stack_size > GiB) throw BadFlag{"a stack takes from 192k to 1g"};
}

void set_collect_every(Options& options, std::string_view period) {
  if (!debug_build) throw BadFlag{"needs a debug build"};
  options.collect_every = parse_number(period, 1);
}

void set_code_cache_size(Options& options, std::string_view size) {
  const std::size_t bytes = options.compiler.code_cache_size = parse_size(size);
  if (bytes < MiB || bytes > address_space::heap - address_space::code)
    throw BadFlag{"the cache takes from 1m to 256m"};
}

void stress_compilers(Options& options, std::string_view /*value*/) {
  options.compiler.baseline_threshold = 2;
  options.compiler.optimize_threshold = 100;
  options.compiler.deoptimize_at_random = true;
}

constexpr std::pair<std::string_view, CollectorKind> collector_flags[] = {
    {"-XX:+UseSerialGC", CollectorKind::serial},
    {"-XX:+UseParallelGC", CollectorKind::parallel},
    {"-XX:+UseConcMarkSweepGC", CollectorKind::cms},
    {"-XX:+UseG1GC", CollectorKind::g1},
};

CollectorKind chosen_collector(const std::vector<std::string>& flags) {
  const std::pair<std::string_view, CollectorKind>* chosen = nullptr;
  for (const auto& choice : collector_flags) {
    if (std::ranges::count(flags, choice.first) == 0) continue;
    if (chosen != nullptr) {
      throw std::runtime_error{fmt::format("{} contradicts {}: choose one collector", choice.first, chosen->first)};
    }
    chosen = &choice;
  }
  return chosen != nullptr ? chosen->second : CollectorKind::g1;
}

// Beyond eight, workers mostly wait for memory.
unsigned default_gc_workers(unsigned processors) {
  return processors <= 8 ? processors : std::min(8 + (processors - 8) / 2, 32U);
}

void refuse_agent(Options& /*options*/, std::string_view /*value*/) {
  throw BadFlag{"agents, JVMTI and JFR are not offered"};
}
void refuse(Options& /*options*/, std::string_view /*value*/) { throw BadFlag{"Insula does not offer this"}; }
// For what is so already, or tunes a part of HotSpot that has no counterpart here.
void accept(Options& /*options*/, std::string_view /*value*/) {}

// A final '*' in the spelling stands for the value.
struct Flag {
  std::string_view spelling;
  void (*apply)(Options& options, std::string_view value);
};

using Value = std::string_view;

constexpr Flag known_flags[] = {
    {"-D*",
     [](Options& o, Value v) {
       add_property(o, v.substr(0, v.find('=')), v.find('=') == Value::npos ? "" : v.substr(v.find('=') + 1));
     }},
    {"-Xms*", [](Options& o, Value v) { o.heap.initial_size = parse_size(v); }},
    {"-Xmx*", [](Options& o, Value v) { o.heap.maximum_size = parse_size(v); }},
    {"-Xmn*", [](Options& o, Value v) { o.heap.young_size = parse_size(v); }},
    {"-XX:InitialHeapSize=*", [](Options& o, Value v) { o.heap.initial_size = parse_size(v); }},
    {"-XX:MaxHeapSize=*", [](Options& o, Value v) { o.heap.maximum_size = parse_size(v); }},
    {"-XX:InitialRAMPercentage=*", [](Options& o, Value v) { o.initial_heap_share = parse_percentage(v); }},
    {"-XX:MaxRAMPercentage=*", [](Options& o, Value v) { o.maximum_heap_share = parse_percentage(v); }},
    {"-XX:ActiveProcessorCount=*", [](Options& o, Value v) { o.processors = parse_number(v, 1, CPU_SETSIZE); }},
    {"-Xss*", set_stack_size},
    {"-XX:NewRatio=*", [](Options& o, Value v) { o.heap.new_ratio = parse_number(v, 1); }},
    {"-XX:SurvivorRatio=*", [](Options& o, Value v) { o.heap.survivor_ratio = parse_number(v, 1); }},
    {"-XX:MaxTenuringThreshold=*",
     [](Options& o, Value v) { o.heap.max_tenuring_threshold = parse_number(v, 0, Mark::max_age); }},
    {"-XX:MaxMetaspaceSize=*", [](Options& o, Value v) { o.max_metaspace = parse_size(v); }},
    {"-XX:MetaspaceSize=*", [](Options& o, Value v) { o.metaspace_trigger = parse_size(v); }},
    {"-XX:MaxDirectMemorySize=*",
     [](Options& o, Value v) { add_property(o, "sun.nio.MaxDirectMemorySize", std::to_string(parse_size(v))); }},
    {"-XX:+DisableExplicitGC", [](Options& o, Value) { o.explicit_gc = false; }},
    {"-XX:CollectEvery=*", set_collect_every},
    {"-XX:+ExplicitGCInvokesConcurrent", [](Options& o, Value) { o.explicit_gc_only_marks = true; }},
    {"-XX:MaxGCPauseMillis=*", [](Options& o, Value v) { o.heap.pause_goal.emplace(parse_number(v, 1)); }},
    {"-XX:InitiatingHeapOccupancyPercent=*",
     [](Options& o, Value v) { o.heap.initiating_occupancy = parse_number(v, 0, 100); }},
    {"-XX:GCTimeRatio=*", [](Options& o, Value v) { o.heap.time_ratio = parse_number(v, 1); }},
    {"-XX:ParallelGCThreads=*", [](Options& o, Value v) { o.heap.workers = parse_number(v, 1, 256); }},
    {"-XX:+VerifyHeap", [](Options& o, Value) { o.heap.verifies = true; }},

    {"-Xint", [](Options& o, Value) { o.top_tier = 0; }},
    {"-XX:TieredStopAtLevel=*", [](Options& o, Value v) { o.top_tier = parse_number(v, 0, 4); }},
    {"-XX:+DoEscapeAnalysis", [](Options& o, Value) { o.escape_analysis = true; }},
    {"-XX:-DoEscapeAnalysis", [](Options& o, Value) { o.escape_analysis = false; }},
    {"-XX:BaselineThreshold=*", [](Options& o, Value v) { o.compiler.baseline_threshold = parse_number(v, 1); }},
    {"-XX:CompileThreshold=*",
     [](Options& o, Value v) { o.compiler.optimize_threshold = parse_number(v, 1, 100'000'000); }},
    {"-XX:ReservedCodeCacheSize=*", set_code_cache_size},
    {"-Xbatch", [](Options& o, Value) { o.compiler.batch = true; }},
    {"-XX:+DeoptimizeALot", [](Options& o, Value) { o.compiler.deoptimize_at_random = true; }},
    {"-XX:+StressCompilers", stress_compilers},
    {"-XX:CompileOnly=*", [](Options& o, Value v) { o.compiler.optimize_only = v; }},
    {"-XX:+PrintCompilation", [](Options& o, Value) { o.compiler.print_compilation = true; }},
    {"-XX:PrintOptimized=*", [](Options& o, Value v) { o.compiler.print_optimized = v; }},
    {"-XX:+PerfMap", [](Options& o, Value) { o.compiler.perf_map = true; }},

    {"-verbose:gc", [](Options& o, Value) { o.heap.verbose = true; }},
    {"-Xlog:gc", [](Options& o, Value) { o.heap.verbose = true; }},
    {"-verbose:class", [](Options& o, Value) { o.verbose_class = true; }},
    {"-verbose", [](Options& o, Value) { o.verbose_class = true; }},
    {"-XX:+HeapDumpOnOutOfMemoryError", [](Options& o, Value) { o.dumps_heap_when_full = true; }},
    {"-XX:HeapDumpPath=*", [](Options& o, Value v) { o.heap_dump_path = v; }},
    {"-Xrs", [](Options& o, Value) { o.handle_signals = false; }},

    {"-ea*", set_assertions<true>},
    {"-enableassertions*", set_assertions<true>},
    {"-da*", set_assertions<false>},
    {"-disableassertions*", set_assertions<false>},
    {"-esa", [](Options& o, Value) { o.system_assertions = true; }},
    {"-enablesystemassertions", [](Options& o, Value) { o.system_assertions = true; }},
    {"-dsa", [](Options& o, Value) { o.system_assertions = false; }},
    {"-disablesystemassertions", [](Options& o, Value) { o.system_assertions = false; }},

    {"--add-opens=*", [](Options& o, Value v) { add_numbered_property(o, "jdk.module.addopens", v); }},
    {"--add-exports=*", [](Options& o, Value v) { add_numbered_property(o, "jdk.module.addexports", v); }},
    {"--add-reads=*", [](Options& o, Value v) { add_numbered_property(o, "jdk.module.addreads", v); }},
    {"--add-modules=*", [](Options& o, Value v) { add_numbered_property(o, "jdk.module.addmods", v); }},
    {"--limit-modules=*", [](Options& o, Value v) { add_property(o, "jdk.module.limitmods", v); }},
    {"--module-path=*", [](Options& o, Value v) { add_property(o, "jdk.module.path", v); }},
    {"--upgrade-module-path=*", [](Options& o, Value v) { add_property(o, "jdk.module.upgrade.path", v); }},

    {"-javaagent:*", refuse_agent},
    {"-agentlib:*", refuse_agent},
    {"-agentpath:*", refuse_agent},
    {"-XX:StartFlightRecording*", refuse_agent},
    {"--patch-module=*", refuse},
    {"-Xbootclasspath*", refuse},
    {"--enable-preview", refuse},
    {"-Xverify:none", refuse},
    {"--enable-native-access=*", refuse},

    {"-Xmixed", accept},
    {"-Xshare:off", accept},
    {"-Xshare:auto", accept},
    {"-XX:+TieredCompilation", accept},
    {"-XX:+UseContainerSupport", accept},
    {"-XX:+UseCompressedOops", accept},
    {"--illegal-access=*", accept},
    {"-XX:-UsePerfData", accept},
    {"-XX:-OmitStackTraceInFastThrow", accept},
    {"-XX:+ShowCodeDetailsInExceptionMessages", accept},
    {"-XX:+IgnoreUnrecognizedVMOptions", accept},
};

bool apply_flag(Options& options, std::string_view given) {
  if (std::ranges::any_of(collector_flags, [&](const auto& choice) { return choice.first == given; })) return true;
  for (const Flag& flag : known_flags) {
    const std::string_view stem = flag.spelling.substr(0, flag.spelling.find('*'));
    if (stem == flag.spelling ? given != stem : !given.starts_with(stem)) continue;
    flag.apply(options, given.substr(stem.size()));
    return true;
  }
  return false;
}

void settle_heap_sizes(Options& options) {
  const std::size_t installed = sysconf(_SC_PHYS_PAGES) * page_size;
  const std::size_t allowed = cgroup_memory_limit().value_or(SIZE_MAX);
  const auto bytes_in = [&](double share) {
    const auto bytes = static_cast<std::size_t>(static_cast<double>(std::min(installed, allowed)) * share);
    return std::min(align_up(bytes, MiB), Regions::largest_heap);
  };
  HeapOptions& heap = options.heap;
  if (heap.maximum_size == 0) {
    // A quarter of the machine's memory, as on HotSpot, within what 32-bit references reach with room to spare. A
    // control group's limit is for this process alone, so there only what lies outside the heap needs room.
    const std::size_t by_default = std::min({installed / 4, allowed / 2, 8 * GiB});
    heap.maximum_size =
        std::max(options.maximum_heap_share ? bytes_in(*options.maximum_heap_share) : by_default, heap.initial_size);
  }
  if (heap.initial_size == 0 && options.initial_heap_share)
    heap.initial_size = std::min(bytes_in(*options.initial_heap_share), heap.maximum_size);
}

bool is_from_launcher(std::string_view flag) {
  return flag.starts_with("-Djava.class.path=") || flag.starts_with("-Dsun.java.");
}

}  // namespace

bool wants_jmx_agent(const Options& options) {
  return std::ranges::any_of(options.properties,
                             [](const auto& property) { return property.first.starts_with("com.sun.management."); });
}

Options parse_flags(std::vector<std::string> flags, bool ignore_unknown) {
  ignore_unknown |= std::ranges::count(flags, "-XX:+IgnoreUnrecognizedVMOptions") > 0;
  Options options;
  options.heap.collector = chosen_collector(flags);
  options.processors = usable_processors();
  options.heap.workers = 0;
  for (const std::string& flag : flags) {
    try {
      if (!apply_flag(options, flag) && !(ignore_unknown && flag.starts_with("-X"))) throw BadFlag{"no such VM flag"};
    } catch (const BadFlag& problem) {
      throw std::runtime_error{fmt::format("{}: {}", flag, problem.what())};
    }
  }
  if (options.heap.workers == 0) options.heap.workers = default_gc_workers(options.processors);
  settle_heap_sizes(options);
  if (wants_jmx_agent(options)) add_numbered_property(options, "jdk.module.addmods", "jdk.management.agent");
  std::erase_if(flags, is_from_launcher);
  options.arguments = std::move(flags);
  return options;
}

}  // namespace insula::vm
