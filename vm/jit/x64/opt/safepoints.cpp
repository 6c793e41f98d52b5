// Tells the collector and the deoptimizer where the values are.
#include <ranges>

#include "jit/x64/opt/emitter.h"

namespace insula::vm::opt {

void Emitter::add_safepoint(jit::Safepoint::Resume resume, Trap trap) {
  jit::Safepoint safepoint{here(), resume, trap, describe_state()};
  for (const Node* reference : trap == Trap::none ? step_->references : std::span<Node* const>{}) {
    const RegisterSet reg = only(step_->registers.find(reference)) & ~step_->lost;
    safepoint.reference_registers |= reg;
    // A slot that holds the value may be read again later.
    if (reg == 0 || (step_->registers.saved & reg) != 0 || assignment_.slots.get(reference).is_stored_at_definition) {
      safepoint.reference_slots.push_back(slot_of(reference).index);
    }
  }
  compilation_.safepoints.push_back(std::move(safepoint));
}

std::uint32_t Emitter::describe_state() {
  std::uint32_t& index = state_indexes_[node_];
  if (index != 0) return index - 1;
  index = compilation_.states.size() + 1;
  jit::FrameState& description = compilation_.states.emplace_back();

  const FrameState& innermost = *node_->state;
  for (const FrameState* state = &innermost; state != nullptr; state = state->caller) {
    jit::InlinedScope& scope = description.scopes.emplace_back(state->method, state->bci);
    scope.slots.reserve(state->slots().size());
    for (const Node* value : state->slots()) scope.slots.push_back(locate(value, innermost));
    for (const Node* object : state->locks()) {
      const bool is_elided = object->is(Op::virtual_object) || state->reentries[scope.locks.size()];
      scope.locks.push_back({locate(object, innermost), is_elided, state->has_method_lock && scope.locks.empty()});
    }
  }
  std::ranges::reverse(description.scopes);

  for (const Snapshot& snapshot : innermost.snapshots) {
    jit::VirtualObject& object = description.virtual_objects.emplace_back(
        snapshot.object->klass, static_cast<std::int32_t>(snapshot.object->immediate));
    for (std::size_t i = 0; i < snapshot.entries.size(); ++i) {
      if (snapshot.values[i]->is_constant(0)) continue;
      object.entries.push_back(
          {snapshot.entries[i].offset, snapshot.entries[i].kind, locate(snapshot.values[i], innermost)});
    }
  }
  return index - 1;
}

jit::Location Emitter::locate(const Node* value, const FrameState& innermost) const {
  using enum jit::Location::Type;
  if (value == nullptr) return {};
  const bool is_reference = value->type == Type::ref;
  switch (value->op) {
    case Op::constant:
      return {constant, is_reference, value->immediate};
    case Op::object:
      return {object, true, object_index(value)};
    case Op::virtual_object:
      return {virtual_object, true,
              std::ranges::find(innermost.snapshots, value, &Snapshot::object) - innermost.snapshots.begin()};
    default:
      const Place place = place_at_safepoint(value);
      if (place.is_xmm()) return {jit::Location::Type::xmm, false, place.index - first_xmm};
      return {place.is_gpr() ? jit::Location::Type::gpr : frame, is_reference, place.index};
  }
}

std::uint32_t Emitter::object_index(const Node* object) const {
  return std::ranges::find(compilation_.objects, object->object, &Handle::slot) - compilation_.objects.begin();
}

}  // namespace insula::vm::opt
