import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/** Writes loops over Trace's long arrays. Most can be done a vector at a time, and the rest only just cannot. */
abstract class ArrayLoops extends Expressions {
  private Local[] counters;
  private Local[] arrays;
  private Local offset;

  ArrayLoops(Random random, MethodVisitor code, List<Local> locals, List<Callee> callees) {
    super(random, code, locals, callees);
  }

  abstract Local declare(Type type);

  void arrayLoop() {
    Type type = pick(INT, INT, INT, LONG, Type.FLOAT_TYPE, Type.DOUBLE_TYPE);
    Type usual = storedAs(type);
    arrays = new Local[] {array(usual), array(usual), array(storedAs(type == LONG && oneIn(2) ? INT : type))};
    counters = new Local[] {small(0), small(oneIn(20) ? -1 : 0)};
    offset = small(oneIn(20) ? -1 : 0);
    Local limit = small(oneIn(6) ? Trace.ARRAY_LENGTH - 5 : pick(40, 60));
    Local total = local(type);

    Label top = new Label();
    Label end = new Label();
    boolean testsAtTop = !oneIn(4);
    int exit = pick(IF_ICMPGE, IF_ICMPGE, IF_ICMPGT, IF_ICMPEQ);
    code.visitLabel(top);
    if (testsAtTop)
      leaveAt(limit, exit, end);
    for (int left = random.nextInt(2); left >= 0; left--) {
      if (oneIn(4))
        gather(total);
      else
        storeElement(type);
    }
    for (Local each : counters) code.visitIincInsn(each.slot(), exit != IF_ICMPEQ && oneIn(30) ? 2 : 1);
    if (!testsAtTop)
      leaveAt(limit, exit, end);
    code.visitJumpInsn(GOTO, top);
    code.visitLabel(end);
    load(counters[1]);
    code.visitMethodInsn(INVOKESTATIC, "Trace", "add", "(I)V", false);
  }

  private void leaveAt(Local limit, int condition, Label end) {
    load(counters[0]);
    load(limit);
    code.visitJumpInsn(condition, end);
  }

  Local kept(Type type) {
    Local local = declare(type);
    store(local);
    return local;
  }

  /** From `least` to three more. */
  private Local small(int least) {
    value(INT, 1);
    apply(IAND, 3);
    apply(IADD, least);
    return kept(INT);
  }

  Local array(Type element) {
    Type type = Type.getType("[" + element.getDescriptor());
    code.visitLdcInsn(element.getDescriptor().charAt(0));
    value(INT, 0);
    code.visitMethodInsn(INVOKESTATIC, "Trace", "array", "(CI)Ljava/lang/Object;", false);
    code.visitTypeInsn(CHECKCAST, type.getInternalName());
    return kept(type);
  }

  /** Pushes an array and an index, and gives the elements' type. */
  private Type place(Local array) {
    load(array);
    load(counters[oneIn(4) ? 1 : 0]);
    if (oneIn(4)) {
      load(offset);
      code.visitInsn(oneIn(8) ? ISUB : IADD);
    }
    return array.type().getElementType();
  }

  private void storeElement(Type type) {
    Type element = place(arrays[random.nextInt(type == LONG ? 2 : 3)]);
    term(type, 2);
    code.visitInsn(element.getOpcode(IASTORE));
  }

  private void gather(Local total) {
    load(total);
    term(total.type(), 2);
    code.visitInsn(total.type().getOpcode(isWhole(total.type()) ? pick(IADD, IADD, ISUB, IAND, IOR, IXOR) : IADD));
    store(total);
  }

  private static boolean isWhole(Type type) {
    return type == INT || type == LONG;
  }

  private void term(Type type, int depth) {
    switch (random.nextInt(depth <= 0 ? 4 : 10)) {
      case 0 -> value(type, 0);
      case 1, 2, 3 -> {
        Type element = place(arrays[random.nextInt(arrays.length)]);
        code.visitInsn(element.getOpcode(IALOAD));
        if (type == LONG && element.getSort() != Type.LONG) {
          if (oneIn(2))
            apply(pick(IAND, IXOR, IADD), pick(0xff, -7, Integer.MAX_VALUE));
          code.visitInsn(I2L);
        }
      }
      case 4 -> {
        term(type, depth - 1);
        code.visitInsn(type == INT ? pick(I2B, I2C, I2S) : NOP);
      }
      case 5 -> {
        term(type, depth - 1);
        if (isWhole(type))
          apply(type.getOpcode(pick(ISHL, ISHR, IUSHR)), random.nextInt(70));
      }
      default -> {
        term(type, depth - 1);
        term(type, depth - 1);
        code.visitInsn(
            type.getOpcode(isWhole(type) ? pick(IADD, ISUB, IMUL, IAND, IOR, IXOR) : pick(IADD, ISUB, IMUL, IDIV)));
      }
    }
  }
}
