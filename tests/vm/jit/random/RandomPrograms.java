import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs random programs in each tier and compares the results.
 *
 * <p>{@code RandomPrograms libjvmFolder firstSeed count} is the driver, and runs on HotSpot. It saves each program that
 * differs as Generated-SEED.class. {@code RandomPrograms file} is one tier's run.
 */
public final class RandomPrograms {
  static final int ROUNDS = 120;
  private static final int BATCH = 2000;
  private static final String[] MODES = {
      "-Xint",
      "-XX:TieredStopAtLevel=1 -XX:BaselineThreshold=2",
      "-Xbatch -XX:BaselineThreshold=2 -XX:CompileThreshold=24 -XX:+DeoptimizeALot -XX:CompileOnly=Generated",
  };

  static volatile Object garbage;

  private RandomPrograms() {}

  public static void main(String[] args) throws Exception {
    if (args.length == 1) {
      runAll(Path.of(args[0]));
      return;
    }
    long first = Long.parseLong(args[1]);
    long end = first + Long.parseLong(args[2]);
    int differences = 0;
    for (long seed = first; seed < end; seed += BATCH)
      differences += compare(args[0], seed, Math.min(end, seed + BATCH));
    System.out.println((end - first) + " programs, " + differences + " differences");
    System.exit(differences == 0 ? 0 : 1);
  }

  private static int compare(String library, long first, long end) throws IOException, InterruptedException {
    Path file = Files.createTempFile("programs", ".bin");
    try {
      try (var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
        for (long seed = first; seed < end; seed++) {
          byte[] program = Generator.generate(seed);
          out.writeInt(program.length);
          out.write(program);
        }
      }
      List<List<String>> results = new ArrayList<>();
      for (String mode : MODES) results.add(runTier(library, mode, file));
      int differences = 0;
      for (int index = 0; index < end - first; index++) {
        int line = index;
        List<String> seen = results.stream().map(lines -> line < lines.size() ? lines.get(line) : "died").toList();
        if (seen.stream().distinct().count() == 1 && !seen.contains("died"))
          continue;
        differences++;
        System.out.println("seed " + (first + index) + ": " + seen);
        Files.write(Path.of("Generated-" + (first + index) + ".class"), Generator.generate(first + index));
        if (seen.contains("died"))
          break;
      }
      return differences;
    } finally {
      Files.delete(file);
    }
  }

  private static List<String> runTier(String library, String mode, Path file) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "-XXaltjvm=" + library));
    command.addAll(List.of(mode.split(" ")));
    command.addAll(
        List.of("-Xmx64m", "-Xmn2m", "-cp", System.getProperty("java.class.path"), "RandomPrograms", file.toString()));
    Process tier = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    List<String> lines = tier.inputReader().lines().toList();
    tier.waitFor();
    return lines;
  }

  /** Makes collections stop the programs at their polls, and not only where they allocate. */
  private static void litter() {
    while (true) {
      for (int i = 0; i < 64; i++) garbage = new byte[16 << 10];
      LockSupport.parkNanos(2_000_000);
    }
  }

  private static void runAll(Path file) throws IOException, ReflectiveOperationException {
    Thread litterer = new Thread(RandomPrograms::litter);
    litterer.setDaemon(true);
    litterer.start();
    try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      while (in.available() > 0) System.out.println(Long.toHexString(run(in.readNBytes(in.readInt()))));
    }
  }

  private static long run(byte[] program) throws ReflectiveOperationException {
    Method entry = new ClassLoader() {
      Class<?> define() {
        return defineClass(null, program, 0, program.length);
      }
    }.define().getMethod("run", int.class);
    Trace.reset();
    for (Trace.round = 0; Trace.round < ROUNDS; Trace.round++) {
      try {
        Trace.add((long) entry.invoke(null, Trace.round * 0x01000193 >> Trace.round % 28));
      } catch (InvocationTargetException e) {
        if (e.getCause() instanceof Error)
          throw e;
        Trace.add(e.getCause());
      }
      Trace.add(Trace.escaped);
      if (Trace.round % 24 == 23)
        Trace.addArrays();
      if (Trace.escaped == null)
        Trace.escaped = new Cell(Trace.round);
    }
    return Trace.digest;
  }
}
