// Fields and methods, bound to a class. They live in its arena.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "classfile/class_image.h"
#include "model/slot.h"

namespace insula::vm {

struct Method;
class Thread;

struct Field {
  Class* holder = nullptr;
  const FieldInfo* info = nullptr;
  std::uint32_t offset = 0;  // in an instance; if static, in the array that Class::statics gives
  AccessFlags flags;
  Kind kind = Kind::int_;
  bool is_stable : 1 = false;  // the JDK promises that a value other than zero is final, in arrays under it too
  std::uint8_t scope : 7 = 0;  // not zero for a static that has one value for each tenant (runtime/tenancy.h)

  std::string_view name() const { return info->name; }
  std::string_view descriptor() const { return info->descriptor; }
};

// Runs a method on `arguments`, which no collection updates: the callee moves them into its frame or into handles
// before its first safepoint. If the method throws, the exception is left pending on the thread.
using Invoker = Slot (*)(Thread& self, Method& method, const Slot* arguments) noexcept;

// How a call with a receiver finds the method to run.
enum class Dispatch : std::uint8_t { direct, vtable, itable };

// The calls that method handles are built from. Each has one Method for every erased descriptor in use.
enum class Linker : std::uint8_t { none, invoke_basic, to_static, to_special, to_virtual, to_interface };

// What the compilers keep for a method: counters, profiles, code.
struct MethodProfile;

struct Method {
  std::atomic<Invoker> invoker{};    // for callers in C++ and in the interpreter
  std::atomic<const void*> entry{};  // for callers in compiled code
  Class* holder = nullptr;
  const MethodInfo* info = nullptr;
  std::atomic<MethodProfile*> profile{};
  std::atomic<void*> native_binding{};  // for its invoker: a JNI function, or the method that this one wraps
  std::int32_t heat = 0;                // counts interpreted calls and loop iterations; races are harmless
  std::uint32_t table_index = 0;        // in the vtable, or in its interface's part of the itable
  std::uint16_t counted_epoch = 0;      // for jit/fading.h; a race only delays a compilation
  AccessFlags flags;
  Dispatch dispatch = Dispatch::direct;
  Linker linker = Linker::none;
  std::atomic<bool> is_overridden{};  // by a method of a loaded class, through the vtable

  // What the JDK's annotations say.
  bool is_hidden : 1 = false;  // from stack traces and from caller look-up
  bool is_caller_sensitive : 1 = false;
  bool is_lambda_form : 1 = false;
  bool force_inline : 1 = false;
  bool dont_inline : 1 = false;

  std::string_view name() const { return info->name; }
  std::string_view descriptor() const { return info->descriptor; }
  const Code& code() const { return info->code; }
  // "int p.A.size(long)"
  std::string signature() const;

  Slot invoke(Thread& self, const Slot* arguments) {
    return invoker.load(std::memory_order_acquire)(self, *this, arguments);
  }
};

}  // namespace insula::vm
