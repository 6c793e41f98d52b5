import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** What the verifier assumes of other classes is checked in each loader (JVMS 4.10, 5.4.1). */
final class Verification implements Opcodes {
  static final int[] BOTH_PASSES = {V1_5, V17};

  /** Main, with a method that is verified and never run. It has no stack maps but those that `body` gives. */
  static byte[] subject(int version, String parent, String descriptor, Consumer<MethodVisitor> body) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    writer.visit(version, ACC_PUBLIC | ACC_SUPER, "Main", null, parent, null);
    MethodVisitor code = writer.visitMethod(ACC_STATIC, "f", descriptor, null, null);
    body.accept(code);
    code.visitMaxs(0, 0);
    return writer.toByteArray();
  }

  static byte[] returnsItsArgument(int version, String descriptor) {
    return subject(version, Assembler.OBJECT, descriptor, code -> {
      code.visitVarInsn(ALOAD, 0);
      code.visitInsn(ARETURN);
    });
  }

  static void link(byte[] main, Assembler... others) throws ClassNotFoundException {
    Class.forName("Main", true, new Sandbox().add("Main", main).add(others));
  }

  static Assembler plain(String name) {
    return Assembler.newClass(name, Assembler.OBJECT);
  }

  static void testTheSameBytesAreJudgedByEachLoadersClasses() throws Exception {
    for (int version : BOTH_PASSES) {
      byte[] main = returnsItsArgument(version, "(LA;)LB;");
      link(main, Assembler.newClass("A", "B"), plain("B"));
      Check.contains("Main", Check.raises(VerifyError.class, () -> link(main, plain("A"), plain("B"))).getMessage());
      link(main, Assembler.newClass("A", "B"), plain("B"));
    }
  }

  static void testLoadsOnlyWhatAnAssignmentNeeds() throws Exception {
    for (int version : BOTH_PASSES) {
      link(returnsItsArgument(version, "(LAbsent;)LAbsent;"));
      link(returnsItsArgument(version, "(LAbsent;)Ljava/lang/Object;"));
      byte[] main = returnsItsArgument(version, "(LAbsent;)LB;");
      link(main, Assembler.newInterface("B"));
      Check.equal("Absent", Check.raises(NoClassDefFoundError.class, () -> link(main, plain("B"))).getMessage());
      Check.equal("B", Check.raises(NoClassDefFoundError.class, () -> link(main)).getMessage());
    }
  }

  static void testAnArrayHasOnlyTwoInterfaces() throws Exception {
    link(returnsItsArgument(V17, "([I)Ljava/io/Serializable;"));
    Check.raises(VerifyError.class, () -> link(returnsItsArgument(V17, "([I)Ljava/lang/Runnable;")));
  }

  static void testAProtectedMemberOfAnotherPackageNeedsAReceiverOfTheOwnClass() throws Exception {
    for (int version : BOTH_PASSES) {
      for (String base : new String[] {"Base", "q/Base"}) {
        Assembler parent = plain(base).field(ACC_PROTECTED, "x", "I", null).returning(ACC_PROTECTED, 1);
        Consumer<MethodVisitor> read = code -> code.visitFieldInsn(GETFIELD, base, "x", "I");
        Consumer<MethodVisitor> call = code -> code.visitMethodInsn(INVOKEVIRTUAL, base, "m", "()I", false);
        for (Consumer<MethodVisitor> use : List.of(read, call)) {
          Consumer<MethodVisitor> body = code -> {
            code.visitVarInsn(ALOAD, 0);
            use.accept(code);
            code.visitInsn(IRETURN);
          };
          byte[] main = subject(version, base, "(LOther;)I", body);
          link(main, parent, Assembler.newClass("Other", "Main"));
          if (base.equals("Base")) {
            link(main, parent, Assembler.newClass("Other", base));
          } else {
            Check.raises(VerifyError.class, () -> link(main, parent, Assembler.newClass("Other", base)));
          }
        }
      }
    }
  }

  static void testOnlyVersion50MayDoWithoutItsStackMaps() throws Exception {
    Consumer<MethodVisitor> jump = code -> {
      Label next = new Label();
      code.visitJumpInsn(GOTO, next);
      code.visitLabel(next);
      code.visitVarInsn(ALOAD, 0);
      code.visitInsn(ARETURN);
    };
    byte[] main = subject(V1_6, Assembler.OBJECT, "(LA;)LB;", jump);
    link(main, Assembler.newClass("A", "B"), plain("B"));
    Check.raises(VerifyError.class, () -> link(main, plain("A"), plain("B")));
    Check.raises(VerifyError.class, () -> link(subject(V1_7, Assembler.OBJECT, "(LA;)LA;", jump)));
  }

  static void testAFailedClassStaysFailed() {
    Sandbox loader = new Sandbox().add("Main", returnsItsArgument(V17, "(I)LA;"));
    for (int attempt = 0; attempt < 2; attempt++) {
      Check.raises(VerifyError.class, () -> Class.forName("Main", true, loader));
    }
  }

  static void testAHiddenClassIsNotTheClassThatHasItsName() throws Exception {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    lookup.defineClass(Assembler.newClass("Main", "java/lang/Number").bytes());
    lookup.defineHiddenClass(returnsItsArgument(V17, "(LMain;)Ljava/lang/Number;"), true);
    byte[] passesItselfOff = subject(V17, Assembler.OBJECT, "()LMain;", code -> {
      code.visitInsn(ACONST_NULL);
      code.visitTypeInsn(CHECKCAST, "Main");
      code.visitInsn(ARETURN);
    });
    link(passesItselfOff);
    Check.raises(VerifyError.class, () -> lookup.defineHiddenClass(passesItselfOff, true));
  }
}
