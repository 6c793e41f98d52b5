#include "jit/opt/builder/intrinsics.h"

#include "jit/opt/target.h"
#include "jit/routines/big_numbers.h"
#include "runtime/fields.h"

namespace insula::vm::opt {

namespace {

jit::RoutineResult copy_fields(Slot original, Slot copy) {
  auto* from = original.as<Object*>();
  auto* to = copy.as<Object*>();
  copy_into_new(&to->at<std::byte>(Object::header_size), &from->at<std::byte>(Object::header_size),
                from->shape().instance_size - Object::header_size);
  return {};
}

jit::RoutineResult multiply_into(Slot left, Slot left_length, Slot right, Slot right_length, Slot product) {
  const auto words = [](Slot array) { return array.as<Object*>()->elements<std::uint32_t>(); };
  jit::multiply_magnitudes(words(left).first(left_length.as<std::int32_t>()),
                           words(right).first(right_length.as<std::int32_t>()), words(product));
  return {};
}

}  // namespace

bool Parser::try_intrinsic(Method& target, Arguments& arguments) {
  if (!target.holder->loader->is_boot) return false;
  Node* result = Intrinsics{*this, target, arguments}.expand();
  if (result != nullptr && path_) finish_call(result);
  return result != nullptr;
}

Intrinsics::Intrinsics(Parser& parser, Method& method, Arguments& arguments)
    : parser_(parser),
      builder_(parser.builder_),
      graph_(parser.graph_),
      environment_(parser.environment_),
      method_(method),
      arguments_(arguments) {}

Node* Intrinsics::expand() {
  if (method_.holder->name == "jdk/internal/misc/Unsafe") return unsafe();
  const std::span<const Entry> entries = entries_of(method_.holder->name);
  const auto entry = std::ranges::find(entries, method_.name(), &Entry::name);
  return entry != entries.end() ? (this->*entry->expansion)() : nullptr;
}

Node* Intrinsics::non_null(std::size_t index) {
  guard(builder_.is_non_null(argument(index)));
  return argument(index);
}

Node* Intrinsics::either(const Test& test, float probability, FunctionRef<Node*()> if_true,
                         FunctionRef<Node*()> if_false) {
  Path& path = builder_.path;
  std::array<Path, 2> paths{Path{}, builder_.fork(test, probability)};
  if (path) path.slots.push_back(if_true()->origin());
  paths[0] = std::exchange(path, std::move(paths[1]));
  if (path) path.slots.push_back(if_false()->origin());
  paths[1] = std::move(path);
  builder_.join(paths);
  return parser_.pop(Type::int_);
}

// --- Numbers ---

template <Op op>
Node* Intrinsics::unary() {
  return builder_.add(op, result_type(), {argument(0)});
}

template <Op op>
Node* Intrinsics::bit_operation() {
  return op == Op::reverse_bytes || cpu_features().has_bit_counts ? unary<op>() : nullptr;
}

template <Condition condition>
Node* Intrinsics::extremum() {
  if (is_floating_point(result_type())) return nullptr;
  Node* a = argument(0);
  Node* b = argument(1);
  Node* result = builder_.select({condition, a, b}, a, b);
  if (result != a && result != b) {
    const auto pick = [](std::int32_t x, std::int32_t y) {
      return condition == Condition::lt ? std::min(x, y) : std::max(x, y);
    };
    result->facts.range = {pick(a->facts.range.low, b->facts.range.low),
                           pick(a->facts.range.high, b->facts.range.high)};
  }
  return result;
}

template <Rounding rounding>
Node* Intrinsics::round() {
  if (!cpu_features().has_rounding) return nullptr;
  Node& rounded = graph_.node(Op::round, Type::double_, {argument(0)});
  rounded.immediate = static_cast<int>(rounding);
  return builder_.add(rounded);
}

Node* Intrinsics::absolute() {
  Node* value = argument(0);
  if (is_floating_point(value->type)) return unary<Op::abs>();
  return builder_.select({Condition::lt, value, graph_.constant(value->type, 0)}, unary<Op::neg>(), value);
}

Node* Intrinsics::multiply_high() { return builder_.binary(Op::mul_high, argument(0), argument(1)); }

Node* Intrinsics::rotate_left() { return builder_.binary(Op::rotl, argument(0), argument(1)); }

Node* Intrinsics::rotate_right() {
  return builder_.binary(Op::rotl, argument(0), builder_.add(Op::neg, Type::int_, {argument(1)}));
}

Node* Intrinsics::check_index() {
  if (!may_guard()) return nullptr;
  Node* length = argument(1);
  guard({Condition::ge, length, graph_.constant(length->type, 0)});
  guard({Condition::below, argument(0), length});
  return argument(0);
}

// BigInteger has checked the lengths. A routine cannot make the product's array, so the graph does.
Node* Intrinsics::multiply_magnitudes() {
  static const jit::Routine routine{.function = reinterpret_cast<const void*>(multiply_into), .writes_memory = true};
  if (!argument(4)->is_null()) return nullptr;
  Node* klass = environment_.class_id(*environment_.known().primitive(Kind::int_).array_class);
  Node* product = parser_.new_array(klass, builder_.binary(Op::add, argument(1), argument(3)));
  parser_.call_routine(routine, Type::none, std::array{argument(0), argument(1), argument(2), argument(3), product});
  return product;
}

// These take more slots than a routine can. It needs neither the receiver nor, to decode, whether to skip other bytes.
Node* Intrinsics::base64_block() {
  const jit::Routine* routine = jit::base64_routine(method_.name());
  if (routine == nullptr || !may_guard()) return nullptr;
  return parser_.call_routine(*routine, result_type(), std::span{arguments_}.subspan(1, 6));
}

// --- Objects ---

// All that Object's constructor does is to register a finalizer.
Node* Intrinsics::construct_object() {
  const Facts& facts = argument(0)->facts;
  if (facts.is_exact ? facts.klass->has_finalizer : !may_guard()) {
    parser_.emit_call(method_, Dispatch::direct, arguments_);
  } else if (!facts.is_exact) {
    Node* has_finalizer =
        builder_.class_member(builder_.class_of(argument(0)), Kind::boolean, offsetof(Class, has_finalizer));
    guard(builder_.is_true(has_finalizer).negated());
  }
  return nothing();
}

Node* Intrinsics::get_class() { return builder_.mirror_of(builder_.class_of(argument(0))); }

// The mark word has it unless the object is locked or is hashed for the first time.
Node* Intrinsics::identity_hash() {
  constexpr float hashed_share = 0.9F;
  Path null = builder_.fork(builder_.is_non_null(argument(0)), hashed_share);
  std::array<Path, 3> slow{std::move(null)};
  if (builder_.path) {
    Node* mark = builder_.add(
        raw_access(Op::load_raw, Kind::int_, {argument(0), graph_.constant(Type::long_, Object::mark_offset)}));
    Node* hash = builder_.binary(Op::ushr, mark, Mark::payload_shift);
    slow[1] =
        builder_.fork(builder_.is_true(builder_.binary(Op::and_, mark, Mark::state_mask)).negated(), hashed_share);
    slow[2] = builder_.fork(builder_.is_true(hash), hashed_share);
    parser_.finish_call(hash);
  }
  builder_.join(slow);
  arguments_[0] = arguments_[0]->origin();
  parser_.emit_call(method_, Dispatch::direct, arguments_);
  return nothing();
}

Node* Intrinsics::clone() {
  constexpr std::uint32_t max_copied_size = 128;
  Node* original = argument(0);
  Class* klass = original->facts.klass;
  if (klass == nullptr) return nullptr;
  if (klass->is_array()) {
    const Method* copy = environment_.boot_class("java/lang/System")
                             ->declared_method({"arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V"});
    const jit::Routine* routine = jit::routine_for(*copy);
    if (routine == nullptr || !may_guard()) return nullptr;
    Node* length = builder_.length_of(original);
    Node* array = parser_.new_array(builder_.class_of(original), length);
    parser_.call_routine(*routine, Type::none, std::array{original, boolean(false), array, boolean(false), length});
    return builder_.refine(array, original->facts, nullptr);
  }
  if (!klass->is_subtype_of(*environment_.known().cloneable) || klass->has_finalizer ||
      klass->layout != Shape::Layout::instance) {
    return nullptr;
  }
  if (!original->facts.is_exact || klass->instance_size > max_copied_size) return clone_any_subclass();
  Node* copy = parser_.new_instance(*klass);
  for (; klass != nullptr; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (!field.flags.is_static()) parser_.store_field(copy, field, parser_.load_field(original, field, false), false);
    }
  }
  return copy;
}

Node* Intrinsics::clone_any_subclass() {
  static const jit::Routine copy_routine{reinterpret_cast<const void*>(copy_fields)};
  if (!may_guard()) return nullptr;
  Node* original = argument(0);
  Node* klass = builder_.class_of(original);
  guard(builder_.is_true(builder_.class_member(klass, Kind::boolean, offsetof(Class, has_finalizer))).negated());
  Node* layout = builder_.class_member(klass, Kind::byte, offsetof(Shape, layout));
  guard({Condition::eq, layout, graph_.int_constant(static_cast<int>(Shape::Layout::instance))});
  Node& copy = graph_.node(Op::new_instance_of, Type::ref, {klass});
  copy.facts = original->facts;
  parser_.add_slow_path(copy, parser_.state_before());
  parser_.call_routine(copy_routine, Type::none, std::array{original, &copy});
  return &copy;
}

Node* Intrinsics::current_thread() {
  Node& thread = graph_.node(Op::current_thread, Type::ref);
  thread.facts = {.klass = method_.holder, .is_non_null = true};
  return builder_.add(thread);
}

// The memory model does not ask for it, but on HotSpot a loop that spins on a plain field sees the field change.
Node* Intrinsics::spin_wait() {
  parser_.fence(Fence::ordering);
  return nothing();
}

Node* Intrinsics::refers_to() {
  const Field& referent = jdk_field(*method_.holder, "referent");
  return builder_.boolean({Condition::eq, parser_.load_field(argument(0), referent, false), argument(1)});
}

Node* Intrinsics::keep_alive() {
  builder_.add(Op::keep_alive, Type::none, {argument(0)});
  return nothing();
}

Node* Intrinsics::is_compile_constant() { return boolean(argument(0)->is(Op::object)); }

// StringUTF16's callers have checked the bounds.
Node* Intrinsics::access_char() {
  Node* index = builder_.add(Op::convert, Type::long_, {argument(1)});
  Node* offset = builder_.binary(Op::add, builder_.binary(Op::shl, index, 1), Object::elements_offset);
  if (arguments_.size() == 2) return builder_.add(raw_access(Op::load_raw, Kind::char_, {argument(0), offset}));
  builder_.add(raw_access(Op::store_raw, Kind::char_, {argument(0), offset, argument(2)}));
  return nothing();
}

// --- Classes ---

Node* Intrinsics::is_instance() {
  Node* klass = builder_.class_in_mirror(argument(0));
  return either(
      builder_.is_non_null(argument(1)), 0.9F,
      [&] { return builder_.boolean(builder_.is_instance(argument(1), klass)); }, [&] { return boolean(false); });
}

Node* Intrinsics::is_assignable_from() {
  if (!may_guard()) return nullptr;
  Node* subclass = builder_.class_in_mirror(non_null(1));
  return builder_.add(Op::is_subtype, Type::int_, {subclass, builder_.class_in_mirror(argument(0))});
}

Node* Intrinsics::is_interface() {
  if (const Class* klass = environment_.class_in(argument(0))) return boolean(klass->is_interface());
  Node* flags = builder_.class_member(builder_.class_in_mirror(argument(0)), Kind::char_, offsetof(Class, flags));
  return builder_.boolean(builder_.is_true(builder_.binary(Op::and_, flags, AccessFlags::interface)));
}

Node* Intrinsics::is_array() {
  if (const Class* klass = environment_.class_in(argument(0))) return boolean(klass->is_array());
  return builder_.boolean(builder_.is_true(
      builder_.class_member(builder_.class_in_mirror(argument(0)), Kind::int_, offsetof(Class, component))));
}

Node* Intrinsics::is_primitive() {
  if (const Class* klass = environment_.class_in(argument(0))) return boolean(klass->is_primitive());
  Node* kind = builder_.class_member(builder_.class_in_mirror(argument(0)), Kind::byte, offsetof(Class, kind));
  return builder_.boolean({Condition::ne, kind, graph_.int_constant(static_cast<int>(Kind::reference))});
}

Node* Intrinsics::superclass() {
  const Class* klass = environment_.class_in(argument(0));
  if (klass != nullptr) {
    return environment_.object(klass->super != nullptr && !klass->is_interface() ? klass->super->mirror : Ref::null);
  }
  constexpr float likely = 0.8F;
  Node* super = builder_.class_member(builder_.class_in_mirror(argument(0)), Kind::int_, offsetof(Class, super));
  std::array<Path, 2> has_none{builder_.fork(builder_.is_true(super), likely)};
  if (builder_.path) has_none[1] = builder_.fork(builder_.is_true(is_interface()).negated(), likely);
  if (builder_.path) parser_.finish_call(builder_.mirror_of(super));
  builder_.join(has_none);
  return graph_.null();
}

// The native keeps their complement in the mirror.
Node* Intrinsics::modifiers() {
  constexpr float kept_share = 0.99F;
  Node* kept = parser_.load_field(argument(0), jdk_field(*method_.holder, "vm_modifiers"), false);
  Path first_time = builder_.fork(builder_.is_true(kept), kept_share);
  if (builder_.path) parser_.finish_call(builder_.binary(Op::xor_, kept, -1));
  builder_.path = std::move(first_time);
  if (builder_.path) parser_.emit_call(method_, Dispatch::direct, arguments_);
  return nothing();
}

Node* Intrinsics::class_access_flags() {
  const Class* klass = environment_.class_in(argument(0));
  return klass != nullptr && klass->image != nullptr ? graph_.int_constant(klass->flags.bits) : nullptr;
}

// Known if the method that asks is inlined, into one that is no part of reflection or of method handles.
Node* Intrinsics::caller_class() {
  if (parser_.caller_ == nullptr) return nullptr;
  const Method& caller = parser_.caller_->method_;
  const Class& holder = *caller.holder;
  const bool may_be_plumbing = caller.is_hidden || caller.is_lambda_form || holder.loader->is_reflection ||
                               (holder.loader->is_boot && package_of(holder.name).ends_with("/reflect"));
  return may_be_plumbing ? nullptr : environment_.object(holder.mirror);
}

Node* Intrinsics::new_array() {
  if (!may_guard()) return nullptr;
  const Class* component = environment_.class_in(argument(0));
  Class* known = component != nullptr ? component->array_class.load() : nullptr;
  Node* klass = known != nullptr ? environment_.class_id(*known)
                                 : builder_.class_member(builder_.class_in_mirror(non_null(0)), Kind::int_,
                                                         offsetof(Class, array_class));
  if (known == nullptr) guard(builder_.is_true(klass));
  guard({Condition::ge, argument(1), graph_.int_constant(0)});
  return parser_.new_array(klass, argument(1));
}

Node* Intrinsics::array_length() {
  if (!may_guard()) return nullptr;
  Node* component = builder_.class_member(builder_.class_of(non_null(0)), Kind::int_, offsetof(Class, component));
  guard(builder_.is_true(component));
  Node& length = graph_.node(Op::length, Type::int_, {argument(0)});
  length.anchor = graph_.pin();
  return builder_.add(length);
}

// --- The list. Overloads of a name share its entry. ---

std::span<const Intrinsics::Entry> Intrinsics::entries_of(std::string_view class_name) {
  using I = Intrinsics;
  // Never destroyed, as the compiler runs on while the process exits.
  static const auto& math = *new std::vector<Entry>{
      {"sqrt", &I::unary<Op::sqrt>},          {"abs", &I::absolute},
      {"min", &I::extremum<Condition::lt>},   {"max", &I::extremum<Condition::gt>},
      {"floor", &I::round<Rounding::down>},   {"ceil", &I::round<Rounding::up>},
      {"rint", &I::round<Rounding::nearest>}, {"multiplyHigh", &I::multiply_high},
  };
  static const auto& integers = *new std::vector<Entry>{
      {"numberOfLeadingZeros", &I::bit_operation<Op::leading_zeros>},
      {"numberOfTrailingZeros", &I::bit_operation<Op::trailing_zeros>},
      {"bitCount", &I::bit_operation<Op::bit_count>},
      {"reverseBytes", &I::bit_operation<Op::reverse_bytes>},
      {"rotateLeft", &I::rotate_left},
      {"rotateRight", &I::rotate_right},
  };
  static const auto& by_class = *new std::unordered_map<std::string_view, std::vector<Entry>>{
      {"java/lang/Math", math},
      {"java/lang/StrictMath", math},
      {"java/lang/Integer", integers},
      {"java/lang/Long", integers},
      {"java/lang/Float",
       {{"floatToRawIntBits", &I::unary<Op::reinterpret>}, {"intBitsToFloat", &I::unary<Op::reinterpret>}}},
      {"java/lang/Double",
       {{"doubleToRawLongBits", &I::unary<Op::reinterpret>}, {"longBitsToDouble", &I::unary<Op::reinterpret>}}},
      {"java/lang/Object",
       {{"<init>", &I::construct_object},
        {"getClass", &I::get_class},
        {"hashCode", &I::identity_hash},
        {"clone", &I::clone}}},
      {"java/lang/System", {{"identityHashCode", &I::identity_hash}, {"arraycopy", &I::copy_array}}},
      {"java/lang/Thread", {{"currentThread", &I::current_thread}, {"onSpinWait", &I::spin_wait}}},
      {"java/lang/Class",
       {{"isInstance", &I::is_instance},
        {"isAssignableFrom", &I::is_assignable_from},
        {"isInterface", &I::is_interface},
        {"isArray", &I::is_array},
        {"isPrimitive", &I::is_primitive},
        {"getModifiers", &I::modifiers},
        {"getSuperclass", &I::superclass}}},
      {"java/lang/StringBuilder", {{"<init>", &I::construct_builder}}},
      {"java/lang/StringBuffer", {{"<init>", &I::construct_builder}}},
      {"java/lang/StringUTF16", {{"getChar", &I::access_char}, {"putChar", &I::access_char}}},
      {"java/lang/ref/Reference", {{"refersTo0", &I::refers_to}, {"reachabilityFence", &I::keep_alive}}},
      {"java/lang/reflect/Array", {{"newArray", &I::new_array}, {"getLength", &I::array_length}}},
      {"java/lang/invoke/MethodHandleImpl",
       {{"isCompileConstant", &I::is_compile_constant}, {"profileBoolean", &I::first_argument}}},
      {"java/math/BigInteger", {{"implMultiplyToLen", &I::multiply_magnitudes}}},
      {"java/util/Base64$Encoder", {{"encodeBlock", &I::base64_block}}},
      {"java/util/Base64$Decoder", {{"decodeBlock", &I::base64_block}}},
      {"jdk/internal/reflect/Reflection",
       {{"getCallerClass", &I::caller_class}, {"getClassAccessFlags", &I::class_access_flags}}},
      {"jdk/internal/util/Preconditions", {{"checkIndex", &I::check_index}}},
  };
  const auto found = by_class.find(class_name);
  return found != by_class.end() ? found->second : std::span<const Entry>{};
}

}  // namespace insula::vm::opt
