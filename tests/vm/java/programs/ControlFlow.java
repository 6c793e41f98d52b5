// stress: 29
import java.util.concurrent.TimeUnit;

/** Branches, switches, loops and calls. */
final class ControlFlow {
  interface Named {
    default String name() {
      return prefix() + "default";
    }
    private String prefix() {
      return "a ";
    }
    static String constant() {
      return "static";
    }
  }

  static class Base implements Named {
    String who() {
      return "base";
    }
  }

  static class Derived extends Base {
    @Override
    String who() {
      return "derived of " + super.who();
    }
    @Override
    public String name() {
      return super.name() + " too";
    }
  }

  static String compare(int a, int b) {
    return (a == b ? "=" : "") + (a != b ? "!" : "") + (a < b ? "<" : "") + (a <= b ? "[" : "") + (a > b ? ">" : "")
        + (a >= b ? "]" : "");
  }

  static String sign(int a) {
    return (a == 0 ? "=" : "") + (a != 0 ? "!" : "") + (a < 0 ? "<" : "") + (a <= 0 ? "[" : "") + (a > 0 ? ">" : "")
        + (a >= 0 ? "]" : "");
  }

  static int dense(int key) {
    return switch (key) {
      case -2 -> 1;
      case -1, 0 -> 2;
      case 2 -> 3;
      default -> 0;
    };
  }

  static int denseAtTheTop(int key) {
    return switch (key) {
      case Integer.MAX_VALUE - 2 -> 1;
      case Integer.MAX_VALUE - 1 -> 2;
      case Integer.MAX_VALUE -> 3;
      default -> 0;
    };
  }

  static int sparse(int key) {
    return switch (key) {
      case Integer.MIN_VALUE -> 1;
      case -1000 -> 2;
      case 7 -> 3;
      case Integer.MAX_VALUE -> 4;
      default -> 0;
    };
  }

  static int byText(String key) {
    return switch (key) {
      case "Aa" -> 1;
      case "BB" -> 2; // the same hash
      default -> 0;
    };
  }

  static String mix(byte b, long j, float f, Object o, double d, char c, short s, boolean z, int i, double d2, long j2,
      float f2, Object o2) {
    return b + " " + j + " " + f + " " + o + " " + d + " " + c + " " + s + " " + z + " " + i + " " + d2 + " " + j2 + " "
        + f2 + " " + o2;
  }

  static long fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  static void testBranches() {
    Check.equal("!<[", compare(Integer.MIN_VALUE, 1));
    Check.equal("=[]", compare(3, 3));
    Check.equal("!>]", compare(Integer.MAX_VALUE, -1));
    Check.equal("!<[ =[] !>]", sign(-1) + " " + sign(0) + " " + sign(1));
  }

  static void testSwitches() {
    Check.equal(new int[] {0, 1, 2, 0, 3, 0, 0},
        new int[] {dense(-3), dense(-2), dense(0), dense(1), dense(2), dense(3), dense(Integer.MIN_VALUE)});
    Check.equal(new int[] {3, 0}, new int[] {denseAtTheTop(Integer.MAX_VALUE), denseAtTheTop(Integer.MIN_VALUE)});
    Check.equal(new int[] {1, 2, 3, 4, 0},
        new int[] {sparse(Integer.MIN_VALUE), sparse(-1000), sparse(7), sparse(Integer.MAX_VALUE), sparse(8)});
    Check.equal(new int[] {1, 2, 0}, new int[] {byText("Aa"), byText("BB"), byText("C#")});
    Check.equal("d", switch (TimeUnit.valueOf("DAYS")) {
      case DAYS -> "d";
      default -> "?";
    });
  }

  static void testLoops() {
    int primes = 0;
  candidates:
    for (int n = 2; n < 10_000; n++) {
      for (int divisor = 2; divisor * divisor <= n; divisor++) {
        if (n % divisor == 0)
          continue candidates;
      }
      primes++;
    }
    Check.equal(1229, primes);
  }

  static void testCalls() {
    Check.equal(6765L, fibonacci(20));
    Check.equal("-1 1099511627776 1.5 x 2.5 c -3 true 4 5.5 -6 7.5 null",
        mix((byte) -1, 1L << 40, 1.5f, "x", 2.5, 'c', (short) -3, true, 4, 5.5, -6, 7.5f, null));
  }

  static void testDispatch() {
    StringBuilder seen = new StringBuilder(Named.constant());
    for (Base receiver : new Base[] {new Base(), new Derived()}) {
      Named named = receiver;
      seen.append(", ").append(receiver.who()).append(", ").append(named.name());
    }
    Check.equal("static, base, a default, derived of base, a default too", seen.toString());
  }
}
