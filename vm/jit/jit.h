// The compiled tiers, as the runtime and the interpreter see them.
#pragma once

#include "jit/code/code_store.h"
#include "jit/compile_queue.h"
#include "jit/policy.h"
#include "runtime/vm.h"

namespace insula::vm::jit {

class Jit final : public Compiler, Roots, Immovable {
 public:
  // Throws std::system_error if the code cache is not to be had.
  explicit Jit(Vm& vm);

  static Jit& of(const Thread& self) { return static_cast<Jit&>(*self.vm.compiler); }

  const Stubs& stubs() const { return stubs_; }
  CodeCache& cache() { return cache_; }
  CodeStore& store() { return store_; }
  Policy& policy() { return policy_; }

  void on_hot_method(Thread& self, Method& method) noexcept override;
  std::optional<Slot> on_hot_loop(Thread& self, InterpretedFrame& frame) noexcept override;
  void on_class_defined(Thread& self, Class& klass) override { store_.on_class_defined(self, klass); }
  void on_tenant_retired() override { policy_.on_tenant_retired(); }
  void set_call_site_target(Thread& self, Handle call_site, Handle target) override {
    store_.on_call_site_changed(self, call_site, target);
  }

  bool walk(const Frame& run, FunctionRef<bool(const Activation&)> visit) override {
    return store_.walker().walk(static_cast<const ExitFrame&>(run), visit);
  }
  void visit_frame_roots(Frame& run, RootVisitor& visitor) override {
    store_.walker().visit_roots(static_cast<ExitFrame&>(run), visitor);
  }
  Roots& roots() override { return *this; }

  std::chrono::nanoseconds compilation_time() const override { return log_.time(); }
  MemoryPool code_cache_usage() const override { return cache_.usage(); }
  CompilerTotals totals() const override { return log_.totals(); }

 private:
  void visit_strong(RootVisitor& /*visitor*/, Scope /*scope*/) override {}
  void visit_weak(WeakVisitor visitor, Scope scope) override { store_.visit_weak(visitor, scope); }
  void visit_weak_without_barrier(WeakVisitor visitor) override { store_.visit_objects_of_live_code(visitor); }
  void forget_dead_arenas() override;

  // Gives the interpreter's next calls or loop iterations of `method` no reason to ask again soon.
  void cool(Method& method, bool is_compiled);

  CompileLog log_;
  CodeCache cache_;
  MachineCode stub_code_{Tier::stub};
  const Stubs stubs_;
  CodeStore store_;
  CompileQueue queue_;
  Policy policy_;
};

}  // namespace insula::vm::jit
