// The simplifier's algebra. Floating point has next to none: NaN, the two zeros and rounding defeat the usual rules.
#include <bit>

#include "jit/opt/analysis/simplifier.h"

namespace insula::vm::opt {
namespace {

int bits_of(Type type) { return is_wide(type) ? 64 : 32; }

// An int's operands are sign-extended, and only the low half of its result counts.
std::optional<std::int64_t> evaluate(Op op, Type type, std::int64_t a, std::int64_t b) {
  const int count = static_cast<int>(b) & (bits_of(type) - 1);
  const std::uint64_t unsigned_a = is_wide(type) ? a : static_cast<std::uint32_t>(a);
  switch (op) {
    case Op::add:
      return a + b;
    case Op::sub:
      return a - b;
    case Op::mul:
      return a * b;
    case Op::div:
      if (b == 0) return std::nullopt;
      return b == -1 ? -a : a / b;
    case Op::rem:
      if (b == 0) return std::nullopt;
      return b == -1 ? 0 : a % b;
    case Op::neg:
      return -a;
    case Op::and_:
      return a & b;
    case Op::or_:
      return a | b;
    case Op::xor_:
      return a ^ b;
    case Op::shl:
      return a << count;
    case Op::shr:
      return a >> count;
    case Op::ushr:
      return unsigned_a >> count;
    case Op::compare:
      return a < b ? -1 : a > b ? 1 : 0;
    case Op::leading_zeros:
      return std::countl_zero(unsigned_a) - (64 - bits_of(type));
    case Op::trailing_zeros:
      return std::min(std::countr_zero(unsigned_a), bits_of(type));
    case Op::bit_count:
      return std::popcount(unsigned_a);
    default:
      return std::nullopt;
  }
}

bool is_power_of_two(std::int64_t value) { return value > 0 && std::has_single_bit(static_cast<std::uint64_t>(value)); }
int log2_of(std::int64_t power) { return std::countr_zero(static_cast<std::uint64_t>(power)); }

Range range_of_arithmetic(const Node& node) {
  const Range a = node.input(0)->facts.range;
  const Range b = node.inputs.back()->facts.range;
  const bool b_is_constant = b.low == b.high;
  const int count = b.low & 31;
  switch (node.op) {
    case Op::add:
      return Range::between(std::int64_t{a.low} + b.low, std::int64_t{a.high} + b.high);
    case Op::sub:
      return Range::between(std::int64_t{a.low} - b.high, std::int64_t{a.high} - b.low);
    case Op::mul:
      if (a.low < 0 || b.low < 0) return {};
      return Range::between(std::int64_t{a.low} * b.low, std::int64_t{a.high} * b.high);
    case Op::rem:
      return a.low >= 0 ? Range{0, b.low >= 0 && b.high > 0 ? b.high - 1 : a.high} : Range{};
    case Op::and_:
      if (a.low < 0 && b.low < 0) return {};
      return {0, std::min(a.low >= 0 ? a.high : INT32_MAX, b.low >= 0 ? b.high : INT32_MAX)};
    case Op::or_:
    case Op::xor_:
      if (a.low < 0 || b.low < 0) return {};
      return Range::between(0, std::bit_ceil(static_cast<std::uint64_t>(a.high | b.high) + 1) - 1);
    case Op::shl:
      return b_is_constant ? Range::between(std::int64_t{a.low} << count, std::int64_t{a.high} << count) : Range{};
    case Op::shr:
      return b_is_constant ? Range{a.low >> count, a.high >> count} : Range{std::min(a.low, 0), std::max(a.high, 0)};
    case Op::ushr:
      if (a.low >= 0) return {0, b_is_constant ? a.high >> count : a.high};
      return b_is_constant ? Range::between(0, UINT32_MAX >> count) : Range{};
    default:
      return {};
  }
}

Facts facts_by_operation(const Node& node) {
  switch (node.op) {
    case Op::refine:
      return node.input(0)->facts;
    case Op::select:
      return merged_facts(node.inputs.subspan(2));
    case Op::class_of:
      return {node.input(0)->facts.klass};
    case Op::new_instance:
    case Op::new_multi_array:
      return Facts::exactly(*node.klass);
    case Op::new_array:
      return node.input(0)->is(Op::class_id) ? Facts::exactly(*node.input(0)->klass) : Facts{.is_non_null = true};
    case Op::length:
      return {.range = {0, INT32_MAX - 2}};
    case Op::compare:
      return {.range = {-1, 1}};
    case Op::is_subtype:
      return {.range = {0, 1}};
    case Op::leading_zeros:
    case Op::trailing_zeros:
    case Op::bit_count:
      return {.range = {0, 64}};
    case Op::narrow:
    case Op::load_class:
    case Op::load_field:
    case Op::load_element:
    case Op::load_raw:
      return {.range = Range::of(node.kind)};
    default:
      if (node.type != Type::int_ || node.op < Op::add || node.op > Op::ushr) return {};
      return {.range = range_of_arithmetic(node)};
  }
}

}  // namespace

void infer_facts(Node& node) {
  if (node.type == Type::int_ || node.type == Type::ref) node.facts = node.facts.both(facts_by_operation(node));
}

Node* Simplifier::fold(Node& node) {
  switch (node.op) {
    case Op::refine: {
      // A constant that contradicts the facts keeps its refinement, which keeps its users behind the check that fails.
      Node* value = node.input(0);
      return value->facts.implies(node.facts) || (value->is_null() && !node.facts.is_non_null) ? value : nullptr;
    }
    case Op::select:
      if (const auto holds = Conditions::decide(Test::of(node))) return node.input(*holds ? 2 : 3);
      return node.input(2) == node.input(3) ? node.input(2) : nullptr;
    case Op::convert:
    case Op::reinterpret:
    case Op::narrow:
      return fold_conversion(node);
    case Op::class_of:
    case Op::length:
    case Op::load_class:
    case Op::class_in_mirror:
    case Op::is_subtype:
      return fold_type_query(node);
    default:
      if (node.inputs.empty() || is_floating_point(node.input(0)->type)) return nullptr;
      if (Node* constant = fold_constants(node)) return constant;
      return node.inputs.size() == 2 ? fold_integer(node) : nullptr;
  }
}

Node* Simplifier::fold_constants(const Node& node) {
  const Node& a = *node.inputs.front();
  const Node& b = *node.inputs.back();
  if (!a.is_constant() || !b.is_constant()) return nullptr;
  const auto value = evaluate(node.op, a.type, a.immediate, b.immediate);
  return value ? graph_.constant(node.type, *value) : nullptr;
}

Node* Simplifier::fold_integer(Node& node) {
  if (node.has(trait::commutative) && node.input(0)->is_constant()) std::swap(node.inputs[0], node.inputs[1]);
  Node* a = node.input(0);
  Node* b = node.input(1);
  if (b->is_constant()) return fold_with_constant(node, a, b->immediate);
  if (a == b && (node.is(Op::sub) || node.is(Op::xor_) || node.is(Op::compare))) return graph_.constant(node.type, 0);
  if (a == b && (node.is(Op::and_) || node.is(Op::or_))) return a;
  if (node.is(Op::sub) && a->is(Op::add) && a->input(0) == b) return a->input(1);
  if (node.op >= Op::shl && node.op <= Op::rotl && a->is_constant(0)) return a;
  if (node.is(Op::sub) && a->is_constant(0)) return add(Op::neg, node.type, {b});
  return nullptr;
}

Node* Simplifier::fold_with_constant(Node& node, Node* a, std::int64_t b) {
  const bool chains = a->op == node.op && a->input(1)->is_constant();
  const bool is_natural = node.type == Type::int_ && a->facts.range.low >= 0;
  switch (node.op) {
    case Op::add:
      if (b == 0) return a;
      return chains ? binary(Op::add, a->input(0), a->input(1)->immediate + b) : nullptr;
    case Op::sub:
      return binary(Op::add, a, -b);
    case Op::mul:
      if (b == 0) return node.input(1);
      return is_power_of_two(b) ? binary(Op::shl, a, log2_of(b)) : nullptr;
    case Op::div:
      return b != 0 ? quotient(a, b) : nullptr;
    case Op::rem: {
      if (is_natural && is_power_of_two(b)) return binary(Op::and_, a, b - 1);
      Node* whole = b != 0 ? quotient(a, b) : nullptr;
      if (whole == nullptr) return nullptr;
      Node* rest = binary(Op::sub, a, binary(Op::mul, whole, b));
      if (is_natural && b > 0) rest->facts.range = rest->facts.range.intersection(Range::between(0, b - 1));
      return rest;
    }
    case Op::and_:
      if (b == 0) return node.input(1);
      if (b == -1 || (is_natural && is_power_of_two(b + 1) && a->facts.range.high <= b)) return a;
      return chains ? binary(Op::and_, a->input(0), a->input(1)->immediate & b) : nullptr;
    case Op::or_:
    case Op::xor_:
      return b == 0 ? a : nullptr;
    case Op::shl:
    case Op::shr:
    case Op::ushr:
    case Op::rotl:
      b &= bits_of(node.type) - 1;
      node.inputs[1] = graph_.constant(Type::int_, b);
      return b == 0 ? a : nullptr;
    default:
      return nullptr;
  }
}

// Multiplies by the reciprocal (Granlund and Montgomery, "Division by invariant integers using multiplication", 5).
Node* Simplifier::quotient(Node* dividend, std::int64_t divisor) {
  const Type type = dividend->type;
  const int bits = bits_of(type);
  if (divisor == 1) return dividend;
  if (divisor == (is_wide(type) ? INT64_MIN : INT32_MIN)) return nullptr;
  if (divisor < 0) return add(Op::neg, type, {quotient(dividend, -divisor)});

  const bool is_natural = type == Type::int_ && dividend->facts.range.low >= 0;
  Node* sign = is_natural ? graph_.int_constant(0) : binary(Op::shr, dividend, bits - 1);
  const int log = std::bit_width(static_cast<std::uint64_t>(divisor - 1));  // rounded up
  if (is_power_of_two(divisor)) {
    return binary(Op::shr, binary(Op::add, dividend, binary(Op::ushr, sign, bits - log)), log);
  }

  const auto reciprocal =
      static_cast<std::int64_t>((static_cast<unsigned __int128>(1) << (bits + log - 1)) / divisor + 1);
  if (type == Type::long_) {
    // The reciprocal has its top bit set, so the signed product falls short by one dividend.
    Node* product = binary(Op::add, binary(Op::mul_high, dividend, reciprocal), dividend);
    return binary(Op::sub, binary(Op::shr, product, log - 1), sign);
  }
  Node* product = binary(Op::mul, add(Op::convert, Type::long_, {dividend}), reciprocal);
  return binary(Op::sub, add(Op::convert, Type::int_, {binary(Op::shr, product, bits + log - 1)}), sign);
}

Node* Simplifier::fold_conversion(const Node& node) {
  Node* value = node.input(0);
  if (node.is(Op::narrow)) {
    const Range range = Range::of(node.kind);
    if (range.contains(value->facts.range)) return value;
    if (!value->is_constant()) return nullptr;
    return graph_.constant(Type::int_, ((value->immediate - range.low) & (range.high - range.low)) + range.low);
  }
  const bool is_undone = value->op == node.op && value->input(0)->type == node.type;
  if (node.is(Op::reinterpret)) {
    if (value->is_constant()) return graph_.constant(node.type, value->immediate);
    return is_undone ? value->input(0) : nullptr;
  }
  if (is_undone && node.type == Type::int_ && is_wide(value->type)) return value->input(0);
  if (!value->is_constant() || is_floating_point(value->type)) return nullptr;
  if (node.type == Type::float_) {
    return graph_.constant(node.type, std::bit_cast<std::int32_t>(static_cast<float>(value->immediate)));
  }
  if (node.type == Type::double_) {
    return graph_.constant(node.type, std::bit_cast<std::int64_t>(static_cast<double>(value->immediate)));
  }
  return graph_.constant(node.type, value->immediate);
}

Node* Simplifier::fold_type_query(const Node& node) {
  Node* subject = node.input(0);
  const Facts& facts = subject->facts;
  const Node& origin = *subject->origin();
  switch (node.op) {
    case Op::class_of:
      if (facts.is_exact) return graph_.class_id(*facts.klass);
      return origin.is(Op::new_array) ? origin.input(0) : nullptr;
    case Op::length:
      if (origin.is(Op::object) && facts.klass->is_array()) return graph_.constant(Type::int_, origin.immediate);
      return origin.is(Op::new_array) ? origin.input(1) : nullptr;
    case Op::class_in_mirror:
      return origin.is(Op::load_class) ? origin.input(0) : nullptr;
    case Op::load_class:
      // The builder folds the mirror, as that takes a handle.
      if (!subject->is(Op::class_id) || node.immediate != offsetof(Class, component)) return nullptr;
      return subject->klass->is_array() ? graph_.class_id(*subject->klass->component) : graph_.int_constant(0);
    default: {
      if (subject == node.input(1)) return graph_.int_constant(1);
      if (!node.input(1)->is(Op::class_id)) return nullptr;
      Class& super = *node.input(1)->klass;
      if (facts.is_instance_of(super)) return graph_.int_constant(1);
      return facts.is_exact || facts.excludes(Facts::instance_of(&super)) ? graph_.int_constant(0) : nullptr;
    }
  }
}

}  // namespace insula::vm::opt
