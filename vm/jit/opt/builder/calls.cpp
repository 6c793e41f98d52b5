// Finds what an invoke instruction calls: by the receiver's facts, by the class hierarchy, by the profile, or through
// constant method handles. Every way ends in finish_call, and so leaves the path dead.
#include "jit/opt/builder/parser.h"
#include "runtime/linking/lookup.h"
#include "runtime/linking/selection.h"

namespace insula::vm::opt {
namespace {

// Of a site's calls. A test that fails more often than this is not worth making before a call by table.
constexpr float min_tested_share = 0.3F;

Object* reference_in(Object* object, JavaField<Handle> field) {
  return object != nullptr ? decode(object->at<Ref>(field.offset)) : nullptr;
}

Method* select_for(Method& resolved, Class& receiver) {
  if (!receiver.is_subtype_of(*resolved.holder)) return nullptr;
  // An abstract class has no interface tables to select from.
  if (resolved.dispatch == Dispatch::itable && receiver.flags.is_abstract()) {
    Method* declared = lookup_method(receiver, {resolved.name(), resolved.descriptor()});
    const bool is_inherited = declared != nullptr && !declared->holder->is_interface() && declared->flags.is_public();
    return is_inherited && !declared->flags.has_any(AccessFlags::static_ | AccessFlags::abstract) ? declared : nullptr;
  }
  Method* target = try_select_method(resolved, receiver);
  return target != nullptr && !target->flags.is_abstract() ? target : nullptr;
}

}  // namespace

void Parser::invoke() {
  const Opcode opcode = instruction_.opcode;
  const Class& holder = *method_.holder;
  if (profile_.call_count(bci()) == 0 && may_prune() && !method_.is_lambda_form && !method_.force_inline) {
    return trap(Trap::unreached);
  }

  LinkedCall* linked = holder.resolved[instruction_.index].linked_call();
  if (opcode == Opcode::invokedynamic) linked = Resolved::find_call(linked, code_.bytes + offset_of(bci()));
  if (linked != nullptr) return invoke_linked(*linked);
  if (opcode == Opcode::invokedynamic) return trap_unresolved();

  const bool is_static = opcode == Opcode::invokestatic;
  const bool is_special = opcode == Opcode::invokespecial;
  auto* resolved = resolved_constant<Method>(is_static    ? Use::invoke_static
                                             : is_special ? Use::invoke_special
                                                          : Use::invoke_virtual);
  if (resolved == nullptr) return;
  Arguments arguments = pop_arguments(!is_static);
  if (!is_static) arguments.front() = null_checked(arguments.front());
  if (is_static || is_special) return call(*resolved, arguments);
  auto* named = holder.resolved[holder.constants().member_class(instruction_.index)].get<Class>(Use::type);
  if (named != nullptr && named->is_array())
    arguments.front() = builder_.refine(arguments.front(), Facts::instance_of(named), graph_.pin());
  call_selected(*resolved, named, arguments, profile_.types(bci()));
}

void Parser::invoke_linked(const LinkedCall& site) {
  const bool has_receiver = instruction_.opcode != Opcode::invokedynamic;
  Arguments arguments = pop_arguments(has_receiver);
  if (has_receiver) arguments.front() = null_checked(arguments.front());
  if (site.appendix != Ref::null) arguments.push_back(environment_.object(site.appendix));
  call(*site.target, arguments);
}

std::string_view Parser::site_descriptor() const {
  return method_.holder->constants().member(instruction_.index).descriptor;
}

Arguments Parser::pop_arguments(bool has_receiver) {
  const std::size_t first = path_.slots.size() - Parameters{site_descriptor()}.slots() - (has_receiver ? 1 : 0);
  Arguments arguments;
  for (Node* value : std::span{path_.slots}.subspan(first)) {
    if (value != nullptr) arguments.push_back(builder_.refined(value));
  }
  path_.slots.resize(first);
  return arguments;
}

// --- Selecting by the receiver ---

void Parser::call_selected(Method& resolved, Class* named, Arguments& arguments, const jit::TypeProfile& types) {
  if (Method* target = sole_target(resolved, named, arguments.front())) return call(*target, arguments);
  call_by_profile(resolved, arguments, types);
}

Method* Parser::sole_target(Method& resolved, Class* named, Node* receiver) {
  if (resolved.dispatch == Dispatch::direct) return &resolved;
  const Facts facts = receiver->facts.both(Facts::instance_of(named));
  if (facts.klass == nullptr) return nullptr;
  Method* target = select_for(resolved, *facts.klass);
  if (facts.is_exact || (target != nullptr && target->flags.is_final())) return target;

  if (target != nullptr && environment_.is_never_overridden(*target)) return target;
  if (!facts.klass->flags.is_abstract()) return nullptr;
  Class* subtype = environment_.sole_concrete_subtype(*facts.klass);
  if (subtype == nullptr) return nullptr;
  builder_.refine(receiver, Facts::exactly(*subtype), graph_.pin());
  return select_for(resolved, *subtype);
}

void Parser::call_by_profile(Method& resolved, Arguments& arguments, const jit::TypeProfile& types) {
  struct Guess {
    Test test;
    Method* target;
    float count;
  };
  Node* receiver = arguments.front();
  std::vector<Guess> guesses;
  auto others = static_cast<float>(types.others);
  for (const auto& [klass, count] : types.rows) {
    if (klass == nullptr || receiver->facts.excludes(Facts::exactly(*klass))) continue;
    if (Method* target = select_for(resolved, *klass)) {
      guesses.push_back({{Condition::eq, builder_.class_of(receiver), environment_.class_id(*klass)},
                         target,
                         static_cast<float>(count)});
    } else {
      others += static_cast<float>(count);
    }
  }
  // Many classes that inherit one method: test for the method.
  if (guesses.size() == 2 && guesses[0].target == guesses[1].target && resolved.dispatch == Dispatch::vtable) {
    const std::size_t entry = sizeof(Class) + resolved.table_index * sizeof(Method*);
    Node* selected = builder_.class_member(builder_.class_of(receiver), Kind::long_, entry);
    guesses[0].test = {Condition::eq, selected,
                       graph_.constant(Type::long_, reinterpret_cast<std::intptr_t>(guesses[0].target))};
    guesses[0].count += guesses[1].count + others / 2;
    others /= 2;
    guesses.pop_back();
  }

  const bool is_complete = others == 0 && is_mature_ && may_guess(Trap::type_guess);
  float remaining = others;
  for (const Guess& guess : guesses) remaining += guess.count;
  for (const Guess& guess : guesses) {
    Path other;
    if (is_complete && &guess == &guesses.back()) {
      guard(guess.test, Trap::type_guess);
    } else if (is_complete || guess.count >= min_tested_share * remaining) {
      other = builder_.fork(guess.test, (guess.count + 1) / (remaining + 2));
    } else {
      break;
    }
    if (path_) {
      builder_.refine(receiver, Facts::instance_of(guess.target->holder), graph_.pin());
      Arguments refined = arguments;
      call(*guess.target, refined);
    }
    path_ = std::move(other);
    if (!path_) return;
    remaining -= guess.count;
  }
  emit_call(resolved, resolved.dispatch, arguments);
}

// --- Calling a known method ---

void Parser::call(Method& target, Arguments& arguments) {
  for (Node*& argument : arguments) argument = builder_.refined(argument);
  environment_.keep(*target.holder);
  if (target.linker != Linker::none ? try_link(target, arguments) : try_intrinsic(target, arguments)) return;
  if (const jit::Routine* routine = jit::routine_for(target)) {
    if (!routine->may_decline || may_guess(Trap::intrinsic)) {
      return finish_call(call_routine(*routine, type_of(target.info->result), arguments));
    }
  } else if (should_inline(target)) {
    return inline_call(target, arguments);
  }
  emit_call(target, Dispatch::direct, arguments);
}

// See runtime/linking/linkers.h.
bool Parser::try_link(Method& linker, Arguments& arguments) {
  const Known& known = environment_.known();
  const bool is_basic = linker.linker == Linker::invoke_basic;
  Object* member = Environment::object_in(is_basic ? arguments.front() : arguments.back());
  if (member != nullptr && !member->klass().is_subtype_of(
                               is_basic ? *linker.holder : *environment_.boot_class("java/lang/invoke/MemberName"))) {
    return false;  // in code that cannot run
  }
  if (is_basic) member = reference_in(reference_in(member, known.handle_form), known.form_entry);
  Method* target = member != nullptr ? member->at<Method*>(known.member_method.offset) : nullptr;
  if (target == nullptr || target->info->argument_slots != linker.info->argument_slots - (is_basic ? 0 : 1))
    return false;
  environment_.keep(*target->holder);
  if (is_basic) {
    call(*target, arguments);
    return true;
  }

  // Lambda forms know only Object, but the handle's type has been checked.
  arguments.pop_back();
  auto argument = arguments.begin();
  if (!target->flags.is_static()) {
    *argument = builder_.refine(null_checked(*argument), Facts::instance_of(target->holder), graph_.pin());
    ++argument;
  }
  for (const std::string_view type : Parameters{target->descriptor()}) {
    if (kind_of(type) == Kind::reference)
      builder_.refine(*argument, environment_.declared_facts(*target->holder, type), graph_.pin());
    ++argument;
  }
  if (linker.linker == Linker::to_virtual || linker.linker == Linker::to_interface) {
    call_selected(*target, target->holder, arguments, {});
  } else {
    call(*target, arguments);
  }
  return true;
}

Node* Parser::call_routine(const jit::Routine& routine, Type result, std::span<Node* const> arguments) {
  Node& call = graph_.node(Op::call_routine, result);
  call.inputs = graph_.copy(arguments);
  call.routine = &routine;
  if (routine.may_decline) {
    call.state = state_before();
    call.trap = Trap::intrinsic;
  }
  return builder_.add(call);
}

void Parser::emit_call(Method& target, Dispatch dispatch, const Arguments& arguments) {
  Node& call = graph_.node(Op::call, type_of(target.info->result));
  call.inputs = graph_.copy(arguments);
  call.method = &target;
  call.immediate = static_cast<int>(dispatch);
  call.state = state_at(bci());
  call.facts = environment_.declared_facts(*target.holder, result_type(target.descriptor()));
  finish_call(add_throwing(call));
}

void Parser::finish_call(Node* result) {
  if (kind_of(result_type(site_descriptor())) != Kind::void_) push(result);
  jump_to(instruction_.next());
}

}  // namespace insula::vm::opt
