// Fields, arrays, casts, allocation and monitors.
#include "jit/opt/builder/parser.h"

namespace insula::vm::opt {
namespace {

using jit::RuntimeCall;

constexpr int first_array_type_code = 4;
constexpr float assumed_null_share = 0.2F;

// Any safepoint may clear it, so its value is never taken as known.
bool is_referent(const Field& field) {
  return field.holder->loader->is_boot && field.holder->name == "java/lang/ref/Reference" && field.name() == "referent";
}

}  // namespace

// --- Fields ---

void Parser::access_field() {
  const Opcode opcode = instruction_.opcode;
  const bool is_static = opcode == Opcode::getstatic || opcode == Opcode::putstatic;
  const bool is_store = opcode == Opcode::putstatic || opcode == Opcode::putfield;
  if (const auto* named = method_.holder->resolved[instruction_.index].target<Field>();
      is_static && named != nullptr && named->scope != 0) {
    return access_scoped_field(*named, is_store);
  }
  const Field* field = resolved_constant<Field>(is_static  ? Use::static_field
                                                : is_store ? Use::put_field
                                                           : Use::get_field);
  if (field == nullptr) return;
  if (is_store && field->flags.is_final() && (is_static || !method_.info->is_constructor()) &&
      (is_static || method_.holder->image->major_version >= 53) && !method_.holder->loader->is_reflection) {
    return trap_unresolved();  // the interpreter checks each time who writes a final field
  }
  Node* value = is_store ? pop(type_of(field->kind)) : nullptr;
  Node* base =
      is_static ? environment_.object(encode(field->holder->statics(field->kind))) : null_checked(pop(Type::ref));
  if (is_store) return store_field(base, *field, value, field->flags.is_volatile());
  push(shaded_if_weak(load_field(base, *field, field->flags.is_volatile()), field));
}

// Without a field, the load could be of any.
Node* Parser::shaded_if_weak(Node* value, const Field* field) {
  if (value->type == Type::ref && (field == nullptr || jit::may_be_weak(field->name()))) {
    builder_.add(Op::shade, Type::none, {value});
  }
  return value;
}

// One piece of code serves every tenant, so it asks whose value it is each time.
void Parser::access_scoped_field(const Field& field, bool is_store) {
  if (!field.holder->is_initialized() || (is_store && field.flags.is_final())) return trap_unresolved();
  Node& call =
      graph_.node(Op::call_runtime, Type::ref, {graph_.constant(Type::long_, reinterpret_cast<std::intptr_t>(&field))});
  call.immediate = static_cast<int>(RuntimeCall::scoped_statics);
  call.facts.is_non_null = true;
  call.state = state_before();
  Node* value = is_store ? pop(type_of(field.kind)) : nullptr;
  Node* base = add_throwing(call);
  if (is_store) return store_field(base, field, value, field.flags.is_volatile());
  push(load_field(base, field, field.flags.is_volatile()));
}

Node* Parser::load_field(Node* base, const Field& field, bool is_volatile) {
  if (Node* constant = environment_.constant_field(base, field, builder_.may_speculate)) return constant;
  Node& load = is_referent(field)
                   ? graph_.node(Op::load_raw, Type::ref, {base, graph_.constant(Type::long_, field.offset)})
                   : graph_.node(Op::load_field, type_of(field.kind), {base});
  load.kind = field.kind;
  if (load.is(Op::load_raw)) return builder_.add(load);
  load.field = &field;
  load.immediate = field.offset;
  load.is_volatile = is_volatile;
  load.is_immutable = environment_.is_immutable(field);
  load.anchor = builder_.anchor_for(base, field.flags.is_static() || base->facts.is_instance_of(*field.holder));
  load.facts = environment_.declared_facts(*field.holder, field.descriptor());
  return builder_.add(load);
}

Node& Parser::field_store(Node* base, const Field& field, Node* value) {
  Node& store = graph_.node(Op::store_field, Type::none, {base, builder_.narrowed(value, field.kind)});
  store.kind = field.kind;
  store.field = &field;
  store.immediate = field.offset;
  store.is_immutable = environment_.is_immutable(field);
  store.needs_barrier = field.kind == Kind::reference;
  return store;
}

void Parser::store_field(Node* base, const Field& field, Node* value, bool is_volatile) {
  builder_.add(field_store(base, field, value));
  if (is_volatile) fence(Fence::full);
}

void Parser::fence(Fence fence) {
  Node& node = graph_.node(Op::fence, Type::none);
  node.immediate = static_cast<int>(fence);
  builder_.add(node);
}

// --- Arrays ---

// Of an array that is not null. Checks the index.
Node& Parser::element_access(Op op, Kind kind, Node* array, Node* index, Node* value) {
  Node* length = builder_.length_of(array);
  Node* in_bounds =
      check({Condition::below, index, length}, Trap::range_check, RuntimeCall::raise_array_index, {index, length});
  Node& access = value != nullptr ? graph_.node(op, Type::none, {array, index, value})
                                  : graph_.node(op, type_of(kind), {array, index});
  access.kind = kind;
  access.immediate = Object::elements_offset;
  const Class* klass = array->facts.klass;
  access.anchor = builder_.anchor_for(array, klass != nullptr && klass->is_array());
  if (access.anchor == nullptr) access.anchor = in_bounds;
  return access;
}

void Parser::load_element(Kind kind) {
  Node* index = pop(Type::int_);
  Node* array = null_checked(pop(Type::ref));
  if (Node* constant = environment_.constant_element(array, index, kind)) return push(constant);
  Node& load = element_access(Op::load_element, kind, array, index, nullptr);
  if (const Class* klass = array->facts.klass; klass != nullptr && klass->layout == Shape::Layout::reference_array) {
    if (klass->component != environment_.known().object) load.facts = Facts::instance_of(klass->component);
  }
  push(builder_.add(load));
}

void Parser::store_element(Kind kind) {
  Node* value = pop(type_of(kind));
  Node* index = pop(Type::int_);
  Node* array = null_checked(pop(Type::ref));
  Node& store = element_access(Op::store_element, kind, array, index, value);
  if (kind == Kind::reference) check_array_store(array, value);
  Class* booleans = environment_.known().primitive(Kind::boolean).array_class;
  if (kind == Kind::byte && booleans != nullptr && !Range::of(Kind::boolean).contains(value->facts.range)) {
    const Test holds_booleans{Condition::eq, builder_.class_of(array), graph_.class_id(*booleans)};
    value = builder_.select(holds_booleans, builder_.narrowed(value, Kind::boolean), value);
  }
  store.inputs.back() = builder_.narrowed(builder_.refined(value), kind);
  store.needs_barrier = kind == Kind::reference;
  builder_.add(store);
}

void Parser::check_array_store(Node* array, Node* value) {
  if (value->is_null()) return;
  // Most arrays are just what they are declared as.
  const Facts& facts = array->facts;
  if (facts.klass != nullptr && facts.klass->is_array() && !facts.is_exact && may_guess(Trap::type_guess)) {
    guard({Condition::eq, builder_.class_of(array), graph_.class_id(*facts.klass)}, Trap::type_guess);
  }
  Node* component = builder_.class_member(builder_.class_of(array), Kind::int_, offsetof(Class, component));
  if (component->is(Op::class_id) &&
      (component->klass == environment_.known().object || value->facts.is_instance_of(*component->klass))) {
    return;
  }
  std::array<Path, 2> paths{fork_on_null(value)};
  if (path_) check(builder_.is_instance(value, component), Trap::cast_check, RuntimeCall::raise_array_store, {value});
  paths[1] = std::move(path_);
  builder_.join(paths);
}

// --- Casts ---

// Gives the path on which the instruction's operand is null, which is dead if it never has been.
Path Parser::fork_on_null(Node* object) {
  const jit::TypeProfile types = profile_.types(bci());
  const Test is_object = builder_.is_non_null(builder_.refined(object));
  if (types.null_seen || types.total() == 0 || !may_guess(Trap::null_guess) || builder_.decide(is_object)) {
    return builder_.fork(is_object, 1 - assumed_null_share);
  }
  guard(is_object, Trap::null_guess);
  return {};
}

// An exact class is cheaper to test for than a subtype, and says more.
void Parser::guess_operand_class(Node* object) {
  const jit::TypeProfile types = profile_.types(bci());
  const jit::TypeProfile::Row& first = types.rows[0];
  if (first.klass == nullptr || first.count != types.total() || !is_mature_ || !may_guess(Trap::type_guess)) return;
  const Test has_that_class{Condition::eq, builder_.class_of(object), environment_.class_id(*first.klass)};
  if (builder_.decide(has_that_class) != false) guard(has_that_class, Trap::type_guess);
}

void Parser::check_cast() {
  Node* object = builder_.refined(peek(0));
  auto* type = method_.holder->resolved[instruction_.index].get<Class>(Use::type);
  if (type == nullptr) return trap_unless_null(object);
  if (object->is_null() || object->facts.is_instance_of(*type)) return;
  std::array<Path, 2> paths{fork_on_null(object)};
  if (path_) {
    Node* klass = environment_.class_id(*type);
    guess_operand_class(object);
    check(builder_.is_instance(object, klass), Trap::cast_check, RuntimeCall::raise_class_cast, {object, klass});
  }
  paths[1] = std::move(path_);
  builder_.join(paths);
  builder_.refine(object, Facts::instance_of(type), graph_.pin());
}

// Each answer goes on by itself, as the next instruction mostly branches on it.
void Parser::instance_of() {
  Node* object = pop(Type::ref);
  const auto answer = [&](Path path, bool is_instance) {
    path_ = std::move(path);
    if (!path_) return;
    push(graph_.int_constant(is_instance ? 1 : 0));
    jump_to(instruction_.next());
  };
  auto* type = method_.holder->resolved[instruction_.index].get<Class>(Use::type);
  if (type == nullptr) {
    trap_unless_null(object);
    return push(graph_.int_constant(0));
  }
  Path null = fork_on_null(object);
  if (path_) {
    if (!builder_.refined(object)->facts.is_instance_of(*type) && !Facts::instance_of(type).is_exact)
      guess_operand_class(object);
    const Test test = builder_.is_instance(object, environment_.class_id(*type));
    const Opcode next = decode(code_, instruction_.next()).opcode;
    if (!null && (next == Opcode::ifeq || next == Opcode::ifne))
      return push(builder_.boolean(test));  // it has a profile

    const jit::TypeProfile types = profile_.types(bci());
    float instances = static_cast<float>(types.others) / 2 + 1;
    for (const auto& row : types.rows) {
      if (row.klass != nullptr && row.klass->is_subtype_of(*type)) instances += static_cast<float>(row.count);
    }
    Path other = builder_.fork(test, instances / static_cast<float>(types.total() + 2));
    answer(std::move(path_), true);
    answer(std::move(other), false);
  }
  answer(std::move(null), false);
}

// --- Allocation ---

Node* Parser::new_instance(Class& klass) {
  Node& node = graph_.node(Op::new_instance, Type::ref);
  node.klass = &environment_.keep(klass);
  return add_slow_path(node, state_before());
}

Node* Parser::new_array(Node* array_class, Node* length) {
  check({Condition::ge, length, graph_.int_constant(0)}, Trap::range_check, RuntimeCall::new_array,
        {array_class, length});
  return add_slow_path(graph_.node(Op::new_array, Type::ref, {array_class, length}), state_before());
}

void Parser::new_array() {
  const Class* component =
      instruction_.opcode == Opcode::newarray
          ? &environment_.known().primitive(static_cast<Kind>(instruction_.immediate - first_array_type_code))
          : resolved_constant<Class>(Use::type);
  if (component == nullptr) return;
  Class* array_class = component->array_class;
  if (array_class == nullptr) return trap_unresolved();
  push(new_array(environment_.class_id(*array_class), pop(Type::int_)));
}

// Two dimensions, the first short and constant, are made row by row. Until the last row the instruction can start
// again.
Node* Parser::try_new_table(Class& klass) {
  constexpr Range unrolled_rows{1, 8};
  const Node& rows = *peek(1);
  if (!rows.is_constant() || !unrolled_rows.contains(rows.facts.range) || !may_guess(Trap::range_check)) return nullptr;
  Node* columns = pop(Type::int_);
  Node* table = new_array(environment_.class_id(klass), pop(Type::int_));
  for (std::int32_t i = 0; i < rows.immediate; ++i) {
    Node* row = new_array(environment_.class_id(*klass.component), columns);
    Node& store = element_access(Op::store_element, Kind::reference, table, graph_.int_constant(i), row);
    store.needs_barrier = true;
    builder_.add(store);
  }
  return table;
}

void Parser::new_multi_array() {
  auto* klass = resolved_constant<Class>(Use::type);
  if (klass == nullptr) return;
  if (Node* table = instruction_.immediate == 2 ? try_new_table(*klass) : nullptr) return push(table);
  Node& node = graph_.node(Op::new_multi_array, Type::ref);
  node.klass = &environment_.keep(*klass);
  node.inputs = graph_.copy(std::span{path_.slots}.last(instruction_.immediate));
  node.state = state_before();
  path_.slots.resize(path_.slots.size() - node.inputs.size());
  push(add_throwing(node));
}

// --- Monitors ---

bool Parser::holds_lock(const Node* object) const {
  for (const FrameState* state = caller_state_; state != nullptr; state = state->caller) {
    if (std::ranges::count(state->locks(), object) != 0) return true;
  }
  return std::ranges::count(path_.locks, object) != 0;
}

// A reentry keeps nobody out and orders nothing, so it is left for deoptimization to count.
void Parser::lock(Node* object, Bci resume) {
  const std::size_t position = path_.locks.size();
  if (position == path_.reentries.size()) throw Unsupported{"its monitors are nested too deeply"};
  path_.reentries[position] = holds_lock(object->origin());
  path_.locks.push_back(object->origin());
  if (!path_.reentries[position]) add_slow_path(graph_.node(Op::lock, Type::none, {object}), state_at(resume));
}

// Releases the newest lock, which is `object`'s; or one that was taken before an on-stack replacement.
void Parser::unlock(Node* object, Bci resume) {
  if (!path_.locks.empty()) path_.locks.pop_back();
  const std::size_t position = path_.locks.size();
  if (!path_.reentries[position]) add_slow_path(graph_.node(Op::unlock, Type::none, {object}), state_at(resume));
  path_.reentries.reset(position);
}

void Parser::exit_monitor() {
  Node* object = pop(Type::ref);
  const bool holds_one = path_.locks.size() > (has_method_lock_ ? 1 : 0);
  if (holds_one ? path_.locks.back() != object->origin() : !began_in_loop_)
    throw Unsupported{"its monitors are not balanced"};
  if (!holds_one) guard(builder_.is_non_null(object), Trap::null_check);
  unlock(object, instruction_.next());
}

}  // namespace insula::vm::opt
