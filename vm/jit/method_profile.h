#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "jit/baseline/baseline_code.h"
#include "jit/profile.h"

namespace insula::vm::jit {

struct OptimizedCode;

// Baseline code counts `left` down, and reports when it goes below zero.
struct Countdown {
  std::int32_t left = 0;
  std::uint32_t granted = 0;
  std::int64_t origin = 0;

  std::uint32_t total() const { return granted - left; }
  // The count that the policy goes by.
  std::uint32_t recent() const { return std::max<std::int64_t>(total() - origin, 0); }
  void restart(std::uint32_t from) { origin = std::int64_t{total()} - from; }
  void grant(std::int32_t amount) {
    granted = std::min<std::uint32_t>(total(), INT32_MAX) + amount;
    left = amount;
  }
};

}  // namespace insula::vm::jit

namespace insula::vm {

// What the compilers keep for a method. It lives in the method's arena, followed by the sites of its baseline code;
// the code store destroys it.
struct MethodProfile : Immovable {
  MethodProfile(Method& method, BaselineCode& baseline) : method(method), baseline(baseline) {}

  template <class T>
  T& site(const jit::BaselineLayout::Site& place) const {
    return *reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(this) + place.offset);
  }

  bool has_seen(Bci bci, auto what) const {
    return (is_about_class(what) ? own_ : baseline.incidents).contains(bci, what);
  }
  void note(Bci bci, auto what) { (is_about_class(what) ? own_ : baseline.incidents).add(bci, what); }

  // The active code for on-stack replacement at `loop`, or null.
  jit::OptimizedCode* code_for_loop(Bci loop) const;
  // For a stopped world, once arenas are marked.
  void forget_dead_classes();

  jit::Countdown calls;
  jit::Countdown loops;
  Method& method;
  BaselineCode& baseline;

  // The code store's.
  std::atomic<jit::OptimizedCode*> optimized{};
  std::atomic<jit::OptimizedCode*> optimized_loops{};  // a list
  bool is_parked = false;                              // has code, but is interpreted to see whether it is still in use

  // The policy's.
  std::atomic<bool> is_queued{};
  bool is_refused = false;            // by the optimizer
  std::uint16_t deoptimizations = 0;  // traps, and code that was lost to a call site's new target

 private:
  // These tell how far this class has come, and nothing of another with the same bytecode.
  static bool is_about_class(jit::Trap trap) { return trap == jit::Trap::unresolved; }
  static bool is_about_class(jit::Incident incident) { return incident == jit::Incident::loop_refused; }

  jit::Incidents own_;
};

}  // namespace insula::vm
