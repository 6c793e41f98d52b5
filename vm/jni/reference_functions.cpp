// Local, global and weak references, and what can be done with any object.
#include <algorithm>
#include <memory>
#include <vector>

#include "jni/entry.h"

namespace insula::vm::jni {
namespace {

// One PushLocalFrame that is still to be popped.
struct LocalFrame {
  const Frame* native_method;  // null on a thread that only runs native code
  Ref* handles_top;
};

// What a thread's native code has begun and not yet ended.
struct OpenScopes {
  std::vector<LocalFrame> local_frames;
  std::vector<Handle> monitors;  // a weak reference for each MonitorEnter
};

// Freed when the thread detaches, which libraries do from a pthread key's destructor, after those of thread_locals.
thread_local OpenScopes* own_scopes = nullptr;

OpenScopes& open_scopes() { return *(own_scopes != nullptr ? own_scopes : own_scopes = new OpenScopes); }

// A deleted reference is a null slot. None is left on top, so trimming never reaches below a caller's scope.
void trim_deleted(Thread& self) {
  while (self.handles_top != self.handles_base() && self.handles_top[-1] == Ref::null) --self.handles_top;
}

// A native method may return without popping its frames, and those are dropped here. The stack grows down.
std::vector<LocalFrame>& local_frames_of(const Thread& self) {
  std::vector<LocalFrame>& local_frames = open_scopes().local_frames;
  const auto is_abandoned = [&](const Frame* frame) {
    return frame != nullptr && (self.top_frame == nullptr || frame < self.top_frame);
  };
  while (!local_frames.empty() && is_abandoned(local_frames.back().native_method)) local_frames.pop_back();
  return local_frames;
}

bool is_local(const Thread& self, Handle reference) {
  return reference.slot() >= self.handles_base() && reference.slot() < self.handles_top;
}

jint ensure_local_capacity(Thread& self, jint capacity) noexcept {
  return capacity >= 0 && self.handles().size() + capacity < HandleStack::capacity ? JNI_OK : JNI_ERR;
}

jint push_local_frame(Thread& self, jint capacity) noexcept {
  if (ensure_local_capacity(self, capacity) != JNI_OK) return JNI_ERR;
  local_frames_of(self).push_back({self.top_frame, self.handles_top});
  return JNI_OK;
}

Slot pop_local_frame(Thread& self, Slot result) noexcept {
  std::vector<LocalFrame>& local_frames = local_frames_of(self);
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
  return status_of([&] {
    lock(self, require_non_null(self, object).raw());
    open_scopes().monitors.push_back(self.vm.weak_handles.create(object));
  });
}

jint exit_monitor(Thread& self, Handle object) {
  return status_of([&] {
    unlock(self, require_non_null(self, object).raw());
    std::vector<Handle>& monitors = open_scopes().monitors;
    if (const auto entry = std::ranges::find(monitors, object); entry != monitors.end()) {
      self.vm.weak_handles.destroy(*entry);
      monitors.erase(entry);
    }
  });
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

void insula::vm::close_jni_scopes(Thread& self) {
  const std::unique_ptr<jni::OpenScopes> scopes{std::exchange(jni::own_scopes, nullptr)};
  if (scopes == nullptr) return;
  for (const Handle entered : scopes->monitors) {
    if (entered) try_unlock(self, entered.raw());
    self.vm.weak_handles.destroy(entered);
  }
}
