// flags: -Xms320m -Xmx320m
import java.util.concurrent.Callable;

/**
 * Keeps about 100 MB of trees alive and replaces a part of them while making short-lived ones. One call
 * allocates more than the heap holds, so even the best call pays for young collections.
 */
public class LiveTree implements Callable<Long> {
  static final class Node {
    final Node left, right;
    final int value;

    Node(int depth, int value) {
      this.value = value;
      left = depth == 0 ? null : new Node(depth - 1, value * 3 + 1);
      right = depth == 0 ? null : new Node(depth - 1, value * 5 + 2);
    }

    long sum() {
      return left == null ? value : value + left.sum() + right.sum();
    }
  }

  private static final int DEPTH = 9, REPLACED = 512;
  private final Node[] forest = new Node[4096];
  private int next;

  public LiveTree() {
    for (int i = 0; i < forest.length; i++) forest[i] = new Node(DEPTH, i % REPLACED);
  }

  @Override
  public Long call() {
    long sum = 0;
    for (int i = 0; i < REPLACED; i++) {
      int slot = next++ * 1031 & forest.length - 1; // an odd stride visits every slot, scattering the garbage
      sum += forest[slot].sum();
      forest[slot] = new Node(DEPTH, slot % REPLACED);
      for (int n = 0; n < 30; n++) sum += new Node(DEPTH, i + n).sum();
    }
    return sum;
  }
}
