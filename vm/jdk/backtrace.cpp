#include "jdk/backtrace.h"

#include <algorithm>

#include "classfile/attributes.h"
#include "jdk/java_threads.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "runtime/vm.h"

namespace insula::vm {
namespace {

// Throwable.backtrace is an Object[]: first a long[] of packed activations, then the mirrors that keep their arenas.
constexpr unsigned bci_bits = 16;

std::uint64_t pack_activation(const Activation& activation) {
  return reinterpret_cast<std::uintptr_t>(&activation.method) << bci_bits | static_cast<std::uint16_t>(activation.bci);
}

Activation unpack_activation(std::uint64_t packed) {
  return {*reinterpret_cast<Method*>(packed >> bci_bits), static_cast<Bci>(packed & UINT16_MAX)};
}

struct Snapshot {
  std::vector<Activation> activations;
  std::vector<Handle> mirrors;  // one for each arena that can die
  bool starts_hidden = false;
};

// Passes over the newest frames while `is_skipped` holds, and over hidden ones anywhere.
Snapshot take_snapshot(Thread& self, Thread& thread, std::size_t max_depth,
                       FunctionRef<bool(const Method&)> is_skipped) {
  Snapshot snapshot;
  std::vector<const Arena*> kept{&self.vm.boot_loader.arena};
  walk_stack(thread, [&](const Activation& activation) {
    if (snapshot.activations.size() == max_depth) return false;
    if (activation.method.is_hidden && snapshot.activations.empty()) snapshot.starts_hidden = true;
    if (activation.method.is_hidden || (snapshot.activations.empty() && is_skipped(activation.method))) return true;
    snapshot.activations.push_back(activation);
    const Class& holder = *activation.method.holder;
    if (std::ranges::find(kept, holder.arena) == kept.end()) {
      kept.push_back(holder.arena);
      snapshot.mirrors.push_back(self.mirror(holder));
    }
    return true;
  });
  return snapshot;
}

Handle optional_name(Thread& self, std::string_view name) { return name.empty() ? Handle{} : intern(self, name); }

}  // namespace

void record_backtrace(Thread& self, Handle throwable) {
  const Class& type = throwable.klass();
  Snapshot snapshot = take_snapshot(self, self, max_backtrace_depth, [&](const Method& method) {
    return (method.info->is_constructor() || method.name() == "fillInStackTrace") && type.is_subtype_of(*method.holder);
  });
  const auto depth = static_cast<std::int32_t>(snapshot.activations.size());
  const Handle packed = new_primitive_array(self, Kind::long_, depth);
  std::ranges::transform(snapshot.activations, packed.elements<std::uint64_t>().begin(), pack_activation);
  snapshot.mirrors.insert(snapshot.mirrors.begin(), packed);
  const Handle backtrace = new_array_of(self, *self.vm.known.object, snapshot.mirrors);
  throwable.set(field_named<Handle>(*self.vm.known.throwable, "backtrace"), backtrace);
  throwable.set(field_named<std::int32_t>(*self.vm.known.throwable, "depth"), depth);
  // The first recorded frame is then not the one that found the null, so nothing must be explained from it.
  constexpr std::int32_t message_is_settled = 2;
  if (snapshot.starts_hidden && type.name == error::null_pointer.name) {
    set_field(throwable, "extendedMessageState", message_is_settled);
  }
}

void forget_backtrace(Thread& self, Handle throwable) {
  throwable.set(field_named<Handle>(*self.vm.known.throwable, "backtrace"), Handle{});
  throwable.set(field_named<std::int32_t>(*self.vm.known.throwable, "depth"), 0);
}

std::vector<Activation> activations_in(Thread& self, Handle throwable) {
  std::vector<Activation> activations;
  if (const Handle backtrace = throwable.get(self, field_named<Handle>(*self.vm.known.throwable, "backtrace"))) {
    for (const std::uint64_t packed : backtrace.element(self, 0).elements<std::uint64_t>())
      activations.push_back(unpack_activation(packed));
  }
  return activations;
}

void fill_stack_trace_element(Thread& self, Handle element, const Activation& activation) {
  constexpr std::int32_t unknown_line = -1;
  constexpr std::int32_t native_line = -2;
  const HandleScope scope{self};
  const Method& method = activation.method;
  const Class& holder = *method.holder;
  const Module& module = *holder.package->module;
  set_field(element, "declaringClassObject", self.mirror(holder));
  set_field(element, "declaringClass", intern(self, holder.external_name()));
  set_field(element, "methodName", intern(self, method.name()));
  set_field(element, "fileName", optional_name(self, source_file(*holder.image).value_or("")));
  set_field(element, "lineNumber",
            method.flags.is_native() ? native_line
                                     : line_number(*holder.image, *method.info, activation.bci).value_or(unknown_line));
  set_field(element, "moduleName", optional_name(self, module.name));
  set_field(element, "moduleVersion", optional_name(self, module.version));
  if (!holder.loader->is_boot)
    set_field(element, "classLoaderName", get_field(self, Handle{&holder.loader->object}, "name"));
}

Handle stack_trace_of(Thread& self, Handle java_thread, std::size_t max_depth) {
  std::optional<Snapshot> snapshot;
  {
    std::optional<StopTheWorld> stopped;
    if (java_thread.ref() != self.object) stopped.emplace(self);
    Thread* thread = thread_of(java_thread);
    if (thread == nullptr) return {};
    snapshot = take_snapshot(self, *thread, max_depth, [](const Method&) { return false; });
  }
  return new_stack_trace(self, snapshot->activations);
}

Handle new_stack_trace(Thread& self, std::span<const Activation> activations) {
  Class& element_class = boot_class(self, "java/lang/StackTraceElement");
  initialize(self, element_class);
  const Handle trace = new_array_of(self, element_class, static_cast<std::int32_t>(activations.size()));
  for (std::size_t i = 0; i < activations.size(); ++i) {
    const Handle element = new_instance(self, element_class);
    fill_stack_trace_element(self, element, activations[i]);
    set_field(element, "declaringClassObject", Handle{});  // only a throwable's elements read it, and then drop it
    trace.set_element(i, element);
  }
  return trace;
}

}  // namespace insula::vm
