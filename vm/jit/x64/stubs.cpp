#include "jit/baseline/baseline_code.h"
#include "jit/exits.h"
#include "jit/x64/assembler.h"
#include "jit/x64/dispatch.h"
#include "jit/x64/generated.h"
#include "runtime/monitors.h"

namespace insula::vm::jit {
namespace {

bool is_subtype_by_search(const Class& klass, const Class& super) { return klass.search_supertypes(super); }

class StubGenerator : public Assembler {
 public:
  using Assembler::Assembler;

  Stubs generate(const Monitors& monitors) {
    search_supertypes();
    Stubs stubs;
    enter(stubs);
    stubs.leave_frame = begin_stub();
    leave_with_carry();
    stubs.invoke = call_exit(exit_to_invoker);
    stubs.interpret = call_exit(exit_to_interpreter);
    stubs.first_call = call_exit(exit_for_first_call);
    stubs.call_interface = call_interface(call_exit(exit_to_select));

    stubs.shade = call_shade();
    stubs.slow_path = slow_path();
    stubs.select_at_site = select_at_site();
    stubs.cast_at_site = check_at_site(true);
    stubs.store_at_site = check_at_site(false);
    stubs.enter_baseline_loop = enter_baseline_loop();

    stubs.enter_monitor = monitor_stub(monitors, &StubGenerator::enter_monitor);
    stubs.exit_monitor = monitor_stub(monitors, &StubGenerator::exit_monitor);
    stubs.trap = register_exit(exit_at_trap, 0);
    stubs.deoptimize = register_exit(exit_from_invalid_code, 0);
    for (std::size_t call = 0; call < runtime_call_count; ++call) {
      stubs.runtime_calls[call] = register_exit(exit_for(static_cast<RuntimeCall>(call)), sizeof(Slot));
    }
    return stubs;
  }

 private:
  static constexpr unsigned register_slots = argument_registers.size();

  // Where the next instruction will be once the stubs are placed.
  const std::uint8_t* address_here() const {
    return reinterpret_cast<const std::uint8_t*>(address_space::code + getSize());
  }
  const std::uint8_t* begin_stub() {
    while (getSize() % 16 != 0) int3();
    return address_here();
  }

  void set_carry_if_exception(const Xbyak::Reg32& scratch) {
    xor_(scratch, scratch);
    cmp(scratch, dword[in_thread(offsetof(Thread, exception))]);
  }
  void leave_with_carry() {
    set_carry_if_exception(ecx);
    leave();
    ret();
  }

  // Each takes a frame, leaves rsp at a SavedRegisters, and keeps the flags.
  void save_registers() {
    enter_frame(sizeof(SavedRegisters));
    and_(rsp, -16);
    for_each_saved([&](const Reg64& gpr, const Xbyak::Address& place) { mov(place, gpr); },
                   [&](const Xbyak::Xmm& xmm, const Xbyak::Address& place) { movq(place, xmm); });
  }
  void restore_registers_and_return(int popped) {
    for_each_saved([&](const Reg64& gpr, const Xbyak::Address& place) { mov(gpr, place); },
                   [&](const Xbyak::Xmm& xmm, const Xbyak::Address& place) { movq(xmm, place); });
    leave();
    ret(popped);
  }
  void for_each_saved(auto general, auto floating) {
    for (int index = 0; index < static_cast<int>(register_count); ++index) {
      if (const Reg64 gpr{index}; gpr != rsp && gpr != rbp) general(gpr, qword[rsp + sizeof(Slot) * index]);
      floating(Xbyak::Xmm{index}, qword[rsp + offsetof(SavedRegisters, floating) + sizeof(Slot) * index]);
    }
  }

  void search_supertypes() {
    Label general;
    Label decided;
    push(rax);
    push(rcx);
    push(rdx);
    mov(rax, ptr[rsp + 32]);
    mov(rcx, ptr[rsp + 40]);
    test(word[rcx + offsetof(Class, flags)], AccessFlags::interface);
    jz(general, T_SHORT);
    cmp(eax, ecx);
    je(decided, T_SHORT);
    Label missing;
    find_interface_table(*this, rdx, rax, rcx, missing);
    jmp(decided, T_SHORT);
    L(missing);
    test(rcx, rcx);
    L(decided);
    pop(rdx);
    pop(rcx);
    pop(rax);
    ret(16);

    L(general);
    pop(rdx);
    pop(rcx);
    pop(rax);
    save_registers();
    mov(rdi, ptr[rbp + 16]);
    mov(rsi, ptr[rbp + 24]);
    call_leaf(reinterpret_cast<const void*>(is_subtype_by_search));
    cmp(al, 1);
    restore_registers_and_return(16);
  }

  // From C's registers: rdi the Thread, rsi the Method, rdx the arguments, rcx their count, r8 the code.
  void enter(Stubs& stubs) {
    stubs.invoker = reinterpret_cast<Invoker>(const_cast<std::uint8_t*>(begin_stub()));
    mov(rcx, ptr[rsi + offsetof(Method, info)]);
    movzx(ecx, byte[rcx + offsetof(MethodInfo, argument_slots)]);
    mov(r8, ptr[rsi + offsetof(Method, entry)]);

    stubs.enter = reinterpret_cast<decltype(stubs.enter)>(const_cast<std::uint8_t*>(address_here()));
    const std::array kept{rbx, r12, r13, r14, r15};
    enter_frame(48);
    for (std::size_t i = 0; i < kept.size(); ++i) mov(ptr[rbp - 8 - 8 * i], kept[i]);
    mov(r15, rdi);
    mov(rbx, rsi);
    mov(r10, rdx);
    mov(r11, r8);
    mov(eax, ecx);
    Label loaded;
    for (unsigned slot = 0; slot < register_slots; ++slot) {
      cmp(eax, slot);
      je(loaded);
      mov(reg(argument_registers[slot]), ptr[r10 + sizeof(Slot) * slot]);
    }
    push_slots_above_registers(r10);
    L(loaded);
    call(r11);
    stubs.return_from_enter = address_here();
    for (std::size_t i = 0; i < kept.size(); ++i) mov(kept[i], ptr[rbp - 8 - 8 * i]);
    leave();
    ret();
  }

  // Of the eax slots that start at `slots`, the last first. Keeps rsp's alignment.
  void push_slots_above_registers(const Xbyak::RegExp& slots) {
    Label check;
    Label next;
    test(al, 1);
    jz(check, T_SHORT);
    push(rax);
    L(next);
    push(qword[slots + rax * sizeof(Slot) - sizeof(Slot)]);
    dec(eax);
    L(check);
    cmp(eax, register_slots);
    ja(next);
  }

  const void* call_exit(CallExit function) {
    const void* stub = begin_stub();
    enter_frame(0);
    mov(rax, ptr[rbx + offsetof(Method, info)]);
    movzx(eax, byte[rax + offsetof(MethodInfo, argument_slots)]);
    Label in_registers;
    cmp(eax, register_slots);
    jbe(in_registers, T_SHORT);
    push_slots_above_registers(rbp + stack_argument_offset(register_slots) - sizeof(Slot) * register_slots);
    L(in_registers);
    for (unsigned slot = register_slots; slot-- > 0;) push(reg(argument_registers[slot]));
    mov(rdi, r15);
    mov(rsi, rbx);
    mov(rdx, rsp);
    mov(rcx, rbp);
    call_leaf(reinterpret_cast<const void*>(function));
    leave_with_carry();
    return stub;
  }

  const void* register_exit(RegisterExit function, int popped) {
    const void* stub = begin_stub();
    save_registers();
    mov(rdi, r15);
    mov(rsi, rbp);
    mov(rdx, rsp);
    call_leaf(reinterpret_cast<const void*>(function));
    set_carry_if_exception(ecx);
    restore_registers_and_return(popped);
    return stub;
  }

  const void* call_interface(const void* select_slowly) {
    const void* stub = begin_stub();
    Label missing;
    load_class(r11, rdi);
    select_from_itable(*this, rbx, r11, missing);
    jmp(ptr[rbx + offsetof(Method, entry)]);
    L(missing);
    jump_to_stub(select_slowly);
    return stub;
  }

  const void* call_shade() {
    const void* stub = begin_stub();
    push(rax);
    call_leaf(reinterpret_cast<const void*>(shade));
    pop(rax);
    ret();
    return stub;
  }

  const void* slow_path() {
    const void* stub = begin_stub();
    enter_frame(0);
    mov(rdi, r15);
    mov(rsi, rbp);
    call_leaf(reinterpret_cast<const void*>(exit_to_slow_path));
    mov(r14, ptr[rbp + offsetof(FrameLink, caller)]);  // a call that has thrown has lost it
    mov(r14, ptr[r14 + profile_offset]);
    return_normally(0);
    return stub;
  }

  Xbyak::Address row_class(unsigned row) const { return dword[r10 + offsetof(TypeCounts, classes) + 4 * row]; }
  Xbyak::Address row_count(unsigned row) const { return dword[r10 + offsetof(TypeCounts, counts) + 4 * row]; }

  // Leaves the zero flag set on every way to `done` but those that have found a method.
  const void* select_at_site() {
    const void* stub = begin_stub();
    Label done;
    test(edi, edi);
    jz(done);
    load_class(r11, rdi);
    for (const unsigned row : {0, 1}) {
      Label other;
      cmp(r11d, row_class(row));
      jne(other, T_SHORT);
      inc(row_count(row));
      mov(rbx, ptr[r10 + offsetof(VirtualCallSite, targets) + 8 * row]);
      ret();
      L(other);
    }
    for (const unsigned row : {0, 1}) {
      cmp(row_class(row), 0);
      je(done);
    }
    inc(dword[r10 + offsetof(TypeCounts, others)]);
    mov(rbx, ptr[r10 + offsetof(VirtualCallSite, resolved)]);
    Label missing;
    select_by_dispatch(*this, rbx, r11, missing);
    test(rbx, rbx);
    L(done);
    ret();
    L(missing);
    xor_(ebx, ebx);
    ret();
    return stub;
  }

  const void* check_at_site(bool is_cast) {
    const void* stub = begin_stub();
    const auto give = [&](CastOutcome outcome) {
      mov(edx, static_cast<int>(outcome));
      ret();
    };
    Label null;
    Label unresolved;
    Label counted;
    Label fails;
    test(edi, edi);
    jz(null);
    if (is_cast) {
      mov(esi, dword[r10 + offsetof(CastSite, klass)]);
      test(esi, esi);
      jz(unresolved);
    }
    load_class(r11, rdi);
    for (const unsigned row : {0, 1}) {
      Label hit;
      Label other;
      cmp(r11d, row_class(row));
      je(hit, T_SHORT);
      cmp(row_class(row), 0);
      jne(other, T_SHORT);
      mov(row_class(row), r11d);
      L(hit);
      inc(row_count(row));
      jmp(counted, T_SHORT);
      L(other);
    }
    inc(dword[r10 + offsetof(TypeCounts, others)]);
    L(counted);
    jump_unless_subtype(r11, rsi, rdx, fails);
    give(CastOutcome::instance);
    L(fails);
    give(CastOutcome::not_instance);
    L(null);
    mov(dword[r10 + offsetof(TypeCounts, null_seen)], 1);
    give(CastOutcome::null);
    L(unresolved);
    give(CastOutcome::unresolved);
    return stub;
  }

  // `attempt` has the Monitor in rcx and the thread's lock id in edx. It leaves its verdict in the zero flag.
  const void* monitor_stub(const Monitors& monitors, void (StubGenerator::*attempt)(const Label& done)) {
    const void* stub = begin_stub();
    Label done;
    push(rcx);
    push(rdx);
    mov(ecx, eax);
    and_(eax, Mark::state_mask);
    cmp(eax, static_cast<int>(Mark::State::inflated));
    jne(done, T_SHORT);
    shr(ecx, Mark::payload_shift);
    imul(rcx, rcx, sizeof(Monitor));
    mov(rax, reinterpret_cast<std::uintptr_t>(monitors.table()));
    add(rcx, rax);
    mov(edx, dword[in_thread(offsetof(Thread, lock_id))]);
    (this->*attempt)(done);
    L(done);
    pop(rdx);
    pop(rcx);
    ret();
    return stub;
  }

  void swap_monitor_state(std::uint32_t from, std::uint32_t to) {
    mov(eax, from);
    mov(edx, to);
    lock();
    cmpxchg(dword[rcx + offsetof(Monitor, state)], edx);
  }

  void become_monitor_owner() {
    mov(edx, dword[in_thread(offsetof(Thread, lock_id))]);
    mov(dword[rcx + offsetof(Monitor, owner)], edx);
  }

  void enter_monitor(const Label& done) {
    Label reentry;
    cmp(edx, dword[rcx + offsetof(Monitor, owner)]);
    je(reentry, T_SHORT);
    swap_monitor_state(Monitor::free, Monitor::held);
    jne(done, T_SHORT);
    become_monitor_owner();
    jmp(done, T_SHORT);
    L(reentry);
    inc(dword[rcx + offsetof(Monitor, reentries)]);
    xor_(eax, eax);
  }

  void exit_monitor(const Label& done) {
    Label reentered;
    cmp(edx, dword[rcx + offsetof(Monitor, owner)]);
    jne(done, T_SHORT);
    cmp(dword[rcx + offsetof(Monitor, reentries)], 0);
    jne(reentered, T_SHORT);
    mov(dword[rcx + offsetof(Monitor, owner)], 0);
    swap_monitor_state(Monitor::held, Monitor::free);
    je(done, T_SHORT);
    become_monitor_owner();  // again, as it is contended and the slow path must wake a thread
    jmp(done, T_SHORT);
    L(reentered);
    dec(dword[rcx + offsetof(Monitor, reentries)]);
    xor_(eax, eax);
  }

  // The arguments are a LoopEntry's members, in order.
  const void* enter_baseline_loop() {
    const void* stub = begin_stub();
    enter_frame(0);
    sub(rsp, rdx);
    mov(r14, ptr[rbx + offsetof(Method, profile)]);
    mov(ptr[rbp + profile_offset], r14);
    mov(ptr[rbp + locked_offset], r9);
    mov(rax, rsi);
    mov(rsi, rdi);
    lea(rdi, ptr[rbp + r8]);
    rep();
    movsq();
    jmp(rax);
    return stub;
  }
};

}  // namespace

Stubs generate_stubs(CodeCache& cache, MachineCode& code, const Monitors& monitors) {
  std::vector<std::uint8_t> buffer(16 * KiB);
  StubGenerator generator{buffer};
  const Stubs stubs = generator.generate(monitors);
  cache.place(code, {buffer.data(), generator.getSize()}, generator.relocations);
  INSULA_CHECK(code.begin == search_supertypes_stub());
  return stubs;
}

}  // namespace insula::vm::jit
