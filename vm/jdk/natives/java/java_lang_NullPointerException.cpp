#include "jdk/backtrace.h"
#include "jdk/native_method.h"
#include "jdk/null_pointer_message.h"

namespace insula::vm {
namespace null_pointer_exception_natives {

Handle extended_message(Thread& self, Handle exception) {
  const std::vector<Activation> calls = activations_in(self, exception);
  if (calls.empty() || calls.front().method.flags.is_native()) return {};
  const auto& [method, bci] = calls.front();
  const std::optional<std::string> message = null_pointer_message(*method.holder->image, *method.info, bci);
  return message ? new_string(self, *message) : Handle{};
}

constexpr NativeMethod table[] = {
    native<extended_message>("getExtendedNPEMessage", "()Ljava/lang/String;"),
};

}  // namespace null_pointer_exception_natives

extern const NativeClass java_lang_NullPointerException{"java/lang/NullPointerException",
                                                        null_pointer_exception_natives::table};

}  // namespace insula::vm
