#include "jit/policy.h"

namespace insula::vm::jit {
namespace {

// Loop iterations that weigh as much as one call, for the method and for replacing a frame of it.
constexpr std::uint32_t iterations_per_call = 4;
constexpr std::uint32_t iterations_per_call_to_replace = 8;
// A method that has returned this seldom has no profile of what follows its loops.
constexpr std::uint32_t min_calls = 4;
// A method that was optimized for another app or version is known to be hot, and which guesses fail is known too. It
// gets there so many times sooner.
constexpr std::uint32_t head_start_of_known = 4;

// Each further so many waiting methods ask for the threshold once more.
constexpr std::size_t queue_length_per_threshold = 32;
// A method that has trapped so often does no better for another try.
constexpr std::uint16_t max_deoptimizations = 200;

}  // namespace

Policy::Policy(const Options& options, CodeStore& store, CompileQueue& queue, CompileLog& log)
    : optimizes_(options.top_tier >= 4),
      threshold_(options.compiler.optimize_threshold),
      // Odd, so that it does not keep step with nested loops.
      report_period_(optimizes_ ? static_cast<std::int32_t>(std::min(threshold_ / 8, 500U) | 1) : 1'000'000),
      store_(store),
      queue_(queue),
      log_(log) {}

bool Policy::deserves_baseline(Method& method) {
  if (method.info->baseline_code.exists()) return true;
  const unsigned halvings = fading_.take_halvings(method);
  method.heat >>= halvings;
  return halvings == 0;
}

void Policy::fade(MethodProfile& profile) {
  const unsigned halvings = fading_.take_halvings(profile.method);
  if (halvings == 0) return;
  for (Countdown* count : {&profile.calls, &profile.loops}) count->restart(count->recent() >> halvings);
}

bool Policy::may_optimize(const MethodProfile& profile) const {
  return optimizes_ && !profile.is_queued && profile.deoptimizations < max_deoptimizations;
}

std::uint64_t Policy::threshold() const {
  return std::uint64_t{threshold_} * (1 + queue_.length() / queue_length_per_threshold);
}

bool Policy::is_hot(const MethodProfile& profile) const {
  if (!may_optimize(profile) || profile.is_refused || profile.optimized != nullptr) return false;
  const std::uint32_t calls = profile.calls.recent();
  const bool is_known = profile.deoptimizations == 0 && profile.baseline.was_optimized;
  return calls >= min_calls &&
         calls + profile.loops.recent() / iterations_per_call >= threshold() / (is_known ? head_start_of_known : 1);
}

void Policy::on_calls_counted(Thread& self, MethodProfile& profile) {
  profile.calls.grant(report_period_);
  fade(profile);
  if (is_hot(profile)) queue_.add(self, profile, std::nullopt);
}

const void* Policy::on_loops_counted(Thread& self, MethodProfile& profile, std::optional<Bci> loop) {
  profile.loops.grant(2 * report_period_);
  fade(profile);
  if (is_hot(profile)) {
    queue_.add(self, profile, std::nullopt);
  } else if (loop && may_optimize(profile) && profile.code_for_loop(*loop) == nullptr &&
             profile.loops.recent() / iterations_per_call_to_replace >= threshold() &&
             !profile.has_seen(*loop, Incident::loop_refused)) {
    profile.loops.restart(0);
    queue_.add(self, profile, loop);
  }
  const OptimizedCode* code = loop ? profile.code_for_loop(*loop) : nullptr;
  return code != nullptr ? code->begin : nullptr;
}

void Policy::on_deoptimization(Thread& self, OptimizedCode& code, Trap trap, const FrameState& state) {
  if (self.has_exception()) {
    for (const InlinedScope& scope : state.scopes) store_.profile_of(*scope.method).note(scope.bci, Incident::thrown);
  }
  if (trap == Trap::none || trap == Trap::vm_error) return;  // new code would be no different
  const InlinedScope& innermost = state.scopes.back();
  store_.profile_of(*innermost.method).note(innermost.bci, trap);
  if (!store_.retire(code)) return;

  // The method is known to be hot, so it needs only to count what has changed; but longer, if it keeps changing.
  MethodProfile& profile = code.profile;
  log_.trapped(profile.method, trap, innermost);
  const std::uint32_t credit = threshold_ - threshold_ / 8 * std::min(++profile.deoptimizations + 1, 8);
  fade(profile);  // now, so that the credit is spared
  profile.calls.restart(credit);
  profile.loops.restart(code.loop ? credit * iterations_per_call_to_replace : 0);
  queue_.wake_if_untidy();
}

}  // namespace insula::vm::jit
