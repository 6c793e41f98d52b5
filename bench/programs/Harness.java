import java.util.concurrent.Callable;

/**
 * {@code Harness Benchmark warmUpSeconds measureSeconds}. A benchmark sets itself up in its constructor; every
 * call then does the same work and returns the same checksum. Each phase makes at least one call, however slow.
 */
public class Harness {
  public static void main(String[] args) throws Exception {
    Callable<?> benchmark = (Callable<?>) Class.forName(args[0]).getConstructor().newInstance();
    Object checksum = null;
    long best = 0;
    for (String seconds : new String[] {args[1], args[2]}) {
      long deadline = System.nanoTime() + (long) (Double.parseDouble(seconds) * 1e9);
      best = Long.MAX_VALUE;
      do {
        long start = System.nanoTime();
        Object result = benchmark.call();
        best = Math.min(best, System.nanoTime() - start);
        if (checksum == null)
          checksum = result;
        if (!checksum.equals(result))
          throw new AssertionError("checksum went from " + checksum + " to " + result);
      } while (System.nanoTime() - deadline < 0);
    }
    System.out.println("checksum " + checksum + " best_ns " + best);
    System.exit(0);
  }
}
