import java.lang.invoke.MethodHandles;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Resolution, access and method selection between classes that were not compiled together (JVMS 5.3 to 5.4.6). */
final class Linking implements Opcodes {
  static final String OBJECT = Assembler.OBJECT;

  static Object run(Consumer<MethodVisitor> body, Assembler... classes) throws Throwable {
    return new Sandbox().add(classes).add(Assembler.main(V17, body)).run("Main");
  }

  /** Calls `int m()` of `owner` on a new `receiver`. */
  static Consumer<MethodVisitor> call(int opcode, String owner, String receiver) {
    return code -> {
      if (receiver != null)
        Assembler.construct(code, receiver);
      code.visitMethodInsn(opcode, owner, "m", "()I", opcode == INVOKEINTERFACE);
    };
  }

  static void failsWith(Class<? extends Error> error, Consumer<MethodVisitor> body, Assembler... classes) {
    Sandbox sandbox = new Sandbox().add(classes).add(Assembler.main(V17, body));
    Check.raises(error, () -> sandbox.run("Main"));
    Check.raises(error, () -> sandbox.run("Main"));
  }

  static Assembler a() {
    return Assembler.newClass("A", OBJECT);
  }

  static void testMissingThings() {
    failsWith(NoClassDefFoundError.class, call(INVOKESTATIC, "Absent", null));
    failsWith(NoSuchMethodError.class, call(INVOKEVIRTUAL, "A", "A"), a());
    failsWith(NoSuchFieldError.class, code -> code.visitFieldInsn(GETSTATIC, "A", "f", "I"), a());
    failsWith(UnsatisfiedLinkError.class, call(INVOKEVIRTUAL, "A", "A"), a().returning(ACC_PUBLIC | ACC_NATIVE, 0));
  }

  static void testChangedKinds() {
    Class<IncompatibleClassChangeError> changed = IncompatibleClassChangeError.class;
    failsWith(changed, call(INVOKESTATIC, "A", null), a().returning(ACC_PUBLIC, 1));
    failsWith(changed, call(INVOKEVIRTUAL, "A", "A"), a().returning(ACC_PUBLIC | ACC_STATIC, 1));
    failsWith(changed, call(INVOKEINTERFACE, "A", "A"), a().returning(ACC_PUBLIC, 1));
    failsWith(changed, call(INVOKEINTERFACE, "I", "A"), a(), Assembler.newInterface("I").returning(ACC_PUBLIC, 1));
    failsWith(changed, code -> code.visitFieldInsn(GETSTATIC, "A", "f", "I"), a().field(ACC_PUBLIC, "f", "I", null));
    failsWith(InstantiationError.class, call(INVOKEVIRTUAL, "A", "A"),
        new Assembler(V17, ACC_PUBLIC | ACC_ABSTRACT, "A", OBJECT).constructor());
  }

  static void testAccess() {
    failsWith(IllegalAccessError.class, call(INVOKESTATIC, "A", null), a().returning(ACC_PRIVATE | ACC_STATIC, 1));
    failsWith(IllegalAccessError.class, call(INVOKESTATIC, "p/A", null),
        Assembler.newClass("p/A", OBJECT).returning(ACC_PROTECTED | ACC_STATIC, 1));
    failsWith(IllegalAccessError.class, call(INVOKESTATIC, "p/A", null),
        new Assembler(V17, 0, "p/A", OBJECT).returning(ACC_PUBLIC | ACC_STATIC, 1));
    failsWith(IllegalAccessError.class, code -> {
      Assembler.emit(code, ICONST_1, DUP);
      code.visitFieldInsn(PUTSTATIC, "A", "f", "I");
    }, a().field(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "f", "I", 3));
  }

  static void testBadHierarchies() {
    Sandbox sandbox = new Sandbox().add(Assembler.newInterface("I"), a(), Assembler.newClass("ExtendsInterface", "I"),
        Assembler.newClass("ImplementsClass", OBJECT, "A"), Assembler.newClass("ExtendsFinal", "java/lang/String"),
        Assembler.newClass("Hen", "Egg"), Assembler.newClass("Egg", "Hen"), Assembler.newClass("Orphan", "Absent"));
    Check.raises(IncompatibleClassChangeError.class, () -> sandbox.loadClass("ExtendsInterface"));
    Check.raises(IncompatibleClassChangeError.class, () -> sandbox.loadClass("ImplementsClass"));
    Check.raises(IncompatibleClassChangeError.class, () -> sandbox.loadClass("ExtendsFinal"));
    Check.raises(ClassCircularityError.class, () -> sandbox.loadClass("Hen"));
    Check.raises(NoClassDefFoundError.class, () -> sandbox.loadClass("Orphan"));
  }

  static void testDefaultMethods() throws Throwable {
    Assembler general = Assembler.newInterface("I").returning(ACC_PUBLIC, 1);
    Assembler both = Assembler.newClass("A", OBJECT, "I", "J");
    Check.equal(2,
        run(call(INVOKEINTERFACE, "I", "A"), general, both, Assembler.newInterface("J", "I").returning(ACC_PUBLIC, 2)));
    Check.equal(1,
        run(call(INVOKEVIRTUAL, "A", "A"), general, both,
            Assembler.newInterface("J").returning(ACC_PUBLIC | ACC_ABSTRACT, 0)));
    failsWith(AbstractMethodError.class, call(INVOKEINTERFACE, "I", "A"), general, both,
        Assembler.newInterface("J", "I").returning(ACC_PUBLIC | ACC_ABSTRACT, 0));
    failsWith(IncompatibleClassChangeError.class, call(INVOKEVIRTUAL, "A", "A"), general, both,
        Assembler.newInterface("J").returning(ACC_PUBLIC, 2));
  }

  static void testAPackagePrivateMethodIsOverriddenOnlyFromItsPackage() throws Throwable {
    Assembler stranger = Assembler.newClass("p/B", "A").returning(ACC_PUBLIC, 2);
    Check.equal(1, run(call(INVOKEVIRTUAL, "A", "p/B"), a().returning(0, 1), stranger));
    Check.equal(3,
        run(call(INVOKEVIRTUAL, "A", "C"), a().returning(0, 1), stranger,
            Assembler.newClass("C", "p/B").returning(ACC_PUBLIC, 3)));
  }

  static void testALoaderDefinesANameOnce() {
    Sandbox sandbox = new Sandbox();
    Check.that(sandbox.define("A", a().bytes()) != new Sandbox().define("A", a().bytes()));
    Check.raises(LinkageError.class, () -> sandbox.define("A", a().bytes()));
  }

  /** Takes a Token of the application's loader. */
  public static final class Token {
    public static int accept(Token token) {
      return 1;
    }
  }

  public static final class Gate {
    public static int pass(Token token) {
      return Token.accept(token);
    }
  }

  static void testLoaderConstraints() {
    Check.equal(1, Gate.pass(new Token()));
    failsWith(LinkageError.class, code -> {
      Assembler.construct(code, "Linking$Token");
      code.visitMethodInsn(INVOKESTATIC, "Linking$Gate", "pass", "(LLinking$Token;)I", false);
    }, Assembler.newClass("Linking$Token", OBJECT));
  }

  static void testAnImplementationIsConstrainedAtLinking() {
    Check.equal(1, Gate.pass(new Token()));
    Sandbox sandbox = new Sandbox().add(Assembler.newClass("Linking$Token", OBJECT),
        Assembler.newClass("A", OBJECT, "Linking$Taker")
            .method(ACC_PUBLIC | ACC_NATIVE, "take", "(LLinking$Token;)V", code -> {}));
    Check.raises(LinkageError.class, () -> {
      sandbox.loadClass("Linking$Token");
      Class.forName("A", true, sandbox);
    });
  }

  public interface Taker {
    void take(Token token);
  }

  static void testARepeatedFailureKeepsItsCause() {
    Sandbox sandbox = new Sandbox().add(Assembler.main(V17, call(INVOKESTATIC, "Absent", null)));
    for (int attempt = 0; attempt < 2; attempt++) {
      Check.equal("java.lang.ClassNotFoundException: Absent",
          String.valueOf(Check.raises(NoClassDefFoundError.class, () -> sandbox.run("Main")).getCause()));
    }
  }

  static void testTheReceiverImplementsTheInterfaceThatIsNamed() {
    failsWith(IncompatibleClassChangeError.class, call(INVOKEINTERFACE, "J", "A"), Assembler.newClass("A", OBJECT, "I"),
        Assembler.newInterface("I").returning(ACC_PUBLIC, 1), Assembler.newInterface("J", "I"));
    failsWith(IncompatibleClassChangeError.class, code -> {
      code.visitLdcInsn("no Runnable");
      code.visitMethodInsn(INVOKEINTERFACE, "java/lang/Runnable", "hashCode", "()I", true);
    });
  }

  static void testAHandleToAMethodOfWhatIsNoInterface() {
    failsWith(IncompatibleClassChangeError.class, code -> {
      code.visitLdcInsn(new Handle(H_INVOKEINTERFACE, "A", "m", "()I", true));
      code.visitInsn(ICONST_0);
    }, a().returning(ACC_PUBLIC, 1));
  }

  static void testALookupCallsAPrivateFieldPrivate() {
    Check.contains("member is private",
        Check
            .raises(
                IllegalAccessException.class, () -> MethodHandles.lookup().findGetter(String.class, "hash", int.class))
            .getMessage());
  }

  static void testAPublicMethodIsOverriddenPastAPackagePrivateOne() throws Throwable {
    Assembler[] classes = {a().returning(ACC_PUBLIC, 1), Assembler.newClass("B", "A").returning(0, 2),
        Assembler.newClass("p/C", "B").returning(ACC_PUBLIC, 3)};
    Check.equal(3, run(call(INVOKEVIRTUAL, "A", "p/C"), classes));
    Check.equal(2, run(call(INVOKEVIRTUAL, "B", "p/C"), classes));
  }

  static void testALadderOfDiamonds() {
    Sandbox sandbox = new Sandbox().add(Assembler.newInterface("I0"), Assembler.newInterface("J0"));
    for (int rung = 1; rung <= 40; rung++) {
      String[] below = {"I" + (rung - 1), "J" + (rung - 1)};
      sandbox.add(Assembler.newInterface("I" + rung, below), Assembler.newInterface("J" + rung, below));
    }
    sandbox.add(Assembler.newClass("A", OBJECT, "I40").run(code -> code.visitFieldInsn(GETSTATIC, "A", "f", "I")));
    Check.raises(NoSuchFieldError.class, () -> sandbox.run("A"));
  }

  static void testRacingThreadsAskASerialLoaderOnce() throws Exception {
    AtomicInteger requests = new AtomicInteger();
    ClassLoader loader = new ClassLoader() {
      @Override
      public Class<?> loadClass(String name) {
        requests.incrementAndGet();
        return String.class;
      }
    };
    Worker[] workers = new Worker[2];
    synchronized (loader) {
      for (int i = 0; i < workers.length; i++)
        workers[i] = Worker.start(() -> Class.forName("java.lang.String", false, loader)).reach(Thread.State.BLOCKED);
    }
    for (Worker worker : workers) worker.finish();
    Check.equal(1, requests.get());
  }

  static void testARefusedFileIsNamed() {
    byte[] file = new Assembler(V17 + 4, ACC_PUBLIC, "p/Modern", OBJECT).bytes();
    Check.contains("p/Modern",
        Check.raises(UnsupportedClassVersionError.class, () -> new Sandbox().define("p.Modern", file)).getMessage());
  }
}
