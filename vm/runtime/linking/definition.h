// Making classes out of images, components and primitive kinds.
#pragma once

#include <string_view>

#include "runtime/linking/loading.h"

namespace insula::vm {

// A link in a thread's chain of unfinished definitions, which finds circular ones and keeps their arenas.
struct ClassBeingDefined {
  Loader& loader;
  std::string_view name;
  Arena& arena;
  const ClassBeingDefined* outer;
};

// Like define_class, but if another thread defines the class first, returns that one.
Class& define_boot_class(Thread& self, ClassDefinition definition);

// Until java.lang.Class is known, classes get neither mirrors nor statics. Makes up for that, and creates the primitive
// types.
void complete_first_classes(Thread& self);

}  // namespace insula::vm
