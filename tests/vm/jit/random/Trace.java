import java.util.function.IntUnaryOperator;

/** A digest of all that a generated program does, and the state that it shares between calls. */
public final class Trace {
  /** Counts the calls of the program. Branches that depend on it are first taken after compilation. */
  public static int round;
  public static Cell escaped;
  public static long digest;

  private Trace() {}

  public static void reset() {
    escaped = new Cell(0);
    digest = 0;
  }

  public static void add(long value) {
    digest = Long.rotateLeft(digest, 7) * 31 + value;
  }

  public static void add(int value) {
    add((long) value);
  }

  public static void add(float value) {
    add(Float.floatToIntBits(value));
  }

  public static void add(double value) {
    add(Double.doubleToLongBits(value));
  }

  public static void add(Cell cell) {
    if (cell == null) {
      add(-1);
      return;
    }
    add(cell.b + cell.c + cell.s + cell.i + cell.j + cell.shared + (cell.z ? 1 : 0) + (cell.next == cell ? 2 : 0));
    add(cell.d + cell.f);
    add(Thread.holdsLock(cell) ? 1 : 0);
  }

  public static void add(Throwable thrown) {
    add(thrown.getClass().getName().hashCode());
  }

  public static int throughLambda(Cell cell, int operand) {
    IntUnaryOperator captured = value -> value * 3 + cell.i;
    return captured.applyAsInt(operand);
  }

  public static int throughBox(int value) {
    Integer boxed = value;
    return boxed.hashCode() + 1;
  }
}
