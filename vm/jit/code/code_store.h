// All compiled code, and its life: which code a method enters, and when code is discarded and freed.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "jit/code/optimized_code.h"
#include "jit/compile_log.h"
#include "jit/frames.h"
#include "jit/method_profile.h"
#include "jit/x64/generated.h"

namespace insula::vm::jit {

// Its callers are in the running state. Only the members that take a Thread reach a safepoint.
class CodeStore : Immovable {
 public:
  CodeStore(Vm& vm, CodeCache& cache, const Stubs& stubs, CompileLog& log);

  const FrameWalker& walker() const { return walker_; }

  // Compiles the method's baseline code if no class with the same image has.
  MethodProfile& profile_of(Method& method);
  // Makes calls run the method's best code. False if it has none.
  bool activate(MethodProfile& profile);
  // Makes the baseline code again if it was evicted. False if there is none to be had.
  bool ensure_baseline(MethodProfile& profile);
  void choose_first_entry(Method& method);

  enum class Installed : std::uint8_t { yes, out_of_date, no_room };
  Installed install(MethodProfile& profile, std::optional<Bci> loop, const Compilation& compilation);
  // False if that had been done before.
  bool retire(OptimizedCode& code);

  // Invalidates the code that has taken something for granted of `klass`'s supertypes, or of call sites.
  void on_class_defined(Thread& self, Class& klass);
  void on_call_site_changed(Thread& self, Handle call_site, Handle target);
  void invalidate_at_random(Thread& self, std::uint64_t seed);

  // Whether so much code is retired, or the cache so full, that tidy() is worth its pause.
  bool needs_tidying() const;
  void tidy(Thread& self);

  // For a collection.
  void visit_weak(WeakVisitor visitor, Scope scope);
  void visit_objects_of_live_code(WeakVisitor visitor);
  void forget_dead_arenas();

 private:
  using Lock = std::lock_guard<std::mutex>;

  // These need the mutex, or a stopped world.
  bool select_entry(MethodProfile& profile);
  bool withdraw(OptimizedCode& code);
  std::vector<OptimizedCode*> broken_by(Class& klass) const;
  void place_baseline(BaselineCode& code, const BaselineCompilation& compilation, const Method& method);

  // These need a stopped world.
  void invalidate(OptimizedCode& code, std::string_view why);
  void evict_cold_code(const std::set<const MachineCode*>& running);
  std::set<const MachineCode*> running_code() const;
  void free_unused(const std::set<const MachineCode*>& running);

  Vm& vm_;
  CodeCache& cache_;
  const Stubs& stubs_;
  CompileLog& log_;
  const FrameWalker walker_;
  QuickEntries quick_entries_;

  std::mutex mutex_;
  std::vector<MethodProfile*> profiles_;
  std::list<OptimizedCode> optimized_;
  std::unordered_map<const Class*, std::vector<OptimizedCode*>> dependents_;
  std::atomic<std::size_t> retired_bytes_{};  // since code was last freed
  std::atomic<Clock::time_point> next_eviction_{};
};

}  // namespace insula::vm::jit
