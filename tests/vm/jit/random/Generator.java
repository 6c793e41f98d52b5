import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/** Writes a random class that always ends, and whose every step has one possible outcome. */
final class Generator extends CountedLoops {
  private static final int DEPTH = 3;
  private static final String[] CAUGHT = {"java/lang/RuntimeException", "java/lang/RuntimeException",
      "java/lang/ArithmeticException", "java/lang/NullPointerException", "java/lang/IndexOutOfBoundsException"};

  private final Type result;
  private int nextSlot;
  /** Null where control may not leave: outside loops, and while a monitor is held. */
  private Label loopEnd;
  private boolean holdsMonitor;

  private Generator(Random random, MethodVisitor code, List<Callee> callees, Type result) {
    super(random, code, new ArrayList<>(), callees);
    this.result = result;
  }

  /** The class has `static long run(int)`. */
  static byte[] generate(long seed) {
    Random random = new Random(seed * 0x9e3779b97f4a7c15L);
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
      @Override
      protected String getCommonSuperClass(String first, String second) {
        return first.startsWith("Cell") && second.startsWith("Cell") ? "Cell" : "java/lang/Object";
      }
    };
    writer.visit(V17, ACC_PUBLIC, PROGRAM, null, "java/lang/Object", null);
    List<Callee> callees = new ArrayList<>();
    for (int left = random.nextInt(4); left >= 0; left--) {
      Type[] parameters =
          random.ints(random.nextInt(9), 0, VALUES.length).mapToObj(i -> VALUES[i]).toArray(Type[] ::new);
      Type result = left == 0 ? LONG : VALUES[random.nextInt(VALUES.length)];
      if (left == 0)
        parameters = new Type[] {INT};
      String name = left == 0 ? "run" : "helper" + left;
      Type type = Type.getMethodType(result, parameters);
      int access = ACC_PUBLIC | ACC_STATIC | (random.nextInt(6) == 0 ? ACC_SYNCHRONIZED : 0);
      MethodVisitor code = writer.visitMethod(access, name, type.getDescriptor(), null, null);
      Generator method = new Generator(random, code, callees, result);
      method.body(parameters, left == 0 ? 8 : random.nextInt(5));
      callees.add(new Callee(name, type, method.cost + 5));
    }
    return writer.toByteArray();
  }

  @Override
  Local declare(Type type) {
    nextSlot += type.getSize();
    return new Local(type, nextSlot - type.getSize());
  }

  private void body(Type[] parameters, int statements) {
    for (Type type : parameters) locals.add(declare(type));
    for (Type type : VALUES) {
      constant(type);
      locals.add(declare(type));
      store(locals.get(locals.size() - 1));
    }
    for (int typeCode = T_BOOLEAN; typeCode <= T_LONG + 1; typeCode++) declareArray(typeCode);
    for (int i = 0; i < statements; i++) statement(DEPTH);
    value(result, DEPTH);
    code.visitInsn(result.getOpcode(IRETURN));
    code.visitMaxs(0, 0);
  }

  private void declareArray(int typeCode) {
    code.visitIntInsn(BIPUSH, ARRAY_LENGTH);
    if (typeCode > T_LONG)
      code.visitTypeInsn(ANEWARRAY, oneIn(12) ? "Cell$Doubled" : "Cell");
    else
      code.visitIntInsn(NEWARRAY, typeCode);
    locals.add(declare(Type.getType(typeCode > T_LONG ? "[LCell;"
                                                      : "["
                + "ZCFDBSIJ".charAt(typeCode - T_BOOLEAN))));
    if (typeCode > T_LONG)
      code.visitTypeInsn(CHECKCAST, "[LCell;");
    store(locals.get(locals.size() - 1));
  }

  private void block(int depth) {
    for (int left = random.nextInt(3); left >= 0; left--) statement(depth);
  }

  private void statement(int depth) {
    cost += repeats;
    Type type = pick(VALUES);
    Type stored = storedAs(type);
    switch (random.nextInt(depth <= 0 ? 12 : 22)) {
      case 0, 1, 2 -> {
        value(type, DEPTH);
        store(local(type));
      }
      case 3 -> code.visitIincInsn(local(INT).slot(), pick(1, -1, 100, -30_000));
      case 4, 5 -> {
        value(CELL, 1);
        value(type, DEPTH - 1);
        field(PUTFIELD, stored);
      }
      case 6, 7 -> {
        element(stored, 1);
        value(type, DEPTH - 1);
        code.visitInsn(stored.getOpcode(IASTORE));
      }
      case 8, 9, 10 -> {
        value(type, DEPTH - 1);
        code.visitMethodInsn(INVOKESTATIC, "Trace", "add", "(" + type + ")V", false);
      }
      case 11 -> seldom();
      case 12, 13, 14 -> either(() -> block(depth - 1), () -> block(depth - 1), 2);
      case 15, 16, 17 -> {
        if (repeats == 1 && oneIn(3))
          arrayLoop();
        else if (repeats == 1 && oneIn(4))
          countedLoop();
        else
          loop(depth - 1);
      }
      case 18 -> choice(depth - 1);
      case 19, 20 -> tryBlock(depth - 1);
      default -> synchronizedBlock(depth - 1);
    }
  }

  /** Something that compiled code is unlikely to expect. */
  private void seldom() {
    Label skip = new Label();
    if (oneIn(3))
      jumpAtRandom(skip, 1);
    else
      jumpUnlessLate(skip);
    int kind = random.nextInt(6);
    if (kind == 0 && loopEnd != null) {
      code.visitJumpInsn(GOTO, loopEnd);
    } else if (kind == 1 && !holdsMonitor) {
      value(result, 1);
      code.visitInsn(result.getOpcode(IRETURN));
    } else if (kind == 2) {
      code.visitTypeInsn(NEW, "java/lang/IllegalStateException");
      code.visitInsn(DUP);
      code.visitMethodInsn(INVOKESPECIAL, "java/lang/IllegalStateException", "<init>", "()V", false);
      code.visitInsn(ATHROW);
    } else if (kind == 3) {
      code.visitInsn(ACONST_NULL);
      store(local(CELL));
    } else {
      load(local(CELL));
      code.visitFieldInsn(PUTSTATIC, "Trace", "escaped", "LCell;");
    }
    code.visitLabel(skip);
  }

  /** Counts up or down, and tests at the top or at the bottom. */
  private void loop(int depth) {
    if (repeats > ARRAY_LENGTH) {
      block(depth);
      return;
    }
    int outerCounter = counter;
    Label outerEnd = loopEnd;
    Label top = new Label();
    Label test = new Label();
    Label end = new Label();
    boolean rises = !oneIn(4);
    boolean testsAtTop = !oneIn(4);
    Local limit = declare(INT);
    int slot = declare(INT).slot();
    value(INT, 1);
    apply(IAND, ARRAY_LENGTH - 1);
    apply(IADD, oneIn(20) ? 2 : 1);
    store(limit);
    code.visitLdcInsn(rises ? 0 : ARRAY_LENGTH - 1);
    code.visitVarInsn(ISTORE, slot);

    if (testsAtTop) {
      code.visitLabel(test);
      code.visitVarInsn(ILOAD, slot);
      load(limit);
      code.visitJumpInsn(rises ? IF_ICMPGE : IF_ICMPLT, end);
    } else {
      code.visitJumpInsn(GOTO, test);
    }
    code.visitLabel(top);
    counter = slot;
    loopEnd = end;
    repeats *= ARRAY_LENGTH;
    block(depth);
    repeats /= ARRAY_LENGTH;
    counter = outerCounter;
    loopEnd = outerEnd;
    code.visitIincInsn(slot, (rises ? 1 : -1) * pick(1, 1, 1, 2, 3));
    if (testsAtTop) {
      code.visitJumpInsn(GOTO, test);
    } else {
      code.visitLabel(test);
      code.visitVarInsn(ILOAD, slot);
      load(limit);
      code.visitJumpInsn(rises ? IF_ICMPLT : IF_ICMPGE, top);
    }
    code.visitLabel(end);
  }

  private void choice(int depth) {
    int count = 1 + random.nextInt(5);
    int first = random.nextInt(5) - 2;
    Label[] cases = IntStream.range(0, count).mapToObj(i -> new Label()).toArray(Label[] ::new);
    Label end = new Label();
    value(INT, 2);
    apply(IREM, 11);
    if (oneIn(2))
      code.visitTableSwitchInsn(first, first + count - 1, end, cases);
    else
      code.visitLookupSwitchInsn(end, IntStream.range(0, count).map(i -> first + i * i + i).toArray(), cases);
    for (Label label : cases) {
      code.visitLabel(label);
      statement(depth);
      if (!oneIn(4))
        code.visitJumpInsn(GOTO, end);
    }
    code.visitLabel(end);
  }

  /** Writes `body`, and `handler` with what it has caught on the stack. Inner handlers come first in the table. */
  private void protect(String caught, Runnable body, Runnable handler) {
    Label start = new Label();
    Label stop = new Label();
    Label catcher = new Label();
    Label end = new Label();
    code.visitLabel(start);
    body.run();
    code.visitLabel(stop);
    code.visitTryCatchBlock(start, stop, catcher, caught);
    code.visitJumpInsn(GOTO, end);
    code.visitLabel(catcher);
    handler.run();
    code.visitLabel(end);
  }

  private void tryBlock(int depth) {
    protect(pick(CAUGHT), () -> block(depth), () -> {
      code.visitMethodInsn(INVOKESTATIC, "Trace", "add", "(Ljava/lang/Throwable;)V", false);
      statement(depth);
    });
  }

  private void synchronizedBlock(int depth) {
    Local monitor = declare(CELL);
    Label outerEnd = loopEnd;
    boolean outerHolds = holdsMonitor;
    Runnable unlock = () -> {
      load(monitor);
      code.visitInsn(MONITOREXIT);
    };
    value(CELL, 1);
    code.visitInsn(DUP);
    store(monitor);
    code.visitInsn(MONITORENTER);
    loopEnd = null;
    holdsMonitor = true;
    protect(null, () -> block(depth), () -> {
      unlock.run();
      code.visitInsn(ATHROW);
    });
    unlock.run();
    loopEnd = outerEnd;
    holdsMonitor = outerHolds;
  }
}
