// Selecting a method in machine code, as try_select_method does in C++.
#pragma once

#include "jit/x64/assembler.h"
#include "runtime/linking/itable_index.h"

namespace insula::vm::jit {

// Class::itable is a std::span: a pointer, then a count.
inline constexpr std::size_t itable_offset = offsetof(Class, itable);

// Leaves the address of the class's InterfaceTable in `table`, and the zero flag set. `interface` is a register
// or an id.
template <class Interface>
void find_interface_table(Assembler& code, const Xbyak::Reg64& table, const Xbyak::Reg64& klass,
                          const Interface& interface, const Xbyak::Label& missing) {
  const Xbyak::Address first = code.ptr[klass + itable_offset];
  const Xbyak::Address candidate = code.qword[table + offsetof(InterfaceTable, interface)];
  code.mov(table, first);
  if constexpr (std::is_integral_v<Interface>) {
    code.movsx(table, code.byte[table - sizeof(ItableIndex) + ItableIndex::hash(ClassId{interface})]);
    code.shl(table, std::countr_zero(sizeof(InterfaceTable)));
    code.add(table, first);
  } else {
    code.sub(table, sizeof(InterfaceTable));
  }
  Xbyak::Label next;
  code.L(next);
  code.add(table, sizeof(InterfaceTable));
  code.cmp(candidate, 0);
  code.je(missing);
  code.cmp(candidate, interface);
  code.jne(next);
}

// These replace `method` by the one that `klass` selects for it, or jump with it unchanged. They destroy r12 and r13.

inline void select_from_itable(Assembler& code, const Xbyak::Reg64& method, const Xbyak::Reg64& klass,
                               const Xbyak::Label& missing) {
  using namespace Xbyak::util;
  code.mov(r12, ptr[method + offsetof(Method, holder)]);
  find_interface_table(code, r13, klass, r12, missing);
  code.mov(r13, ptr[r13 + offsetof(InterfaceTable, methods)]);
  code.mov(r12d, dword[method + offsetof(Method, table_index)]);
  code.mov(r12, ptr[r13 + r12 * 8]);
  code.test(r12, r12);
  code.jz(missing);
  code.mov(method, r12);
}

inline void select_by_dispatch(Assembler& code, const Xbyak::Reg64& method, const Xbyak::Reg64& klass,
                               const Xbyak::Label& missing) {
  using namespace Xbyak::util;
  static_assert(Dispatch::direct < Dispatch::vtable && Dispatch::vtable < Dispatch::itable);
  Xbyak::Label through_itable;
  Xbyak::Label selected;
  code.cmp(byte[method + offsetof(Method, dispatch)], static_cast<int>(Dispatch::vtable));
  code.jb(selected, Assembler::T_SHORT);
  code.ja(through_itable, Assembler::T_SHORT);
  code.mov(r12d, dword[method + offsetof(Method, table_index)]);
  code.mov(method, ptr[klass + r12 * 8 + sizeof(Class)]);
  code.jmp(selected, Assembler::T_SHORT);
  code.L(through_itable);
  select_from_itable(code, method, klass, missing);
  code.L(selected);
}

}  // namespace insula::vm::jit
