/** What is known of memory must yield to a store through any name that the object may have. */
public class Aliasing {
  static class Plain {
    int number;

    int read() {
      return number;
    }
  }

  static final class Twice extends Plain {
    @Override
    int read() {
      return 2 * number;
    }
  }

  // The call's two ways each learn another class of `read`, and each loads its field.
  static int readAroundStore(Plain read, Twice written, int value) {
    int before = read.read();
    written.number = value;
    return before + read.number;
  }

  static void testAClassThatOnePathHasLearnedEndsAtTheJoin() {
    Plain[] objects = {new Plain(), new Plain(), new Plain(), new Twice()};
    Twice twice = (Twice) objects[3];
    for (int call = 0; call < 4000; call++) {
      twice.number = 1;
      Check.equal(call % 4 == 3 ? 2 + call : 0, readAroundStore(objects[call % 4], twice, call));
    }
  }
}
