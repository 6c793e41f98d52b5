#include "classfile/verifier/instruction_rules.h"

#include <algorithm>
#include <array>

#include "classfile/flow/frame_shape.h"

namespace insula::vm {
namespace {

using Sort = Type::Sort;

// Whether the load or store that stands `position` after iaload or iastore works on `array`.
bool takes_array(int position, Type array) {
  constexpr Kind elements[] = {Kind::int_,      Kind::long_, Kind::float_, Kind::double_,
                               Kind::reference, Kind::byte,  Kind::char_,  Kind::short_};
  const Kind element = elements[position];
  if (array == Sort::null) return true;
  if (element == Kind::reference) return array.is_array_of_references();
  return array == Type::array_of(element) || (element == Kind::byte && array == Type::array_of(Kind::boolean));
}

}  // namespace

InstructionRules::InstructionRules(TypeSystem& types, const MethodInfo& method, Pass pass)
    : types_(types), constants_(types.image().constants), method_(method), pass_(pass) {
  constexpr std::size_t usual_slots = 32;
  frame_.locals.reserve(usual_slots);
  frame_.stack.reserve(usual_slots);
  if (!method.flags.is_static()) {
    frame_.this_is_uninitialized = method.is_constructor() && types.this_class() != types.object();
    frame_.locals.push_back(frame_.this_is_uninitialized ? Sort::uninitialized_this : types.this_class());
  }
  for (const std::string_view type : Parameters{method.descriptor})
    append_slots(frame_.locals, types.of_descriptor(type));
  if (method.result != Kind::void_) result_ = types.of_descriptor(result_type(method.descriptor));
}

void InstructionRules::apply(const Instruction& instruction) {
  const OpInfo& op = instruction.info();
  if (op.has(OpInfo::own_rule)) return apply_own_rule(instruction);
  if (op.has(OpInfo::reads_local)) return load(instruction);
  if (op.has(OpInfo::writes_local)) return store(instruction);
  if (op.has(OpInfo::shuffles)) return shuffle(op);
  apply_listed_effect(instruction);
}

void InstructionRules::push(Type type) {
  append_slots(frame_.stack, type);
  if (frame_.stack.size() > method_.code.max_stack) refuse("Operand stack overflow");
}

Type InstructionRules::pop_slot() {
  if (frame_.stack.empty()) refuse("Operand stack underflow");
  const Type type = frame_.stack.back();
  frame_.stack.pop_back();
  return type;
}

Type InstructionRules::pop(Type expected) {
  Type found = pop_slot();
  if (found == Sort::upper_half) found = pop_slot();
  if (!types_.assume_assignable(found, expected)) refuse_operand(found, types_.describe(expected));
  return found;
}

// Initialized or not.
Type InstructionRules::pop_reference() {
  const Type found = pop_slot();
  if (!found.is_reference()) refuse_operand(found, "a reference");
  return found;
}

void InstructionRules::refuse_operand(Type found, std::string_view expected) const {
  refuse("Bad type on operand stack: expected {} but found {}", expected, types_.describe(found));
}

void InstructionRules::replace_everywhere(Type before, Type after) {
  types_.spend(frame_.locals.size() + frame_.stack.size());
  std::ranges::replace(frame_.locals, before, after);
  std::ranges::replace(frame_.stack, before, after);
}

void InstructionRules::apply_listed_effect(const Instruction& instruction) {
  const OpInfo& op = instruction.info();
  // In old class files, an object that is not yet constructed can be tested for null but not compared or locked.
  const bool takes_uninitialized = pass_ == Pass::checking || instruction.opcode >= Opcode::ifnull;
  for (std::size_t i = op.pops.size(); i-- > 0;) {
    if (op.pops[i] != 'A') {
      pop(Type::of_letter(op.pops[i]));
    } else {
      takes_uninitialized ? pop_reference() : pop(types_.object());
    }
  }
  if (!op.pushes.empty()) push(Type::of_letter(op.pushes.front()));
}

void InstructionRules::apply_own_rule(const Instruction& instruction) {
  const OpInfo& op = instruction.info();
  if (op.has(OpInfo::invokes)) return call(instruction);
  if (op.has(OpInfo::returns)) return leave(op);
  switch (instruction.opcode) {
    case Opcode::aconst_null:
      return push(Sort::null);
    case Opcode::ldc:
    case Opcode::ldc2_w:
      return load_constant(instruction.index);
    case Opcode::jsr:
    case Opcode::ret:
      if (pass_ == Pass::checking) refuse("Subroutines cannot be used with stack maps");
      if (instruction.opcode == Opcode::jsr) push(Sort::return_address);
      return;
    case Opcode::getstatic:
    case Opcode::putstatic:
    case Opcode::getfield:
    case Opcode::putfield:
      return access_field(instruction);
    case Opcode::new_:
      return allocate(instruction.bci);
    case Opcode::newarray:
      pop(Sort::int_);
      return push(Type::array_of(array_element_kind(instruction)));
    case Opcode::anewarray: {
      pop(Sort::int_);
      const Type component = types_.of_class_constant(instruction.index);
      return push(component.with_dimensions(component.dimensions() + 1));
    }
    case Opcode::multianewarray:
      for (int i = 0; i < instruction.immediate; ++i) pop(Sort::int_);
      return push(types_.of_class_constant(instruction.index));
    case Opcode::arraylength:
      for (const Type operand = pop_slot(); const Type array : types_.alternatives(operand)) {
        if (array != Sort::null && !array.is_array()) refuse_operand(array, "an array");
      }
      return push(Sort::int_);
    case Opcode::athrow:
      pop(types_.throwable());
      return;
    case Opcode::checkcast:
      pop(types_.object());
      return push(types_.of_class_constant(instruction.index));
    case Opcode::instanceof:
      pop(types_.object());
      return push(Sort::int_);
    default:
      return access_array(instruction);
  }
}

// Also iinc, which pushes nothing.
void InstructionRules::load(const Instruction& instruction) {
  const std::string_view pushes = instruction.info().pushes;
  const Type found = frame_.local(instruction.index);
  const Type primitive = Type::of_letter(pushes.empty() ? 'I' : pushes.front());
  const bool wants_reference = instruction.opcode == Opcode::aload;
  if (wants_reference ? !found.is_reference() : found != primitive) {
    refuse("Bad local variable type: expected {} in local {} but found {}",
           wants_reference ? "a reference" : types_.describe(primitive), instruction.index, types_.describe(found));
  }
  if (!pushes.empty()) push(found);
}

void InstructionRules::store(const Instruction& instruction) {
  Type value;
  if (instruction.opcode != Opcode::astore) {
    value = pop(Type::of_letter(instruction.info().pops.front()));
  } else {
    value = !frame_.stack.empty() && frame_.stack.back() == Sort::return_address ? pop_slot() : pop_reference();
  }

  std::vector<Type>& locals = frame_.locals;
  const unsigned index = instruction.index;
  const unsigned end = index + (value.is_wide() ? 2 : 1);
  if (end > locals.size()) {
    types_.spend(end - locals.size());
    locals.resize(end);
  }
  // Overwriting one half of a long or a double spoils the other.
  if (index > 0 && locals[index - 1].is_wide()) locals[index - 1] = {};
  if (locals[end - 1].is_wide()) locals[end] = {};
  locals[end - 1] = Sort::upper_half;
  locals[index] = value;
}

// The slots form at most two groups, which trade places or are copied whole; no value may straddle a group's edge.
void InstructionRules::shuffle(const OpInfo& op) {
  std::array<Type, 4> popped;
  for (std::size_t i = op.pops.size(); i-- > 0;) {
    popped[i] = pop_slot();
    if (popped[i] == Sort::top) refuse_operand(popped[i], "a value");
  }
  const std::size_t upper_group = op.pushes.empty() ? 0 : op.pushes.front() - 'a';
  if (popped[0] == Sort::upper_half || popped[upper_group] == Sort::upper_half) refuse("Splits a long or a double");
  for_each_shuffled_slot(op, [&](unsigned from, unsigned) {
    if (popped[from] != Sort::upper_half) push(popped[from]);
  });
}

void InstructionRules::access_array(const Instruction& instruction) {
  const OpInfo& op = instruction.info();
  const bool stores = op.pushes.empty();
  const char letter = stores ? op.pops.back() : op.pushes.front();
  if (stores) pop(letter == 'A' ? types_.object() : Type::of_letter(letter));
  pop(Sort::int_);

  Type element = letter == 'A' ? Sort::null : Type::of_letter(letter);
  for (const Type operand = pop_slot(); const Type array : types_.alternatives(operand)) {
    if (!takes_array(instruction.opcode - (stores ? Opcode::iastore : Opcode::iaload), array)) {
      refuse_operand(array, "an array of the instruction's type");
    }
    if (instruction.opcode == Opcode::aaload && array != Sort::null) {
      element = types_.merge(element, array.with_dimensions(array.dimensions() - 1));
    }
  }
  if (!stores) push(element);
}

void InstructionRules::leave(const OpInfo& op) {
  if (op.pops.empty() == result_.has_value()) refuse("Wrong return instruction for the method's type");
  if (result_) {
    if (op.pops == "A" ? !result_->is_reference() : *result_ != Type::of_letter(op.pops.front())) {
      refuse("Wrong return instruction for the method's type");
    }
    pop(*result_);
  } else if (frame_.this_is_uninitialized && method_.is_constructor()) {
    refuse("Constructor must call super() or this() before it returns");
  }
}

void InstructionRules::load_constant(std::uint16_t index) {
  switch (constants_.tag(index)) {
    case Tag::string:
      return push(types_.named("java/lang/String"));
    case Tag::class_:
      return push(types_.named("java/lang/Class"));
    case Tag::method_handle:
      return push(types_.named("java/lang/invoke/MethodHandle"));
    case Tag::method_type:
      return push(types_.named("java/lang/invoke/MethodType"));
    case Tag::dynamic:
      return push(*types_.of_member(index).value);
    default:
      return push(Type::of_letter(letter_of(constant_kind(constants_, index))));
  }
}

void InstructionRules::access_field(const Instruction& instruction) {
  const Opcode opcode = instruction.opcode;
  const Type value = *types_.of_member(instruction.index).value;
  const bool writes = opcode == Opcode::putstatic || opcode == Opcode::putfield;
  if (writes) pop(value);
  if (opcode == Opcode::getfield || opcode == Opcode::putfield) {
    const Type holder = types_.of_class_constant(constants_.member_class(instruction.index));
    if (holder.is_array()) refuse("An array has no fields");
    // A constructor may set its class's own fields before it calls super().
    if (writes && !frame_.stack.empty() && frame_.stack.back() == Sort::uninitialized_this &&
        holder == types_.this_class() && declares_field(constants_.member(instruction.index))) {
      pop_slot();
    } else {
      types_.assume_accessible(instruction.index, pop(holder));
    }
  }
  if (!writes) push(value);
}

bool InstructionRules::declares_field(NameAndType field) {
  const std::vector<FieldInfo>& fields = types_.image().fields;
  types_.spend(fields.size() + (field.name.size() + field.descriptor.size()) / 8);
  const std::uint32_t hash = member_hash(field);
  return std::ranges::any_of(fields, [&](const FieldInfo& own) { return own.matches(field, hash); });
}

void InstructionRules::call(const Instruction& instruction) {
  const TypeSystem::Signature signature = types_.of_member(instruction.index);
  for (std::size_t i = signature.parameters.size(); i-- > 0;) pop(signature.parameters[i]);
  if (calls_constructor(instruction)) {
    construct(instruction.index);
  } else if (instruction.opcode == Opcode::invokespecial) {
    pop(types_.this_class());
  } else if (instruction.opcode == Opcode::invokevirtual || instruction.opcode == Opcode::invokeinterface) {
    const Type receiver = pop(types_.of_class_constant(constants_.member_class(instruction.index)));
    if (instruction.opcode == Opcode::invokevirtual) types_.assume_accessible(instruction.index, receiver);
  }
  if (signature.value) push(*signature.value);
}

void InstructionRules::construct(std::uint16_t constructor) {
  const Type holder = types_.of_class_constant(constants_.member_class(constructor));
  const Type receiver = pop_slot();
  if (receiver == Sort::uninitialized_this) {
    if (holder != types_.this_class() && holder != types_.super_class()) {
      refuse("A constructor of {} cannot initialize this", types_.describe(holder));
    }
    replace_everywhere(receiver, types_.this_class());
    frame_.this_is_uninitialized = false;
    return;
  }
  if (receiver.sort() != Sort::uninitialized) refuse_operand(receiver, "an uninitialized object");
  // A stack map can name a `new` further on, whose operand is yet to be checked.
  const std::uint16_t created = decode(method_.code, bci_at(receiver.payload())).index;
  if (constants_.tag(created) != Tag::class_ || types_.of_class_constant(created) != holder) {
    refuse("A constructor of {} cannot initialize an object of another class", types_.describe(holder));
  }
  types_.assume_accessible(constructor, holder);
  replace_everywhere(receiver, holder);
}

void InstructionRules::allocate(Bci bci) {
  const Type created{Sort::uninitialized, offset_of(bci)};
  // A subroutine can come here again with its earlier object, which must not pass for the new one.
  if (pass_ == Pass::inference) replace_everywhere(created, {});
  push(created);
}

}  // namespace insula::vm
