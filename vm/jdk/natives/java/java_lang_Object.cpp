#include "jdk/native_method.h"
#include "runtime/allocation.h"

namespace insula::vm {
namespace object_natives {

Object* get_class(Thread& /*self*/, Object* receiver) noexcept { return decode(receiver->klass().mirror); }

Handle clone(Thread& self, Handle receiver) {
  const Class& klass = receiver.klass();
  // The collector must know of every reference object, and a copy would share its queue links.
  if (!klass.is_subtype_of(*self.vm.known.cloneable) || klass.layout >= Shape::Layout::soft_reference) {
    raise(self, error::clone_not_supported, klass.external_name());
  }
  return clone_object(self, receiver);
}

void notify_one(Thread& self, Handle receiver) { notify(self, receiver, Notify::one); }

void notify_all(Thread& self, Handle receiver) { notify(self, receiver, Notify::all); }

void timed_wait(Thread& self, Handle receiver, std::int64_t milliseconds) {
  if (milliseconds < 0) raise(self, error::illegal_argument, "timeout value is negative");
  wait(self, receiver, milliseconds == 0 ? never : deadline_after(std::chrono::milliseconds{milliseconds}));
}

constexpr NativeMethod table[] = {
    native<get_class>("getClass", "()Ljava/lang/Class;"),
    native<identity_hash>("hashCode", "()I"),
    native<clone>("clone", "()Ljava/lang/Object;"),
    native<notify_one>("notify", "()V"),
    native<notify_all>("notifyAll", "()V"),
    native<timed_wait>("wait", "(J)V"),
};

}  // namespace object_natives

extern const NativeClass java_lang_Object{"java/lang/Object", object_natives::table};

}  // namespace insula::vm
