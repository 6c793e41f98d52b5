import java.lang.ref.Reference;

/** {@code Churn workload liveMiB warmUpSeconds measureSeconds}: one thread serves requests as fast as it can. */
public final class Churn {
  interface Workload {
    long serve();
  }

  private static final int REQUESTS_PER_BATCH = 1000;
  private static long checksum;

  /** Requests a second. */
  private static double serveFor(Workload workload, double seconds) {
    long start = System.nanoTime();
    long requests = 0;
    for (; System.nanoTime() - start < seconds * 1e9; requests += REQUESTS_PER_BATCH) {
      for (int i = 0; i < REQUESTS_PER_BATCH; i++) checksum += workload.serve();
    }
    return requests * 1e9 / (System.nanoTime() - start);
  }

  public static void main(String[] args) {
    int liveMiB = Integer.parseInt(args[1]);
    Workload workload = args[0].equals("trees") ? new Trees(liveMiB) : new Sessions(liveMiB);
    serveFor(workload, Double.parseDouble(args[2]));
    System.out.println("measuring");
    double rate = serveFor(workload, Double.parseDouble(args[3]));
    System.out.println("requests_per_second " + (long) rate);
    System.gc();
    Reference.reachabilityFence(workload);
  }
}
