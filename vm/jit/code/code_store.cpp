#include "jit/code/code_store.h"

#include <algorithm>
#include <random>

#include "jit/code/hierarchy.h"
#include "runtime/vm.h"

namespace insula::vm::jit {
namespace {

// A pause that only walks the stacks is short, but no use for a few methods.
constexpr std::size_t retired_bytes_per_pause = 1 * MiB;
// In a crowded cache, code that is not entered for this long is cold.
constexpr std::chrono::seconds eviction_period{2};

// The class whose new subtypes may make it false.
const Class* subject_of(const Dependency& dependency) {
  return dependency.type == Dependency::Type::not_overridden ? dependency.method->holder : dependency.klass;
}

// Invalid code has a call written at each return address.
bool has_room_for_calls(const SafepointTable& safepoints) {
  const auto overlap = [](const SafepointTable::Entry& first, const SafepointTable::Entry& second) {
    return static_cast<std::size_t>(second.return_address) - static_cast<std::size_t>(first.return_address) < call_size;
  };
  return std::ranges::adjacent_find(safepoints.entries(), overlap) == safepoints.entries().end();
}

}  // namespace

CodeStore::CodeStore(Vm& vm, CodeCache& cache, const Stubs& stubs, CompileLog& log)
    : vm_(vm),
      cache_(cache),
      stubs_(stubs),
      log_(log),
      walker_(cache, stubs),
      quick_entries_(cache, stubs, vm.known, log) {}

// --- Baseline code and entries ---

MethodProfile& CodeStore::profile_of(Method& method) {
  if (MethodProfile* known = method.profile) return *known;
  BaselineCode& baseline = method.info->baseline_code.get([&] {
    const CompileLog::Timer timer{log_};
    std::optional<BaselineCompilation> compiled = compile_baseline(*method.holder->image, *method.info, stubs_);
    if (!compiled) {
      log_.fell_back(Tier::baseline, method, "it has subroutines or is too large");
      return std::make_unique<BaselineCode>(cache_, std::nullopt);
    }
    auto code = std::make_unique<BaselineCode>(cache_, std::move(compiled->layout));
    place_baseline(*code, *compiled, method);
    return code;
  });

  const Lock lock{mutex_};
  if (method.profile == nullptr) {
    void* memory =
        method.holder->arena->allocate(baseline.layout ? baseline.layout->profile_size : sizeof(MethodProfile));
    method.profile = profiles_.emplace_back(new (memory) MethodProfile{method, baseline});
  }
  return *method.profile;
}

void CodeStore::place_baseline(BaselineCode& code, const BaselineCompilation& compilation, const Method& method) {
  if (cache_.place(code, compilation.code, compilation.relocations)) {
    log_.compiled(code, method, std::nullopt);
  } else {
    log_.fell_back(Tier::baseline, method, "the code cache is full");
  }
}

bool CodeStore::ensure_baseline(MethodProfile& profile) {
  const Lock lock{mutex_};
  if (profile.baseline.layout && !profile.baseline.is_placed()) {
    const CompileLog::Timer timer{log_};
    const Method& method = profile.method;
    place_baseline(profile.baseline, *compile_baseline(*method.holder->image, *method.info, stubs_), method);
  }
  return profile.baseline.is_placed();
}

bool CodeStore::activate(MethodProfile& profile) {
  if (profile.optimized == nullptr) ensure_baseline(profile);
  const Lock lock{mutex_};
  profile.is_parked = false;
  return select_entry(profile);
}

bool CodeStore::select_entry(MethodProfile& profile) {
  Method& method = profile.method;
  const OptimizedCode* optimized = profile.optimized;
  const void* entry = quick_entries_.entry_for(method);
  if (entry == nullptr && !profile.is_parked) entry = optimized != nullptr ? optimized->begin : profile.baseline.begin;
  if (entry != nullptr) {
    method.entry = entry;
    method.invoker = stubs_.invoker;
  } else {
    method.heat = vm_.compiler->hot_threshold;
    method.invoker = vm_.interpreter;
    method.entry = stubs_.interpret;
  }
  return entry != nullptr;
}

void CodeStore::choose_first_entry(Method& method) {
  const void* quick = quick_entries_.entry_for(method);
  const void* first = stubs_.first_call;
  method.entry.compare_exchange_strong(first, quick != nullptr ? quick : stubs_.invoke);
}

// --- Optimized code ---

CodeStore::Installed CodeStore::install(MethodProfile& profile, std::optional<Bci> loop,
                                        const Compilation& compilation) {
  std::list<OptimizedCode> made;
  OptimizedCode& code = made.emplace_back(profile, loop, compilation);
  INSULA_CHECK(has_room_for_calls(code.safepoints));
  std::vector<std::uint8_t> bytes = compilation.code;
  bytes.resize(bytes.size() + call_size);

  // Whoever breaks a dependency takes the mutex afterwards, so either this sees the change or that finds the code.
  const Lock lock{mutex_};
  const auto broken =
      std::ranges::find_if(code.dependencies, [&](const Dependency& one) { return !code.holds(one, vm_); });
  if (broken != code.dependencies.end()) {
    if (broken->type == Dependency::Type::call_site_target) ++profile.deoptimizations;
    return Installed::out_of_date;
  }
  if (!cache_.place(code, bytes, compilation.relocations)) return Installed::no_room;
  code.embed_objects();
  optimized_.splice(optimized_.end(), made);
  for (const Dependency& dependency : code.dependencies) {
    std::vector<OptimizedCode*>& dependents = dependents_[subject_of(dependency)];
    if (dependents.empty() || dependents.back() != &code) dependents.push_back(&code);
  }
  log_.compiled(code, profile.method, loop);

  if (OptimizedCode* replaced = loop ? profile.code_for_loop(*loop) : profile.optimized.load()) withdraw(*replaced);
  if (loop) {
    code.next_for_loop = profile.optimized_loops.load();
    profile.optimized_loops = &code;
  } else {
    profile.optimized = &code;
    profile.baseline.was_optimized = true;
    select_entry(profile);
  }
  return Installed::yes;
}

bool CodeStore::retire(OptimizedCode& code) {
  const Lock lock{mutex_};
  return withdraw(code);
}

bool CodeStore::withdraw(OptimizedCode& code) {
  if (code.state != OptimizedCode::State::active) return false;
  code.state = OptimizedCode::State::retired;
  std::ranges::for_each(code.objects, keep_alive);
  retired_bytes_ += code.size;
  MethodProfile& profile = code.profile;
  if (code.loop) {
    std::atomic<OptimizedCode*>* link = &profile.optimized_loops;
    while (*link != &code) link = &link->load()->next_for_loop;
    *link = code.next_for_loop.load();
  } else {
    profile.optimized = nullptr;
    select_entry(profile);
  }
  return true;
}

// Every frame of the code stands at a safepoint, so none runs another of its instructions.
void CodeStore::invalidate(OptimizedCode& code, std::string_view why) {
  if (code.state == OptimizedCode::State::invalid) return;
  if (withdraw(code)) log_.discarded(code.profile.method, why);
  code.state = OptimizedCode::State::invalid;
  for (const SafepointTable::Entry& safepoint : code.safepoints.entries()) {
    write_call(code.at(safepoint.return_address), stubs_.deoptimize);
  }
}

std::vector<OptimizedCode*> CodeStore::broken_by(Class& klass) const {
  std::vector<OptimizedCode*> broken;
  for_each_supertype(klass, [&](const Class& super) {
    const auto found = dependents_.find(&super);
    if (found == dependents_.end()) return;
    for (OptimizedCode* code : found->second) {
      const auto fails = [&](const Dependency& one) { return subject_of(one) == &super && !code->holds(one, vm_); };
      if (code->state != OptimizedCode::State::invalid && std::ranges::any_of(code->dependencies, fails)) {
        broken.push_back(code);
      }
    }
  });
  return broken;
}

void CodeStore::on_class_defined(Thread& self, Class& klass) {
  add_to_hierarchy(klass);
  if (const Lock lock{mutex_}; broken_by(klass).empty()) return;
  const StopTheWorld stopped{self};
  for (OptimizedCode* code : broken_by(klass)) invalidate(*code, "a class was defined");
}

// The target changes while the world is stopped, so no thread sees both it and code that has the old one. Code that is
// installed meanwhile is found the second time.
void CodeStore::on_call_site_changed(Thread& self, Handle call_site, Handle target) {
  const auto relies_on_it = [&](const OptimizedCode* code) {
    return code->state != OptimizedCode::State::invalid &&
           std::ranges::any_of(code->dependencies, [&](const Dependency& one) {
             return one.type == Dependency::Type::call_site_target && code->objects[one.call_site] == call_site.ref();
           });
  };
  if (const Lock lock{mutex_}; std::ranges::none_of(dependents_[nullptr], relies_on_it)) {
    return call_site.set(vm_.known.call_site_target, target);
  }
  const StopTheWorld stopped{self};
  for (OptimizedCode* code : dependents_[nullptr]) {
    if (!relies_on_it(code)) continue;
    // Unlike the hierarchy, a target can change for ever. So this counts towards doing without guesses.
    if (code->state == OptimizedCode::State::active) ++code->profile.deoptimizations;
    invalidate(*code, "a call site has a new target");
  }
  call_site.set(vm_.known.call_site_target, target);
}

// Takes code that is running, so that frames are rebuilt at polls and calls of every kind.
void CodeStore::invalidate_at_random(Thread& self, std::uint64_t seed) {
  const StopTheWorld stopped{self};
  std::mt19937_64 random{seed};
  walker_.for_each_running_code(vm_, [&](MachineCode& code) {
    if (code.tier == Tier::optimized && random() % 4 == 0) invalidate(static_cast<OptimizedCode&>(code), "at random");
  });
}

// --- Freeing ---

bool CodeStore::needs_tidying() const {
  return retired_bytes_ >= retired_bytes_per_pause || (cache_.is_crowded() && Clock::now() >= next_eviction_.load());
}

void CodeStore::tidy(Thread& self) {
  const StopTheWorld stopped{self};
  const std::set<const MachineCode*> running = running_code();
  if (cache_.is_crowded() && Clock::now() >= next_eviction_.load()) evict_cold_code(running);
  free_unused(running);
}

std::set<const MachineCode*> CodeStore::running_code() const {
  std::set<const MachineCode*> running;
  walker_.for_each_running_code(vm_, [&](const MachineCode& code) { running.insert(&code); });
  return running;
}

// Code keeps no record of its use. Instead every method is parked: sent to the interpreter, where its first call brings
// its code back. One that is still parked the next time is cold.
void CodeStore::evict_cold_code(const std::set<const MachineCode*>& running) {
  next_eviction_ = Clock::now() + eviction_period;
  for (OptimizedCode& code : optimized_) {
    if (code.profile.is_parked && !running.contains(&code) && withdraw(code))
      log_.discarded(code.profile.method, "cold");
  }
  std::set<const MachineCode*> warm = running;
  for (MethodProfile* profile : profiles_) {
    if (!std::exchange(profile->is_parked, true) && profile->optimized == nullptr) warm.insert(&profile->baseline);
    if (profile->method.invoker == stubs_.invoker) select_entry(*profile);
  }
  for (MethodProfile* profile : profiles_) {
    if (!warm.contains(&profile->baseline)) cache_.remove(profile->baseline);
  }
}

void CodeStore::free_unused(const std::set<const MachineCode*>& running) {
  const auto is_unused = [&](const OptimizedCode* code) {
    return code->state != OptimizedCode::State::active && !running.contains(code);
  };
  for (auto& [subject, dependents] : dependents_) std::erase_if(dependents, is_unused);
  std::erase_if(dependents_, [](const auto& entry) { return entry.second.empty(); });
  optimized_.remove_if([&](OptimizedCode& code) {
    if (is_unused(&code)) cache_.remove(code);
    return !code.is_placed();
  });
  retired_bytes_ = 0;
}

void CodeStore::visit_weak(WeakVisitor visitor, Scope scope) {
  for (OptimizedCode& code : optimized_) {
    if (scope == Scope::young && !code.has_young_objects) continue;
    if (!code.update_objects(visitor)) invalidate(code, "an object that it names has died");
  }
}

// Code may have a constant that the heap no longer has, such as a method handle's former lambda form, and may have
// stored it since the marking began. Code that is withdrawn meanwhile reports its constants then.
void CodeStore::visit_objects_of_live_code(WeakVisitor visitor) {
  for (OptimizedCode& code : optimized_) {
    if (code.state == OptimizedCode::State::invalid || code.names_dead_arena()) continue;
    if (!code.update_objects(visitor)) invalidate(code, "an object that it names has died");
  }
}

void CodeStore::forget_dead_arenas() {
  bool has_any_died = false;
  vm_.metaspace.for_each_arena([&](Arena& arena) { has_any_died |= !arena.is_marked(); });
  if (!has_any_died) return;
  vm_.metaspace.for_each_arena([](Arena& arena) {
    for (Class* klass : arena.classes()) forget_dead_subtype(*klass);
  });

  for (OptimizedCode& code : optimized_) {
    if (code.state != OptimizedCode::State::invalid && code.names_dead_arena()) invalidate(code, "a class has died");
  }
  // Invalid code that is still running outlives its subjects, whose addresses will be used again.
  std::erase_if(dependents_,
                [](const auto& entry) { return entry.first != nullptr && !entry.first->arena->is_marked(); });
  free_unused(running_code());
  std::erase_if(profiles_, [](MethodProfile* profile) {
    const bool is_dead = !profile->method.holder->arena->is_marked();
    if (is_dead) std::destroy_at(profile);
    return is_dead;
  });
  for (MethodProfile* profile : profiles_) profile->forget_dead_classes();
}

}  // namespace insula::vm::jit
