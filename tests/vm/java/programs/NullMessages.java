import java.util.function.ToIntFunction;
import jdk.internal.org.objectweb.asm.Opcodes;

/** The messages of NullPointerException (JEP 358), word for word as programs know them. */
final class NullMessages {
  static final class Node {
    static Node shared;
    Node next;
    long weight;
    int[][] grid = new int[2][];

    Node find(String name, int[] path, Object other) {
      return null;
    }
  }

  static void says(String expected, Check.Action action) {
    Check.equal(expected, Check.raises(NullPointerException.class, action).getMessage());
  }

  static void testFields() {
    Node node = new Node();
    says("Cannot read field \"next\" because \"node.next\" is null", () -> node.next = node.next.next);
    says("Cannot assign field \"weight\" because \"NullMessages$Node.shared\" is null", () -> Node.shared.weight = 1);
  }

  static void testArrays() {
    Node node = new Node();
    int row = node.grid.length - 1;
    boolean[] flags = null;
    says("Cannot store to int array because \"node.grid[row]\" is null", () -> node.grid[row][0] = 1);
    says("Cannot read the array length because \"node.grid[0]\" is null", () -> node.weight = node.grid[0].length);
    says("Cannot load from int array because \"node.grid[...]\" is null", () -> node.grid[row - 1][0]++);
    says("Cannot load from byte/boolean array because \"flags\" is null", () -> Check.that(flags[0]));
  }

  static void testCalls() {
    Object text = null;
    says("Cannot invoke \"java.lang.StringBuilder.compareTo(StringBuilder)\" because \"text\" is null",
        () -> ((StringBuilder) text).compareTo(null));
    says("Cannot invoke \"String.length()\" because \"text\" is null", () -> ((String) text).length());
    says("Cannot invoke \"Object.hashCode()\" because the return value of "
            + "\"NullMessages$Node.find(String, int[], Object)\" is null",
        () -> new Node().find("", null, null).hashCode());
  }

  static void testThrowingAndLocking() {
    Error error = null;
    says("Cannot throw exception because \"error\" is null", () -> { throw error; });
    says("Cannot enter synchronized block because \"error\" is null", () -> { synchronized (error) { Check.that(false);
  }
});
}

static void testLongChainsAreCutAndMergesHaveNoName() {
  Node a = new Node();
  a.next = a;
  says("Cannot load from int array because \"next.next.next.grid[1]\" is null",
      () -> a.weight = a.next.next.next.next.next.grid[1][0]);
  says("Cannot read field \"weight\"", () -> a.weight = (a.weight == 0 ? null : a).weight);
}

static void testLocalsWithoutNames() {
  Assembler main = Assembler.main(Opcodes.V17, code -> {
    Assembler.emit(code, Opcodes.ACONST_NULL);
    code.visitVarInsn(Opcodes.ASTORE, 2);
    code.visitVarInsn(Opcodes.ALOAD, 2);
    Assembler.emit(code, Opcodes.ARRAYLENGTH);
  });
  says("Cannot read the array length because \"<local2>\" is null", () -> new Sandbox().add(main).run("Main"));
}

static int apply(ToIntFunction<String> function) {
  return function.applyAsInt(null);
}

static void testOnlyTheVmsOwnHaveOne() {
  says(null, () -> { throw new NullPointerException(); });
  says(null, () -> System.arraycopy(null, 0, null, 0, 0));
  says(null, () -> apply(String::length)); // thrown in a hidden frame
}
}
