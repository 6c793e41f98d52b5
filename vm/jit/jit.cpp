#include "jit/jit.h"

namespace insula::vm::jit {
namespace {

// How long a method that got no code waits before it asks again; the cache may have room by then.
constexpr std::int32_t heat_before_retry = 20'000;

}  // namespace

Jit::Jit(Vm& vm)
    : log_(vm.options.compiler),
      cache_(vm.options.compiler.code_cache_size),
      stubs_(generate_stubs(cache_, stub_code_, vm.monitors)),
      store_(vm, cache_, stubs_, log_),
      queue_(vm, store_, stubs_, log_),
      policy_(vm.options, store_, queue_, log_) {
  hot_threshold = static_cast<std::int32_t>(vm.options.compiler.baseline_threshold);
  invoker_entry = stubs_.first_call;
  log_.generated(stub_code_, "stubs");
}

void Jit::cool(Method& method, bool is_compiled) {
  method.heat = is_compiled ? 0 : -heat_before_retry;
  queue_.wake_if_untidy();
}

void Jit::on_hot_method(Thread& /*self*/, Method& method) noexcept {
  if (policy_.deserves_baseline(method)) cool(method, store_.activate(store_.profile_of(method)));
}

std::optional<Slot> Jit::on_hot_loop(Thread& self, InterpretedFrame& frame) noexcept {
  Method& method = *frame.method;
  if (!policy_.deserves_baseline(method)) return std::nullopt;
  MethodProfile& profile = store_.profile_of(method);
  const bool is_compiled = store_.activate(profile) && store_.ensure_baseline(profile);
  cool(method, is_compiled);
  if (!is_compiled) return std::nullopt;

  // The baseline frame takes this one's place, and its lock.
  const BaselineLayout& layout = *profile.baseline.layout;
  const LoopEntry entry{frame.locals,
                        profile.baseline.at(layout.entry_at(frame.bci())),
                        layout.frame_size,
                        static_cast<std::uint64_t>(frame.sp - frame.locals),
                        locals_offset(method.code()),
                        Slot::of(std::exchange(frame.locked, Ref::null))};
  const ScopedValue replaced{self.top_frame, frame.caller};
  return stubs_.enter(self, method, reinterpret_cast<const Slot*>(&entry), sizeof entry / sizeof(Slot),
                      stubs_.enter_baseline_loop);
}

void Jit::forget_dead_arenas() {
  queue_.forget_dead_arenas();
  store_.forget_dead_arenas();
}

}  // namespace insula::vm::jit
