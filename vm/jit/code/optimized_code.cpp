#include "jit/code/optimized_code.h"

#include <algorithm>
#include <cstring>

#include "jit/method_profile.h"
#include "model/arena.h"
#include "runtime/vm.h"

namespace insula::vm::jit {

OptimizedCode::OptimizedCode(MethodProfile& profile, std::optional<Bci> loop, const Compilation& compilation)
    : MachineCode(Tier::optimized),
      profile(profile),
      loop(loop),
      safepoints(compilation),
      dependencies(compilation.dependencies) {
  for (const Handle object : compilation.objects) objects.push_back(object.ref());
  for (const Relocation& relocation : compilation.relocations) {
    if (relocation.type == Relocation::Type::object) object_uses.push_back(relocation);
  }

  const auto mention = [&](const Class* klass) {
    if (klass != nullptr && std::ranges::find(arenas, klass->arena) == arenas.end()) arenas.push_back(klass->arena);
  };
  mention(profile.method.holder);
  std::ranges::for_each(compilation.classes, mention);
  for (const Dependency& dependency : dependencies) {
    if (dependency.method != nullptr) mention(dependency.method->holder);
    mention(dependency.klass);
    mention(dependency.subtype);
  }
}

bool OptimizedCode::holds(const Dependency& dependency, const Vm& vm) const {
  switch (dependency.type) {
    case Dependency::Type::not_overridden:
      return !dependency.method->is_overridden;
    case Dependency::Type::sole_concrete:
      return sole_concrete_subtype(*dependency.klass) == dependency.subtype;
    case Dependency::Type::call_site_target:
      return decode(objects[dependency.call_site])->at<Ref>(vm.known.call_site_target.offset) ==
             objects[dependency.target];
  }
  return false;
}

bool OptimizedCode::names_dead_arena() const { return !std::ranges::all_of(arenas, &Arena::is_marked); }

void OptimizedCode::embed_objects() {
  for (const Relocation& use : object_uses) std::memcpy(at(use.at), &objects[use.value], sizeof(Ref));
}

bool OptimizedCode::update_objects(WeakVisitor visitor) {
  bool all_live = true;
  bool has_moved = false;
  has_young_objects = false;
  for (Ref& object : objects) {
    if (object == Ref::null) continue;
    const Ref before = object;
    const Fate fate = visitor(object);
    if (fate == Fate::dead) object = Ref::null;
    all_live &= fate != Fate::dead;
    has_moved |= object != before;
    has_young_objects |= fate == Fate::young;
  }
  if (has_moved && state != State::invalid) embed_objects();
  return all_live;
}

}  // namespace insula::vm::jit
