// stress: 29
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.invoke.WrongMethodTypeException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Lambdas, string concatenation, call sites, method handles and variable handles (JVMS 5.4.3.5, 5.4.3.6). */
public final class InvokeDynamic implements Opcodes {
  record Point(int x, double y, String label) {}

  static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  static final List<MutableCallSite> sites = new ArrayList<>();
  static long total;

  private volatile int count;
  private Object item;

  private InvokeDynamic() {}

  public static CallSite bootstrap(MethodHandles.Lookup caller, String name, MethodType type, int value) {
    if (name.equals("broken"))
      throw new IllegalStateException(name);
    sites.add(new MutableCallSite(MethodHandles.constant(int.class, value)));
    return sites.get(sites.size() - 1);
  }

  static Sandbox withTwoSites(String name) {
    Handle bootstrap = new Handle(H_INVOKESTATIC, "InvokeDynamic", "bootstrap",
        "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;I)"
            + "Ljava/lang/invoke/CallSite;",
        false);
    return new Sandbox().add(Assembler.main(V17, code -> {
      code.visitInvokeDynamicInsn(name, "()I", bootstrap, 20);
      code.visitInvokeDynamicInsn(name, "()I", bootstrap, 20);
      code.visitInsn(IADD);
    }));
  }

  static void testEachInstructionIsASiteThatIsLinkedOnce() throws Throwable {
    Sandbox sandbox = withTwoSites("value");
    Check.equal(40, sandbox.run("Main"));
    sites.get(0).setTarget(MethodHandles.constant(int.class, 1));
    Check.equal(21, sandbox.run("Main"));
    Check.equal(2, sites.size());
  }

  static void testAFailedSiteKeepsFailing() {
    Sandbox sandbox = withTwoSites("broken");
    Check.equal("broken", Check.raises(BootstrapMethodError.class, () -> sandbox.run("Main")).getCause().getMessage());
    Check.raises(BootstrapMethodError.class, () -> sandbox.run("Main"));
  }

  static void testLambdasAndMethodReferences() {
    long wide = System.nanoTime();
    double half = Double.parseDouble("0.5");
    LongSupplier capturing = () -> wide + (long) (half * 4);
    Check.equal(wide + 2, capturing.getAsLong());
    Function<String, Integer> unbound = String::length;
    Supplier<String> bound = "abc" ::toUpperCase;
    IntFunction<int[]> constructor = int[] ::new;
    Check.equal(new int[3], constructor.apply(unbound.apply(bound.get())));
  }

  static void testConcatenationAndRecords() {
    Point point = new Point(1, -0d, null);
    Check.equal("Point[x=1, y=-0.0, label=null] \u20ac1true", point + " " + '\u20ac' + point.x() + (point.y() == 0));
    Check.that(point.equals(new Point(1, -0d, null)) && !point.equals(new Point(1, 0d, null)));
  }

  static void testEveryKindOfDirectHandle() throws Throwable {
    InvokeDynamic object = (InvokeDynamic) LOOKUP.findConstructor(InvokeDynamic.class, methodType(void.class)).invoke();
    LOOKUP.findSetter(InvokeDynamic.class, "count", int.class).invokeExact(object, 4);
    Check.equal(4, (int) LOOKUP.findGetter(InvokeDynamic.class, "count", int.class).invokeExact(object));
    LOOKUP.findStaticSetter(InvokeDynamic.class, "total", long.class).invoke(7);
    Check.equal(7L, LOOKUP.findStaticGetter(InvokeDynamic.class, "total", long.class).invoke());
    Check.equal("text", LOOKUP.findVirtual(Object.class, "toString", methodType(String.class)).invoke("text"));
    Check.equal(2, LOOKUP.findVirtual(List.class, "size", methodType(int.class)).invoke(List.of(1, 2)));
    Check.equal(object.hashCode(),
        LOOKUP.findSpecial(Object.class, "hashCode", methodType(int.class), InvokeDynamic.class).invoke(object));
    Check.equal(2.5, LOOKUP.unreflect(Math.class.getMethod("max", double.class, double.class)).invoke(1, 2.5f));
  }

  static void testLookupAndInvocationErrors() throws Exception {
    MethodHandle length = LOOKUP.findVirtual(CharSequence.class, "length", methodType(int.class));
    Check.raises(WrongMethodTypeException.class, () -> length.invokeExact("wrong type"));
    Check.raises(ClassCastException.class, () -> length.invoke(new Object()));
    Check.raises(NullPointerException.class, () -> length.invoke((CharSequence) null));
    Check.raises(NoSuchMethodException.class, () -> LOOKUP.findStatic(Math.class, "absent", methodType(int.class)));
    Check.raises(NoSuchFieldException.class, () -> LOOKUP.findGetter(Point.class, "x", long.class));
    Check.raises(IllegalAccessException.class, () -> LOOKUP.findGetter(String.class, "hash", int.class));
  }

  static void testCombinatorsColdAndHot() throws Throwable {
    MethodHandle divide = LOOKUP.findStatic(Math.class, "floorDiv", methodType(long.class, long.class, long.class));
    MethodHandle fallback = MethodHandles.dropArguments(MethodHandles.constant(long.class, -1L), 0, Exception.class);
    MethodHandle safe = MethodHandles.catchException(
        MethodHandles.insertArguments(divide, 0, 12L), ArithmeticException.class, fallback);
    long sum = 0;
    for (int i = 0; i < 400; i++) sum += (long) safe.invokeExact((long) (i % 4));
    Check.equal(2100L, sum);
    Check.equal(3L, divide.invokeWithArguments(List.of(7, 2)));
  }

  static void testVariableHandles() throws Exception {
    InvokeDynamic object = new InvokeDynamic();
    VarHandle count = LOOKUP.findVarHandle(InvokeDynamic.class, "count", int.class);
    VarHandle item = LOOKUP.findVarHandle(InvokeDynamic.class, "item", Object.class);
    Check.equal(0, (int) count.getAndAdd(object, 5));
    Check.that(count.compareAndSet(object, 5, 6) && !count.compareAndSet(object, 5, 7));
    Check.same(null, item.compareAndExchange(object, null, "a"));
    Check.same("a", item.getAndSet(object, "b"));
    short[] shorts = {1, 2};
    MethodHandles.arrayElementVarHandle(short[].class).getAndBitwiseOr(shorts, 1, (short) 4);
    Check.equal(new short[] {1, 6}, shorts);
    VarHandle view = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    Check.equal(0x02030405, (int) view.get(new byte[] {1, 2, 3, 4, 5}, 1));
  }
}
