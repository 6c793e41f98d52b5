// stress: 29
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;

/** Instructions and constants that javac seldom or never emits. */
final class RareBytecode implements Opcodes {
  static Object run(int version, Consumer<MethodVisitor> body) throws Throwable {
    return new Sandbox().add(Assembler.main(version, body)).run("Main");
  }

  static void collect(MethodVisitor code) {
    code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
  }

  static void length(MethodVisitor code) {
    code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "length", "()I", false);
  }

  /** Pushes 1, 2, 3, 4, applies the instruction, and reads the stack as digits from the top down. */
  static Object shuffle(int opcode, int growth) throws Throwable {
    return run(V17, code -> {
      Assembler.emit(code, ICONST_1, ICONST_2, ICONST_3, ICONST_4, opcode);
      for (int depth = 4 + growth; depth > 1; depth--) {
        code.visitIntInsn(BIPUSH, 10);
        Assembler.emit(code, IMUL, IADD);
      }
    });
  }

  static void testStackShuffles() throws Throwable {
    Check.equal(4321, shuffle(NOP, 0));
    Check.equal(321, shuffle(POP, -1));
    Check.equal(21, shuffle(POP2, -2));
    Check.equal(3421, shuffle(SWAP, 0));
    Check.equal(44321, shuffle(DUP, 1));
    Check.equal(43421, shuffle(DUP_X1, 1));
    Check.equal(43241, shuffle(DUP_X2, 1));
    Check.equal(434321, shuffle(DUP2, 2));
    Check.equal(432431, shuffle(DUP2_X1, 2));
    Check.equal(432143, shuffle(DUP2_X2, 2));
  }

  static void testShuffledReferencesSurviveACollection() throws Throwable {
    Check.equal(2, run(V17, code -> {
      Assembler.emit(code, LCONST_1, ICONST_2);
      code.visitIntInsn(NEWARRAY, T_INT);
      Assembler.emit(code, DUP_X2, POP, DUP2_X1, POP2);
      collect(code);
      code.visitInsn(ARRAYLENGTH);
    }));
  }

  static void testWideLocals() throws Throwable {
    Check.equal(30_001 + 1 + 3, run(V17, code -> {
      Assembler.emit(code, ICONST_1, DCONST_1);
      code.visitLdcInsn("abc");
      code.visitVarInsn(ASTORE, 1000);
      code.visitVarInsn(DSTORE, 255);
      code.visitVarInsn(ISTORE, 300);
      code.visitIincInsn(300, 30_000);
      collect(code);
      code.visitVarInsn(ILOAD, 300);
      code.visitVarInsn(DLOAD, 255);
      code.visitInsn(D2I);
      code.visitVarInsn(ALOAD, 1000);
      length(code);
      Assembler.emit(code, IADD, IADD);
    }));
  }

  static void testAJumpOfMoreThan32KiB() throws Throwable {
    Check.equal(0, run(V1_5, code -> {
      Label far = new Label();
      code.visitInsn(ICONST_0);
      code.visitVarInsn(ISTORE, 0);
      code.visitVarInsn(ILOAD, 0);
      code.visitJumpInsn(IFEQ, far);
      for (int i = 0; i < 12_000; i++) code.visitIincInsn(0, 1);
      code.visitLabel(far);
      code.visitVarInsn(ILOAD, 0);
    }));
  }

  /** Local 0 is an int at one call of the subroutine and a reference at the other. */
  static void testSubroutinesKeepTheCallersLocals() throws Throwable {
    Check.equal(5 + 3, run(V1_4, code -> {
      Label subroutine = new Label();
      Label end = new Label();
      code.visitInsn(ICONST_5);
      code.visitVarInsn(ISTORE, 0);
      code.visitJumpInsn(JSR, subroutine);
      code.visitVarInsn(ILOAD, 0);
      code.visitVarInsn(ISTORE, 2);
      code.visitInsn(ICONST_3);
      code.visitIntInsn(NEWARRAY, T_BYTE);
      code.visitVarInsn(ASTORE, 0);
      code.visitJumpInsn(JSR, subroutine);
      code.visitJumpInsn(GOTO, end);
      code.visitLabel(subroutine);
      code.visitVarInsn(ASTORE, 1);
      collect(code);
      code.visitVarInsn(RET, 1);
      code.visitLabel(end);
      code.visitVarInsn(ILOAD, 2);
      code.visitVarInsn(ALOAD, 0);
      Assembler.emit(code, ARRAYLENGTH, IADD);
    }));
  }

  static void testNarrowStoresAndReturnsTruncate() throws Throwable {
    for (String type : new String[] {"Z", "B", "C", "S"}) {
      int expected = new int[] {0, -2, 0xfffe, -2}["ZBCS".indexOf(type)];
      Assembler stored = Assembler.main(V17, code -> {
        code.visitLdcInsn(0x1fffe);
        code.visitFieldInsn(PUTSTATIC, "Main", "f", type);
        code.visitFieldInsn(GETSTATIC, "Main", "f", type);
      });
      Check.equal(expected, new Sandbox().add(stored.field(ACC_STATIC, "f", type, null)).run("Main"));
      Assembler returned =
          Assembler.main(V17, code -> code.visitMethodInsn(INVOKESTATIC, "Main", "m", "()" + type, false));
      returned.method(ACC_STATIC, "m", "()" + type, code -> {
        code.visitLdcInsn(0x1fffe);
        code.visitInsn(IRETURN);
      });
      Check.equal(expected, new Sandbox().add(returned).run("Main"));
    }
  }

  static void testUnbalancedMonitorExit() {
    Check.raises(IllegalMonitorStateException.class, () -> run(V17, code -> {
      Assembler.construct(code, Assembler.OBJECT);
      Assembler.emit(code, MONITOREXIT, ICONST_0);
    }));
  }

  static void testHandleTypeAndDynamicConstants() throws Throwable {
    Handle invoke = new Handle(H_INVOKESTATIC, "java/lang/invoke/ConstantBootstraps", "invoke",
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;Ljava/lang/invoke/MethodHandle;"
            + "[Ljava/lang/Object;)Ljava/lang/Object;",
        false);
    Handle sum = new Handle(H_INVOKESTATIC, "java/lang/Long", "sum", "(JJ)J", false);
    ConstantDynamic three = new ConstantDynamic("three", "J", invoke, sum, 1L, 2L);
    Check.equal(7 + 2, run(V17, code -> {
      code.visitLdcInsn(sum);
      code.visitLdcInsn(new ConstantDynamic("six", "J", invoke, sum, three, three));
      code.visitInsn(LCONST_1);
      code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invokeExact", "(JJ)J", false);
      code.visitInsn(L2I);
      code.visitLdcInsn(Type.getMethodType("(I[J)V"));
      code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/invoke/MethodType", "parameterCount", "()I", false);
      code.visitInsn(IADD);
    }));
    Handle parse = new Handle(H_INVOKESTATIC, "java/lang/Integer", "parseInt", "(Ljava/lang/String;)I", false);
    Check.raises(BootstrapMethodError.class,
        () -> run(V17, code -> code.visitLdcInsn(new ConstantDynamic("bad", "I", invoke, parse, "x"))));
  }
}
