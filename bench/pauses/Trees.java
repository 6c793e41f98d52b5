import java.util.SplittableRandom;

/**
 * A forest of binary trees. Every request builds a short-lived tree, and one in 80 replaces a random tree of the
 * forest. About a fortieth of what is allocated gets old, and few old objects point at young ones.
 */
final class Trees implements Churn.Workload {
  record Node(Node left, Node right, int value) {}

  private static final int NODE_BYTES = 24;
  private static final int KEPT_DEPTH = 9;
  private static final int PASSING_DEPTH = 8;
  private static final int REQUESTS_PER_REPLACEMENT = 80;

  private final SplittableRandom random = new SplittableRandom(1);
  private final Node[] forest;

  Trees(int liveMiB) {
    forest = new Node[liveMiB * (1024 * 1024 / NODE_BYTES >> KEPT_DEPTH)];
    for (int i = 0; i < forest.length; i++) forest[i] = grow(KEPT_DEPTH);
  }

  private static Node grow(int depth) {
    return depth == 0 ? null : new Node(grow(depth - 1), grow(depth - 1), depth);
  }

  private static long sum(Node node) {
    return node == null ? 0 : node.value + sum(node.left) + sum(node.right);
  }

  @Override
  public long serve() {
    if (random.nextInt(REQUESTS_PER_REPLACEMENT) == 0)
      forest[random.nextInt(forest.length)] = grow(KEPT_DEPTH);
    return sum(grow(PASSING_DEPTH));
  }
}
