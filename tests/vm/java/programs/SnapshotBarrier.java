// stress: 50021
// flags: -Xmx64m -Xbatch -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.Arrays;

/** A concurrent marking keeps an object that is moved to where it does not look, however that is done. */
final class SnapshotBarrier {
  static final class Holder {
    Object field;
    final Object[] array = new Object[2];
    WeakReference<Object> weak;

    Holder(Object item) {
      field = item;
    }
  }

  /** Returns the holder's item, to which the holder then has no strong reference. */
  interface Take {
    Object from(Holder holder) throws Exception;
  }

  interface Put {
    void into(Holder holder, Object item);
  }

  static final int CALLS_TO_COMPILE = 12_000;
  static final Object[] NULLS = new Object[2];
  static final Put IN_FIELD = (holder, item) -> holder.field = item;
  static final Put IN_ARRAY = (holder, item) -> holder.array[1] = item;

  /** The marker has to get through all of it to reach the holder, while the program takes a short cut. */
  static final Object[] MAZE = new Object[1000];

  static {
    Object[] level = MAZE;
    for (int depth = 0; depth < 100; depth++) {
      Arrays.setAll(level, i -> new Object());
      level = (Object[]) (level[level.length - 1] = new Object[level.length]);
    }
  }

  static Object[] endOfMaze() {
    Object[] level = MAZE;
    while (level[level.length - 1] instanceof Object[] next) level = next;
    return level;
  }

  /** In a frame of its own, so that no root is left pointing at the item. */
  static WeakReference<Object> hide(Put put) {
    Object item = new int[] {42};
    Holder holder = new Holder(null);
    put.into(holder, item);
    endOfMaze()[0] = holder;
    WeakReference<Object> watch = new WeakReference<>(item);
    System.gc();
    Check.same(item, watch.get());
    return watch;
  }

  /** Likewise, so that the item is in no root when the marking ends. */
  static Holder moveToNewHolder(Take take) throws Exception {
    return new Holder(take.from((Holder) endOfMaze()[0]));
  }

  static void survives(Put put, Take take) throws Exception {
    for (int i = 0; i < CALLS_TO_COMPILE; i++) {
      Holder holder = new Holder(null);
      put.into(holder, holder);
      take.from(holder);
    }
    for (int round = 0; round < 2; round++) {
      WeakReference<Object> watch = hide(put);
      WeakReference<Object> untilFirstPause = new WeakReference<>(new Object());
      Worker marking = Worker.start(System::gc);
      while (!untilFirstPause.refersTo(null)) Thread.onSpinWait();
      Holder moved = moveToNewHolder(take);
      marking.finish();
      Check.that(watch.refersTo(moved.field));
    }
  }

  static void testField() throws Exception {
    survives(IN_FIELD, holder -> {
      Object item = holder.field;
      holder.field = null;
      return item;
    });
  }

  static void testElement() throws Exception {
    survives(IN_ARRAY, holder -> {
      Object item = holder.array[1];
      holder.array[1] = holder;
      return item;
    });
  }

  static void testArrayCopy() throws Exception {
    survives(IN_ARRAY, holder -> {
      Object item = holder.array[1];
      System.arraycopy(NULLS, 0, holder.array, 0, 2);
      return item;
    });
  }

  static void testFill() throws Exception {
    survives(IN_ARRAY, holder -> {
      Object item = holder.array[1];
      Arrays.fill(holder.array, null);
      return item;
    });
  }

  static final VarHandle ELEMENTS = MethodHandles.arrayElementVarHandle(Object[].class);

  static void testAtomics() throws Exception {
    survives(IN_ARRAY, holder -> ELEMENTS.getAndSet(holder.array, 1, (Object) null));
    survives(IN_ARRAY, holder -> ELEMENTS.compareAndExchange(holder.array, 1, holder.array[1], (Object) null));
  }

  static void testReflection() throws Exception {
    Field field = Holder.class.getDeclaredField("field");
    survives(IN_FIELD, holder -> {
      Object item = field.get(holder);
      field.set(holder, null);
      return item;
    });
  }

  /** If the marking wins the race, the item is gone for both references alike. */
  static void testWeakReference() throws Exception {
    survives((holder, item) -> holder.weak = new WeakReference<>(item), holder -> holder.weak.get());
  }
}
