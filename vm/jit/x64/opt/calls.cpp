// Calls of Java methods, of routines and of the VM, and traps.
#include "jit/x64/dispatch.h"
#include "jit/x64/opt/emitter.h"
#include "runtime/thread.h"

namespace insula::vm::opt {
namespace {

using Resume = jit::Safepoint::Resume;

}  // namespace

// Parameters come first and in order, so one that takes a new register destroys none that is still to be read.
void Emitter::emit_parameter(const Node& node) {
  const auto slot = static_cast<unsigned>(node.immediate);
  if (slot >= jit::argument_registers.size()) {
    return move(result(), {Place::Type::memory, jit::stack_argument_offset(slot)}, node.type);
  }
  if (node.type == Type::int_) return mov(result_gpr(), result_gpr());
  move(result(), Place::in(jit::argument_registers[slot]), node.type);
}

void Emitter::pass_arguments(const Node& call) {
  std::vector<Transfer> transfers;
  for_each_argument(call, [&](const Node* argument, unsigned slot) {
    const std::size_t registers = jit::argument_registers.size();
    const Place place = slot < registers ? Place::in(jit::argument_registers[slot]) : outgoing(slot - registers);
    transfers.push_back({place, place_of(argument), argument->type});
  });
  move_all(std::move(transfers));
}

// In line, so that each site's search and target are predicted by themselves. The stub makes a class's first call.
void Emitter::select_from_itable(const Method& resolved, const Label& returned) {
  const Reg64 method = reg(jit::method_register);
  const Label& unselected = out_of_line([this, method, &resolved, &returned] {
    mov(method, reinterpret_cast<std::uintptr_t>(&resolved));
    call_stub(stubs_.call_interface);
    add_safepoint(Resume::after_call);
    jmp(returned);
  });
  load_class(rax, reg(jit::argument_registers.front()));
  jit::find_interface_table(*this, method, rax, static_cast<std::uint32_t>(resolved.holder->id()), unselected);
  mov(method, ptr[method + offsetof(InterfaceTable, methods)]);
  mov(method, ptr[method + sizeof(Method*) * resolved.table_index]);
  test(method, method);
  jz(unselected);
}

void Emitter::emit_call(const Node& node) {
  const Reg64 method = reg(jit::method_register);
  const auto dispatch = static_cast<Dispatch>(node.immediate);
  Label& returned = new_label();
  pass_arguments(node);
  if (dispatch == Dispatch::vtable) {
    load_class(rax, reg(jit::argument_registers.front()));
    mov(method, ptr[rax + sizeof(Class) + sizeof(Method*) * node.method->table_index]);
  } else if (dispatch == Dispatch::itable) {
    select_from_itable(*node.method, returned);
  } else {
    mov(method, reinterpret_cast<std::uintptr_t>(node.method));
  }
  call(ptr[method + offsetof(Method, entry)]);
  add_safepoint(Resume::after_call);
  L(returned);
  check_exception();
  if (node.type != Type::none) move(result(), Place::in(jit::result_register), node.type);
}

void Emitter::emit_routine_call(const Node& node) {
  pass_arguments(node);
  call_leaf(node.routine->function);
  if (node.routine->may_decline) {
    test(rdx, rdx);
    jnz(trap_label(node.trap));
  }
  if (node.type != Type::none) move(result(), Place::in(jit::result_register), node.type);
}

void Emitter::call_runtime(jit::RuntimeCall call, std::span<Node* const> arguments) {
  for (std::size_t i = 2; i-- > 0;) i < arguments.size() ? push_value(arguments[i]) : push(rax);
  enter_runtime(call);
}

Xbyak::Label& Emitter::slow_path(jit::RuntimeCall call, std::span<Node* const> arguments, const Label& done) {
  return out_of_line([this, call, arguments, &done] {
    call_runtime(call, arguments);
    dirty_cards(*node_, result());
    for (const Node* object : step_->references) dirty_cards(*object, place_at_safepoint(object));
    jmp(done);
  });
}

void Emitter::enter_runtime(jit::RuntimeCall call) {
  call_stub(stubs_[call]);
  add_safepoint(Resume::at_instruction);
  pop(rax);
  check_exception();
  if (node_->type != Type::none) mov(result_gpr(), eax);
}

void Emitter::check_exception() {
  if (node_->on_throw == OnThrow::unwind) jc(unwind_);
  if (node_->on_throw == OnThrow::trap) jc(trap_label(Trap::exception));
  if (node_->on_throw == OnThrow::error) jc(trap_label(Trap::vm_error));
}

void Emitter::set_pending(const Node* exception) {
  move(Place::in(jit::Gpr::rax), exception);
  mov(dword[in_thread(offsetof(Thread, exception))], eax);
}

void Emitter::emit_trap(Trap trap) {
  call_stub(stubs_.trap);
  add_safepoint(Resume::at_instruction, trap);
}

Xbyak::Label& Emitter::trap_label(Trap trap) {
  return out_of_line([this, trap] { emit_trap(trap); });
}

}  // namespace insula::vm::opt
