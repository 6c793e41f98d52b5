// Constants, locals, arithmetic and jumps; and which function parses each of the other instructions.
#include <bit>
#include <cmath>

#include "classfile/flow/frame_shape.h"
#include "jit/opt/builder/parser.h"

namespace insula::vm::opt {
namespace {

// In the order of the array instructions.
constexpr Kind element_kinds[] = {Kind::int_,      Kind::long_, Kind::float_, Kind::double_,
                                  Kind::reference, Kind::byte,  Kind::char_,  Kind::short_};

// A branch needs to have run this often before the way that it never went is left out.
constexpr std::uint32_t min_count_to_prune = 8;

// Scripting languages do their integer arithmetic in doubles, and fmod takes a step for each bit of the quotient.
double remainder_of(double a, double b) {
  constexpr double limit = 0x1p63;
  if (std::abs(a) < limit && std::abs(b) < limit) {
    const auto dividend = static_cast<std::int64_t>(a);
    const auto divisor = static_cast<std::int64_t>(b);
    if (divisor != 0 && static_cast<double>(dividend) == a && static_cast<double>(divisor) == b) {
      return std::copysign(static_cast<double>(dividend % divisor), a);
    }
  }
  return std::fmod(a, b);
}

jit::RoutineResult float_remainder(Slot a, Slot b) { return {Slot::of(std::fmod(a.as<float>(), b.as<float>())), 0}; }
// A double's second slot takes a register too.
jit::RoutineResult double_remainder(Slot a, Slot /*unused*/, Slot b) {
  return {Slot::of(remainder_of(a.as<double>(), b.as<double>())), 0};
}

const jit::Routine& remainder_routine(Type type) {
  static const jit::Routine of_floats{reinterpret_cast<const void*>(float_remainder)};
  static const jit::Routine of_doubles{reinterpret_cast<const void*>(double_remainder)};
  return is_wide(type) ? of_doubles : of_floats;
}

Op operation_of(Opcode opcode) {
  constexpr Op of_four_types[] = {Op::add, Op::sub, Op::mul, Op::div, Op::rem, Op::neg};
  constexpr Op of_two_types[] = {Op::shl, Op::shr, Op::ushr, Op::and_, Op::or_, Op::xor_};
  return opcode < Opcode::ishl ? of_four_types[(opcode - Opcode::iadd) / 4] : of_two_types[(opcode - Opcode::ishl) / 2];
}

}  // namespace

void Parser::parse_instruction() {
  switch (instruction_.opcode) {
    case Opcode::nop:
      return;
    case Opcode::iinc:
      return set_local(instruction_.index,
                       builder_.binary(Op::add, path_.slots[instruction_.index], instruction_.immediate));
    case Opcode::goto_:
      return jump_to(instruction_.target());
    case Opcode::tableswitch:
    case Opcode::lookupswitch:
      return parse_switch();
    case Opcode::getstatic:
    case Opcode::putstatic:
    case Opcode::getfield:
    case Opcode::putfield:
      return access_field();
    case Opcode::new_:
      if (auto* klass = resolved_constant<Class>(Use::instantiate)) push(new_instance(*klass));
      return;
    case Opcode::newarray:
    case Opcode::anewarray:
      return new_array();
    case Opcode::multianewarray:
      return new_multi_array();
    case Opcode::arraylength:
      return push(builder_.length_of(null_checked(pop(Type::ref))));
    case Opcode::athrow:
      return throw_value(null_checked(pop(Type::ref)));
    case Opcode::checkcast:
      return check_cast();
    case Opcode::instanceof:
      return instance_of();
    case Opcode::monitorenter:
      return lock(null_checked(pop(Type::ref)), instruction_.next());
    case Opcode::monitorexit:
      return exit_monitor();
    default:
      return parse_by_traits();
  }
}

void Parser::parse_by_traits() {
  const Opcode opcode = instruction_.opcode;
  const OpInfo& op = instruction_.info();
  if (op.has(OpInfo::reads_local)) return push(path_.slots[instruction_.index]);
  if (op.has(OpInfo::writes_local))
    return set_local(instruction_.index, pop(op.popped_slots == 2 ? Type::long_ : Type::int_));
  if (op.has(OpInfo::shuffles)) return shuffle();
  if (op.has(OpInfo::branches)) return branch();
  if (op.has(OpInfo::returns)) return return_value();
  if (op.has(OpInfo::invokes)) return invoke();
  if (opcode <= Opcode::ldc2_w) return load_constant();
  if (opcode <= Opcode::saload) return load_element(element_kinds[opcode - Opcode::iaload]);
  if (opcode <= Opcode::sastore) return store_element(element_kinds[opcode - Opcode::iastore]);
  if (opcode <= Opcode::lxor || opcode >= Opcode::lcmp) return arithmetic();
  convert();
}

void Parser::load_constant() {
  const Opcode opcode = instruction_.opcode;
  if (opcode < Opcode::ldc) {
    const Type type = type_with_letter(instruction_.info().pushes.front());
    Node* integer = graph_.constant(is_floating_point(type) ? Type::int_ : type, instruction_.immediate);
    return push(is_floating_point(type) ? builder_.add(Op::convert, type, {integer}) : integer);
  }
  const ConstantPool& constants = method_.holder->constants();
  const unsigned index = instruction_.index;
  const Kind kind = constant_kind(constants, index);
  switch (constants.tag(index)) {
    case Tag::integer:
    case Tag::float_:
      return push(environment_.value(kind, Slot::of(constants.bits32(index))));
    case Tag::long_:
    case Tag::double_:
      return push(environment_.value(kind, Slot::of(constants.bits64(index))));
    case Tag::class_:
      if (const auto* klass = resolved_constant<Class>(Use::type)) push(environment_.object(klass->mirror));
      return;
    default:
      if (const auto* constant = resolved_constant<LoadedConstant>(Use::load))
        push(environment_.value(kind, constant->value()));
  }
}

void Parser::shuffle() {
  const OpInfo& op = instruction_.info();
  const std::span<Node*> popped = std::span{operands_before_}.last(op.popped_slots);
  path_.slots.resize(path_.slots.size() - op.popped_slots);
  for_each_shuffled_slot(op, [&](unsigned from, unsigned) { path_.slots.push_back(popped[from]); });
}

void Parser::arithmetic() {
  const Opcode opcode = instruction_.opcode;
  const std::string_view operands = instruction_.info().pops;
  Node* b = pop(type_with_letter(operands.back()));
  if (operands.size() == 1) return push(builder_.add(Op::neg, b->type, {b}));
  Node* a = pop(type_with_letter(operands.front()));
  if (opcode >= Opcode::lcmp) {
    Node& compare = graph_.node(Op::compare, Type::int_, {a, b});
    compare.immediate = opcode == Opcode::fcmpl || opcode == Opcode::dcmpl ? -1 : 1;
    return push(builder_.add(compare));
  }
  const Op op = operation_of(opcode);
  if (op == Op::div || op == Op::rem) return divide(op, a, b);
  push(builder_.binary(op, a, b));
}

void Parser::divide(Op op, Node* a, Node* b) {
  if (op == Op::rem && is_floating_point(a->type))
    return push(call_routine(remainder_routine(a->type), a->type, std::array{a, b}));
  Node& result = graph_.node(op, a->type, {a, b});
  if (!is_floating_point(a->type)) {
    result.anchor = check({Condition::ne, b, graph_.constant(b->type, 0)}, Trap::division_by_zero,
                          jit::RuntimeCall::raise_division_by_zero);
  }
  push(builder_.add(result));
}

void Parser::convert() {
  const OpInfo& op = instruction_.info();
  Node* value = pop(type_with_letter(op.pops.front()));
  if (instruction_.opcode < Opcode::i2b)
    return push(builder_.add(Op::convert, type_with_letter(op.pushes.front()), {value}));
  constexpr Kind narrow_kinds[] = {Kind::byte, Kind::char_, Kind::short_};
  push(builder_.narrowed(value, narrow_kinds[instruction_.opcode - Opcode::i2b]));
}

void Parser::branch() {
  const Opcode opcode = instruction_.opcode;
  const Type type = opcode >= Opcode::if_acmpeq ? Type::ref : Type::int_;
  Node* b = instruction_.info().popped_slots == 2 ? pop(type) : graph_.constant(type, 0);
  Node* a = pop(type);
  const int order = opcode >= Opcode::ifnull ? opcode - Opcode::ifnull : (opcode - Opcode::ifeq) % 6;
  branch_on({static_cast<Condition>(order), a, b});
}

void Parser::branch_on(const Test& test) {
  const jit::BranchProfile counts = profile_.branch(bci());
  const auto taken = static_cast<float>(counts.taken);
  const auto not_taken = static_cast<float>(counts.not_taken);
  Path next;
  // The trap resumes where the branch would have gone, so its state needs neither the operands nor the usual way's
  // locals.
  const Bci unseen = taken != 0 ? instruction_.next() : instruction_.target();
  if (std::min(taken, not_taken) == 0 && taken + not_taken >= min_count_to_prune && is_mature_ &&
      builder_.may_speculate && !profile_.has_trapped(unseen, Trap::unreached) && !builder_.decide(test)) {
    builder_.guard(taken != 0 ? test : test.negated(), Trap::unreached, [&] { return state_at(unseen); });
    if (taken == 0) std::swap(path_, next);
  } else {
    next = builder_.fork(test, (taken + 0.5F) / (taken + not_taken + 1));
  }
  path_.count = taken;
  next.count = not_taken;
  if (path_) jump_to(instruction_.target());
  path_ = std::move(next);
}

void Parser::return_value() {
  if (has_method_lock_) unlock(path_.locks.front(), bci());
  if (!path_.locks.empty()) throw Unsupported{"its monitors are not balanced"};
  const Kind kind = method_.info->result;
  Node* result = kind != Kind::void_ ? builder_.narrowed(pop(type_of(kind)), kind) : nullptr;
  if (caller_ == nullptr) {
    return builder_.end(result != nullptr ? graph_.node(Op::return_, Type::none, {result})
                                          : graph_.node(Op::return_, Type::none));
  }
  path_.slots.assign({result != nullptr ? result->origin() : nullptr});
  returns_.push_back(std::exchange(path_, {}));
}

}  // namespace insula::vm::opt
