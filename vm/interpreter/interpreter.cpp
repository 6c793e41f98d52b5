#include "interpreter/interpreter.h"

#include <alloca.h>

#include <functional>

#include "interpreter/arithmetic.h"
#include "interpreter/machine.h"

namespace insula::vm {
namespace {

// Every instruction ends in its own indirect jump, which the processor predicts far better than one shared switch.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are labels and member calls
// clang-format off
#define NEXT goto* handlers[machine.opcode()];
#define STEP(name, ...) do_##name: machine.__VA_ARGS__; NEXT
#define BRANCH(name, ...) do_##name: if (machine.__VA_ARGS__) goto back_edge; NEXT
#define CALL(name, ...) do_##name: if (!machine.__VA_ARGS__) return {}; NEXT
#define LOCALS(name, access) \
  STEP(name, access()) STEP(name##_0, access(0)) STEP(name##_1, access(1)) STEP(name##_2, access(2)) STEP(name##_3, access(3))

// Runs the frame until it returns or an exception is thrown in it, which is then pending.
// Flattened, since a lambda left out of line would force the machine into memory and swell every Java frame.
[[gnu::flatten]] Slot execute(Thread& self, InterpretedFrame& frame) {
  using Int = std::int32_t;
  using Long = std::int64_t;
  static const void* const handlers[] = {
#define OPCODE(name, ...) &&do_##name,
#include "classfile/opcodes.def"
#undef OPCODE
  };
  // clang-format off
  Machine machine{self, frame};
  NEXT

  STEP(nop, skip(1))
  STEP(aconst_null, constant(Ref::null))
  STEP(iconst_m1, constant(-1))
  STEP(iconst_0, constant(0))
  STEP(iconst_1, constant(1))
  STEP(iconst_2, constant(2))
  STEP(iconst_3, constant(3))
  STEP(iconst_4, constant(4))
  STEP(iconst_5, constant(5))
  STEP(lconst_0, constant(Long{0}))
  STEP(lconst_1, constant(Long{1}))
  STEP(fconst_0, constant(0.0F))
  STEP(fconst_1, constant(1.0F))
  STEP(fconst_2, constant(2.0F))
  STEP(dconst_0, constant(0.0))
  STEP(dconst_1, constant(1.0))
  STEP(bipush, byte_constant())
  STEP(sipush, short_constant())
  STEP(ldc, pool_constant<1, 2>())
  STEP(ldc_w, pool_constant<1, 3>())
  STEP(ldc2_w, pool_constant<2, 3>())

  LOCALS(iload, load<1>)
  LOCALS(lload, load<2>)
  LOCALS(fload, load<1>)
  LOCALS(dload, load<2>)
  LOCALS(aload, load<1>)
  LOCALS(istore, store<1>)
  LOCALS(lstore, store<2>)
  LOCALS(fstore, store<1>)
  LOCALS(dstore, store<2>)
  LOCALS(astore, store<1>)
  STEP(iinc, increment())
  STEP(wide, wide())

  STEP(iaload, load_element<Int>())
  STEP(laload, load_element<Long>())
  STEP(faload, load_element<float>())
  STEP(daload, load_element<double>())
  STEP(aaload, load_element<Ref>())
  STEP(baload, load_element<std::int8_t>())
  STEP(caload, load_element<char16_t>())
  STEP(saload, load_element<std::int16_t>())
  STEP(iastore, store_element<Int>())
  STEP(lastore, store_element<Long>())
  STEP(fastore, store_element<float>())
  STEP(dastore, store_element<double>())
  STEP(aastore, store_element<Ref>())
  STEP(bastore, store_element<std::int8_t>())
  STEP(castore, store_element<char16_t>())
  STEP(sastore, store_element<std::int16_t>())
  STEP(arraylength, array_length())
  STEP(newarray, new_primitive_array())
  STEP(anewarray, new_reference_array())
  STEP(multianewarray, new_multi_array())

  STEP(pop, drop(1))
  STEP(pop2, drop(2))
  STEP(dup, duplicate<1, 0>())
  STEP(dup_x1, duplicate<1, 1>())
  STEP(dup_x2, duplicate<1, 2>())
  STEP(dup2, duplicate<2, 0>())
  STEP(dup2_x1, duplicate<2, 1>())
  STEP(dup2_x2, duplicate<2, 2>())
  STEP(swap, swap())

  STEP(iadd, binary<Int>(std::plus{}))
  STEP(ladd, binary<Long>(std::plus{}))
  STEP(fadd, binary<float>(std::plus{}))
  STEP(dadd, binary<double>(std::plus{}))
  STEP(isub, binary<Int>(std::minus{}))
  STEP(lsub, binary<Long>(std::minus{}))
  STEP(fsub, binary<float>(std::minus{}))
  STEP(dsub, binary<double>(std::minus{}))
  STEP(imul, binary<Int>(std::multiplies{}))
  STEP(lmul, binary<Long>(std::multiplies{}))
  STEP(fmul, binary<float>(std::multiplies{}))
  STEP(dmul, binary<double>(std::multiplies{}))
  STEP(idiv, division<Int>(java::divide))
  STEP(ldiv, division<Long>(java::divide))
  STEP(fdiv, binary<float>(std::divides{}))
  STEP(ddiv, binary<double>(std::divides{}))
  STEP(irem, division<Int>(java::remainder))
  STEP(lrem, division<Long>(java::remainder))
  STEP(frem, binary<float>(java::remainder))
  STEP(drem, binary<double>(java::remainder))
  STEP(ineg, unary<Int>(std::negate{}))
  STEP(lneg, unary<Long>(std::negate{}))
  STEP(fneg, unary<float>(std::negate{}))
  STEP(dneg, unary<double>(std::negate{}))
  STEP(ishl, binary<Int, Int>(java::shift_left))
  STEP(lshl, binary<Long, Int>(java::shift_left))
  STEP(ishr, binary<Int, Int>(java::shift_right))
  STEP(lshr, binary<Long, Int>(java::shift_right))
  STEP(iushr, binary<Int, Int>(java::shift_right_unsigned))
  STEP(lushr, binary<Long, Int>(java::shift_right_unsigned))
  STEP(iand, binary<Int>(std::bit_and{}))
  STEP(land, binary<Long>(std::bit_and{}))
  STEP(ior, binary<Int>(std::bit_or{}))
  STEP(lor, binary<Long>(std::bit_or{}))
  STEP(ixor, binary<Int>(std::bit_xor{}))
  STEP(lxor, binary<Long>(std::bit_xor{}))
  STEP(i2l, unary<Int>(java::convert<Long>))
  STEP(i2f, unary<Int>(java::convert<float>))
  STEP(i2d, unary<Int>(java::convert<double>))
  STEP(l2i, unary<Long>(java::convert<Int>))
  STEP(l2f, unary<Long>(java::convert<float>))
  STEP(l2d, unary<Long>(java::convert<double>))
  STEP(f2i, unary<float>(java::convert<Int>))
  STEP(f2l, unary<float>(java::convert<Long>))
  STEP(f2d, unary<float>(java::convert<double>))
  STEP(d2i, unary<double>(java::convert<Int>))
  STEP(d2l, unary<double>(java::convert<Long>))
  STEP(d2f, unary<double>(java::convert<float>))
  STEP(i2b, unary<Int>(java::convert<std::int8_t>))
  STEP(i2c, unary<Int>(java::convert<char16_t>))
  STEP(i2s, unary<Int>(java::convert<std::int16_t>))
  STEP(lcmp, binary<Long>(java::compare<0>))
  STEP(fcmpl, binary<float>(java::compare<-1>))
  STEP(fcmpg, binary<float>(java::compare<1>))
  STEP(dcmpl, binary<double>(java::compare<-1>))
  STEP(dcmpg, binary<double>(java::compare<1>))

  BRANCH(ifeq, test<Int>(std::equal_to{}))
  BRANCH(ifne, test<Int>(std::not_equal_to{}))
  BRANCH(iflt, test<Int>(std::less{}))
  BRANCH(ifge, test<Int>(std::greater_equal{}))
  BRANCH(ifgt, test<Int>(std::greater{}))
  BRANCH(ifle, test<Int>(std::less_equal{}))
  BRANCH(if_icmpeq, compare<Int>(std::equal_to{}))
  BRANCH(if_icmpne, compare<Int>(std::not_equal_to{}))
  BRANCH(if_icmplt, compare<Int>(std::less{}))
  BRANCH(if_icmpge, compare<Int>(std::greater_equal{}))
  BRANCH(if_icmpgt, compare<Int>(std::greater{}))
  BRANCH(if_icmple, compare<Int>(std::less_equal{}))
  BRANCH(if_acmpeq, compare<Ref>(std::equal_to{}))
  BRANCH(if_acmpne, compare<Ref>(std::not_equal_to{}))
  BRANCH(ifnull, test<Ref>(std::equal_to{}))
  BRANCH(ifnonnull, test<Ref>(std::not_equal_to{}))
  BRANCH(goto_, jump_if(true))
  BRANCH(goto_w, jump_far())
  BRANCH(tableswitch, choose())
  BRANCH(lookupswitch, choose())
  STEP(jsr, call_subroutine<3>())
  STEP(jsr_w, call_subroutine<5>())
  STEP(ret, return_from_subroutine())

  STEP(new_, new_object())
  STEP(getfield, get_field())
  STEP(putfield, put_field())
  STEP(getstatic, get_static())
  STEP(putstatic, put_static())
  STEP(checkcast, check_cast())
  STEP(instanceof, instance_of())
  STEP(monitorenter, enter_monitor())
  STEP(monitorexit, exit_monitor())

  CALL(invokevirtual, invoke_virtual<3>())
  CALL(invokeinterface, invoke_virtual<5>())
  CALL(invokespecial, invoke_special())
  CALL(invokestatic, invoke_static())
  CALL(invokedynamic, invoke_dynamic())

  do_ireturn: return machine.int_result();
  do_freturn: do_areturn: return machine.result<1>();
  do_lreturn: do_dreturn: return machine.result<2>();
  do_athrow: machine.throw_exception();
  do_return_: return {};

  back_edge: if (Slot result; machine.on_back_edge(result)) return result;
  NEXT
}

#undef LOCALS
#undef CALL
#undef BRANCH
#undef STEP
#undef NEXT
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

// Moves the frame to its handler for the pending exception, if it has one.
bool enter_handler(Thread& self, InterpretedFrame& frame) {
  if (frame.pc == nullptr) return false;
  frame.sp = frame.operands();
  const std::optional<Bci> handler = find_handler(self, *frame.method, frame.bci());
  if (!handler) return false;
  frame.pc = frame.method->code().bytes + offset_of(*handler);
  *frame.sp++ = Slot::of(std::exchange(self.exception, Ref::null));
  return true;
}

[[gnu::always_inline]] inline Slot run_and_pop(Thread& self, InterpretedFrame& frame) {
  Slot result{};
  while (!self.has_exception() || enter_handler(self, frame)) {
    result = catch_pending([&] { return execute(self, frame); });
    if (!self.has_exception()) break;
  }
  self.top_frame = frame.caller;
  if (frame.locked != Ref::null && !try_unlock(self, decode(frame.locked))) [[unlikely]] {
    catch_pending([&] { unlock(self, decode(frame.locked)); });
  }
  return result;
}

// False, with the frame popped, if the poll has thrown: the method's handlers must not run without its lock.
[[gnu::noinline]] bool poll_on_entry(Thread& self, InterpretedFrame& frame) {
  catch_pending([&] { self.poll(frame.locals); });
  if (self.has_exception()) self.top_frame = frame.caller;
  return !self.has_exception();
}

}  // namespace

Slot interpret(Thread& self, Method& method, const Slot* arguments) noexcept {
  if (Compiler* compiler = self.vm.compiler; compiler != nullptr && ++method.heat >= compiler->hot_threshold) {
    compiler->on_hot_method(self, method);
  }
  const MethodInfo& info = *method.info;
  const std::size_t size = (info.code.max_locals + info.code.max_stack + spare_operand_slots) * sizeof(Slot);
  // A frame can be larger than the stack's reserve, so this comes before it is touched.
  if (reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - size < self.overflow_limit) [[unlikely]] {
    return catch_pending([&]() -> Slot { raise_stack_overflow(self); });
  }
  auto* locals = static_cast<Slot*>(alloca(size));
  for (unsigned i = 0; i < info.argument_slots; ++i) {
    locals[i] = arguments[i];
    asm("");  // keeps a loop of two or three rounds from becoming a call of memcpy
  }

  InterpretedFrame frame{{self.top_frame, &method, Frame::Type::interpreted},
                         Ref::null,
                         info.code.bytes,
                         locals,
                         locals + info.code.max_locals};
  self.top_frame = &frame;
  if (method.flags.is_synchronized())
    frame.locked = method.flags.is_static() ? method.holder->mirror : locals[0].as<Ref>();
  if (self.should_poll(locals) && !poll_on_entry(self, frame)) [[unlikely]]
    return {};
  if (frame.locked != Ref::null) catch_pending([&] { lock_unless_stopped(self, decode(frame.locked)); });
  return run_and_pop(self, frame);
}

Slot resume(Thread& self, InterpretedFrame& frame) noexcept { return run_and_pop(self, frame); }

}  // namespace insula::vm
