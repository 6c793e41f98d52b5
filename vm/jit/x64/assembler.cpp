#include "jit/x64/assembler.h"

#include "jit/x64/dispatch.h"
#include "jit/x64/generated.h"
#include "runtime/thread.h"

namespace insula::vm::jit {
namespace {

constexpr std::size_t buffer_top = offsetof(Thread, buffer) + offsetof(AllocationBuffer, top);
constexpr std::size_t buffer_end = offsetof(Thread, buffer) + offsetof(AllocationBuffer, end);
constexpr std::uint32_t reentry_mask = Mark::max_reentries * Mark::one_reentry;

std::uint32_t low_address(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

}  // namespace

Assembler::Assembler(std::span<std::uint8_t> buffer) : CodeGenerator(buffer.size(), buffer.data()) {
  setDefaultJmpNEAR(true);
}

void Assembler::relocate_last(Relocation::Type type, std::uint32_t value) {
  relocations.push_back({static_cast<CodeOffset>(getSize() - sizeof value), type, value});
}

void Assembler::refer_to_stub(std::initializer_list<std::uint8_t> opcode, const void* stub) {
  db(opcode.begin(), opcode.size());
  dd(0);
  relocate_last(Relocation::Type::stub, low_address(stub));
}

void Assembler::call_stub(const void* stub) { refer_to_stub({call_opcode}, stub); }
void Assembler::jump_to_stub(const void* stub) { refer_to_stub({jump_opcode}, stub); }

void Assembler::call_leaf(const void* function) {
  mov(rax, reinterpret_cast<std::uintptr_t>(function));
  call(rax);
}

void Assembler::check_stack_on_entry(const Stubs& stubs) {
  cmp(rsp, ptr[in_thread(offsetof(Thread, stack_limit))]);
  refer_to_stub({0x0f, 0x82}, stubs.interpret);  // jb
}

void Assembler::jump_if_poll_due(const Label& target) {
  cmp(rsp, ptr[in_thread(offsetof(Thread, stack_limit))]);
  jb(target);
}

void Assembler::enter_frame(std::uint32_t size) {
  push(rbp);
  mov(rbp, rsp);
  if (size != 0) sub(rsp, size);
}

void Assembler::return_normally(std::uint32_t size) {
  if (size != 0) {
    add(rsp, size);
  } else {
    clc();
  }
  pop(rbp);
  ret();
}

void Assembler::return_with_exception() {
  leave();
  stc();
  ret();
}

void Assembler::load_class(const Reg64& klass, const Reg64& ref) {
  mov(klass.cvt32(), dword[in_object(ref, Object::class_offset)]);
}

void Assembler::test_marking() { cmp(byte[Xbyak::RegExp{marking_flag}], 0); }

void Assembler::shade_now(const Xbyak::Operand& ref, const Stubs& stubs) {
  push(rdi);
  mov(edi, ref);
  call_stub(stubs.shade);
  pop(rdi);
}

void Assembler::shade_if_marking(const Xbyak::Operand& ref, const Stubs& stubs) {
  Label done;
  test_marking();
  jz(done, T_SHORT);
  shade_now(ref, stubs);
  L(done);
}

void Assembler::mark_card(const Xbyak::RegExp& slot, const Reg64& scratch) {
  lea(scratch, ptr[slot]);
  shr(scratch, card_shift);
  mov(byte[scratch + address_space::cards], static_cast<int>(Card::dirty));
}

void Assembler::allocate(const Reg64& address, std::uint32_t size, const Reg64& scratch, const Label& slow) {
  mov(address, ptr[in_thread(buffer_top)]);
  lea(scratch, ptr[address + size]);
  cmp(scratch, ptr[in_thread(buffer_end)]);
  ja(slow);
  mov(ptr[in_thread(buffer_top)], scratch);
}

void Assembler::allocate(const Reg64& address, const Reg64& size, const Label& slow) {
  mov(address, ptr[in_thread(buffer_top)]);
  add(size, address);
  cmp(size, ptr[in_thread(buffer_end)]);
  ja(slow);
  mov(ptr[in_thread(buffer_top)], size);
}

// Even the owner changes a thin lock by compare-and-swap, as another thread may be inflating it.
void Assembler::lock_object(const Reg64& ref, const Reg64& scratch, const Label& slow) {
  const Xbyak::Address mark = dword[in_object(ref, Object::mark_offset)];
  const Xbyak::Reg32 wanted = scratch.cvt32();
  Label swap;
  mov(eax, mark);
  mov(wanted, dword[in_thread(offsetof(Thread, thin_mark))]);
  xor_(wanted, eax);
  test(eax, ~Mark::age_mask);
  jz(swap, T_SHORT);
  // A reentry, if the count's top bit is clear so that it cannot overflow.
  test(wanted, ~(Mark::age_mask | (reentry_mask >> 1 & reentry_mask)));
  jnz(slow);
  lea(wanted, ptr[rax + Mark::one_reentry]);
  L(swap);
  lock();
  cmpxchg(mark, wanted);
  jne(slow);
}

void Assembler::unlock_object(const Reg64& ref, const Reg64& scratch, const Label& slow) {
  const Xbyak::Address mark = dword[in_object(ref, Object::mark_offset)];
  const Xbyak::Reg32 wanted = scratch.cvt32();
  Label swap;
  mov(eax, mark);
  mov(wanted, dword[in_thread(offsetof(Thread, thin_mark))]);
  xor_(wanted, eax);
  test(wanted, ~Mark::age_mask);
  jz(swap, T_SHORT);
  test(wanted, ~(Mark::age_mask | reentry_mask));
  jnz(slow);
  lea(wanted, ptr[rax - Mark::one_reentry]);
  L(swap);
  lock();
  cmpxchg(mark, wanted);
  jne(slow);
}

void Assembler::jump_unless_subtype(const Reg64& klass, const Class& super, const Reg64& scratch, const Label& target) {
  const auto id = static_cast<std::uint32_t>(super.id());
  if (super.in_display) {
    cmp(dword[klass + offsetof(Class, display) + sizeof(ClassId) * super.depth], id);
    jne(target);
  } else if (super.is_interface()) {
    Label found;
    cmp(klass.cvt32(), id);
    je(found, T_SHORT);
    find_interface_table(*this, scratch, klass, id, target);
    L(found);
  } else {
    push(id);
    push(klass);
    call_stub(search_supertypes_stub());
    jne(target);
  }
}

void Assembler::jump_unless_subtype(const Reg64& klass, const Reg64& super, const Reg64& scratch, const Label& target) {
  Label found;
  cmp(klass.cvt32(), super.cvt32());
  je(found, T_SHORT);
  Label search;
  cmp(byte[super + offsetof(Class, in_display)], 0);
  je(search, T_SHORT);
  movzx(scratch.cvt32(), byte[super + offsetof(Class, depth)]);
  cmp(dword[klass + scratch * sizeof(ClassId) + offsetof(Class, display)], super.cvt32());
  Label decided;
  jmp(decided, T_SHORT);
  L(search);
  push(super);
  push(klass);
  call_stub(search_supertypes_stub());
  L(decided);
  jne(target);
  L(found);
}

}  // namespace insula::vm::jit
