#pragma once

#include <chrono>
#include <optional>

#include "insula/vm.h"
#include "runtime/frame.h"
#include "runtime/handle.h"

namespace insula::vm {

// What the runtime and the interpreter need from the compiled tiers.
class Compiler {
 public:
  // Method::heat at which the interpreter calls on_hot_method or on_hot_loop.
  std::int32_t hot_threshold = 0;
  // What Method::entry starts as: calls Method::invoker with a compiled caller's arguments.
  const void* invoker_entry = nullptr;

  // Called before an interpreted call has built its frame, so it must not reach a safepoint. May replace the invoker.
  virtual void on_hot_method(Thread& self, Method& method) noexcept = 0;
  // `frame` is the top one and stands at a loop header. May run the rest of the method, and then gives its result or
  // leaves its exception pending; the interpreter still unlocks a synchronized method.
  virtual std::optional<Slot> on_hot_loop(Thread& self, InterpretedFrame& frame) noexcept = 0;

  // `klass` is defined, and has as yet no instances. May reach a safepoint.
  virtual void on_class_defined(Thread& self, Class& klass) = 0;
  // An app's version has stopped for good. For any thread.
  virtual void on_tenant_retired() = 0;
  // Optimized code may have taken the old target for a constant. May reach a safepoint.
  virtual void set_call_site_target(Thread& self, Handle call_site, Handle target) = 0;

  // For a Frame of type `compiled`. False if `visit` ended the walk.
  virtual bool walk(const Frame& run, FunctionRef<bool(const Activation&)> visit) = 0;
  virtual void visit_frame_roots(Frame& run, RootVisitor& visitor) = 0;

  // The compilers' share of heap/roots.h.
  virtual Roots& roots() = 0;

  virtual std::chrono::nanoseconds compilation_time() const = 0;
  virtual MemoryPool code_cache_usage() const = 0;
  virtual CompilerTotals totals() const = 0;

 protected:
  ~Compiler() = default;
};

}  // namespace insula::vm
