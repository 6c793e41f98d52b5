import java.util.Arrays;
import java.util.Base64;
import java.util.Random;

/** Work that optimized code does many elements at a time, against what the lower tiers make of it. */
final class Vectors {
  private static final byte[] BYTES = new byte[200];
  static {
    new Random(1).nextBytes(BYTES);
  }

  static int[] ints(int length) {
    return new Random(length).ints(length).toArray();
  }

  static void scale(int[] from, int[] to, int shift, int count) {
    for (int i = 0; i < count; i++) to[i + shift] = from[i] * 3 + 1;
  }

  static void testALoopThatRunsOffItsArrayHasDoneEveryRoundBeforeThat() {
    Hot.agrees(1, unused -> {
      scale(ints(64), new int[64], 0, 64);
      return 0;
    });
    int[] from = ints(100);
    int[] to = new int[43];
    Check.raises(ArrayIndexOutOfBoundsException.class, () -> scale(from, to, 2, 100));
    for (int i = 0; i < to.length; i++) Check.equal(i < 2 ? 0 : from[i - 2] * 3 + 1, to[i]);
  }

  static void testARoundSeesWhatTheOneBeforeHasStored() {
    Hot.agrees(3, shift -> {
      int[] both = ints(50);
      scale(both, both, shift, 48);
      return Arrays.hashCode(both);
    });
  }

  static long sum(int[] values) {
    long sum = 0;
    for (int value : values) sum += value;
    return sum;
  }

  // Longer than a strip, so that collections move the array between two of them.
  static void testALongLoopPolls() throws InterruptedException {
    Hot.agrees(1, unused -> sum(new int[64]));
    int[] values = new int[100_003];
    Arrays.setAll(values, i -> Integer.MAX_VALUE - i);
    Thread collector = new Thread(() -> {
      for (int i = 0; i < 5; i++) System.gc();
    });
    collector.start();
    while (collector.isAlive()) Check.equal(100_003L * (Integer.MAX_VALUE - 50_001), sum(values.clone()));
  }

  static void testTables() {
    Hot.agrees(4, columns -> {
      int[][] table = new int[3][columns - 1];
      if (columns > 1)
        table[1][0] = 7;
      return Arrays.deepToString(table);
    });
  }

  static String reference(byte[] bytes, String lastTwo) {
    String alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789" + lastTwo;
    var text = new StringBuilder();
    for (int bit = 0; bit < 8 * bytes.length; bit += 6) {
      int pair = (bytes[bit / 8] & 0xff) << 8 | (bit / 8 + 1 < bytes.length ? bytes[bit / 8 + 1] & 0xff : 0);
      text.append(alphabet.charAt(pair >> 10 - bit % 8 & 63));
    }
    return text + "=".repeat(-text.length() & 3);
  }

  static void testBase64() {
    for (int round = 0; round < 2000; round++) {
      byte[] bytes = Arrays.copyOfRange(BYTES, round % 7, round % 7 + round % 190);
      String text = reference(bytes, "+/");
      String forUrls = reference(bytes, "-_");
      Check.equal(text, Base64.getEncoder().encodeToString(bytes));
      Check.equal(forUrls, Base64.getUrlEncoder().encodeToString(bytes));
      Check.equal(bytes, Base64.getDecoder().decode(text));
      Check.equal(bytes, Base64.getUrlDecoder().decode(forUrls));
      Check.equal(bytes, Base64.getMimeDecoder().decode(Base64.getMimeEncoder().encode(bytes)));
    }
    for (int character = 0; character < 256; character++) {
      byte[] text = "QUJD".repeat(20).getBytes();
      text[character % 70] = (byte) character;
      if (character > 127 || !(Character.isLetterOrDigit(character) || character == '+' || character == '/'))
        Check.raises(IllegalArgumentException.class, () -> Base64.getDecoder().decode(text));
    }
  }
}
