// flags: -Xbatch -XX:BaselineThreshold=2 -XX:CompileThreshold=200 -XX:ReservedCodeCacheSize=4m -XX:CompileOnly=Work
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** The cache is bounded, shares baseline code, and takes back what is dead or cold. */
final class CodeCache {
  private static final MemoryPoolMXBean POOL = ManagementFactory.getMemoryPoolMXBeans()
                                                   .stream()
                                                   .filter(pool -> pool.getName().equals("CodeCache"))
                                                   .findAny()
                                                   .orElseThrow();
  private static final byte[] WORK = Sandbox.bytesOf(Work.class);
  private static final int MARK = new String(WORK, StandardCharsets.ISO_8859_1).indexOf("variant0000");

  public static final class Work implements IntUnaryOperator {
    public static final String VARIANT = "variant0000";

    @Override
    public int applyAsInt(int value) {
      int[] parts = {value, value + 1, value + 2, value + 3, value + 4, value + 5, value + 6, value + 7};
      int[][] rows = {parts, parts.clone(), parts.clone(), parts.clone(), parts.clone(), parts.clone()};
      return rows[0][0] + rows[1][1] + rows[2][2] + rows[3][3] + rows[4][4] + rows[5][5] - parts[6] - parts[7];
    }
  }

  /** Equal variants have equal bytes. */
  static IntUnaryOperator load(int variant) throws ReflectiveOperationException {
    byte[] file = WORK.clone();
    System.arraycopy(Integer.toString(10_000 + variant).getBytes(StandardCharsets.ISO_8859_1), 0, file, MARK, 5);
    return (IntUnaryOperator) new Sandbox().define(null, file).getConstructor().newInstance();
  }

  static IntUnaryOperator run(IntUnaryOperator work, int calls) {
    for (int i = 0; i < calls; i++) Check.that(work.applyAsInt(i) == 4 * i + 2);
    return work;
  }

  static long used() {
    return POOL.getUsage().getUsed();
  }

  static long growthOver(int copies, IntUnaryOperator variants, int calls, List<IntUnaryOperator> kept)
      throws ReflectiveOperationException {
    long before = used();
    for (int i = 0; i < copies; i++) kept.add(run(load(variants.applyAsInt(i)), calls));
    return used() - before;
  }

  static void testA_EqualClassesShareBaselineCode() throws ReflectiveOperationException {
    List<IntUnaryOperator> kept = new ArrayList<>();
    growthOver(100, i -> 0, 5, kept);
    long shared = growthOver(100, i -> 0, 5, kept);
    long apart = growthOver(100, i -> 1 + i, 5, kept);
    Check.that(shared < apart / 4);
  }

  static void testB_CodeDiesWithItsClass() throws Exception {
    System.gc();
    List<IntUnaryOperator> kept = new ArrayList<>();
    long growth = growthOver(50, i -> i, 500, kept);
    long full = used();
    kept.clear();
    Check.afterCollections(() -> used() < full - growth / 2);
  }

  static void testC_AFullCacheEvictsColdCode() throws Exception {
    List<IntUnaryOperator> kept = new ArrayList<>();
    long[] peak = {0};
    for (int i = 0; i < 1500; i++) {
      kept.add(run(load(i), 5));
      peak[0] = Math.max(peak[0], used());
    }
    Check.that(peak[0] <= POOL.getUsage().getMax());
    int[] variant = {1500};
    Check.eventually(() -> {
      try {
        kept.add(run(load(variant[0]++), 5));
      } catch (ReflectiveOperationException e) {
        throw new AssertionError(e);
      }
      return used() < peak[0] * 2 / 3;
    });
    for (IntUnaryOperator work : kept) run(work, 5);
  }
}
