import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/** A digest of all that a generated program does, and the state that it shares between calls. */
public final class Trace {
  /** Counts the calls of the program. Branches that depend on it are first taken after compilation. */
  public static int round;
  public static Cell escaped;
  public static long digest;

  static final int ARRAY_LENGTH = 75;
  private static final String ELEMENT_LETTERS = "ZBCSIJFD";
  private static final Class<?>[] ELEMENTS = {
      boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class};
  private static Object[] arrays;

  private Trace() {}

  public static void reset() {
    escaped = new Cell(0);
    digest = 0;
    arrays = new Object[2 * ELEMENTS.length];
  }

  /** One of two arrays of the type with that descriptor. They differ in length. */
  public static Object array(char letter, int which) {
    int index = 2 * ELEMENT_LETTERS.indexOf(letter) + (which & 1);
    if (arrays[index] == null)
      arrays[index] = randomArray(ELEMENTS[index / 2], ARRAY_LENGTH - (which & 1), new Random(index));
    return arrays[index];
  }

  private static Object randomArray(Class<?> element, int length, Random random) {
    Object array = Array.newInstance(element, length);
    for (int i = 0; i < length && element != boolean.class; i++) {
      long bits = random.nextLong();
      switch (element.getName()) {
        case "byte" -> Array.setByte(array, i, (byte) bits);
        case "char" -> Array.setChar(array, i, (char) bits);
        case "short" -> Array.setShort(array, i, (short) bits);
        case "long" -> Array.setLong(array, i, bits);
        default -> Array.setInt(array, i, (int) bits);
      }
    }
    return array;
  }

  /** Takes in the arrays, and has them made anew before their values wear down to zeros and NaNs. */
  static void addArrays() {
    add(Arrays.deepHashCode(arrays));
    Arrays.fill(arrays, null);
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
