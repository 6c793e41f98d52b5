// flags: -Xbatch -XX:BaselineThreshold=2 -XX:CompileThreshold=200
import java.nio.charset.StandardCharsets;
import java.util.function.IntSupplier;

/** Classes with the same bytes share code and hints, and nothing that their loaders decide. */
final class SharedImages {
  public static class GroundA {
    public int height = 1;

    public int step() {
      return 10;
    }
  }

  /** Its field and its method lie elsewhere than GroundA's. */
  public static class GroundB {
    public long padding = -1;
    public int height = 2;

    public void earlier() {}

    public int step() {
      return 20;
    }
  }

  public static final class Tower extends GroundA implements IntSupplier {
    static int calls;
    int floors = 100;

    @Override
    public int getAsInt() {
      return 1000 * calls++ + floors + step() + height;
    }
  }

  static IntSupplier towerOn(Class<?> ground) throws ReflectiveOperationException {
    String file = new String(Sandbox.bytesOf(ground), StandardCharsets.ISO_8859_1).replace("GroundB", "GroundA");
    Sandbox loader = new Sandbox()
                         .add(GroundA.class.getName(), file.getBytes(StandardCharsets.ISO_8859_1))
                         .add(Tower.class.getName(), Sandbox.bytesOf(Tower.class));
    return (IntSupplier) loader.loadClass(Tower.class.getName()).getConstructor().newInstance();
  }

  static void testAWarmClassKeepsItsOwnLayoutTargetsAndStatics() throws ReflectiveOperationException {
    IntSupplier first = towerOn(GroundA.class);
    for (int call = 0; call < 1000; call++) Check.equal(1000 * call + 111, first.getAsInt());
    IntSupplier second = towerOn(GroundB.class);
    for (int call = 0; call < 1000; call++) {
      Check.equal(1000 * call + 122, second.getAsInt());
      Check.equal(1000 * (1000 + call) + 111, first.getAsInt());
    }
  }
}
