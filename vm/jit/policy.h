// Decides when a method has counted enough for the next tier, and what follows a deoptimization.
#pragma once

#include "jit/code/code_store.h"
#include "jit/compile_queue.h"
#include "jit/fading.h"

namespace insula::vm::jit {

class Policy : Immovable {
 public:
  Policy(const Options& options, CodeStore& store, CompileQueue& queue, CompileLog& log);

  void on_tenant_retired() { fading_.on_tenant_retired(); }

  // Method::heat has reached the threshold. False if some of it has faded.
  bool deserves_baseline(Method& method);

  // Baseline code has used up a Countdown. Both may reach a safepoint.
  void on_calls_counted(Thread& self, MethodProfile& profile);
  // `loop` is the header, unless the frame cannot be replaced there. Gives the code to replace it with, if there is
  // any.
  const void* on_loops_counted(Thread& self, MethodProfile& profile, std::optional<Bci> loop);

  // A frame of `code` is about to be rebuilt. No safepoint.
  void on_deoptimization(Thread& self, OptimizedCode& code, Trap trap, const FrameState& state);

 private:
  void fade(MethodProfile& profile);
  bool may_optimize(const MethodProfile& profile) const;
  // What a count must reach now, as more is asked of a method while others are waiting.
  std::uint64_t threshold() const;
  bool is_hot(const MethodProfile& profile) const;

  const bool optimizes_;
  const std::uint32_t threshold_;
  const std::int32_t report_period_;
  Fading fading_;
  CodeStore& store_;
  CompileQueue& queue_;
  CompileLog& log_;
};

}  // namespace insula::vm::jit
