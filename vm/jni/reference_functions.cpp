// Local, global and weak references, and what can be done with any object.
#include <vector>

#include "jni/entry.h"

namespace insula::vm::jni {
namespace {

// One PushLocalFrame that is still to be popped.
struct LocalFrame {
  const Frame* native_method;  // null on a thread that only runs native code
  Ref* handles_top;
};

thread_local std::vector<LocalFrame> local_frames;

// A deleted reference is a null slot. None is left on top, so trimming never reaches below a caller's scope.
void trim_deleted(Thread& self) {
  while (self.handles_top != self.handles_base() && self.handles_top[-1] == Ref::null) --self.handles_top;
}

// A native method may return without popping its frames. The stack grows down.
void forget_abandoned_frames(const Thread& self) {
  const auto is_abandoned = [&](const Frame* frame) {
    return frame != nullptr && (self.top_frame == nullptr || frame < self.top_frame);
  };
  while (!local_frames.empty() && is_abandoned(local_frames.back().native_method)) local_frames.pop_back();
}

bool is_local(const Thread& self, Handle reference) {
  return reference.slot() >= self.handles_base() && reference.slot() < self.handles_top;
}

jint ensure_local_capacity(Thread& self, jint capacity) noexcept {
  return capacity >= 0 && self.handles().size() + capacity < HandleStack::capacity ? JNI_OK : JNI_ERR;
}

jint push_local_frame(Thread& self, jint capacity) noexcept {
  if (ensure_local_capacity(self, capacity) != JNI_OK) return JNI_ERR;
  forget_abandoned_frames(self);
  local_frames.push_back({self.top_frame, self.handles_top});
  return JNI_OK;
}

Slot pop_local_frame(Thread& self, Slot result) noexcept {
  forget_abandoned_frames(self);
  if (!local_frames.empty() && local_frames.back().native_method == self.top_frame) {
    self.handles_top = std::min(self.handles_top, local_frames.back().handles_top);
    local_frames.pop_back();
    trim_deleted(self);
  }
  return result;
}

Handle new_local_reference(Thread&, Handle object) noexcept { return object; }

void delete_local_reference(Thread& self, Handle reference) noexcept {
  if (!is_local(self, reference)) return;
  *reference.slot() = Ref::null;
  trim_deleted(self);
}

template <GlobalHandles Vm::* handles>
jobject new_global_reference(Thread& self, Handle object) noexcept {
  return object ? to_jni((self.vm.*handles).create(object)) : nullptr;
}

template <GlobalHandles Vm::* handles>
void delete_global_reference(Thread& self, Handle reference) noexcept {
  if ((self.vm.*handles).contains(reference)) (self.vm.*handles).destroy(reference);
}

jobjectRefType reference_type(Thread& self, Handle reference) noexcept {
  if (self.vm.global_handles.contains(reference)) return JNIGlobalRefType;
  if (self.vm.weak_handles.contains(reference)) return JNIWeakGlobalRefType;
  return is_local(self, reference) && reference ? JNILocalRefType : JNIInvalidRefType;
}

bool is_same_object(Thread&, Handle first, Handle second) noexcept { return first == second; }

jint enter_monitor(Thread& self, Handle object) {
  return status_of([&] { lock(self, require_non_null(self, object).raw()); });
}

jint exit_monitor(Thread& self, Handle object) {
  return status_of([&] { unlock(self, require_non_null(self, object).raw()); });
}

}  // namespace

void add_reference_functions(Table& table) {
  table.EnsureLocalCapacity = entry<ensure_local_capacity>;
  table.PushLocalFrame = entry<push_local_frame>;
  table.PopLocalFrame = entry<pop_local_frame>;
  table.NewLocalRef = entry<new_local_reference>;
  table.DeleteLocalRef = entry<delete_local_reference>;
  table.NewGlobalRef = entry<new_global_reference<&Vm::global_handles>>;
  table.DeleteGlobalRef = entry<delete_global_reference<&Vm::global_handles>>;
  table.NewWeakGlobalRef = entry<new_global_reference<&Vm::weak_handles>>;
  table.DeleteWeakGlobalRef = entry<delete_global_reference<&Vm::weak_handles>>;
  table.GetObjectRefType = entry<reference_type>;
  table.IsSameObject = entry<is_same_object>;
  table.MonitorEnter = entry<enter_monitor>;
  table.MonitorExit = entry<exit_monitor>;
}

}  // namespace insula::vm::jni
