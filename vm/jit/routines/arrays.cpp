#include <algorithm>

#include "heap/barrier.h"
#include "jit/routines/binding.h"
#include "jit/routines/scanning.h"
#include "model/class.h"

namespace insula::vm::jit {
namespace {

bool lies_within(Object* array, std::int32_t index, std::int32_t count) {
  return (index | count) >= 0 && count <= array->length() - index;
}

std::byte* element_address(Object* array, std::size_t index, unsigned element_shift) {
  return &array->at<std::byte>(Object::elements_offset + (index << element_shift));
}

// Declines a copy that needs each element checked.
[[gnu::noipa]] RoutineResult copy_any_array(Object* from, std::int32_t from_index, Object* to, std::int32_t to_index,
                                            std::int32_t count) noexcept {
  const Class& type = to->klass();
  if (!type.is_array() || (from->class_id() != type.id() && !from->klass().is_subtype_of(type)) ||
      !lies_within(from, from_index, count) || !lies_within(to, to_index, count)) {
    return declined;
  }
  const std::byte* source = element_address(from, from_index, type.element_shift);
  std::byte* target = element_address(to, to_index, type.element_shift);
  const std::size_t size = static_cast<std::size_t>(count) << type.element_shift;
  if (type.layout == Shape::Layout::reference_array) {
    move_references(target, source, size);
  } else {
    std::memmove(target, source, size);
  }
  return {};
}

// Moves from one to two times sizeof(Block) bytes.
template <class Block>
void move_ends(std::byte* target, const std::byte* source, std::size_t size) {
  const auto first = load_unaligned<Block>(source);
  const auto last = load_unaligned<Block>(source + size - sizeof(Block));
  std::memcpy(target, &first, sizeof first);
  std::memcpy(target + size - sizeof(Block), &last, sizeof last);
}

using Vector [[gnu::vector_size(16)]] = std::uint8_t;
constexpr std::size_t max_short_move = 2 * sizeof(Vector);

void move_short(std::byte* target, const std::byte* source, std::size_t size) {
  if (size >= sizeof(Vector)) {
    move_ends<Vector>(target, source, size);
  } else if (size >= 8) {
    move_ends<std::uint64_t>(target, source, size);
  } else if (size >= 4) {
    move_ends<std::uint32_t>(target, source, size);
  } else if (size >= 2) {
    move_ends<std::uint16_t>(target, source, size);
  } else if (size == 1) {
    *target = *source;
  }
}

// Most copies are a few words between arrays of one class. Those call nothing.
RoutineResult copy_array(Object* from, std::int32_t from_index, Object* to, std::int32_t to_index, std::int32_t count) {
  if (from == nullptr || to == nullptr) return declined;
  const Shape& type = to->shape();
  const std::size_t size = static_cast<std::size_t>(count) << type.element_shift;
  if (size > max_short_move || from->class_id() != to->class_id() || !type.is_array() || is_marking()) {
    return copy_any_array(from, from_index, to, to_index, count);
  }
  if (!lies_within(from, from_index, count) || !lies_within(to, to_index, count)) return declined;
  std::byte* target = element_address(to, to_index, type.element_shift);
  move_short(target, element_address(from, from_index, type.element_shift), size);
  if (type.layout == Shape::Layout::reference_array && size != 0)
    *card_of(target) = *card_of(target + size - 1) = Card::dirty;
  return {};
}

// Has no result, so that a long copy is a tail call and a short one needs no frame.
template <unsigned element_shift>
[[gnu::flatten]] void copy_unchecked(Slot from, Slot from_index, Slot to, Slot to_index, Slot count) {
  const auto natural = [](Slot number) -> std::size_t { return static_cast<std::uint32_t>(number.as<std::int32_t>()); };
  const std::byte* source = element_address(from.as<Object*>(), natural(from_index), element_shift);
  std::byte* target = element_address(to.as<Object*>(), natural(to_index), element_shift);
  const std::size_t size = natural(count) << element_shift;
  if (size <= max_short_move) return move_short(target, source, size);
  std::memmove(target, source, size);
}

template <class T>
Done fill_range(Array<T> array, std::int32_t begin, std::int32_t end, T value) {
  const auto range = array.slice(begin, std::int64_t{end} - begin);
  if (!range) return {};
  if (sizeof(T) == 1 || value == 0) {
    std::memset(range->data(), static_cast<int>(value), range->size_bytes());
    return done;
  }
  std::array<T, 32 / sizeof(T)> block;
  block.fill(value);
  std::size_t at = 0;
  for (; at + block.size() <= range->size(); at += block.size()) std::memcpy(&(*range)[at], &block, sizeof block);
  std::ranges::fill(range->subspan(at), value);
  return done;
}

template <class T>
Done fill_all(Array<T> array, T value) {
  return array.object != nullptr ? fill_range(array, 0, array.object->length(), value) : Done{};
}

template <class T>
std::optional<std::int32_t> mismatch_from(Array<T> left, std::int32_t left_index, Array<T> right,
                                          std::int32_t right_index, std::int32_t count) {
  const auto first = left.slice(left_index, count);
  const auto second = right.slice(right_index, count);
  if (!first || !second) return {};
  const std::size_t at = first_difference(first->data(), second->data(), count);
  return at < first->size() ? static_cast<std::int32_t>(at) : -1;
}

template <class T>
std::optional<std::int32_t> mismatch_all(Array<T> left, Array<T> right, std::int32_t count) {
  return mismatch_from(left, 0, right, 0, count);
}

template <class T>
std::int32_t hash_array(Array<T> array) {
  return array.object != nullptr ? polynomial_hash(1, array.all()) : 0;
}

}  // namespace

const Routine& unchecked_copy_routine(const Class& array_class) {
  const auto writing = [](auto function) {
    return Routine{.function = reinterpret_cast<const void*>(function), .writes_memory = true};
  };
  static const std::array by_shift{writing(copy_unchecked<0>), writing(copy_unchecked<1>), writing(copy_unchecked<2>),
                                   writing(copy_unchecked<3>)};
  return by_shift[array_class.element_shift];
}

RoutineList array_routines() {
  using std::int16_t, std::int32_t, std::int64_t, std::int8_t;
  using enum Effect;
  constexpr std::string_view arrays = "java/util/Arrays";
  constexpr std::string_view support = "jdk/internal/util/ArraysSupport";
  return {
      routine<copy_array>("java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", writes),
      routine<fill_all<int8_t>>(arrays, "fill", "([BB)V", writes),
      routine<fill_all<int8_t>>(arrays, "fill", "([ZZ)V", writes),
      routine<fill_all<int16_t>>(arrays, "fill", "([CC)V", writes),
      routine<fill_all<int16_t>>(arrays, "fill", "([SS)V", writes),
      routine<fill_all<int32_t>>(arrays, "fill", "([II)V", writes),
      routine<fill_all<int64_t>>(arrays, "fill", "([JJ)V", writes),
      routine<fill_range<int8_t>>(arrays, "fill", "([BIIB)V", writes),
      routine<fill_range<int16_t>>(arrays, "fill", "([CIIC)V", writes),
      routine<fill_range<int32_t>>(arrays, "fill", "([IIII)V", writes),
      routine<fill_range<int64_t>>(arrays, "fill", "([JIIJ)V", writes),
      routine<hash_array<int8_t>>(arrays, "hashCode", "([B)I", reads),
      routine<hash_array<char16_t>>(arrays, "hashCode", "([C)I", reads),
      routine<hash_array<int32_t>>(arrays, "hashCode", "([I)I", reads),
      routine<mismatch_all<int8_t>>(support, "mismatch", "([B[BI)I", reads),
      routine<mismatch_all<char16_t>>(support, "mismatch", "([C[CI)I", reads),
      routine<mismatch_all<int32_t>>(support, "mismatch", "([I[II)I", reads),
      routine<mismatch_all<int64_t>>(support, "mismatch", "([J[JI)I", reads),
      routine<mismatch_from<int8_t>>(support, "mismatch", "([BI[BII)I", reads),
      routine<mismatch_from<char16_t>>(support, "mismatch", "([CI[CII)I", reads),
      routine<mismatch_from<int32_t>>(support, "mismatch", "([II[III)I", reads),
      routine<mismatch_from<int64_t>>(support, "mismatch", "([JI[JII)I", reads),
  };
}

}  // namespace insula::vm::jit
