#include "jdk/member_name.h"
#include "jdk/native_method.h"
#include "runtime/calls.h"
#include "runtime/fields.h"

namespace insula::vm {
namespace stack_walker_natives {

enum Mode : std::int64_t { classes_only = 0x2, finds_caller = 0x4, shows_hidden = 0x20, shows_locals = 0x100 };

// The calls under an open walk. They stay on the stack until it ends, and so their classes live. Java holds the
// address of this as its anchor.
struct Walk {
  std::vector<Activation> calls;
  std::size_t next = 0;
};

bool is_part_of_walker(const Class& klass) {
  return klass.name == "java/lang/StackWalker" || klass.name.starts_with("java/lang/StackStreamFactory$");
}

void describe(Thread& self, Handle frame_info, const Activation& call) {
  bind_member_name(self, get_field(self, frame_info, "memberName"), call.method);
  set_field(frame_info, "bci", static_cast<std::int32_t>(call.bci));
}

// Returns the index after the last one filled.
std::int32_t fetch(Thread& self, Handle, std::int64_t mode, std::int64_t anchor, std::int32_t count, std::int32_t start,
                   Handle frames) {
  Walk& walk = *reinterpret_cast<Walk*>(anchor);
  std::int32_t index = start;
  for (; index < start + count && walk.next < walk.calls.size(); ++index) {
    const HandleScope scope{self};
    const Activation& call = walk.calls[walk.next++];
    if ((mode & classes_only) != 0) {
      frames.set_element(index, self.mirror(*call.method.holder));
    } else {
      describe(self, frames.element(self, index), call);
    }
  }
  return index;
}

Handle open_walk(Thread& self, Handle walker, std::int64_t mode, std::int32_t skipped, std::int32_t count,
                 std::int32_t start, Handle frames) {
  if ((mode & shows_locals) != 0) raise(self, error::unsupported, "Insula does not offer LiveStackFrame");
  Walk walk{.next = static_cast<std::size_t>(skipped)};
  walk_stack(self, [&](const Activation& call) {
    const bool is_shown = !call.method.is_hidden || (mode & shows_hidden) != 0;
    if (is_shown && !(walk.calls.empty() && is_part_of_walker(*call.method.holder))) walk.calls.push_back(call);
    return true;
  });
  if ((mode & finds_caller) != 0 && !walk.calls.empty() && walk.calls.front().method.is_caller_sensitive) {
    raise(self, error::unsupported, "StackWalker::getCallerClass called from @CallerSensitive '{}' method",
          walk.calls.front().method.signature());
  }
  const auto anchor = reinterpret_cast<std::int64_t>(&walk);
  const std::int32_t end = fetch(self, walker, mode, anchor, count, start, frames);
  return call_virtual<Handle>(self, walker, {"doStackWalk", "(JIIII)Ljava/lang/Object;"}, anchor, skipped, count, start,
                              end);
}

constexpr NativeMethod table[] = {
    native<open_walk>("callStackWalk", "(JIII[Ljava/lang/Object;)Ljava/lang/Object;"),
    native<fetch>("fetchStackFrames", "(JJII[Ljava/lang/Object;)I"),
};

}  // namespace stack_walker_natives

extern const NativeClass java_lang_AbstractStackWalker{"java/lang/StackStreamFactory$AbstractStackWalker",
                                                       stack_walker_natives::table};

}  // namespace insula::vm
