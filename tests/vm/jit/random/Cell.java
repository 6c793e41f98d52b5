import java.util.function.IntUnaryOperator;

/** The objects that generated programs work on: a field of each type, and calls with one to four receivers. */
public class Cell implements IntUnaryOperator {
  public boolean z;
  public byte b;
  public char c;
  public short s;
  public int i;
  public long j;
  public float f;
  public double d;
  public volatile int shared;
  public Cell next;

  public Cell(int seed) {
    i = seed;
  }

  public int value() {
    return i + b;
  }

  public final synchronized int add(int amount) {
    return i += amount;
  }

  @Override
  public int applyAsInt(int operand) {
    return operand ^ i;
  }

  /** Of a class that depends on the argument. */
  public static Cell any(int seed) {
    return switch (seed & 3) {
      case 0 -> new Cell(seed);
      case 1 -> new Doubled(seed);
      case 2 -> new Linked(seed);
      default -> new Fragile(seed);
    };
  }

  public static class Doubled extends Cell implements Cloneable {
    public Doubled(int seed) {
      super(2 * seed);
    }

    @Override
    public int value() {
      return 2 * super.value();
    }
  }

  public static final class Linked extends Doubled {
    public Linked(int seed) {
      super(seed);
      next = new Cell(seed + 1);
    }

    @Override
    public int applyAsInt(int operand) {
      return next == null ? operand : next.i - operand;
    }
  }

  public static final class Fragile extends Cell {
    public Fragile(int seed) {
      super(seed);
    }

    @Override
    public int value() {
      return 1000 / (i & 31);
    }
  }
}
