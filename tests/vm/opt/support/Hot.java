import java.util.function.IntFunction;

/** Compares what code gives before it is optimized with what it gives afterwards. */
final class Hot {
  private static final int ROUNDS = 12;
  private static final int CALLS_PER_ROUND = 300;

  private Hot() {}

  /** Takes few enough inputs that the first pass over them ends before the code is hot. */
  static void agrees(int inputs, IntFunction<Object> code) {
    Object[] expected = new Object[inputs];
    for (int i = 0; i < inputs; i++) expected[i] = outcome(code, i);
    for (int i = 0; i < ROUNDS * CALLS_PER_ROUND; i++) Check.equal(expected[i % inputs], outcome(code, i % inputs));
  }

  /** Has the code optimized on `usual` alone, and gives what it then makes of `rare`. */
  static Object surprised(int usual, int rare, IntFunction<Object> code) {
    agrees(1, unused -> code.apply(usual));
    return outcome(code, rare);
  }

  /** The result, or the class of the exception. */
  private static Object outcome(IntFunction<Object> code, int input) {
    try {
      return code.apply(input);
    } catch (RuntimeException e) {
      return e.getClass();
    }
  }
}
