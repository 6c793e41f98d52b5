#include "runtime/exceptions.h"

#include "runtime/calls.h"
#include "runtime/linking/access.h"
#include "runtime/linking/loading.h"
#include "runtime/linking/resolution.h"
#include "runtime/tenancy.h"

namespace insula::vm {

Handle new_throwable(Thread& self, Class& type, std::string_view message) {
  initialize(self, type);
  Method* constructor = message.empty() ? type.declared_method({"<init>", "()V"}) : nullptr;
  const Handle throwable = new_instance(self, type);
  if (constructor != nullptr) {
    call(self, *constructor, throwable);
    return throwable;
  }
  constructor = type.declared_method({"<init>", "(Ljava/lang/String;)V"});
  if (constructor == nullptr) raise(self, error::no_such_method, "{}.<init>(java.lang.String)", type.external_name());
  call(self, *constructor, throwable, message.empty() ? Handle{} : new_string(self, message));
  return throwable;
}

Handle new_throwable(Thread& self, ThrowableName type, std::string_view message, Handle cause) {
  if (self.vm.known.throwable == nullptr) fatal(fmt::format("{} while booting: {}", dotted(type.name), message));
  const Handle throwable = new_throwable(self, boot_class(self, type.name), message);
  if (cause) throwable.set(self.vm.known.throwable_cause, cause);
  return throwable;
}

void raise(Thread& self, Handle exception) {
  self.exception = exception.ref();
  throw PendingException{};
}

void raise(Thread& self, ThrowableName type, std::string_view message) {
  const HandleScope scope{self};
  self.exception = Ref::null;  // the new one replaces it, and its constructor must not see it
  raise(self, new_throwable(self, type, message));
}

void raise_array_index(Thread& self, std::int32_t index, std::int32_t length) {
  raise(self, error::array_index, "Index {} out of bounds for length {}", index, length);
}

void raise_array_store(Thread& self, const Class& value) { raise(self, error::array_store, value.external_name()); }

void raise_class_cast(Thread& self, const Class& from, const Class& to) {
  raise(self, error::class_cast, "class {} cannot be cast to class {} ({})", from.external_name(), to.external_name(),
        describe_origins(from, to));
}

void raise_division_by_zero(Thread& self) { raise(self, error::arithmetic, "/ by zero"); }

void raise_stack_overflow(Thread& self) {
  // The constructor's few frames go into the reserve. Each change of the limit takes effect at the next poll.
  const Finally restore{[&] { self.request_poll(); }};
  const ScopedValue<std::uintptr_t> no_limit{self.overflow_limit, 0};
  self.request_poll();
  raise(self, error::stack_overflow);
}

void raise_out_of_memory(Thread& self, std::string_view what) {
  if (!self.vm.known.out_of_memory) fatal(fmt::format("out of memory while booting: {}", what));
  if (self.vm.on_out_of_memory != nullptr) self.vm.on_out_of_memory(self);
  raise(self, error::out_of_memory, what);
}

bool pending_is(Thread& self, ThrowableName type) {
  const Class* klass = self.vm.boot_loader.find_class(type.name);  // if it is not loaded, it has no instances
  return klass != nullptr && Handle{&self.exception}.is_instance_of(*klass);
}

std::string message_of(Thread& self, Handle throwable) {
  const Handle message = throwable.get(self, self.vm.known.throwable_message);
  return message ? text_of(self, message) : "";
}

std::string describe_throwable(Thread& self, Handle throwable) {
  const std::string message = message_of(self, throwable);
  return throwable.klass().external_name() + (message.empty() ? "" : ": ") + message;
}

std::optional<Bci> find_handler(Thread& self, Method& method, Bci bci) noexcept {
  const Code& code = method.code();
  for (unsigned i = 0; i < code.handler_count; ++i) {
    const ExceptionHandler entry = code.handler(i);
    if (bci < entry.start || bci >= entry.end) continue;
    if (self.vm.tenancy != nullptr && !self.vm.tenancy->may_catch(self, method, entry)) continue;
    if (entry.catch_type == 0) return entry.handler;

    Class* caught = method.holder->resolved[entry.catch_type].get<Class>(Use::type);
    if (caught == nullptr) {
      const HandleScope scope{self};
      const Handle thrown = self.take_exception();
      caught = catch_pending([&] { return &resolve_class(self, *method.holder, entry.catch_type); });
      if (caught == nullptr) continue;
      self.exception = thrown.ref();
    }
    if (decode(self.exception)->klass().is_subtype_of(*caught)) return entry.handler;
  }
  return std::nullopt;
}

}  // namespace insula::vm
