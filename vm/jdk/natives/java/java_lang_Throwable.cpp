#include "jdk/backtrace.h"
#include "jdk/native_method.h"

namespace insula::vm {
namespace throwable_natives {

Handle fill_in_stack_trace(Thread& self, Handle throwable, std::int32_t /*unused*/) {
  record_backtrace(self, throwable);
  return throwable;
}

constexpr NativeMethod table[] = {
    native<fill_in_stack_trace>("fillInStackTrace", "(I)Ljava/lang/Throwable;"),
};

}  // namespace throwable_natives

extern const NativeClass java_lang_Throwable{"java/lang/Throwable", throwable_natives::table};

}  // namespace insula::vm
