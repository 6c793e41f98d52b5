#include "jdk/backtrace.h"
#include "jdk/native_method.h"
#include "runtime/fields.h"

namespace insula::vm {
namespace stack_trace_element_natives {

void from_throwable(Thread& self, Handle elements, Handle throwable) {
  const std::vector<Activation> activations = activations_in(self, throwable);
  if (std::ssize(activations) != elements.length()) raise(self, {"java/lang/IndexOutOfBoundsException"});
  for (std::size_t i = 0; i < activations.size(); ++i)
    fill_stack_trace_element(self, elements.element(self, i), activations[i]);
}

void from_frame_info(Thread& self, Handle element, Handle frame) {
  Method& method = *get_field(self, frame, "memberName").get(self.vm.known.member_method);
  fill_stack_trace_element(self, element, {method, static_cast<Bci>(get_field<std::int32_t>(frame, "bci"))});
}

constexpr NativeMethod table[] = {
    native<from_throwable>("initStackTraceElements", "([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V"),
    native<from_frame_info>("initStackTraceElement", "(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V"),
};

}  // namespace stack_trace_element_natives

extern const NativeClass java_lang_StackTraceElement{"java/lang/StackTraceElement", stack_trace_element_natives::table};

}  // namespace insula::vm
