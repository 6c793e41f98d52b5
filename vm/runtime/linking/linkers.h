// MethodHandle.invokeBasic and the linkTo methods, on which the JDK's lambda forms are built. None has a frame.
//
//   invokeBasic(handle, arguments...)   calls the method of the handle's lambda form with the same arguments
//   linkTo...(arguments..., member)     calls the MemberName's method, or the one that the receiver selects for it
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "runtime/thread.h"

namespace insula::vm {

Linker linker_named(std::string_view name);

// The linkers' methods. Their descriptors are erased, so they name no class but Object and can be permanent.
class Linkers : Immovable {
 public:
  // `declaration` is the linker as MethodHandle declares it; `descriptor` is the call's.
  Method& method_for(Vm& vm, Method& declaration, std::string_view descriptor);

 private:
  std::mutex mutex_;
  std::map<std::pair<Linker, std::string>, Method*> methods_;
};

}  // namespace insula::vm
