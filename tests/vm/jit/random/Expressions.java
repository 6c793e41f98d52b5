import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/** Writes random expressions into a method whose locals are all set. */
class Expressions {
  /** `cost` estimates the statements that a call runs. */
  record Callee(String name, Type type, int cost) {}
  record Local(Type type, int slot) {}

  static final String PROGRAM = "Generated";
  static final Type INT = Type.INT_TYPE;
  static final Type LONG = Type.LONG_TYPE;
  static final Type CELL = Type.getObjectType("Cell");
  static final Type[] VALUES = {INT, INT, INT, LONG, Type.FLOAT_TYPE, Type.DOUBLE_TYPE, CELL};
  static final int ARRAY_LENGTH = 8;
  private static final int MAX_COST = 600;
  private static final long[] EDGES = {0, 1, -1, 2, 3, 7, 8, 10, 31, 32, 63, 64, 127, 128, 255, -128, 65_535,
      Integer.MAX_VALUE, Integer.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE, 1L << 32};
  private static final double[] FRACTIONS = {0, -0.0, 1, 2, 0.5, -1.5, 1e10, 1e-40, 3e38, Double.NaN, 1 / 0.0};
  private static final String[] CELL_CLASSES = {"Cell", "Cell$Doubled", "Cell$Linked", "Cell$Fragile"};

  final Random random;
  final MethodVisitor code;
  final List<Local> locals;
  private final List<Callee> callees;
  /** How often the code being written runs in one call, and the sum of that over all statements. */
  int repeats = 1;
  int cost;
  /** The innermost loop's counter, or -1. */
  int counter = -1;

  Expressions(Random random, MethodVisitor code, List<Local> locals, List<Callee> callees) {
    this.random = random;
    this.code = code;
    this.locals = locals;
    this.callees = callees;
  }

  boolean oneIn(int count) {
    return random.nextInt(count) == 0;
  }

  @SafeVarargs
  final <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  Local local(Type type) {
    List<Local> fitting = locals.stream().filter(local -> local.type().equals(type)).toList();
    return fitting.get(random.nextInt(fitting.size()));
  }

  void load(Local local) {
    code.visitVarInsn(local.type().getOpcode(ILOAD), local.slot());
  }

  void store(Local local) {
    code.visitVarInsn(local.type().getOpcode(ISTORE), local.slot());
    code.visitLabel(new Label()); // the JDK's ASM shows a handler only the types that a block ends with
  }

  /** The type of a field or an element that holds a `type`. */
  Type storedAs(Type type) {
    return type == INT ? pick(INT, INT, Type.BYTE_TYPE, Type.CHAR_TYPE, Type.SHORT_TYPE, Type.BOOLEAN_TYPE) : type;
  }

  void field(int opcode, Type stored) {
    String name = stored == CELL ? "next" : stored == INT && oneIn(8) ? "shared" : stored.getDescriptor().toLowerCase();
    code.visitFieldInsn(opcode, "Cell", name, stored.getDescriptor());
  }

  /** Pushes an array and an index, which is seldom out of bounds. */
  void element(Type stored, int depth) {
    load(local(Type.getType("[" + stored.getDescriptor())));
    if (counter >= 0 && oneIn(2)) {
      code.visitVarInsn(ILOAD, counter);
      if (oneIn(12))
        apply(pick(IADD, ISUB), 1);
      return;
    }
    value(INT, depth);
    apply(oneIn(40) ? IREM : IAND, ARRAY_LENGTH - 1);
  }

  void apply(int opcode, int constant) {
    code.visitLdcInsn(constant);
    code.visitInsn(opcode);
  }

  void constant(Type type) {
    long whole = oneIn(4) ? random.nextLong() : EDGES[random.nextInt(EDGES.length)];
    double fraction = oneIn(3) ? random.nextGaussian() * 100 : FRACTIONS[random.nextInt(FRACTIONS.length)];
    switch (type.getSort()) {
      case Type.INT -> code.visitLdcInsn((int) whole);
      case Type.LONG -> code.visitLdcInsn(whole);
      case Type.FLOAT -> code.visitLdcInsn((float) fraction);
      case Type.DOUBLE -> code.visitLdcInsn(fraction);
      default -> newCell(() -> constant(INT));
    }
  }

  private void newCell(Runnable seed) {
    String name = oneIn(2) ? "Cell" : pick(CELL_CLASSES);
    code.visitTypeInsn(NEW, name);
    code.visitInsn(DUP);
    seed.run();
    code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "(I)V", false);
  }

  void value(Type type, int depth) {
    switch (random.nextInt(depth <= 0 ? 4 : 20)) {
      case 0 -> constant(type);
      case 1, 2, 3 -> load(local(type));
      case 4 -> either(() -> value(type, depth - 1), () -> value(type, depth - 1), depth - 1);
      case 5 -> call(type, depth - 1);
      case 6 -> {
        value(type, depth - 1);
        code.visitInsn(type.getSize() == 2 ? DUP2 : DUP);
        store(local(type));
      }
      case 7, 8 -> {
        Local fallback = local(type);
        value(CELL, depth - 2);
        field(GETFIELD, storedAs(type));
        if (type == CELL && !oneIn(20))
          orElse(fallback);
      }
      case 9, 10 -> {
        Type stored = storedAs(type);
        element(stored, depth - 1);
        code.visitInsn(stored.getOpcode(IALOAD));
        if (type == CELL)
          orElse(local(CELL));
      }
      default -> {
        if (type == CELL)
          cell(depth - 1);
        else
          number(type, depth - 1);
      }
    }
  }

  private void orElse(Local fallback) {
    Label present = new Label();
    code.visitInsn(DUP);
    code.visitJumpInsn(IFNONNULL, present);
    code.visitInsn(POP);
    load(fallback);
    code.visitLabel(present);
  }

  private void cell(int depth) {
    switch (random.nextInt(12)) {
      case 0, 1, 2 -> {
        value(INT, depth);
        code.visitMethodInsn(INVOKESTATIC, "Cell", "any", "(I)LCell;", false);
      }
      case 3, 4 -> code.visitFieldInsn(GETSTATIC, "Trace", "escaped", "LCell;");
      case 5 -> {
        value(CELL, depth);
        code.visitTypeInsn(CHECKCAST, oneIn(4) ? "Cell$Doubled" : "Cell");
      }
      default -> newCell(() -> value(INT, depth));
    }
  }

  private void number(Type type, int depth) {
    boolean isWhole = type == INT || type == LONG;
    switch (random.nextInt(10)) {
      case 0, 1 -> convert(type, depth);
      case 2 -> library(type, depth);
      case 3 -> {
        value(type, depth);
        code.visitInsn(type == INT ? pick(INEG, I2B, I2C, I2S) : type.getOpcode(INEG));
      }
      case 4 -> {
        value(type, depth);
        if (isWhole && !oneIn(8))
          code.visitLdcInsn(type == INT ? (Object) pick(3, 7, -1, 16, -5, 1000) : (Object) pick(3L, -1L, 8L, 1L << 40));
        else
          value(type, depth);
        code.visitInsn(type.getOpcode(pick(IDIV, IREM)));
      }
      default -> {
        int opcode =
            isWhole ? pick(IADD, IADD, ISUB, IMUL, IAND, IOR, IXOR, ISHL, ISHR, IUSHR) : pick(IADD, ISUB, IMUL);
        value(type, depth);
        value(opcode >= ISHL && opcode <= IUSHR ? INT : type, depth);
        code.visitInsn(type.getOpcode(opcode));
      }
    }
  }

  private void convert(Type to, int depth) {
    List<Type> order = List.of(INT, LONG, Type.FLOAT_TYPE, Type.DOUBLE_TYPE);
    int from = random.nextInt(order.size());
    int target = order.indexOf(to);
    value(order.get(from), depth);
    if (from != target)
      code.visitInsn(I2L + 3 * from + (target > from ? target - 1 : target));
  }

  private void library(Type type, int depth) {
    String letter = type.getDescriptor();
    if (type == INT && !oneIn(3)) {
      switch (random.nextInt(7)) {
        case 0, 1 -> invoke(INVOKEVIRTUAL, "Cell", "value", "()I", depth);
        case 2 -> invoke(INVOKEVIRTUAL, "Cell", "add", "(I)I", depth);
        case 3 -> invoke(INVOKEINTERFACE, "java/util/function/IntUnaryOperator", "applyAsInt", "(I)I", depth);
        case 4 -> invoke(INVOKESTATIC, "Trace", "throughLambda", "(LCell;I)I", depth);
        case 5 -> invoke(INVOKESTATIC, "Trace", "throughBox", "(I)I", depth);
        default -> {
          Type whole = pick(INT, LONG);
          invoke(INVOKESTATIC, whole == INT ? "java/lang/Integer" : "java/lang/Long",
              pick("bitCount", "numberOfLeadingZeros", "numberOfTrailingZeros", "signum"), "(" + whole + ")I", depth);
        }
      }
    } else if (oneIn(3)) {
      String name = type == Type.DOUBLE_TYPE ? pick("abs", "sqrt", "floor", "ceil", "rint") : "abs";
      invoke(INVOKESTATIC, "java/lang/Math", name, "(" + letter + ")" + letter, depth);
    } else {
      boolean isExact = (type == INT || type == LONG) && oneIn(8);
      String name = isExact ? pick("addExact", "subtractExact", "multiplyExact") : pick("min", "max");
      invoke(INVOKESTATIC, "java/lang/Math", name, "(" + letter + letter + ")" + letter, depth);
    }
  }

  private void invoke(int opcode, String owner, String name, String descriptor, int depth) {
    if (opcode != INVOKESTATIC)
      value(CELL, depth);
    for (Type parameter : Type.getArgumentTypes(descriptor)) value(parameter.equals(CELL) ? CELL : parameter, depth);
    code.visitMethodInsn(opcode, owner, name, descriptor, opcode == INVOKEINTERFACE);
  }

  private void call(Type type, int depth) {
    for (Callee callee : callees) {
      if (!callee.type().getReturnType().equals(type) || cost + repeats * callee.cost() > MAX_COST || oneIn(3))
        continue;
      cost += repeats * callee.cost();
      invoke(INVOKESTATIC, PROGRAM, callee.name(), callee.type().getDescriptor(), Math.min(depth, 1));
      return;
    }
    value(type, depth);
  }

  void either(Runnable first, Runnable second, int depth) {
    Label otherwise = new Label();
    Label end = new Label();
    jumpAtRandom(otherwise, depth);
    first.run();
    code.visitJumpInsn(GOTO, end);
    code.visitLabel(otherwise);
    second.run();
    code.visitLabel(end);
  }

  /** Jumps in all rounds but a few late ones. */
  void jumpUnlessLate(Label target) {
    code.visitFieldInsn(GETSTATIC, "Trace", "round", "I");
    code.visitLdcInsn(RandomPrograms.ROUNDS / 3 + random.nextInt(RandomPrograms.ROUNDS * 2 / 3));
    code.visitJumpInsn(pick(IF_ICMPLT, IF_ICMPNE), target);
  }

  void jumpAtRandom(Label target, int depth) {
    Type type = pick(VALUES);
    if (oneIn(4)) {
      jumpUnlessLate(target);
      return;
    }
    value(type, depth);
    if (type == CELL && oneIn(2)) {
      code.visitTypeInsn(INSTANCEOF, oneIn(4) ? "java/lang/Cloneable" : pick(CELL_CLASSES));
      code.visitJumpInsn(pick(IFEQ, IFNE), target);
      return;
    }
    value(type, depth);
    int condition = random.nextInt(6);
    switch (type.getSort()) {
      case Type.OBJECT -> code.visitJumpInsn(IF_ACMPEQ + condition % 2, target);
      case Type.INT -> code.visitJumpInsn(IF_ICMPEQ + condition, target);
      default -> {
        code.visitInsn(type == LONG ? LCMP : type == Type.FLOAT_TYPE ? pick(FCMPL, FCMPG) : pick(DCMPL, DCMPG));
        code.visitJumpInsn(IFEQ + condition, target);
      }
    }
  }
}
