import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Writes loops whose indexes just fit their array, and whose counters may run next to an int's ends. Once the code is
 * optimized, their bounds move a little. An index follows the counter, so one that wraps around soon throws.
 */
abstract class CountedLoops extends ArrayLoops {
  private static final int LAST_INDEX = Trace.ARRAY_LENGTH - 2;

  private Local count;

  CountedLoops(Random random, MethodVisitor code, List<Local> locals, List<Callee> callees) {
    super(random, code, locals, callees);
  }

  void countedLoop() {
    int stride = pick(1, 1, 1, 2, 2, 4, 3);
    int scale = stride == 4 ? 1 : pick(1, 1, 2, 3);
    int span = LAST_INDEX / scale / stride * stride;
    int low = pick(0, 0, 5, -20, Integer.MAX_VALUE - span - stride, Integer.MIN_VALUE + stride);
    int high = low + span;
    boolean rises = !oneIn(3);
    int beyond = oneIn(3) ? 0 : 1 + random.nextInt(stride);
    Local array = array(INT);
    Local limit = drifting(rises ? high + beyond : low - beyond);
    Local origin = drifting(low);
    Local other = drifting(high);
    Local table = drifting(LAST_INDEX - 63);
    Local fixed = drifting(pick(0, LAST_INDEX));
    count = drifting(rises ? low : high);

    Label top = new Label();
    Label end = new Label();
    code.visitLabel(top);
    load(count);
    load(limit);
    code.visitJumpInsn(rises ? (beyond == 0 ? IF_ICMPGT : IF_ICMPGE) : (beyond == 0 ? IF_ICMPLT : IF_ICMPLE), end);
    if (oneIn(3))
      noteUnless(pick(IF_ICMPLE, IF_ICMPLT), other);
    if (oneIn(3))
      noteUnless(pick(IF_ICMPGE, IF_ICMPGT), origin);
    if (oneIn(3)) {
      leaveUnlessWithin(array, fixed, end);
      read(array, () -> load(fixed));
    }
    if (oneIn(3)) {
      read(array, () -> {
        value(INT, 0);
        load(count);
        code.visitInsn(IXOR);
        apply(IAND, 63);
        load(table);
        code.visitInsn(IADD);
      });
    }
    read(array, () -> {
      boolean isReversed = oneIn(4);
      load(isReversed ? other : count);
      load(isReversed ? count : origin);
      code.visitInsn(ISUB);
      apply(IMUL, scale);
    });
    code.visitIincInsn(count.slot(), rises ? stride : -stride);
    code.visitJumpInsn(GOTO, top);
    code.visitLabel(end);
  }

  /** A local that may be a little off `usual` from some round on. No branch tells the compiler so. */
  private Local drifting(int usual) {
    code.visitLdcInsn(RandomPrograms.ROUNDS / 3 + random.nextInt(RandomPrograms.ROUNDS / 2));
    code.visitFieldInsn(GETSTATIC, "Trace", "round", "I");
    code.visitInsn(ISUB);
    apply(ISHR, 31);
    apply(IAND, oneIn(3) ? pick(-4, -2, -1, 1, 2, 4) : 0);
    apply(IADD, usual);
    return kept(INT);
  }

  /** Compares the counter, give or take a little, in a way that mostly holds. */
  private void noteUnless(int condition, Local bound) {
    Label holds = new Label();
    load(count);
    apply(IADD, condition == IF_ICMPLT ? -1 : condition == IF_ICMPGT ? 1 : 0);
    load(bound);
    code.visitJumpInsn(condition, holds);
    load(count);
    code.visitMethodInsn(INVOKESTATIC, "Trace", "add", "(I)V", false);
    code.visitLabel(holds);
  }

  private void leaveUnlessWithin(Local array, Local index, Label end) {
    load(index);
    code.visitJumpInsn(IFLT, end);
    load(index);
    load(array);
    code.visitInsn(ARRAYLENGTH);
    code.visitJumpInsn(IF_ICMPGE, end);
  }

  private void read(Local array, Runnable index) {
    load(array);
    index.run();
    code.visitInsn(IALOAD);
    code.visitMethodInsn(INVOKESTATIC, "Trace", "add", "(I)V", false);
  }
}
