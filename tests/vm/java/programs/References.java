import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Soft, weak and phantom references, and finalization (java.lang.ref, JLS 12.6). */
final class References {
  static final AtomicInteger finalized = new AtomicInteger();
  static volatile Object held;

  static final class Phoenix {
    final int[] feathers = {1, 2, 3};

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
      held = this;
    }
  }

  static class Counted implements Cloneable {
    Object copy() throws CloneNotSupportedException {
      return clone();
    }

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
      finalized.incrementAndGet();
      throw new IllegalStateException("ignored");
    }
  }

  static final class Heir extends Counted {}

  static void testAReferenceIsQueuedOnlyOnceItsReferentIsGone() throws Exception {
    ReferenceQueue<Object> queue = new ReferenceQueue<>();
    held = new Object();
    Reference<Object> weak = new WeakReference<>(held, queue);
    Reference<Object> phantom = new PhantomReference<>(held, queue);
    System.gc();
    Check.that(weak.get() == held && phantom.refersTo(held) && phantom.get() == null && queue.poll() == null);
    held = null;
    Check.afterCollections(() -> weak.refersTo(null) && phantom.refersTo(null));
    Check.equal(Set.of(weak, phantom), Set.of(queue.remove(), queue.remove()));
  }

  static void testAFreshSoftReferenceOutlastsACollection() {
    Reference<int[]> soft = new SoftReference<>(new int[] {7});
    Reference<int[]> weak = new WeakReference<>(soft.get());
    System.gc();
    Check.equal(new int[] {7}, weak.get());
    Check.same(soft.get(), weak.get());
  }

  static void testAResurrectedObjectIsWholeAndIsFinalizedOnce() throws Exception {
    held = new Phoenix();
    Reference<Object> weak = new WeakReference<>(held);
    Reference<Object> phantom = new PhantomReference<>(held, null);
    held = null;
    Check.afterCollections(() -> held != null);
    Check.that(weak.refersTo(null) && phantom.refersTo(held));
    Check.equal(new int[] {1, 2, 3}, ((Phoenix) held).feathers);
    held = null;
    Check.afterCollections(() -> phantom.refersTo(null));
    Check.same(null, held);
  }

  static void testEveryInstanceAndCloneIsFinalized() throws Exception {
    for (int i = 0; i < 100; i++) new Heir().copy();
    Check.afterCollections(() -> finalized.get() == 200);
  }

  static void testWeakMapsAndCleaners() throws Exception {
    Map<Object, String> map = new WeakHashMap<>();
    map.put(References.class, "kept");
    for (int i = 0; i < 100; i++) map.put(new Object(), "dropped");
    AtomicInteger cleaned = new AtomicInteger();
    Cleaner.create().register(new Object(), cleaned::incrementAndGet);
    Check.afterCollections(() -> map.size() == 1 && cleaned.get() == 1);
  }

  static void testAnUnusedInternedStringIsCollected() throws Exception {
    Reference<String> interned = new WeakReference<>(Long.toHexString(System.nanoTime()).intern());
    Check.afterCollections(() -> interned.refersTo(null));
  }
}
