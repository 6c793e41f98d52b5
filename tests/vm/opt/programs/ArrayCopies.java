import java.util.Random;
import java.util.function.IntFunction;

/**
 * Copies between arrays whose class the optimizer knows. A check fails once for each call site, so each has its own.
 */
public class ArrayCopies {
  static final byte[] BYTES = new byte[80];
  static {
    new Random(1).nextBytes(BYTES);
  }

  static void testEveryLengthAndOverlap() {
    Random random = new Random(2);
    for (int round = 0; round < 20_000; round++) {
      int count = random.nextInt(70);
      copyWithin(random.nextInt(BYTES.length - count + 1), random.nextInt(BYTES.length - count + 1), count);
    }
  }

  static void copyWithin(int from, int to, int count) {
    byte[] bytes = BYTES.clone();
    char[] chars = new char[bytes.length];
    int[] ints = new int[bytes.length];
    long[] longs = new long[bytes.length];
    for (int i = 0; i < bytes.length; i++) longs[i] = ints[i] = chars[i] = (char) bytes[i];
    System.arraycopy(bytes, from, bytes, to, count);
    System.arraycopy(chars, from, chars, to, count);
    System.arraycopy(ints, from, ints, to, count);
    System.arraycopy(longs, from, longs, to, count);
    for (int i = 0; i < bytes.length; i++) {
      char expected = (char) BYTES[i >= to && i < to + count ? i - to + from : i];
      Check.equal(
          true, (char) bytes[i] == expected && chars[i] == expected && ints[i] == expected && longs[i] == expected);
    }
  }

  static void testALoadSeesWhatWasCopied() {
    Hot.agrees(8, from -> {
      byte[] target = new byte[4];
      target[1] = 1;
      System.arraycopy(BYTES, from, target, 0, 4);
      return target[1];
    });
  }

  static void refuses(int usual, int wrong, IntFunction<Object> copy) {
    Check.equal(ArrayIndexOutOfBoundsException.class, Hot.surprised(usual, wrong, copy));
  }

  static Object done(Runnable copy) {
    copy.run();
    return true;
  }

  static void testEachArgumentIsChecked() {
    byte[] small = new byte[10];
    refuses(0, -1, from -> done(() -> System.arraycopy(BYTES, from, new byte[10], 0, 5)));
    refuses(75, 76, from -> done(() -> System.arraycopy(BYTES, from, new byte[10], 0, 5)));
    refuses(0, -1, to -> done(() -> System.arraycopy(BYTES, 0, small, to, 5)));
    refuses(5, 6, to -> done(() -> System.arraycopy(BYTES, 0, small, to, 5)));
    refuses(10, 11, to -> done(() -> System.arraycopy(BYTES, 0, small, to, 0)));
    refuses(0, -1, count -> done(() -> System.arraycopy(BYTES, 0, small, 0, count)));
    refuses(1, Integer.MAX_VALUE, count -> done(() -> System.arraycopy(BYTES, 1, small, 1, count)));
    byte[][] sources = {BYTES, null};
    Check.equal(NullPointerException.class,
        Hot.surprised(0, 1, which -> done(() -> System.arraycopy(sources[which], 0, small, 0, 0))));
  }
}
