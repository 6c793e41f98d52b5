// Calls from Java to native code.
#include <ffi.h>

#include <algorithm>
#include <optional>

#include "jni/entry.h"
#include "support/modified_utf8.h"

namespace insula::vm {
namespace {

// An argument or a result in its C form. The CPU is little-endian, so a narrower value lies where the word does.
using Word = std::uint64_t;

constexpr std::size_t max_native_arguments = 257;  // the JNIEnv, the class, and 255 parameters

// The C convention passes integers and floating point apart, each in its own order, and a function ignores the
// registers and stack words that it has no parameters for. So one C type can call nearly every native method.
constexpr std::size_t direct_integers = 12;
constexpr std::size_t direct_floats = 4;
struct EitherResult {
  Word integer;
  double floating;
};
using AnyFunction = EitherResult (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, double,
                                     double, double, double);

struct JniBinding {
  std::atomic<void*> function{};
  std::span<Kind> parameters;
  ffi_cif* interface = nullptr;  // null if the function can be called as an AnyFunction
};

bool is_floating(Kind kind) { return kind == Kind::float_ || kind == Kind::double_; }

ffi_type* ffi_type_of(Kind kind) {
  static constexpr std::array by_kind{&ffi_type_uint8, &ffi_type_uint16, &ffi_type_float,  &ffi_type_double,
                                      &ffi_type_sint8, &ffi_type_sint16, &ffi_type_sint32, &ffi_type_sint64,
                                      &ffi_type_void,  &ffi_type_pointer};
  return by_kind[static_cast<int>(kind)];
}

JniBinding& new_binding(const Method& method) {
  Arena& arena = *method.holder->arena;
  std::vector<Kind> kinds;
  std::vector<ffi_type*> types{&ffi_type_pointer, &ffi_type_pointer};
  for (const std::string_view type : Parameters{method.descriptor()}) {
    kinds.push_back(kind_of(type));
    types.push_back(ffi_type_of(kinds.back()));
  }
  auto& binding = arena.make<JniBinding>();
  binding.parameters = arena.copy(kinds);
  const std::size_t floats = std::ranges::count_if(kinds, is_floating);
  if (floats > direct_floats || types.size() - floats > direct_integers) {
    binding.interface = &arena.make<ffi_cif>();
    const ffi_status status = ffi_prep_cif(binding.interface, FFI_DEFAULT_ABI, types.size(),
                                           ffi_type_of(method.info->result), arena.copy(types).data());
    INSULA_CHECK(status == FFI_OK);
  }
  return binding;
}

Word call_through_libffi(ffi_cif& interface, void* function, Word* words) {
  std::array<void*, max_native_arguments> addresses;
  for (unsigned i = 0; i < interface.nargs; ++i) addresses[i] = &words[i];
  Word result = 0;
  ffi_call(&interface, FFI_FN(function), &result, addresses.data());
  return result;
}

struct NativeArguments {
  std::array<Word, max_native_arguments> words;  // all of them for libffi, else all but the floats
  std::array<double, direct_floats> floats{};
};

Word call_in_safe_region(Thread& self, const JniBinding& binding, void* function, NativeArguments& arguments,
                         Kind result) {
  const SafeRegion away{self};
  auto& [w, f] = arguments;
  if (binding.interface != nullptr) return call_through_libffi(*binding.interface, function, w.data());
  const auto [integer, floating] = reinterpret_cast<AnyFunction>(function)(
      w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], f[0], f[1], f[2], f[3]);
  return is_floating(result) ? std::bit_cast<Word>(floating) : integer;
}

Slot java_result(Kind kind, Word result) {
  if (kind == Kind::void_) return {};
  return with_storage_type(kind, [&]<class T>(T) {
    using Native = std::conditional_t<std::is_same_v<T, Ref>, jobject, T>;
    return jni::to_slot(*reinterpret_cast<Native*>(&result));
  });
}

// After UnregisterNatives. Null if an exception is pending.
[[gnu::cold]] void* find_function_again(Thread& self, Method& method, const JniBinding& binding) {
  return catch_pending([&] {
    self.vm.library->bind_native(self, method);
    if (binding.function == nullptr) raise(self, error::unsatisfied_link, "'{}'", method.signature());
    return binding.function.load();
  });
}

Slot invoke_jni(Thread& self, Method& method, const Slot* arguments) noexcept {
  const auto& binding = *static_cast<JniBinding*>(method.native_binding.load(std::memory_order_acquire));
  const NativeFrame frame{self, method};
  const Ref target = method.flags.is_static() ? method.holder->mirror : (arguments++)->as<Ref>();
  // Native code may delete the references that it is given, so the lock has its own.
  const Handle to_lock = method.flags.is_synchronized() ? self.handle(target) : Handle{};
  const auto local_reference = [&](Ref object) { return reinterpret_cast<Word>(self.handle(object).slot()); };

  NativeArguments passed;
  std::fill_n(passed.words.begin(), direct_integers, 0);
  Word* word = passed.words.data();
  double* floating = passed.floats.data();
  *word++ = reinterpret_cast<Word>(&self.jni_env);
  *word++ = local_reference(target);
  for (const Kind kind : binding.parameters) {
    if (is_floating(kind) && binding.interface == nullptr) {
      *floating++ = arguments->as<double>();
    } else {
      *word++ = kind == Kind::reference ? local_reference(arguments->as<Ref>()) : arguments->bits;
    }
    arguments += slots_of(kind);
  }

  void* function = binding.function.load(std::memory_order_relaxed);
  if (function == nullptr) function = find_function_again(self, method, binding);
  if (function == nullptr) return {};
  std::optional<Locked> locked;
  if (to_lock) locked.emplace(self, to_lock);
  const Word result = call_in_safe_region(self, binding, function, passed, method.info->result);
  return self.has_exception() ? Slot{} : java_result(method.info->result, result);
}

// JNI specification, "Resolving Native Method Names".
std::string mangled(std::string_view name) {
  std::string symbol;
  for (const char16_t unit : decode_modified_utf8(name)) {
    if (unit < 0x80 && std::isalnum(unit) != 0) {
      symbol += static_cast<char>(unit);
    } else if (unit == '/') {
      symbol += '_';
    } else if (const std::size_t escape = std::u16string_view{u"_;["}.find(unit); escape != std::string::npos) {
      symbol += fmt::format("_{}", escape + 1);
    } else {
      symbol += fmt::format("_0{:04x}", static_cast<unsigned>(unit));
    }
  }
  return symbol;
}

}  // namespace

void jni::bind(Method& method, void* function) {
  void* existing = nullptr;
  if (method.native_binding == nullptr) method.native_binding.compare_exchange_strong(existing, &new_binding(method));
  static_cast<JniBinding*>(method.native_binding.load())->function = function;
  method.invoker = invoke_jni;
}

bool bind_jni_method(Method& method, FunctionRef<void*(const std::string& symbol)> find_symbol) {
  const std::string short_name = fmt::format("Java_{}_{}", mangled(method.holder->name), mangled(method.name()));
  void* function = find_symbol(short_name);
  if (function == nullptr) {
    const std::string_view descriptor = method.descriptor();
    const std::string_view parameters = descriptor.substr(1, descriptor.size() - result_type(descriptor).size() - 2);
    function = find_symbol(fmt::format("{}__{}", short_name, mangled(parameters)));
  }
  if (function != nullptr) jni::bind(method, function);
  return function != nullptr;
}

}  // namespace insula::vm
