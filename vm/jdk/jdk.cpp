#include "jdk/jdk.h"

#include "jdk/reflection.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"

namespace insula::vm {

Handle Jdk::reflect(Thread& self, Method& method) { return new_reflected_method(self, method); }

Handle Jdk::reflect(Thread& self, Field& field) { return new_reflected_field(self, field); }

Method& Jdk::reflected_method(Thread& self, Handle executable) { return method_reflected_by(self, executable); }

Field& Jdk::reflected_field(Thread& self, Handle field) { return field_reflected_by(self, field); }

void Jdk::register_finalizer(Thread& self, Handle object) {
  call_static(self, boot_class(self, "java/lang/ref/Finalizer"), {"register", "(Ljava/lang/Object;)V"}, object);
}

void Jdk::after_collection() {
  // Early in the boot the class has no statics yet.
  const Class* soft = vm_.boot_loader.find_class("java/lang/ref/SoftReference");
  if (soft != nullptr && soft->static_primitives != Ref::null) {
    set_static(*soft, "clock", Slot::of(vm_.heap.soft_reference_clock()));
  }
  if (Thread* handler = reference_handler; handler != nullptr && vm_.heap.has_pending_references()) handler->wake();
}

}  // namespace insula::vm
