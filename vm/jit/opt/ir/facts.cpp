#include "jit/opt/ir/facts.h"

namespace insula::vm::opt {
namespace {

// The nearest ancestor of both that a display holds.
Class* common_superclass(Class* a, Class* b) {
  if (a == b) return a;
  if (a == nullptr || b == nullptr) return nullptr;
  for (int depth = std::min<int>({a->depth, b->depth, Class::display_size - 1}); depth > 0; --depth) {
    const ClassId ancestor = a->display[depth];
    if (ancestor != ClassId::none && ancestor == b->display[depth]) return class_with_id(ancestor);
  }
  return nullptr;
}

}  // namespace

Range Range::of(Kind kind) {
  switch (kind) {
    case Kind::boolean:
      return {0, 1};
    case Kind::byte:
      return {INT8_MIN, INT8_MAX};
    case Kind::char_:
      return {0, UINT16_MAX};
    case Kind::short_:
      return {INT16_MIN, INT16_MAX};
    default:
      return {};
  }
}

Facts Facts::instance_of(Class* type) {
  if (type == nullptr || type->is_interface()) return {};
  const Class& element = type->element_class();
  if (element.is_interface()) return {class_with_id(type->display[1])};  // Object[]
  return {type, element.is_primitive() || element.flags.is_final()};
}

bool Facts::excludes(const Facts& other) const {
  if (klass == nullptr || other.klass == nullptr || klass == other.klass) return false;
  if (klass->is_subtype_of(*other.klass)) return other.is_exact;
  if (other.klass->is_subtype_of(*klass)) return is_exact;
  return true;
}

bool Facts::implies(const Facts& other) const {
  if (!other.range.contains(range) || (other.is_non_null && !is_non_null)) return false;
  if (other.klass == nullptr) return true;
  return other.is_exact ? is_exact && klass == other.klass : is_instance_of(*other.klass);
}

Facts Facts::both(const Facts& other) const {
  const bool mine_is_closer = other.klass == nullptr || (!other.is_exact && (is_exact || is_instance_of(*other.klass)));
  const Facts& closer = mine_is_closer ? *this : other;
  return {closer.klass, closer.is_exact, is_non_null || other.is_non_null, range.intersection(other.range)};
}

Facts Facts::either(const Facts& other) const {
  return {common_superclass(klass, other.klass),
          is_exact && other.is_exact && klass == other.klass,
          is_non_null && other.is_non_null,
          {std::min(range.low, other.range.low), std::max(range.high, other.range.high)}};
}

}  // namespace insula::vm::opt
