#include "jdk/jdk.h"
#include "jdk/native_method.h"

namespace insula::vm {
namespace reference_natives {

Ref& referent_of(Object* reference) { return reference->at<Ref>(reference->shape().special_offset); }

bool refers_to(Thread& /*self*/, Object* reference, Object* object) noexcept {
  return referent_of(reference) == encode(object);
}

// Without the barrier, which would keep the referent through a marking.
void clear(Thread& /*self*/, Object* reference) noexcept { std::atomic_ref{referent_of(reference)} = Ref::null; }

Object* take_pending(Thread& self) noexcept { return self.vm.heap.take_pending_references(); }

bool has_pending(Thread& self) noexcept { return self.vm.heap.has_pending_references(); }

void wait_for_pending(Thread& self) {
  Jdk::of(self).reference_handler = &self;
  self.wait_until(never, [&] { return has_pending(self); });
}

constexpr NativeMethod table[] = {
    native<refers_to>("refersTo0", "(Ljava/lang/Object;)Z"),
    native<clear>("clear0", "()V"),
    native<take_pending>("getAndClearReferencePendingList", "()Ljava/lang/ref/Reference;"),
    native<has_pending>("hasReferencePendingList", "()Z"),
    native<wait_for_pending>("waitForReferencePendingList", "()V"),
};

}  // namespace reference_natives

extern const NativeClass java_lang_ref_Reference{"java/lang/ref/Reference", reference_natives::table};
// It declares a refersTo0 of its own.
extern const NativeClass java_lang_ref_PhantomReference{"java/lang/ref/PhantomReference", reference_natives::table};

}  // namespace insula::vm
