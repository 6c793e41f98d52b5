#include <cstdio>

#include "jni/entry.h"
#include "runtime/calls.h"

namespace insula::vm::jni {
namespace {

jint throw_object(Thread& self, Handle exception) noexcept {
  if (!exception) return JNI_ERR;
  self.exception = exception.ref();
  return JNI_OK;
}

jint throw_new(Thread& self, Class& type, const char* message) {
  return status_of([&] {
    const bool has_message = message != nullptr;
    const NameAndType wanted{"<init>", has_message ? "(Ljava/lang/String;)V" : "()V"};
    Method* constructor = type.declared_method(wanted);
    if (constructor == nullptr) {
      raise(self, error::no_such_method, source_signature(type.name, wanted.name, wanted.descriptor));
    }
    const Handle exception = new_blank_instance(self, type);
    has_message ? call(self, *constructor, exception, new_string(self, message)) : call(self, *constructor, exception);
    self.exception = exception.ref();
  });
}

Slot pending_exception(Thread& self) noexcept { return Slot::of(self.exception); }

void clear_exception(Thread& self) noexcept { self.exception = Ref::null; }

void describe_exception(JNIEnv* env) {
  Thread& self = Thread::of(env);
  const RunningRegion running{self};
  const HandleScope scope{self};
  const Handle exception = self.take_exception();
  if (!exception) return;
  catch_pending([&] {
    const Handle name = call_virtual<Handle>(self, self.handle(self.object), {"getName", "()Ljava/lang/String;"});
    fmt::print(stderr, "Exception in thread \"{}\" ", text_of(self, name));
    call_virtual(self, exception, {"printStackTrace", "()V"});
  });
  clear_exception(self);
}

}  // namespace

void add_exception_functions(Table& table) {
  table.Throw = entry<throw_object>;
  table.ThrowNew = entry<throw_new>;
  table.ExceptionOccurred = entry<pending_exception>;
  table.ExceptionClear = entry<clear_exception>;
  table.ExceptionDescribe = describe_exception;
  // A collection may move the exception meanwhile, but never makes it null.
  table.ExceptionCheck = [](JNIEnv* env) -> jboolean { return Thread::of(env).has_exception(); };
  table.FatalError = [](JNIEnv*, const char* message) { fatal(fmt::format("native code gave up: {}", message)); };
}

}  // namespace insula::vm::jni
