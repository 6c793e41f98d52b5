#include "tenancy/stopping/children.h"

#include <csignal>

#include "runtime/calls.h"
#include "runtime/fields.h"
#include "tenancy/jdk/scoped_statics.h"
#include "tenancy/supervision.h"

namespace insula::vm {

// The JDK lists a child until its reaper has waited for it. Others in the list are strangers that the app watches.
std::size_t signal_children(Thread& self, App& app, int signal) {
  constexpr std::string_view registry = "java/lang/ProcessHandleImpl";
  if (!has_own_value(self.vm, app, registry, "completions")) return 0;
  const HandleScope scope{self};
  const Handle by_pid = [&] {
    const PayingAs paying{self, &app};
    return static_value(self, registry, "completions");
  }();
  const Handle entries =
      call_virtual<Handle>(self, call_virtual<Handle>(self, by_pid, {"entrySet", "()Ljava/util/Set;"}),
                           {"toArray", "()[Ljava/lang/Object;"});
  std::size_t count = 0;
  for (std::int32_t i = 0; i < entries.length(); ++i) {
    const HandleScope each{self};
    const Handle entry = entries.element(self, i);
    const Handle completion = get_field(self, entry, "val");
    if (!get_field<bool>(completion, "isReaping") || get_field(self, completion, "result")) continue;
    if (kill(static_cast<pid_t>(get_field<std::int64_t>(get_field(self, entry, "key"), "value")), signal) == 0) ++count;
  }
  return count;
}

}  // namespace insula::vm
