// What the compilers have done: totals for the metrics, lines for -XX:+PrintCompilation, and the map that perf reads.
#pragma once

#include <cstdio>
#include <memory>

#include "jit/code/code_cache.h"
#include "runtime/options.h"
#include "support/futex.h"

namespace insula::vm::jit {

// "p.A::name"
std::string short_name(const Method& method);

class CompileLog : Immovable {
 public:
  // Counts its life as compilation time.
  class Timer : Immovable {
   public:
    explicit Timer(CompileLog& log) : log_(log) {}
    ~Timer() { log_.nanoseconds_ += std::chrono::nanoseconds{Clock::now() - start_}.count(); }

   private:
    CompileLog& log_;
    const Clock::time_point start_ = Clock::now();
  };

  explicit CompileLog(const CompilerOptions& options);

  void compiled(const MachineCode& code, const Method& method, std::optional<Bci> loop);
  void generated(const MachineCode& code, std::string_view name);
  void fell_back(Tier tier, const Method& method, std::string_view why);
  void discarded(const Method& method, std::string_view why);
  void trapped(const Method& method, Trap trap, const InlinedScope& where);

  std::chrono::nanoseconds time() const { return std::chrono::nanoseconds{nanoseconds_}; }
  CompilerTotals totals() const;

 private:
  void print(std::string_view event, const Method& method, std::string_view detail) const;

  const bool prints_;
  const Clock::time_point start_ = Clock::now();
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> perf_map_{nullptr, std::fclose};
  std::atomic<std::int64_t> nanoseconds_{};
  std::atomic<std::uint64_t> baseline_methods_{};
  std::atomic<std::uint64_t> optimized_methods_{};
  std::atomic<std::uint64_t> fallbacks_{};
  std::atomic<std::uint64_t> discards_{};
};

}  // namespace insula::vm::jit
