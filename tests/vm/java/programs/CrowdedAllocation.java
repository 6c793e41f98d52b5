// stress: 50021
// flags: -Xmx10m -Xmn1m -XX:InitiatingHeapOccupancyPercent=0
import java.util.Arrays;

/** Far more threads than cores allocate while pauses unload classes, and each keeps what it has made to itself. */
public final class CrowdedAllocation {
  public static final class Blank {}

  static final int THREADS = 32;
  static final int ROUNDS = 2500;

  private CrowdedAllocation() {}

  static void testNoMemoryIsGivenOutTwice() throws Exception {
    Worker.inParallel(THREADS, thread -> () -> {
      int[][] recent = new int[40][];
      int[] expected = new int[1000];
      Arrays.fill(expected, thread);
      for (int round = 0; round < ROUNDS; round++) {
        if (round % 250 == 0)
          Sandbox.copyOf(Blank.class);
        int[] oldest = recent[round % recent.length];
        Check.that(oldest == null || oldest[0] == thread && oldest[oldest.length - 1] == thread);
        recent[round % recent.length] = Arrays.copyOf(expected, expected.length - round % 500);
      }
    });
  }
}
