#include "jit/compile_queue.h"

#include <pthread.h>

#include <algorithm>

#include "jit/optimizer.h"
#include "runtime/vm.h"

namespace insula::vm::jit {
namespace {

// The optimizer recurses over inlined methods and dominator trees.
constexpr std::size_t compile_thread_stack = 16 * MiB;
constexpr std::size_t stack_for_batch_compilation = 512 * KiB;
constexpr std::uint16_t deoptimizations_before_caution = 50;
constexpr std::chrono::microseconds random_deoptimization_period{1000};

std::uint64_t work_counted(const MethodProfile& profile) {
  return std::uint64_t{profile.calls.total()} + profile.loops.total();
}

bool is_named(const Method& method, std::string_view part) {
  return part.empty() || short_name(method).find(part) != std::string::npos;
}

}  // namespace

void CompileQueue::add(Thread& self, MethodProfile& profile, std::optional<Bci> loop) {
  if (profile.is_queued.exchange(true)) return;
  const CompilerOptions& options = vm_.options.compiler;
  if (!is_named(profile.method, options.optimize_only)) return;  // and is never asked for again
  const auto stack_left = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - self.overflow_limit;
  if (options.batch && static_cast<std::intptr_t>(stack_left) >= std::intptr_t{stack_for_batch_compilation}) {
    compile(self, profile, loop);
    if (options.deoptimize_at_random || store_.needs_tidying()) wake();
    return;
  }
  {
    const std::lock_guard lock{mutex_};
    requests_.push_back({&profile, loop, Clock::now(), work_counted(profile)});
    length_ = requests_.size();
  }
  wake();
}

void CompileQueue::wake_if_untidy() {
  if (store_.needs_tidying()) wake();
}

// If no thread is to be had, the next request tries again.
void CompileQueue::wake() {
  const std::lock_guard lock{mutex_};
  if (thread_ != nullptr) return thread_->wake();
  thread_ = vm_.threads.add_internal(vm_);
  if (thread_ == nullptr) return;

  const auto run = [](void* queue) -> void* {
    pthread_setname_np(pthread_self(), "insula-compile");
    static_cast<CompileQueue*>(queue)->serve();
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, compile_thread_stack);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t started{};
  if (pthread_create(&started, &attributes, run, this) != 0) vm_.threads.remove(*std::exchange(thread_, nullptr));
  pthread_attr_destroy(&attributes);
}

void CompileQueue::serve() {
  Thread& self = *thread_;
  Threads::adopt(self);
  const RunningRegion running{self};
  const bool is_stressing = vm_.options.compiler.deoptimize_at_random;
  Deadline next_stress = is_stressing ? Clock::now() : never;
  for (std::uint64_t round = 0;; ++round) {
    self.wait_until(next_stress, [&] { return length_ > 0 || store_.needs_tidying(); });
    self.yield_to_pause();
    if (Clock::now() >= next_stress) {
      store_.invalidate_at_random(self, round);
      next_stress = Clock::now() + random_deoptimization_period;
    }
    if (store_.needs_tidying()) store_.tidy(self);
    if (const std::optional<Request> request = take_hottest()) compile(self, *request->profile, request->loop);
  }
}

// The one that has counted fastest while it waited.
std::optional<CompileQueue::Request> CompileQueue::take_hottest() {
  const std::lock_guard lock{mutex_};
  if (requests_.empty()) return std::nullopt;
  const auto rate = [now = Clock::now()](const Request& request) {
    const std::chrono::duration<double, std::milli> waited = now - request.since;
    const auto work = static_cast<std::int64_t>(work_counted(*request.profile) - request.count_then);
    return static_cast<double>(work + 1) / (waited.count() + 1);
  };
  const auto hottest = std::ranges::max_element(requests_, {}, rate);
  const Request request = *hottest;
  requests_.erase(hottest);
  length_ = requests_.size();
  return request;
}

void CompileQueue::compile(Thread& self, MethodProfile& profile, std::optional<Bci> loop) {
  const CompileLog::Timer timer{log_};
  const HandleScope scope{self};
  Method& method = profile.method;
  self.handle(keep_alive(method.holder->mirror));  // the queue holds it weakly
  const CompilerOptions& options = vm_.options.compiler;
  const bool prints = !options.print_optimized.empty() && is_named(method, options.print_optimized);
  const std::variant<Compilation, Bailout> outcome =
      optimize(self, {method, loop, stubs_, profile.deoptimizations < deoptimizations_before_caution, prints});

  if (const auto* bailout = std::get_if<Bailout>(&outcome)) {
    log_.fell_back(Tier::optimized, method, bailout->reason);
    if (loop) profile.note(*loop, Incident::loop_refused);
    profile.is_refused |= !loop;
  } else if (store_.install(profile, loop, std::get<Compilation>(outcome)) == CodeStore::Installed::no_room) {
    log_.fell_back(Tier::optimized, method, "the code cache is full");
    profile.calls.restart(0);
    profile.loops.restart(0);
  }
  profile.is_queued = false;
}

void CompileQueue::forget_dead_arenas() {
  std::erase_if(requests_, [](const Request& request) { return !request.profile->method.holder->arena->is_marked(); });
  length_ = requests_.size();
}

}  // namespace insula::vm::jit
