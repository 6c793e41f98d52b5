#include <algorithm>

#include "jit/x64/baseline/compiler.h"

namespace insula::vm::jit {
namespace {

// The short jump that is taken when the branch is not.
std::uint8_t opposite_jump(Opcode opcode) {
  constexpr std::uint8_t by_condition[] = {0x75, 0x74, 0x7d, 0x7c, 0x7e, 0x7f};  // jne, je, jge, jl, jle, jg
  return by_condition[opcode >= Opcode::ifnull ? opcode - Opcode::ifnull : (opcode - Opcode::ifeq) % 6];
}

}  // namespace

void BaselineCompiler::branch() {
  const unsigned operands = instruction_.info().popped_slots;
  flush(operands);
  if (operands == 0) return jump_to(instruction_.target());

  if (operands == 1) {
    load(rax, 0);
    test(eax, eax);
  } else if (operand(0).place == Place::constant) {
    load(rax, 1);
    cmp(eax, operand(0).bits);
  } else {
    load(rcx, 0);
    load(rax, 1);
    cmp(eax, ecx);
  }
  drop(operands);

  const Xbyak::RegExp site = add_site(SiteType::branch, sizeof(BranchSite));
  db(opposite_jump(instruction_.opcode));
  db(0);
  const std::size_t skipped = getSize();
  inc(dword[site + offsetof(BranchSite, taken)]);
  jump_to(instruction_.target());
  rewrite(skipped - 1, getSize() - skipped, 1);
  inc(dword[site + offsetof(BranchSite, not_taken)]);
}

void BaselineCompiler::choose_case() {
  const Switch cases{code_, instruction_.bci};
  flush(1);
  load(rax, 0);
  drop(1);
  const Xbyak::RegExp counts = add_site(SiteType::cases, sizeof(std::uint32_t) * (cases.size() + 1));
  Label none;
  if (cases.is_dense()) {
    Label table;
    sub(eax, cases.key(0));
    cmp(eax, cases.size());
    jae(none);
    inc(dword[counts + rax * sizeof(std::uint32_t)]);
    lea(rcx, ptr[rip + table]);
    mov(eax, dword[rcx + rax * sizeof(std::uint32_t)]);
    jmp(rax);
    L(table);
    for (unsigned index = 0; index < cases.size(); ++index) refer_to(cases.target(index), true);
  } else {
    search_cases(cases, counts, 0, cases.size(), none);
  }
  L(none);
  inc(dword[counts + sizeof(std::uint32_t) * cases.size()]);
  jump_to(cases.default_target());
}

void BaselineCompiler::search_cases(const Switch& cases, const Xbyak::RegExp& counts, unsigned begin, unsigned end,
                                    const Label& none) {
  if (begin == end) return jmp(none);
  const unsigned middle = (begin + end) / 2;
  Label unequal;
  Label above;
  cmp(eax, cases.key(middle));
  jne(unequal, T_SHORT);
  inc(dword[counts + sizeof(std::uint32_t) * middle]);
  jump_to(cases.target(middle));
  L(unequal);
  if (middle + 1 == end) return search_cases(cases, counts, begin, middle, none);
  jg(above);
  search_cases(cases, counts, begin, middle, none);
  L(above);
  search_cases(cases, counts, middle + 1, end, none);
}

void BaselineCompiler::narrow(const Reg64& value, Kind kind) {
  if (kind == Kind::boolean) and_(value.cvt32(), 1);
  if (kind == Kind::byte) movsx(value.cvt32(), value.cvt8());
  if (kind == Kind::char_) movzx(value.cvt32(), value.cvt16());
  if (kind == Kind::short_) movsx(value.cvt32(), value.cvt16());
}

void BaselineCompiler::return_from_method() {
  const unsigned slots = slots_of(method_.result);
  if (method_.flags.is_synchronized()) {
    flush();
    mov(edi, dword[rbp + locked_offset]);
    // A frame that goes on from a deoptimized loop has no lock: the frame that entered the loop still has it.
    Label unlocked;
    test(edi, edi);
    jz(unlocked);
    unlock_object(rdi, rcx, begin_stop(slots).entry);
    end_stop();
    L(unlocked);
  }
  if (slots > 0) load(rax, slots - 1);
  narrow(rax, method_.result);
  leave();
  clc();
  ret();
}

// Whether the call is one that the JDK links and gives an appendix: JVMS 2.9.3 says which methods are. The slow path
// makes sure.
bool BaselineCompiler::is_linked_by_jdk() const {
  if (instruction_.opcode != Opcode::invokevirtual) return instruction_.opcode == Opcode::invokedynamic;
  const std::string_view holder = constants_.class_name(constants_.member_class(instruction_.index));
  const std::string_view name = constants_.member(instruction_.index).name;
  if (holder == "java/lang/invoke/MethodHandle") return name == "invoke" || name == "invokeExact";
  constexpr std::string_view access_modes[] = {"get", "set", "compareAnd", "weakCompareAnd"};
  return holder == "java/lang/invoke/VarHandle" && name != "getClass" &&
         std::ranges::any_of(access_modes, [&](std::string_view start) { return name.starts_with(start); });
}

void BaselineCompiler::invoke() {
  const Opcode opcode = instruction_.opcode;
  const StackEffect effect = stack_effect(constants_, instruction_);
  const bool has_receiver = opcode != Opcode::invokestatic && opcode != Opcode::invokedynamic;
  const bool is_linked = is_linked_by_jdk();
  SlowPath& slow = begin_stop(effect.popped);

  if (has_receiver) load(rdi, effect.popped - 1);
  if (has_receiver && opcode != Opcode::invokespecial && !is_linked) {
    lea(r10, ptr[add_site(SiteType::virtual_call, sizeof(VirtualCallSite))]);
    call_stub(stubs_.select_at_site);
    jz(slow.entry);
  } else {
    const Xbyak::RegExp site = is_linked ? add_site(SiteType::linked_call, sizeof(DirectCallSite))
                                         : add_site(SiteType::direct_call, offsetof(DirectCallSite, appendix));
    if (has_receiver) {
      test(edi, edi);
      jz(slow.entry);
    }
    mov(rbx, ptr[site + offsetof(DirectCallSite, target)]);
    test(rbx, rbx);
    jz(slow.entry);
    inc(dword[site + offsetof(DirectCallSite, count)]);
    if (is_linked) {
      // A callee that takes no appendix ignores it.
      mov(r11, ptr[site + offsetof(DirectCallSite, appendix)]);
      mov(r11d, dword[r11]);
      mov(frame_slot(code_.max_locals + depth()), r11);
      push_value({});
    }
  }

  const unsigned slots = effect.popped + (is_linked ? 1 : 0);
  if (has_receiver) operand(slots - 1).place = Place::nowhere;
  pass_arguments(slots);
  call(ptr[rbx + offsetof(Method, entry)]);
  end_stop();
  jc(slow.thrown);
  mov(r14, ptr[rbp + profile_offset]);
  replace(slots, effect.pushed);
}

void BaselineCompiler::pass_arguments(unsigned slots) {
  for (unsigned slot = 0; slot < slots; ++slot) {
    const unsigned from_top = slots - 1 - slot;
    if (slot < argument_registers.size()) {
      load(reg(argument_registers[slot]), from_top);
    } else {
      const unsigned outgoing = slot - argument_registers.size();
      store(qword[rsp + sizeof(Slot) * outgoing], operand(from_top), depth() - 1 - from_top);
      outgoing_slots_ = std::max(outgoing_slots_, outgoing + 1);
    }
  }
}

}  // namespace insula::vm::jit
