// stress: 20011
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;

/** Thread dumps, heap dumps and crash reports. Those that take a process of their own start this class's main. */
final class Diagnostics {
  record Needle(long mark, Object next) {}

  static Object kept;

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "crash" -> NativeInterface.crash();
      case "exhaust" -> kept = new long[100 << 20];
      default -> {
        CyclicBarrier both = new CyclicBarrier(2);
        Worker.start(() -> lockBoth(Needle.class, args, both));
        Worker.start(() -> lockBoth(args, Needle.class, both));
        Check.eventually(() -> ManagementFactory.getThreadMXBean().findDeadlockedThreads() != null);
        new ProcessBuilder("sh", "-c", "kill -QUIT $PPID").start();
        System.in.read();
      }
    }
  }

  static void lockBoth(Object first, Object second, CyclicBarrier both) throws Exception {
    synchronized (first) {
      both.await();
      synchronized (second) {
        kept = null;
      }
    }
  }

  /** What a process on the same VM prints, up to a line that starts with {@code last}. */
  static String outputOf(String scenario, String last, String... flags) throws Exception {
    List<String> command = new ArrayList<>(List.of("sh", "-c", "ulimit -c 0; exec \"$@\"", "sh"));
    ProcessHandle.Info self = ProcessHandle.current().info();
    command.addAll(List.of(self.command().get(), self.arguments().get()[0], "-Xmx32m"));
    command.addAll(List.of(flags));
    command.addAll(List.of("-Djava.library.path=" + System.getProperty("java.library.path"), "-cp",
        System.getProperty("java.class.path"), "Diagnostics", scenario));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    StringBuilder output = new StringBuilder();
    for (String line; (line = process.inputReader().readLine()) != null;) {
      output.append(line).append('\n');
      if (line.startsWith(last))
        break;
    }
    process.getOutputStream().close();
    return output + "status " + process.waitFor();
  }

  static void testQuitPrintsAThreadDump() throws Exception {
    String dump =
        outputOf("deadlock", "Found 1 deadlock.").replaceAll("0x\\p{XDigit}+", "0x").replaceAll(":\\d+\\)", ")");
    Check.contains("\n\"main\" #1 prio=5 ", dump);
    Check.contains("""
        waiting for monitor entry  [0x]
           java.lang.Thread.State: BLOCKED (on object monitor)
        \tat Diagnostics.lockBoth(Diagnostics.java)
        \t- waiting to lock <0x> (a [Ljava.lang.String;)
        \t- locked <0x> (a java.lang.Class for Diagnostics$Needle)
        """, dump);
    Check.contains("Found 1 deadlock.\nstatus 0", dump);
  }

  static void testCrashIsReported() throws Exception {
    String report = outputOf("crash", "never");
    for (String part : List.of("crashed: SIGSEGV", "Tenant: system", "libjni_test.so", "Java thread: \"main\"",
             "\tat NativeInterface.crash(Native Method)\n\tat Diagnostics.main(", "status 139")) {
      Check.contains(part, report);
    }
  }

  static void testTruncatedMappingIsAnErrorAndNoCrash() throws IOException {
    try (FileChannel file = FileChannel.open(Files.createTempFile("mapped", null), StandardOpenOption.READ,
             StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
      ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
      file.truncate(0);
      Check.raises(InternalError.class, () -> {
        while (mapped.get(1 << 15) == 0) Thread.onSpinWait();
      });
    }
  }

  static void testHeapDumpIsWholeAndNeverReplacesAFile() throws IOException {
    long[] large = new long[300_000];
    large[large.length - 1] = 77;
    kept = new Needle(0x1234_5678_9abcL, large);
    Path file = Files.createTempDirectory("dump").resolve("heap.hprof");
    var bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    bean.dumpHeap(file.toString(), true);
    Check.raises(IOException.class, () -> bean.dumpHeap(file.toString(), false));

    HeapDump dump = HeapDump.consume(file);
    ByteBuffer needle = dump.onlyInstanceOf("Diagnostics$Needle");
    Check.equal(0x1234_5678_9abcL, needle.getLong());
    Check.equal(77L, dump.contentsOf(needle.getLong()).getLong(8 * (large.length - 1)));
  }

  static void testHeapDumpOnOutOfMemory() throws Exception {
    Path file = Files.createTempDirectory("dump").resolve("heap.hprof");
    String output = outputOf("exhaust", "never", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=" + file);
    Check.contains("java.lang.OutOfMemoryError", output);
    Check.that(HeapDump.consume(file).onlyInstanceOf("java/lang/Runtime") != null);
  }
}
