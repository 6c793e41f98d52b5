// Makes a Routine of a C++ function. Its parameters are the Java method's, the receiver first: numbers, Object* and
// Array<T>. It may decline by giving an empty std::optional, or give the RoutineResult itself.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "jit/routines/routines.h"
#include "jit/x64/convention.h"

namespace insula::vm::jit {

// An array of Element, seen as one of T. May be null.
template <class T, class Element = T>
struct Array {
  Object* object;

  // The values from `begin` on, or nothing unless they all exist.
  std::optional<std::span<T>> slice(std::int64_t begin, std::int64_t count) const {
    if (object == nullptr || (begin | count) < 0 || begin + count > std::ssize(all())) return std::nullopt;
    return all().subspan(begin, count);
  }
  // For an array that is not null.
  std::span<T> all() const {
    return {&object->at<T>(Object::elements_offset), object->elements<Element>().size_bytes() / sizeof(T)};
  }
};

using ByteArray = Array<std::uint8_t>;

// The result of a void method that may decline.
using Done = std::optional<std::monostate>;
inline constexpr std::monostate done;

inline constexpr RoutineResult declined{{}, 1};

struct NamedRoutine {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
  Routine routine;
};

enum class Effect : std::uint8_t { reads, writes, writes_fields };

namespace routine_detail {

template <class T>
T unpack(Slot slot) {
  if constexpr (std::is_class_v<T>) {
    return {slot.as<Object*>()};
  } else {
    return slot.as<T>();
  }
}

inline RoutineResult pack(RoutineResult result) { return result; }
inline RoutineResult pack(std::monostate) { return {}; }
RoutineResult pack(auto value) { return {Slot::of(value), 0}; }
template <class T>
RoutineResult pack(std::optional<T> value) {
  return value ? pack(*value) : declined;
}

template <auto function, class Result, class... Parameters>
NamedRoutine bind(Result (*)(Parameters...), NamedRoutine named) {
  static constexpr auto slots = [] {
    std::array<unsigned, sizeof...(Parameters) + 1> starts{
        0, (std::is_arithmetic_v<Parameters> && sizeof(Parameters) == 8 ? 2U : 1U)...};  // NOLINT(bugprone-sizeof-*)
    for (std::size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
    return starts;
  }();
  static_assert(slots[sizeof...(Parameters) - 1] < argument_registers.size());
  // Flattened, as a std::optional that is really returned goes through memory and stalls.
  const auto run = [](Slot a, Slot b, Slot c, Slot d, Slot e, Slot f) __attribute__((flatten)) {
    const std::array registers{a, b, c, d, e, f};
    return [&]<std::size_t... i>(std::index_sequence<i...>) {
      return pack(function(unpack<Parameters>(registers[slots[i]])...));
    }(std::index_sequence_for<Parameters...>{});
  };
  named.routine.function = reinterpret_cast<const void*>(+run);
  named.routine.may_decline = std::is_same_v<Result, RoutineResult> || requires(Result result) { result.has_value(); };
  return named;
}

}  // namespace routine_detail

template <auto function>
NamedRoutine routine(std::string_view holder, std::string_view name, std::string_view descriptor, Effect effect) {
  const Routine effects{.writes_memory = effect != Effect::reads, .writes_fields = effect == Effect::writes_fields};
  return routine_detail::bind<function>(function, {holder, name, descriptor, effects});
}

using RoutineList = std::vector<NamedRoutine>;

RoutineList array_routines();
RoutineList string_routines();
RoutineList number_routines();
RoutineList digest_routines();
// Those that this processor has instructions for.
RoutineList checksum_routines();
RoutineList cipher_routines();
RoutineList search_routines();

}  // namespace insula::vm::jit
