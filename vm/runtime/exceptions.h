// Between Java frames an exception is a value: it is pending on the thread, and each caller checks. Inside the VM's own
// C++ it also travels as a C++ exception, so that no check can be forgotten. It never unwinds through a Java frame or
// native code: every way into the VM stops it with catch_pending.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <type_traits>

#include "runtime/thread.h"

namespace insula::vm {

// Says that Thread::exception is set.
struct PendingException {};

// Runs `action`. If that throws a Java exception, leaves it pending and returns a zero.
template <class Action>
[[gnu::always_inline]] inline auto catch_pending(Action&& action) noexcept -> std::invoke_result_t<Action> {
  try {
    return action();
  } catch (const PendingException&) {
    return std::invoke_result_t<Action>();
  }
}

inline void throw_if_pending(const Thread& self) {
  if (self.has_exception()) [[unlikely]]
    throw PendingException{};
}

// A throwable class of the boot loader.
struct ThrowableName {
  std::string_view name;
};

namespace error {
inline constexpr ThrowableName abstract_method{"java/lang/AbstractMethodError"};
inline constexpr ThrowableName arithmetic{"java/lang/ArithmeticException"};
inline constexpr ThrowableName array_index{"java/lang/ArrayIndexOutOfBoundsException"};
inline constexpr ThrowableName array_store{"java/lang/ArrayStoreException"};
inline constexpr ThrowableName bootstrap_method{"java/lang/BootstrapMethodError"};
inline constexpr ThrowableName class_cast{"java/lang/ClassCastException"};
inline constexpr ThrowableName class_circularity{"java/lang/ClassCircularityError"};
inline constexpr ThrowableName class_format{"java/lang/ClassFormatError"};
inline constexpr ThrowableName class_not_found{"java/lang/ClassNotFoundException"};
inline constexpr ThrowableName class_version{"java/lang/UnsupportedClassVersionError"};
inline constexpr ThrowableName clone_not_supported{"java/lang/CloneNotSupportedException"};
inline constexpr ThrowableName illegal_access{"java/lang/IllegalAccessError"};
inline constexpr ThrowableName illegal_argument{"java/lang/IllegalArgumentException"};
inline constexpr ThrowableName illegal_monitor_state{"java/lang/IllegalMonitorStateException"};
inline constexpr ThrowableName illegal_state{"java/lang/IllegalStateException"};
inline constexpr ThrowableName in_initializer{"java/lang/ExceptionInInitializerError"};
inline constexpr ThrowableName incompatible_class_change{"java/lang/IncompatibleClassChangeError"};
inline constexpr ThrowableName instantiation{"java/lang/InstantiationError"};
inline constexpr ThrowableName internal{"java/lang/InternalError"};
inline constexpr ThrowableName interrupted{"java/lang/InterruptedException"};
inline constexpr ThrowableName linkage{"java/lang/LinkageError"};
inline constexpr ThrowableName negative_array_size{"java/lang/NegativeArraySizeException"};
inline constexpr ThrowableName no_class_def{"java/lang/NoClassDefFoundError"};
inline constexpr ThrowableName no_such_field{"java/lang/NoSuchFieldError"};
inline constexpr ThrowableName no_such_method{"java/lang/NoSuchMethodError"};
inline constexpr ThrowableName null_pointer{"java/lang/NullPointerException"};
inline constexpr ThrowableName out_of_memory{"java/lang/OutOfMemoryError"};
inline constexpr ThrowableName security{"java/lang/SecurityException"};
inline constexpr ThrowableName stack_overflow{"java/lang/StackOverflowError"};
inline constexpr ThrowableName unsatisfied_link{"java/lang/UnsatisfiedLinkError"};
inline constexpr ThrowableName unsupported{"java/lang/UnsupportedOperationException"};
inline constexpr ThrowableName verify{"java/lang/VerifyError"};
}  // namespace error

// An empty message is a null one.
Handle new_throwable(Thread& self, Class& type, std::string_view message);
Handle new_throwable(Thread& self, ThrowableName type, std::string_view message, Handle cause = {});

[[noreturn, gnu::cold]] void raise(Thread& self, Handle exception);
[[noreturn, gnu::cold]] void raise(Thread& self, ThrowableName type, std::string_view message = {});

template <class First, class... Rest>
[[noreturn, gnu::cold]] void raise(Thread& self, ThrowableName type, fmt::format_string<First, Rest...> format,
                                   First&& first, Rest&&... rest) {
  raise(self, type, fmt::vformat(format, fmt::make_format_args(first, rest...)));
}

// What bytecodes throw, with the messages that programs know from HotSpot.
[[noreturn, gnu::cold]] void raise_array_index(Thread& self, std::int32_t index, std::int32_t length);
[[noreturn, gnu::cold]] void raise_array_store(Thread& self, const Class& value);
[[noreturn, gnu::cold]] void raise_class_cast(Thread& self, const Class& from, const Class& to);
[[noreturn, gnu::cold]] void raise_division_by_zero(Thread& self);

// These work with the stack or the heap used up.
[[noreturn, gnu::cold]] void raise_stack_overflow(Thread& self);
[[noreturn, gnu::cold]] void raise_out_of_memory(Thread& self, std::string_view what);

inline Handle require_non_null(Thread& self, Handle object) {
  if (!object) raise(self, error::null_pointer);
  return object;
}

bool pending_is(Thread& self, ThrowableName type);

// The detail message, and "p.Type: message", without running Java.
std::string message_of(Thread& self, Handle throwable);
std::string describe_throwable(Thread& self, Handle throwable);

// Where `method` catches the pending exception when it is thrown at `bci`. Resolving a handler's class is a safepoint,
// and if that fails the error takes the exception's place.
std::optional<Bci> find_handler(Thread& self, Method& method, Bci bci) noexcept;

}  // namespace insula::vm
