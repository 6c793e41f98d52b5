import java.util.SplittableRandom;

/**
 * A store of sessions. Every request makes short-lived objects, reads one random session and gives it a new cart;
 * one in two also replaces a random session. About a tenth of what is allocated gets old, and dies scattered all over
 * the heap. Many old objects point at young ones.
 */
final class Sessions implements Churn.Workload {
  record Product(int price) {}

  record Item(Product product, int count, Item next) {}

  static final class Session {
    final byte[] token;
    final Item history;
    Item cart;

    Session(byte[] token, Item history) {
      this.token = token;
      this.history = history;
    }
  }

  // On both VMs, within a few percent: 32 items of 24 bytes, a token, the session and its slot.
  private static final int SESSION_BYTES = 1024;
  private static final int HISTORY = 31;
  private static final int TOKEN_BYTES = 208;
  private static final int ITEMS_PER_REQUEST = 200;

  private final SplittableRandom random = new SplittableRandom(1);
  private final Product[] catalog = new Product[4096];
  private final Session[] sessions;
  private Item response;

  Sessions(int liveMiB) {
    for (int i = 0; i < catalog.length; i++) catalog[i] = new Product(i);
    sessions = new Session[liveMiB * (1024 * 1024 / SESSION_BYTES)];
    for (int i = 0; i < sessions.length; i++) sessions[i] = newSession();
  }

  private Item items(int count) {
    Item list = null;
    int first = random.nextInt(catalog.length);
    for (int i = 0; i < count; i++) list = new Item(catalog[(first + i) % catalog.length], i, list);
    return list;
  }

  private Session newSession() {
    Session session = new Session(new byte[TOKEN_BYTES], items(HISTORY));
    session.cart = items(1);
    return session;
  }

  private static long total(Item list) {
    long sum = 0;
    for (Item item = list; item != null; item = item.next) sum += (long) item.count * item.product.price;
    return sum;
  }

  @Override
  public long serve() {
    Session session = sessions[random.nextInt(sessions.length)];
    session.cart = items(1);
    if (random.nextBoolean())
      sessions[random.nextInt(sessions.length)] = newSession();
    response = items(ITEMS_PER_REQUEST);
    return total(response) + total(session.history) + session.token.length;
  }
}
