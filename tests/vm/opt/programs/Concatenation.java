/** The optimizer gives a builder more room only if nobody can tell. */
public class Concatenation {
  static final String[] TEXTS = {"", "short", "\u20ac is no Latin-1", "long ".repeat(200), null};

  static Object kept;

  static void testAChainGivesItsText() {
    Hot.agrees(
        TEXTS.length, i -> new StringBuilder().append("a text of ").append(TEXTS[i]).append(i).append('.').toString());
    Hot.agrees(TEXTS.length, i -> new StringBuffer().append(TEXTS[i]).append(i * 1e10).append(TEXTS[0]).toString());
  }

  static void testAChainGoesOnInTheInterpreter() {
    Check.equal("[short][7]",
        Hot.surprised(0, 1,
            i
            -> new StringBuilder().append('[').append(TEXTS[i]).append("][").append(seldom(i)).append(']').toString()));
  }

  static int seldom(int i) {
    if (i != 0)
      return 7;
    return 0;
  }

  static String keep(StringBuilder builder) {
    kept = builder;
    return "";
  }

  static void testABuilderThatCanBeSeenHasItsUsualCapacity() {
    Hot.agrees(1, i -> new StringBuilder().append(TEXTS[i]).append(TEXTS[i]).capacity());
    Hot.agrees(1, i -> {
      StringBuilder builder;
      (builder = new StringBuilder()).append(TEXTS[i]).toString();
      return builder.capacity();
    });
    Hot.agrees(1, i -> {
      StringBuilder builder;
      (builder = new StringBuilder().append(TEXTS[i])).append(TEXTS[i]).toString();
      return builder.capacity();
    });
    Hot.agrees(1, i -> {
      new StringBuilder().append(keep(new StringBuilder().append(TEXTS[i]))).toString();
      return ((StringBuilder) kept).capacity();
    });
  }
}
