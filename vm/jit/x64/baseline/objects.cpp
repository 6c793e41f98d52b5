#include "jit/x64/baseline/compiler.h"

namespace insula::vm::jit {
namespace {

// Longer arrays rarely fit in the allocation buffer, and their size could overflow.
constexpr std::uint32_t max_inline_array_length = 1 << 20;

// In the order of iaload ... saload.
constexpr Kind element_kinds[] = {Kind::int_,      Kind::long_, Kind::float_, Kind::double_,
                                  Kind::reference, Kind::byte,  Kind::char_,  Kind::short_};

}  // namespace

void BaselineCompiler::load_constant() {
  const unsigned index = instruction_.index;
  const Kind kind = constant_kind(constants_, index);
  if (kind != Kind::reference && constants_.tag(index) != Tag::dynamic) {
    const std::uint64_t bits =
        slots_of(kind) == 2 ? constants_.bits64(index) : static_cast<std::int32_t>(constants_.bits32(index));
    return push_value({Place::constant, static_cast<std::int64_t>(bits)}, slots_of(kind));
  }
  const Label& slow = begin_stop(0).entry;
  mov(rcx, ptr[add_site(SiteType::constant, sizeof(ConstantSite))]);
  test(rcx, rcx);
  jz(slow);
  load_value(rcx, kind == Kind::reference ? kind : Kind::long_);
  end_stop();
  replace(0, slots_of(kind));
}

// Into rax.
void BaselineCompiler::load_value(const Xbyak::RegExp& from, Kind kind) {
  switch (kind) {
    case Kind::boolean:
      return movzx(eax, byte[from]);
    case Kind::byte:
      return movsx(eax, byte[from]);
    case Kind::char_:
      return movzx(eax, word[from]);
    case Kind::short_:
      return movsx(eax, word[from]);
    default:
      return size_of(kind) == 8 ? mov(rax, qword[from]) : mov(eax, dword[from]);
  }
}

// The top operand. Uses rdi.
void BaselineCompiler::store_value(const Xbyak::RegExp& to, Kind kind) {
  if (kind == Kind::reference) shade_if_marking(dword[to], stubs_);
  load(rdi, slots_of(kind) - 1);
  if (kind == Kind::boolean) narrow(rdi, kind);
  mov(ptr[to], rdi.changeBit(static_cast<int>(8 * size_of(kind))));
  if (kind == Kind::reference) mark_card(to, rdi);
}

void BaselineCompiler::load_non_null(const Reg64& to, unsigned from_top, const Label& slow) {
  load(to, from_top);
  test(to.cvt32(), to.cvt32());
  jz(slow);
}

void BaselineCompiler::access_field() {
  const Opcode opcode = instruction_.opcode;
  const bool is_static = opcode <= Opcode::putstatic;
  const bool is_write = opcode == Opcode::putstatic || opcode == Opcode::putfield;
  const Kind kind = kind_of(constants_.member(instruction_.index).descriptor);
  const unsigned popped = (is_static ? 0 : 1) + (is_write ? slots_of(kind) : 0);
  const std::size_t instance_site_size = is_write ? offsetof(FieldSite, statics) : offsetof(FieldSite, is_volatile);
  const Xbyak::RegExp site = add_site(SiteType::field, is_static ? sizeof(FieldSite) : instance_site_size);

  const Label& slow = begin_stop(popped).entry;
  mov(edx, dword[site + offsetof(FieldSite, offset)]);
  test(edx, edx);
  jz(slow);
  if (is_static) {
    mov(ecx, dword[site + offsetof(FieldSite, statics)]);
    mov(ecx, dword[rcx]);
  } else {
    load_non_null(rcx, popped - 1, slow);
  }
  const Xbyak::RegExp field = rdx + in_object(rcx, 0);
  if (is_write) {
    store_value(field, kind);
    cmp(dword[site + offsetof(FieldSite, is_volatile)], 0);
    constexpr std::uint8_t fence_unless_equal[] = {0x74, 0x06, 0xf0, 0x83,
                                                   0x44, 0x24, 0xc0, 0x00};  // lock add [rsp-64]
    db(fence_unless_equal, sizeof fence_unless_equal);
  } else {
    load_value(field, kind);
    if (kind == Kind::reference && may_be_weak(constants_.member(instruction_.index).name))
      shade_if_marking(eax, stubs_);
  }
  end_stop();
  replace(popped, is_write ? 0 : slots_of(kind));
}

// Leaves the array's address in rcx and the index in rdx.
Xbyak::RegExp BaselineCompiler::checked_element(unsigned array_from_top, Kind kind, const Label& slow) {
  load_non_null(rcx, array_from_top, slow);
  shl(rcx, ref_shift);
  load(rdx, array_from_top - 1);
  mov(edx, edx);
  cmp(edx, dword[rcx + Object::length_offset]);
  jae(slow);
  return rcx + rdx * static_cast<int>(size_of(kind)) + Object::elements_offset;
}

void BaselineCompiler::load_element() {
  const Kind kind = element_kinds[instruction_.opcode - Opcode::iaload];
  load_value(checked_element(1, kind, begin_check(2).entry), kind);
  end_stop();
  replace(2, slots_of(kind));
}

void BaselineCompiler::store_element() {
  const Kind kind = element_kinds[instruction_.opcode - Opcode::iastore];
  const unsigned popped = 2 + slots_of(kind);
  const Label& slow = begin_check(popped).entry;
  Xbyak::RegExp element = checked_element(popped - 1, kind, slow);
  if (kind == Kind::reference || kind == Kind::byte) {
    mov(esi, dword[rcx + Object::class_offset]);
    mov(rsi, ptr[rsi + offsetof(Class, component)]);
  }
  if (kind == Kind::reference) {
    lea(rcx, ptr[element]);
    element = rcx;
    load(rdi, 0);
    lea(r10, ptr[add_site(SiteType::array_store, sizeof(TypeCounts))]);
    call_stub(stubs_.store_at_site);
    test(edx, edx);
    jz(slow);
  }
  store_value(element, kind);
  if (kind == Kind::byte) {
    Label is_byte;
    cmp(byte[rsi + offsetof(Class, kind)], static_cast<int>(Kind::boolean));
    jne(is_byte, T_SHORT);
    and_(byte[element], 1);
    L(is_byte);
  }
  end_stop();
  drop(popped);
}

void BaselineCompiler::array_length() {
  load_non_null(rcx, 0, begin_check(1).entry);
  load_value(in_object(rcx, Object::length_offset), Kind::int_);
  end_stop();
  replace(1, 1);
}

void BaselineCompiler::new_object() {
  const Label& slow = begin_stop(0).entry;
  mov(ecx, dword[add_site(SiteType::allocation, sizeof(AllocationSite))]);
  test(ecx, ecx);
  jz(slow);
  mov(edx, dword[rcx + offsetof(Class, instance_size)]);
  allocate(rax, rdx, slow);
  mov(dword[rax + Object::class_offset], ecx);
  shr(rax, ref_shift);
  end_stop();
  replace(0, 1);
}

void BaselineCompiler::new_array() {
  const Kind kind =
      instruction_.opcode == Opcode::newarray ? kind_of_type_code(instruction_.immediate) : Kind::reference;
  const Label& slow = begin_stop(1).entry;
  mov(ecx, dword[add_site(SiteType::allocation, sizeof(AllocationSite))]);
  test(ecx, ecx);
  jz(slow);
  load(rdi, 0);
  cmp(edi, max_inline_array_length);
  ja(slow);
  lea(edx, ptr[rdi * static_cast<int>(size_of(kind)) + (Object::elements_offset + object_alignment - 1)]);
  and_(edx, -static_cast<int>(object_alignment));
  allocate(rsi, rdx, slow);
  mov(dword[rsi + Object::class_offset], ecx);
  mov(dword[rsi + Object::length_offset], edi);
  mov(rax, rsi);
  shr(rax, ref_shift);
  end_stop();
  replace(1, 1);
}

void BaselineCompiler::check_type() {
  static_assert(static_cast<int>(CastOutcome::null) == 2 && static_cast<int>(CastOutcome::instance) == 1);
  const Label& slow = begin_stop(1).entry;
  load(rdi, 0);
  lea(r10, ptr[add_site(SiteType::cast, sizeof(CastSite))]);
  call_stub(stubs_.cast_at_site);
  test(edx, edx);
  if (instruction_.opcode == Opcode::checkcast) {
    jle(slow);
    mov(eax, edi);
  } else {
    js(slow);
    mov(eax, edx);
    and_(eax, 1);
  }
  end_stop();
  replace(1, 1);
}

void BaselineCompiler::use_monitor() {
  load(rdi, 0);
  flush();
  const Label& slow = begin_stop(1).entry;
  test(edi, edi);
  jz(slow);
  instruction_.opcode == Opcode::monitorenter ? lock_object(rdi, rcx, slow) : unlock_object(rdi, rcx, slow);
  end_stop();
  drop(1);
}

}  // namespace insula::vm::jit
