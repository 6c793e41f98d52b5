import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.List;
import java.util.Map;
import sun.misc.Unsafe;

/** Core reflection, annotations, proxies and Unsafe. */
final class Reflection {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Tag {
    String value();
    long[] weights() default {1, 2};
    double ratio() default 0.5;
  }

  sealed interface Priced permits Item {
    int price();
    default int twice() {
      return 2 * price();
    }
  }

  @Tag(value = "item", weights = 3)
  record Item(@Tag("component") int price, List<String> notes) implements Priced {}

  static class Account<T extends Number> {
    static String bank = "none";
    private final long id;
    protected transient Map<String, T[]> history;

    Account(long id) {
      this.id = id;
    }

    double interest(@Tag("rate") double rate, byte years) throws IOException {
      if (years < 0)
        throw new IOException("negative");
      return id * rate * years;
    }
  }

  public interface Counter {
    long add(int a, long b);
    default long one() {
      return add(0, 1);
    }
  }

  static Method interest() throws NoSuchMethodException {
    return Account.class.getDeclaredMethod("interest", double.class, byte.class);
  }

  static void testClasses() throws Exception {
    class Local {}
    Check.equal("testClasses", Local.class.getEnclosingMethod().getName());
    Check.that(new Object() {}.getClass().isAnonymousClass());
    Check.same(Reflection.class, Account.class.getDeclaringClass());
    Check.equal("static final", Modifier.toString(Item.class.getModifiers()));
    Check.equal("public abstract final", Modifier.toString(int[].class.getModifiers()));
    Check.same(Item[][].class, Class.forName("[[LReflection$Item;"));
    Check.that(Runnable.class.getSuperclass() == null && int.class.getSuperclass() == null);
    Check.that(Object[].class.isAssignableFrom(Item[].class) && !long.class.isAssignableFrom(int.class));
    Check.raises(ClassNotFoundException.class, () -> Class.forName("java/lang/String"));
  }

  static void testSignaturesAndParameters() throws Exception {
    Check.equal("protected transient java.util.Map<java.lang.String, T[]> Reflection$Account.history",
        Account.class.getDeclaredField("history").toGenericString());
    Check.equal("double Reflection$Account.interest(double,byte) throws java.io.IOException", interest().toString());
    Check.equal("years", interest().getParameters()[1].getName());
  }

  static void testAnnotationsRecordsAndSealing() throws Exception {
    Tag tag = Item.class.getAnnotation(Tag.class);
    Check.equal(new Object[] {"item", new long[] {3}, 0.5}, new Object[] {tag.value(), tag.weights(), tag.ratio()});
    Check.equal("rate", ((Tag) interest().getParameterAnnotations()[0][0]).value());
    Check.equal("component", Item.class.getRecordComponents()[0].getAnnotation(Tag.class).value());
    Check.equal(List.of("n"), Item.class.getRecordComponents()[1].getAccessor().invoke(new Item(1, List.of("n"))));
    Check.equal(new Class<?>[] {Item.class}, Priced.class.getPermittedSubclasses());
  }

  /** After 15 calls the JDK switches to a generated accessor. */
  static void testCallsBeforeAndAfterInflation() throws Exception {
    Method interest = interest();
    for (int i = 0; i < 20; i++) {
      Object account = Account.class.getDeclaredConstructor(long.class).newInstance(i);
      Check.equal(i * 6d, interest.invoke(account, 2, (byte) 3));
      Check.equal("negative",
          Check.raises(InvocationTargetException.class, () -> interest.invoke(account, 1, (byte) -1))
              .getCause()
              .getMessage());
      Check.raises(IllegalArgumentException.class, () -> interest.invoke(account, 1, 1));
      Check.raises(IllegalArgumentException.class, () -> interest.invoke(account));
      Check.raises(IllegalArgumentException.class, () -> interest.invoke("no account", 1, (byte) 1));
      Check.raises(NullPointerException.class, () -> interest.invoke(null, 1, (byte) 1));
    }
    Check.equal(8, Priced.class.getMethod("twice").invoke(new Item(4, null)));
  }

  static void testFieldsAndArrays() throws Exception {
    Account<Long> account = new Account<>(1);
    Field id = Account.class.getDeclaredField("id");
    Check.raises(IllegalAccessException.class, () -> id.setLong(account, 2));
    id.setAccessible(true);
    id.setInt(account, 2);
    Check.equal(2L, id.get(account));
    Account.class.getDeclaredField("bank").set(null, "first");
    Check.equal("first", Account.bank);

    Object floats = Array.newInstance(float.class, 2);
    Array.set(floats, 1, 'a');
    Check.equal(97d, Array.getDouble(floats, 1));
    Check.raises(IllegalArgumentException.class, () -> Array.getInt(floats, 0));
    Check.raises(ArrayIndexOutOfBoundsException.class, () -> Array.get(floats, 2));
    Check.equal(new String[2][1], Array.newInstance(String.class, 2, 1));
  }

  static void testProxies() {
    InvocationHandler handler = (proxy, method, arguments) -> switch (method.getName()) {
      case "add" -> (int) arguments[0] + (long) arguments[1];
      case "one" -> InvocationHandler.invokeDefault(proxy, method);
      default -> throw new IOException();
    };
    Counter counter =
        (Counter) Proxy.newProxyInstance(new Sandbox(), new Class<?>[] {Counter.class, Runnable.class}, handler);
    Check.equal(new long[] {(1L << 40) + 1, 1}, new long[] {counter.add(1, 1L << 40), counter.one()});
    Check.raises(UndeclaredThrowableException.class, ((Runnable) counter)::run);
    Check.same(handler, Proxy.getInvocationHandler(counter));
  }

  static void testUnsafe() throws Exception {
    Field instance = Unsafe.class.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    Unsafe unsafe = (Unsafe) instance.get(null);
    Account<?> blank = (Account<?>) unsafe.allocateInstance(Account.class);
    Check.that(unsafe.compareAndSwapLong(blank, unsafe.objectFieldOffset(Account.class.getDeclaredField("id")), 0, 9));
    Check.equal(9L, blank.id);
    Field bank = Account.class.getDeclaredField("bank");
    Check.same(Account.bank, unsafe.getObject(unsafe.staticFieldBase(bank), unsafe.staticFieldOffset(bank)));
    long memory = unsafe.allocateMemory(8);
    unsafe.copyMemory(new byte[] {1, 2}, Unsafe.ARRAY_BYTE_BASE_OFFSET, null, memory, 2);
    Check.equal((short) 0x0201, unsafe.getShort(memory));
    unsafe.freeMemory(memory);
  }
}
