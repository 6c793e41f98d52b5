#include "jit/optimizer.h"

namespace insula::vm::jit {

std::variant<Compilation, Bailout> optimize(Thread& /*self*/, const OptimizationRequest& /*request*/) {
  return Bailout{"this build has no optimizing compiler"};
}

}  // namespace insula::vm::jit
