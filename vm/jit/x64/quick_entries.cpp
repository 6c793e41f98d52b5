#include <fmt/core.h>

#include "jit/routines/routines.h"
#include "jit/x64/assembler.h"
#include "jit/x64/dispatch.h"
#include "jit/x64/generated.h"
#include "model/loader.h"
#include "runtime/class_library.h"
#include "runtime/thread.h"

namespace insula::vm::jit {

// None of these has a frame. What one cannot do it leaves to `fallback`, with the call's registers as they were.
class QuickEntries::Generator : public Assembler {
 public:
  Generator(std::span<std::uint8_t> buffer, const Known& known) : Assembler(buffer), known_(known) {}

  void finish(const void* fallback) {
    L(declined_);
    jump_to_stub(fallback);
  }

  void object_constructor() {
    load_class(rax, rdi);
    cmp(byte[rax + offsetof(Class, has_finalizer)], 0);
    jne(declined_);
    ret();
  }

  void get_class() {
    load_class(rax, rdi);
    mov(eax, dword[rax + offsetof(Class, mirror)]);
    return_now();
  }

  void identity_hash() {
    test(edi, edi);
    jz(declined_);
    mov(eax, dword[in_object(rdi, Object::mark_offset)]);
    test(al, Mark::state_mask);
    jnz(declined_);
    shr(eax, Mark::payload_shift);
    jz(declined_);
    return_now();
  }

  void current_thread() {
    mov(eax, dword[in_thread(offsetof(Thread, object))]);
    return_now();
  }

  void link(Linker linker, unsigned slots) {
    if (linker == Linker::invoke_basic) {
      mov(eax, dword[in_object(rdi, known_.handle_form.offset)]);
      mov(eax, dword[in_object(rax, known_.form_entry.offset)]);
    } else if (slots > argument_registers.size()) {
      mov(rax, ptr[rsp + stack_argument_offset(slots - 1) - sizeof(void*)]);
    } else {
      mov(rax, reg(argument_registers[slots - 1]));
    }
    mov(rax, ptr[in_object(rax, known_.member_method.offset)]);
    if (linker >= Linker::to_special) {
      test(edi, edi);
      jz(declined_);
    }
    if (linker >= Linker::to_virtual) {
      load_class(r11, rdi);
      select_by_dispatch(*this, rax, r11, declined_);
    }
    mov(rbx, rax);
    jmp(ptr[rbx + offsetof(Method, entry)]);
  }

  void call_routine(const Routine& routine) {
    const bool keeps = routine.may_decline;
    enter_frame(0);
    if (keeps) std::ranges::for_each(argument_registers, [&](Gpr argument) { push(reg(argument)); });
    call_leaf(routine.function);
    if (keeps) {
      test(rdx, rdx);
      std::for_each(argument_registers.rbegin(), argument_registers.rend(), [&](Gpr argument) { pop(reg(argument)); });
    }
    pop(rbp);
    if (keeps) jnz(declined_);
    return_now();
  }

 private:
  void return_now() {
    clc();
    ret();
  }

  const Known& known_;
  Label declined_;
};

const void* QuickEntries::entry_for(const Method& method) {
  if (!method.holder->loader->is_boot) return nullptr;
  if (method.linker != Linker::none) {
    const unsigned slots = method.linker == Linker::invoke_basic ? 0 : method.info->argument_slots;
    return entry_named(fmt::format("{} {}", method.name(), slots), stubs_.invoke,
                       [&](Generator& code) { code.link(method.linker, slots); });
  }
  if (const Routine* routine = routine_for(method)) {
    return entry_named(method.signature(), method.flags.is_native() ? stubs_.invoke : stubs_.interpret,
                       [&](Generator& code) { code.call_routine(*routine); });
  }

  struct Written {
    std::string_view holder;
    std::string_view name;
    void (Generator::*generate)();
  };
  static constexpr Written written[] = {
      {"java/lang/Object", "<init>", &Generator::object_constructor},
      {"java/lang/Object", "getClass", &Generator::get_class},
      {"java/lang/Object", "hashCode", &Generator::identity_hash},
      {"java/lang/System", "identityHashCode", &Generator::identity_hash},
      {"java/lang/Thread", "currentThread", &Generator::current_thread},
  };
  for (const Written& entry : written) {
    if (entry.holder != method.holder->name || entry.name != method.name()) continue;
    return entry_named(method.signature(), stubs_.invoke, [&](Generator& code) { (code.*entry.generate)(); });
  }
  return nullptr;
}

const void* QuickEntries::entry_named(const std::string& name, const void* fallback,
                                      FunctionRef<void(Generator&)> generate) {
  const std::lock_guard lock{mutex_};
  MachineCode& code = entries_.try_emplace(name, Tier::stub).first->second;
  if (code.is_placed()) return code.begin;
  std::array<std::uint8_t, 256> buffer{};
  Generator generator{buffer, known_};
  generate(generator);
  generator.finish(fallback);
  if (cache_.place(code, {buffer.data(), generator.getSize()}, generator.relocations)) log_.generated(code, name);
  return code.begin;
}

}  // namespace insula::vm::jit
