#include "runtime/global_handles.h"

namespace insula::vm {

Handle GlobalHandles::create(Handle object) {
  if (!object) return {};
  const std::lock_guard lock{mutex_};
  if (free_.empty()) {
    if (used_ == capacity) fatal("native code has leaked too many global references");
    free_.push_back(base() + used_++);
  }
  Ref* slot = free_.back();
  free_.pop_back();
  *slot = object.ref();
  return Handle{slot};
}

void GlobalHandles::destroy(Handle global) {
  if (global.slot() == nullptr) return;
  INSULA_ASSERT(contains(global));
  const std::lock_guard lock{mutex_};
  *global.slot() = Ref::null;
  free_.push_back(global.slot());
}

}  // namespace insula::vm
