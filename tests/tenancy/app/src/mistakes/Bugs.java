package mistakes;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.net.ssl.SSLContext;
import shared.Library;

/** Mistakes that would hurt a neighbour, and what the neighbour does meanwhile. */
final class Bugs {
  private static final List<Object> KEPT = new ArrayList<>();
  private static volatile Object sink;

  private Bugs() {}

  static String hello() {
    return "hello";
  }

  // --- Limits. Each returns how far it got, and the error ---

  private interface Taking {
    Object take() throws Exception;
  }

  private static String hoard(Taking taking) {
    List<Object> taken = new ArrayList<>();
    try {
      while (taken.size() < 100_000) {
        taken.add(taking.take());
      }
      return "never refused";
    } catch (Exception | OutOfMemoryError e) {
      int count = taken.size();
      taken.clear();
      return count + " " + e;
    }
  }

  static String hoardHeap() {
    return hoard(() -> new byte[64][(16 << 10) - 16]);
  }

  static String hoardDirectMemory() {
    return hoard(() -> ByteBuffer.allocateDirect(1 << 20));
  }

  static String hoardFiles() {
    return hoard(() -> new FileInputStream("/dev/null"));
  }

  static String hoardMappings() throws IOException {
    try (FileChannel file = FileChannel.open(Path.of("insula.yaml"))) {
      return hoard(() -> file.map(FileChannel.MapMode.READ_ONLY, 0, 1));
    }
  }

  /** Each call needs a new thread of the library's. */
  static void useLazyPool() throws Exception {
    CountDownLatch running = new CountDownLatch(1);
    Library.runLazily(() -> {
      running.countDown();
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(30));
    });
    running.await();
  }

  static String hoardThreads() {
    CountDownLatch done = new CountDownLatch(1);
    String outcome = hoard(() -> Threads.start(done::await));
    done.countDown();
    return outcome;
  }

  static String hoardClasses() throws IOException {
    byte[] file = ownClassFile();
    return hoard(() -> MethodHandles.lookup().defineHiddenClass(file, false));
  }

  /** Ten times the limits, none of it kept. */
  static void churn() throws Exception {
    byte[] file = ownClassFile();
    for (int i = 0; i < 160; i++) {
      sink = new byte[64][16 << 10];
      sink = ByteBuffer.allocateDirect(1 << 20);
      for (int j = 0; j < 8; j++) {
        MethodHandles.lookup().defineHiddenClass(file, false);
      }
    }
  }

  private static byte[] ownClassFile() throws IOException {
    try (InputStream in = Bugs.class.getResourceAsStream("Bugs.class")) {
      return in.readAllBytes();
    }
  }

  static void fillCache() {
    while (KEPT.add(new byte[16 << 10])) {
    }
  }

  static void spinInBackground() {
    for (int i = 0; i < 4; i++) {
      Threads.start(() -> {
        for (long x = 1; x != 0; x = x * 31 + 1 | 1) {
        }
      });
    }
  }

  private static int depth() {
    try {
      return depth() + 1;
    } catch (StackOverflowError full) {
      return 0;
    }
  }

  static Object fillHugeStack() throws InterruptedException {
    Thread deep = new Thread(null, () -> sink = depth(), "deep", 1L << 31);
    deep.start();
    deep.join();
    return sink;
  }

  // --- Requests that do not end ---

  static boolean runawayRegex() {
    return Pattern.matches("(.*a){40}", "a".repeat(39) + "a".repeat(30) + "!");
  }

  static int runawaySearch() {
    for (int i = 0; i < 1000; i++) {
      sink = "warm-up".indexOf("up");
    }
    return "a".repeat(8 << 20).indexOf("a".repeat(1 << 20) + "ba");
  }

  static void swallowEverything() {
    synchronized (Bugs.class) {
      Threads.hang();
    }
  }

  static void hang() {
    Threads.hang();
  }

  static synchronized void takeOwnLock() {}

  static void holdSharedLock() throws InterruptedException {
    CountDownLatch held = new CountDownLatch(1);
    Threads.start(() -> {
      Library.LOCK.lock();
      held.countDown();
      while (Library.CACHE.remove("let go") == null) {
        Thread.sleep(5);
      }
      Library.LOCK.unlock();
    });
    held.await();
  }

  static void takeSharedLock() {
    Library.LOCK.lock();
    Library.LOCK.unlock();
  }

  static void letGoOfSharedLock() {
    Library.CACHE.put("let go", true);
    takeSharedLock();
  }

  // --- What is shared only by accident ---

  private static final Object[] EVERYBODYS = {"lock", 7, Boolean.TRUE, String.class, Locale.US};

  private static void hangIn(Object lock) {
    synchronized (lock) {
      Threads.hang();
    }
  }

  static void holdEverybodysLocks() throws InterruptedException {
    for (Object lock : EVERYBODYS) {
      Threads.awaitState(Threads.start(() -> hangIn(lock)), Thread.State.TIMED_WAITING);
    }
  }

  private static void count(int[] count, Object lock) {
    for (int i = 0; i < 1000; i++) {
      synchronized (lock) {
        int before = count[0];
        Thread.yield();
        count[0] = before + 1;
        lock.notifyAll();
      }
    }
  }

  /** They must still exclude this app's own threads. */
  static int countUnderEverybodysLocks() throws InterruptedException {
    int[] count = {0};
    for (Object lock : EVERYBODYS) {
      Thread other = Threads.start(() -> count(count, lock));
      count(count, lock);
      other.join();
    }
    return count[0];
  }

  private static final class Finalizable {
    private final Runnable action;

    Finalizable(Runnable action) {
      this.action = action;
    }

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
      action.run();
    }
  }

  private static void finalizeWith(Runnable action) throws InterruptedException {
    CountDownLatch begun = new CountDownLatch(1);
    new Finalizable(() -> {
      begun.countDown();
      action.run();
    });
    while (!begun.await(10, TimeUnit.MILLISECONDS)) {
      System.gc();
    }
  }

  static void hangServices() throws InterruptedException {
    finalizeWith(Threads::hang);
    for (int i = 0; i < ForkJoinPool.getCommonPoolParallelism(); i++) {
      ForkJoinPool.commonPool().execute(Threads::hang);
    }
  }

  static void useServices() throws InterruptedException {
    finalizeWith(() -> {});
    CountDownLatch ran = new CountDownLatch(1);
    ForkJoinPool.commonPool().execute(ran::countDown);
    ran.await();
  }

  static void lendFile() throws IOException {
    Library.CACHE.put("file", new FileInputStream("/dev/zero"));
  }

  static void borrowFile() {
    sink = Library.CACHE.remove("file");
  }

  static int readBorrowedFile() throws IOException {
    return ((InputStream) sink).readNBytes(7).length;
  }

  private static void onCollection(NotificationListener listener) {
    for (Object collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      ((NotificationEmitter) collector).addNotificationListener(listener, any -> true, null);
    }
  }

  static void failAtCollections() {
    onCollection((notification, handback) -> { throw new IllegalStateException("that is the mistake"); });
  }

  static void awaitCollection() throws InterruptedException {
    CountDownLatch told = new CountDownLatch(1);
    onCollection((notification, handback) -> told.countDown());
    while (!told.await(50, TimeUnit.MILLISECONDS)) {
      System.gc();
    }
  }

  /** The second ignores SIGTERM. */
  static String startChildren() throws IOException {
    Process stubborn = new ProcessBuilder("sh", "-c", "trap '' TERM; echo; exec sleep 100").start();
    stubborn.getInputStream().read();
    return new ProcessBuilder("sleep", "100").start().pid() + " " + stubborn.pid();
  }

  static void hangInJdbcLog() throws InterruptedException {
    CountDownLatch inside = new CountDownLatch(1);
    DriverManager.setLogWriter(new PrintWriter(System.out) {
      @Override
      public void println(String line) {
        inside.countDown();
        Threads.hang();
      }
    });
    Threads.start(() -> DriverManager.println("any"));
    inside.await();
  }

  static void useJdbcLog() {
    DriverManager.println("any");
  }

  static void startSleeper() {
    sink = Threads.start(() -> Thread.sleep(Long.MAX_VALUE));
  }

  static boolean isSleeperAlive() throws InterruptedException {
    ((Thread) sink).join(100);
    return ((Thread) sink).isAlive();
  }

  static void interruptEverybody() {
    Thread.getAllStackTraces().keySet().stream().filter(t -> t != Thread.currentThread()).forEach(Thread::interrupt);
    Thread.currentThread().getThreadGroup().getParent().interrupt();
  }

  /** Interrupted, and with no stack left. */
  static int useTablesFromTheDepths() {
    try {
      return useTablesFromTheDepths();
    } catch (StackOverflowError e) {
      Thread.currentThread().interrupt();
      return Library.Tables.SIZE;
    }
  }

  @SuppressWarnings("removal")
  static void destroyMainGroup() {
    Thread.currentThread().getThreadGroup().getParent().destroy();
  }

  static int useTables() {
    return Library.Tables.SIZE;
  }

  @SuppressWarnings("removal")
  static void installSecurityManager() {
    System.setSecurityManager(new SecurityManager());
  }

  static Object handleSignal() throws ReflectiveOperationException {
    Class<?> signal = Class.forName("sun.misc.Signal");
    Class<?> handler = Class.forName("sun.misc.SignalHandler");
    try {
      return signal.getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance("USR2"), handler.getField("SIG_IGN").get(null));
    } catch (java.lang.reflect.InvocationTargetException e) {
      return e.getCause();
    }
  }

  // --- JDK state, and the process ---

  static void changeDefaults() throws Exception {
    System.setProperty("mode", "changed");
    Locale.setDefault(Locale.JAPAN);
    SSLContext.setDefault(SSLContext.getInstance("TLSv1.2"));
    KEPT.add(new Level("AUDIT", 1100) { private static final long serialVersionUID = 1; });
  }

  /** Often enough for every tier to have read them. */
  static String defaults() throws Exception {
    for (int i = 0; i < 300_000; i++) {
      sink = Locale.getDefault().getCountry() + (i == 0 ? System.getProperty("mode") : "");
    }
    boolean isOwnStream = System.class.getField("out").get(null) == System.out;
    return String.join(" ", System.getProperty("mode"), Locale.getDefault().getLanguage(),
        SSLContext.getDefault().getProtocol(), Level.parse("1100").getName(), "" + isOwnStream);
  }

  static void print() {
    System.out.println("on out");
    System.err.println("on err");
    Logger.getLogger("any").warning("in a logger");
  }

  static void printMuch() {
    String line = "x".repeat(1 << 20);
    for (int i = 0; i < 45; i++) {
      System.out.println(line);
    }
  }

  /** 25 MiB, through streams that share no lock. */
  static void printFromManyThreads() {
    byte[] line = ("x".repeat(1023) + "\n").getBytes(StandardCharsets.US_ASCII);
    IntStream.range(0, 25 << 10)
        .parallel()
        .forEach(i -> new PrintStream(new FileOutputStream(FileDescriptor.out)).writeBytes(line));
  }

  static String tidyUpAtExit() throws IOException {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("the hook ran")));
    File file = File.createTempFile("scratch", null, new File("."));
    file.deleteOnExit();
    return file.getName();
  }

  static void exit() {
    try {
      System.exit(3);
    } finally {
      System.out.println("ran on after exit");
    }
  }
}
