#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "jdk/native_method.h"
#include "jdk/reflection.h"
#include "jni/interface.h"
#include "runtime/calls.h"
#include "runtime/fields.h"
#include "runtime/linking/loading.h"
#include "runtime/tenancy.h"

namespace insula::vm {
namespace unsafe_natives {

// --- Loads and stores ---

// A null base makes the offset an address.
template <class T>
T& place(Object* base, std::int64_t offset) {
  return *reinterpret_cast<T*>(reinterpret_cast<std::uintptr_t>(base) + offset);
}

// Every load is as strong as a volatile one on x86. The address need not be aligned.
template <class T>
T get(Thread&, Object*, Object* base, std::int64_t offset) noexcept {
  if constexpr (std::is_same_v<T, Object*>) {
    return decode(base != nullptr ? load_reference(base, offset) : place<Ref>(base, offset));
  } else {
    return place<volatile std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>(base, offset);
  }
}

template <class T>
void put(Thread&, Object*, Object* base, std::int64_t offset, T value) noexcept {
  if constexpr (std::is_same_v<T, Object*>) {
    store_reference(place<Ref>(base, offset), encode(value));
  } else {
    place<volatile T>(base, offset) = value;
  }
}

template <std::memory_order order>
void fence(Thread&, Object*) noexcept {
  std::atomic_thread_fence(order);
}

template <class T>
void put_volatile(Thread& self, Object* unsafe, Object* base, std::int64_t offset, T value) noexcept {
  put(self, unsafe, base, offset, value);
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

template <class T>
T compare_and_exchange(Thread&, Object*, Object* base, std::int64_t offset, T expected, T value) noexcept {
  if constexpr (std::is_same_v<T, Object*>) {
    return decode(compare_and_exchange_reference(place<Ref>(base, offset), encode(expected), encode(value)));
  } else {
    std::atomic_ref{place<T>(base, offset)}.compare_exchange_strong(expected, value);
    return expected;
  }
}

template <class T>
bool compare_and_set(Thread& self, Object* unsafe, Object* base, std::int64_t offset, T expected, T value) noexcept {
  return compare_and_exchange(self, unsafe, base, offset, expected, value) == expected;
}

// --- Blocks of memory ---

std::int64_t reallocate(Thread&, Object*, std::int64_t address, std::int64_t size) noexcept {
  return reinterpret_cast<std::int64_t>(std::realloc(reinterpret_cast<void*>(address), size));
}

std::int64_t allocate(Thread& self, Object* unsafe, std::int64_t size) noexcept {
  return reallocate(self, unsafe, 0, size);
}

void release(Thread&, Object*, std::int64_t address) noexcept { std::free(reinterpret_cast<void*>(address)); }

void fill(Thread&, Object*, Object* base, std::int64_t offset, std::int64_t size, std::int8_t value) noexcept {
  std::memset(&place<std::byte>(base, offset), value, size);
}

void copy(Thread&, Object*, Object* from, std::int64_t from_offset, Object* to, std::int64_t to_offset,
          std::int64_t size) noexcept {
  std::memmove(&place<std::byte>(to, to_offset), &place<std::byte>(from, from_offset), size);
}

void copy_swapped(Thread& self, Object* unsafe, Object* from, std::int64_t from_offset, Object* to,
                  std::int64_t to_offset, std::int64_t size, std::int64_t element_size) noexcept {
  copy(self, unsafe, from, from_offset, to, to_offset, size);
  std::byte* first = &place<std::byte>(to, to_offset);
  for (std::byte* at = first; at != first + size; at += element_size) std::reverse(at, at + element_size);
}

// --- Layout ---

template <bool is_static>
Field& checked_field(Thread& self, Handle reflected) {
  Field& field = field_reflected_by(self, reflected);
  if (field.flags.is_static() != is_static) raise(self, error::illegal_argument);
  return field;
}

template <bool is_static>
std::int64_t field_offset(Thread& self, Handle, Handle field) {
  return checked_field<is_static>(self, field).offset;
}

Handle static_base(Thread& self, Handle, Handle field) {
  return self.handle(statics_for(self, checked_field<true>(self, field)));
}

std::int64_t named_field_offset(Thread& self, Handle, Class& klass, Handle name) {
  const std::string wanted = text_of(self, name);
  const auto field = std::ranges::find(klass.fields, wanted, &Field::name);
  if (field == klass.fields.end()) raise(self, error::internal, wanted);
  return field->offset;
}

std::int32_t array_scale(Thread& self, Handle, Class& klass) {
  if (!klass.is_array()) raise(self, error::illegal_argument, "{} is not an array class", klass.external_name());
  return 1 << klass.element_shift;
}

std::int32_t array_base(Thread& self, Handle unsafe, Class& klass) {
  array_scale(self, unsafe, klass);
  return Object::elements_offset;
}

// --- Classes and objects ---

bool needs_initialization(Thread&, Handle, Class& klass) { return klass.image != nullptr && !klass.is_initialized(); }

void ensure_initialized(Thread& self, Handle, Class& klass) { initialize(self, klass); }

Handle blank_instance(Thread& self, Handle, Class& klass) { return new_blank_instance(self, klass); }

void rethrow(Thread& self, Handle, Handle exception) { raise(self, require_non_null(self, exception)); }

Class& define(Thread& self, Handle, Handle binary_name, Handle bytes, std::int32_t offset, std::int32_t length,
              Handle loader, Handle protection_domain) {
  Loader& definer = self.vm.library->loader_of(self, loader);
  if (offset < 0 || length < 0 || offset > bytes.length() - length) raise(self, error::array_index);
  const std::string name = binary_name ? slashed(text_of(self, binary_name)) : "";
  const ByteSpan file = bytes.elements<std::uint8_t>().subspan(offset, length);
  return define_class(self, definer,
                      {.bytes = {file.begin(), file.end()}, .name = name, .protection_domain = protection_domain});
}

// --- Threads ---

Deadline park_deadline(bool is_absolute, std::int64_t time) {
  using std::chrono::milliseconds;
  if (!is_absolute) return time == 0 ? never : deadline_after(std::chrono::nanoseconds{time});
  const auto now = std::chrono::floor<milliseconds>(std::chrono::system_clock::now().time_since_epoch());
  return deadline_after(std::max(milliseconds{time}, now) - now);
}

void park(Thread& self, Handle, bool is_absolute, std::int64_t time) {
  const auto may_go_on = [&] { return self.has_permit.exchange(false) || self.is_interrupted(); };
  if (self.vm.tenancy != nullptr) self.vm.tenancy->before_parking(self);
  if (may_go_on() || time < 0) return;
  const StatusScope status{self, is_absolute || time != 0 ? ThreadStatus::timed_parked : ThreadStatus::parked};
  self.wait_until(park_deadline(is_absolute, time), may_go_on);
}

void unpark(Thread&, Object*, Object* java_thread) noexcept {
  if (java_thread == nullptr) return;
  static const JavaField<Thread*> eetop = field_named<Thread*>(java_thread->klass(), "eetop");
  Thread* thread = std::atomic_ref{java_thread->at<Thread*>(eetop.offset)}.load();
  if (thread != nullptr && !thread->has_permit.exchange(true)) thread->wake();
}

std::int32_t load_average(Thread&, Object*, Object* averages, std::int32_t count) noexcept {
  return getloadavg(averages->elements<double>().data(), count);
}

constexpr NativeMethod table[] = {
    no_op("registerNatives", "()V"),
    native<get<bool>>("getBoolean", "(Ljava/lang/Object;J)Z"),
    native<get<bool>>("getBooleanVolatile", "(Ljava/lang/Object;J)Z"),
    native<put<bool>>("putBoolean", "(Ljava/lang/Object;JZ)V"),
    native<put_volatile<bool>>("putBooleanVolatile", "(Ljava/lang/Object;JZ)V"),
    native<get<std::int8_t>>("getByte", "(Ljava/lang/Object;J)B"),
    native<get<std::int8_t>>("getByteVolatile", "(Ljava/lang/Object;J)B"),
    native<put<std::int8_t>>("putByte", "(Ljava/lang/Object;JB)V"),
    native<put_volatile<std::int8_t>>("putByteVolatile", "(Ljava/lang/Object;JB)V"),
    native<get<char16_t>>("getChar", "(Ljava/lang/Object;J)C"),
    native<get<char16_t>>("getCharVolatile", "(Ljava/lang/Object;J)C"),
    native<put<char16_t>>("putChar", "(Ljava/lang/Object;JC)V"),
    native<put_volatile<char16_t>>("putCharVolatile", "(Ljava/lang/Object;JC)V"),
    native<get<std::int16_t>>("getShort", "(Ljava/lang/Object;J)S"),
    native<get<std::int16_t>>("getShortVolatile", "(Ljava/lang/Object;J)S"),
    native<put<std::int16_t>>("putShort", "(Ljava/lang/Object;JS)V"),
    native<put_volatile<std::int16_t>>("putShortVolatile", "(Ljava/lang/Object;JS)V"),
    native<get<std::int32_t>>("getInt", "(Ljava/lang/Object;J)I"),
    native<get<std::int32_t>>("getIntVolatile", "(Ljava/lang/Object;J)I"),
    native<put<std::int32_t>>("putInt", "(Ljava/lang/Object;JI)V"),
    native<put_volatile<std::int32_t>>("putIntVolatile", "(Ljava/lang/Object;JI)V"),
    native<get<std::int64_t>>("getLong", "(Ljava/lang/Object;J)J"),
    native<get<std::int64_t>>("getLongVolatile", "(Ljava/lang/Object;J)J"),
    native<put<std::int64_t>>("putLong", "(Ljava/lang/Object;JJ)V"),
    native<put_volatile<std::int64_t>>("putLongVolatile", "(Ljava/lang/Object;JJ)V"),
    native<get<float>>("getFloat", "(Ljava/lang/Object;J)F"),
    native<get<float>>("getFloatVolatile", "(Ljava/lang/Object;J)F"),
    native<put<float>>("putFloat", "(Ljava/lang/Object;JF)V"),
    native<put_volatile<float>>("putFloatVolatile", "(Ljava/lang/Object;JF)V"),
    native<get<double>>("getDouble", "(Ljava/lang/Object;J)D"),
    native<get<double>>("getDoubleVolatile", "(Ljava/lang/Object;J)D"),
    native<put<double>>("putDouble", "(Ljava/lang/Object;JD)V"),
    native<put_volatile<double>>("putDoubleVolatile", "(Ljava/lang/Object;JD)V"),
    native<get<Object*>>("getReference", "(Ljava/lang/Object;J)Ljava/lang/Object;"),
    native<get<Object*>>("getReferenceVolatile", "(Ljava/lang/Object;J)Ljava/lang/Object;"),
    native<put<Object*>>("putReference", "(Ljava/lang/Object;JLjava/lang/Object;)V"),
    native<put_volatile<Object*>>("putReferenceVolatile", "(Ljava/lang/Object;JLjava/lang/Object;)V"),
    native<compare_and_set<std::int32_t>>("compareAndSetInt", "(Ljava/lang/Object;JII)Z"),
    native<compare_and_exchange<std::int32_t>>("compareAndExchangeInt", "(Ljava/lang/Object;JII)I"),
    native<compare_and_set<std::int64_t>>("compareAndSetLong", "(Ljava/lang/Object;JJJ)Z"),
    native<compare_and_exchange<std::int64_t>>("compareAndExchangeLong", "(Ljava/lang/Object;JJJ)J"),
    native<compare_and_set<Object*>>("compareAndSetReference",
                                     "(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Z"),
    native<compare_and_exchange<Object*>>(
        "compareAndExchangeReference", "(Ljava/lang/Object;JLjava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"),
    native<fence<std::memory_order_acquire>>("loadFence", "()V"),
    native<fence<std::memory_order_release>>("storeFence", "()V"),
    native<fence<std::memory_order_seq_cst>>("fullFence", "()V"),
    native<allocate>("allocateMemory0", "(J)J"),
    native<reallocate>("reallocateMemory0", "(JJ)J"),
    native<release>("freeMemory0", "(J)V"),
    native<fill>("setMemory0", "(Ljava/lang/Object;JJB)V"),
    native<copy>("copyMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJ)V"),
    native<copy_swapped>("copySwapMemory0", "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V"),
    native<field_offset<false>>("objectFieldOffset0", "(Ljava/lang/reflect/Field;)J"),
    native<named_field_offset>("objectFieldOffset1", "(Ljava/lang/Class;Ljava/lang/String;)J"),
    native<field_offset<true>>("staticFieldOffset0", "(Ljava/lang/reflect/Field;)J"),
    native<static_base>("staticFieldBase0", "(Ljava/lang/reflect/Field;)Ljava/lang/Object;"),
    native<array_base>("arrayBaseOffset0", "(Ljava/lang/Class;)I"),
    native<array_scale>("arrayIndexScale0", "(Ljava/lang/Class;)I"),
    native<needs_initialization>("shouldBeInitialized0", "(Ljava/lang/Class;)Z"),
    native<ensure_initialized>("ensureClassInitialized0", "(Ljava/lang/Class;)V"),
    native<blank_instance>("allocateInstance", "(Ljava/lang/Class;)Ljava/lang/Object;"),
    native<rethrow>("throwException", "(Ljava/lang/Throwable;)V"),
    native<define>("defineClass0",
                   "(Ljava/lang/String;[BIILjava/lang/ClassLoader;Ljava/security/ProtectionDomain;)Ljava/lang/Class;"),
    native<park>("park", "(ZJ)V"),
    native<unpark>("unpark", "(Ljava/lang/Object;)V"),
    native<load_average>("getLoadAverage0", "([DI)I"),
    refused("getUncompressedObject", "(J)Ljava/lang/Object;"),
    refused("writeback0", "(J)V"),
    refused("writebackPreSync0", "()V"),
    refused("writebackPostSync0", "()V"),
};

}  // namespace unsafe_natives

extern const NativeClass jdk_internal_misc_Unsafe{"jdk/internal/misc/Unsafe", unsafe_natives::table};

}  // namespace insula::vm
