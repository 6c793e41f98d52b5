#pragma once

#include "runtime/fields.h"
#include "runtime/vm.h"

namespace insula::vm {

// Where the runtime asks the layer that keeps tenants apart. A VM that runs one program has none.
class Tenancy {
 public:
  // Every thread keeps this much stack back for the initializers of classes that all tenants share.
  static constexpr std::size_t initializer_reserve = 256 * KiB;
  // What an app's thread may ask for. No limit counts a stack, and every pause has to walk it.
  static constexpr std::size_t largest_stack = 64 * MiB;
  // How often a thread that is blocked where nobody can wake it asks whether to go on waiting.
  static constexpr std::chrono::milliseconds patience{100};

  // --- Classes ---

  // `klass` is the JDK's, and nobody can find it yet. May give its fields a scope and wrap its methods.
  virtual void adapt(Class& klass) = 0;
  virtual void on_library_loaded(void* library) = 0;
  // The array that holds the calling app's own value of a scoped field. A safepoint.
  virtual Object* scoped_statics(Thread& self, const Field& field) = 0;
  virtual void initialize_as_owner(Thread& self, Class& klass, FunctionRef<void()> initializer) = 0;

  // --- Threads ---

  // Whose a thread is that `self` is about to start. Throws if that tenant may not have it.
  virtual Tenant& admit_thread(Thread& self, Handle java_thread) = 0;
  // These two run under the lock of Threads.
  virtual void on_thread_added(Thread& thread) = 0;
  virtual void on_thread_removed(Thread& thread) = 0;

  // May interrupt the thread, which is about to wait or has been woken.
  virtual void while_waiting(Thread& self) noexcept = 0;
  // These may throw the error that stops the thread, and the first may hold it back.
  virtual void at_poll(Thread& self) = 0;
  virtual void before_parking(Thread& self) = 0;
  // `monitor` is null if the thread waits for a class to be initialized.
  virtual void while_blocked(Thread& self, Handle monitor) = 0;

  // Whether the thread is on its way out of an app's frames, past their handlers and perhaps without their locks.
  virtual bool is_unwinding(const Thread& self) const = 0;
  // Whether a handler may have the pending exception.
  virtual bool may_catch(Thread& self, const Method& method, const ExceptionHandler& handler) const = 0;

  // --- Memory. These may collect, and throw OutOfMemoryError ---

  // The calling thread's tenant is an app.
  virtual void admit_heap(Thread& self, std::size_t size) = 0;
  virtual void admit_metaspace(Thread& self, Tenant& app, std::size_t size) = 0;
  // The heap is full. True if another tenant was made to give way, so that it is worth trying again.
  virtual bool make_room(Thread& self) = 0;

 protected:
  ~Tenancy() = default;
};

// The array that holds a static field as the calling thread sees it. A safepoint if the field is scoped.
inline Object* statics_for(Thread& self, const Field& field) {
  return field.scope == 0 || self.tenant->is_system() ? statics_of(field)
                                                      : self.vm.tenancy->scoped_statics(self, field);
}

inline void store_static(Thread& self, const Field& field, Slot value) {
  const HandleScope scope{self};
  const Handle kept = field.kind == Kind::reference ? self.handle(value.as<Ref>()) : Handle{};
  Object* statics = statics_for(self, field);
  store_field(statics, field, kept ? Slot::of(kept.ref()) : value);
}

}  // namespace insula::vm
