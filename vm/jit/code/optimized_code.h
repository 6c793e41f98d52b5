#pragma once

#include <optional>
#include <vector>

#include "jit/code/code_cache.h"
#include "jit/code/safepoint_table.h"
#include "runtime/thread.h"

namespace insula::vm::jit {

// An installed compilation. It holds its objects and arenas weakly.
struct OptimizedCode : MachineCode, Immovable {
  // Code only ever moves down this list, and is freed once it is not active and no frame runs it.
  enum class State : std::uint8_t {
    active,
    retired,  // nothing enters it, but its frames run on
    invalid,  // its frames deoptimize as soon as they are returned to
  };

  OptimizedCode(MethodProfile& profile, std::optional<Bci> loop, const Compilation& compilation);

  const SafepointTable::Entry& safepoint_at(const std::uint8_t* return_address) const {
    return safepoints.at(offset_of(return_address));
  }

  bool holds(const Dependency& dependency, const Vm& vm) const;
  bool names_dead_arena() const;

  // Writes `objects` into the instructions that use them.
  void embed_objects();
  // Follows a collection's moves. False if an object has died.
  bool update_objects(WeakVisitor visitor);

  MethodProfile& profile;
  const std::optional<Bci> loop;  // where it replaces a frame
  State state = State::active;
  bool has_young_objects = true;
  std::atomic<OptimizedCode*> next_for_loop{};  // of the same method
  const SafepointTable safepoints;
  const std::vector<Dependency> dependencies;
  std::vector<Ref> objects;
  std::vector<Relocation> object_uses;
  std::vector<Arena*> arenas;
};

}  // namespace insula::vm::jit
