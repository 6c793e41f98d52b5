package mistakes;

import com.sun.net.httpserver.HttpServer;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.CompletionHandler;
import java.nio.channels.FileChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.WatchService;
import java.rmi.Remote;
import java.rmi.RemoteException;
import java.rmi.server.RMISocketFactory;
import java.rmi.server.UnicastRemoteObject;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.time.zone.ZoneRulesProvider;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import javax.management.NotificationEmitter;
import shared.Library;

/** Each x() leaves something behind. xStillWorks() is for a neighbour, once the app is gone. */
final class Leaks {
  private static final List<Object> KEPT = new ArrayList<>();

  private Leaks() {}

  static void ballast() {
    KEPT.add(new byte[512][16 << 10]);
  }

  static void nothing() {}

  // --- Entries in the JDK's registries ---

  static void memoryListener() {
    ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
        .addNotificationListener((n, h) -> ballast(), null, null);
  }

  static void platformBeans() {
    ManagementFactory.getPlatformMBeanServer();
  }

  static void timeZones() {
    ZoneRulesProvider.registerProvider(new ZoneRulesProvider() {
      @Override
      protected Set<String> provideZoneIds() {
        return Set.of("Mistakes/" + hashCode());
      }

      @Override
      protected ZoneRules provideRules(String zone, boolean forCaching) {
        return ZoneOffset.UTC.getRules();
      }

      @Override
      protected NavigableMap<String, ZoneRules> provideVersions(String zone) {
        return new TreeMap<>();
      }
    });
  }

  static boolean timeZonesStillWorks() {
    return ZoneRulesProvider.getAvailableZoneIds().stream().noneMatch(zone -> zone.startsWith("Mistakes/"));
  }

  // --- Objects that others hold ---

  static void sharedProxy() {
    Class<?>[] interfaces = {Runnable.class, Supplier.class};
    Library.CACHE.put("proxy", Proxy.newProxyInstance(Leaks.class.getClassLoader(), interfaces, (p, m, a) -> KEPT));
  }

  static boolean sharedProxyStillWorks() {
    Object proxy = Library.CACHE.remove("proxy");
    ((Runnable) proxy).run();
    return proxy.equals(proxy) && proxy.toString().endsWith(Integer.toHexString(proxy.hashCode()))
        && isRefused(() -> ((Supplier<?>) proxy).get());
  }

  static void sharedException() {
    Library.CACHE.put("last error", new IOException("it failed"));
  }

  static boolean sharedExceptionStillWorks() {
    StringWriter trace = new StringWriter();
    ((Throwable) Library.CACHE.remove("last error")).printStackTrace(new PrintWriter(trace));
    return trace.toString().startsWith("java.io.IOException: it failed");
  }

  static int answer() {
    return KEPT.size();
  }

  static void sharedMembers() throws Throwable {
    MethodHandle handle = MethodHandles.lookup().findStatic(Leaks.class, "answer", MethodType.methodType(int.class));
    Method method = Leaks.class.getDeclaredMethod("answer");
    method.setAccessible(true);
    for (int i = 0; i < 200; i++) {
      handle.invoke();
      method.invoke(null);
    }
    Library.CACHE.put("members", List.of(handle, method));
  }

  static boolean sharedMembersStillWorks() {
    List<?> members = (List<?>) Library.CACHE.remove("members");
    return isRefused(() -> ((MethodHandle) members.get(0)).invoke())
        && isRefused(() -> ((Method) members.get(1)).invoke(null));
  }

  enum Colour { RED }

  static void sharedSubclasses() {
    Map<Object, Object> map = new HashMap<>() {
      private static final long serialVersionUID = 1;
      {
        put("colours", Colour.values());
      }
    };
    Library.CACHE.put("subclasses", map);
  }

  static boolean sharedSubclassesStillWorks() {
    Object[] colours = (Object[]) ((Map<?, ?>) Library.CACHE.remove("subclasses")).get("colours");
    return colours.clone()[0].toString().equals("RED") && colours.getClass().getComponentType().isInstance(colours[0])
        && colours[0].getClass().getSimpleName().equals("Colour");
  }

  static void hotListener() {
    int[] sum = {0};
    Library.LISTENERS.add(event -> sum[0] += event + KEPT.size());
    for (int i = 0; i < 3000; i++) {
      Library.announce(1000);
    }
  }

  static boolean hotListenerStillWorks() {
    for (int i = 0; i < 300; i++) {
      Library.announce(1000);
    }
    return Library.LISTENERS.remove(Library.LISTENERS.get(0));
  }

  private static final ClassValue<Object> NOTES = new ClassValue<>() {
    @Override
    protected Object computeValue(Class<?> type) {
      return Colour.RED;
    }
  };

  static void classValue() {
    for (Class<?> type : List.of(String.class, int.class, Object[][].class, Library.class)) NOTES.get(type);
  }

  static boolean classValueStillWorks() {
    return NOTES.get(String.class) == Colour.RED;
  }

  static void staticTimer() {
    KEPT.add(new Timer());
  }

  static void sharedConstantException() {
    KEPT.add(Library.Signals.END);
  }

  static void idleServices() {
    KEPT.add(new Object() {
      @Override
      @SuppressWarnings("deprecation")
      protected void finalize() {
        KEPT.clear();
      }
    });
    ForkJoinPool.commonPool().execute(new Thread()); // a task that puts no frame of the app on the worker
  }

  static void finishingThread() {
    long lastChoresMillis = 40;
    Runtime.getRuntime().addShutdownHook(new Thread(
        () -> { new Thread(() -> LockSupport.parkUntil(System.currentTimeMillis() + lastChoresMillis)).start(); }));
  }

  public interface Oracle extends Remote {
    int answer() throws RemoteException;
  }

  /** Keeps RMI from listening on every address. */
  private static final class Loopback extends RMISocketFactory {
    @Override
    public Socket createSocket(String host, int port) throws IOException {
      return new Socket(InetAddress.getLoopbackAddress(), port);
    }

    @Override
    public ServerSocket createServerSocket(int port) throws IOException {
      return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }
  }

  private static Oracle export() throws IOException {
    RMISocketFactory.setSocketFactory(new Loopback());
    Oracle oracle = () -> 42;
    KEPT.add(oracle);
    return (Oracle) UnicastRemoteObject.exportObject(oracle, 0);
  }

  static void remoteObject() throws IOException {
    export().answer();
  }

  static boolean remoteObjectStillWorks() throws IOException {
    return export().answer() == 42;
  }

  // --- The shared library's threads ---

  static void sharedThreadLocal() throws Exception {
    Library.POOL.submit(() -> Library.CONTEXT.set(new ArrayList<>(List.of(Colour.RED)))).get();
  }

  static void endlessSharedTask() throws InterruptedException {
    CountDownLatch running = new CountDownLatch(1);
    Library.POOL.submit(() -> {
      running.countDown();
      Threads.hang();
    });
    running.await();
  }

  static boolean endlessSharedTaskStillWorks() throws Exception {
    return Library.POOL.submit(() -> true).get();
  }

  static void sharedTimerTask() throws InterruptedException {
    tick(20);
  }

  static boolean sharedTimerTaskStillWorks() throws InterruptedException {
    tick(3_600_000);
    return true;
  }

  private static void tick(long period) throws InterruptedException {
    CountDownLatch ticked = new CountDownLatch(1);
    Library.timer().schedule(new TimerTask() {
      @Override
      public void run() {
        ticked.countDown();
      }
    }, 0, period);
    ticked.await();
  }

  static void libraryClock() {
    if (Library.TICKS.get() == 0) {
      Library.startClock();
    }
  }

  static boolean libraryClockStillWorks() throws InterruptedException {
    for (long before = Library.TICKS.get(); Library.TICKS.get() == before;) {
      Thread.sleep(5);
    }
    return true;
  }

  // --- Threads of its own ---

  static void poolOnSharedQueue() {
    new ThreadPoolExecutor(4, 4, 0, TimeUnit.SECONDS, Library.JOBS).prestartAllCoreThreads();
  }

  static void fileCallbacks() throws IOException {
    AsynchronousFileChannel file = AsynchronousFileChannel.open(Path.of("insula.yaml"));
    for (int i = 0; i < 4; i++) {
      file.read(ByteBuffer.allocate(1), 0, null, new CompletionHandler<Integer, Void>() {
        @Override
        public void completed(Integer count, Void nothing) {
          Threads.hang();
        }

        @Override
        public void failed(Throwable failure, Void nothing) {}
      });
    }
  }

  static void zipFileSystem() throws IOException {
    KEPT.add(FileSystems.newFileSystem(URI.create("jar:" + Path.of("lib/shared.jar").toUri()), Map.of()));
  }

  static boolean zipFileSystemStillWorks() throws IOException {
    zipFileSystem();
    ((Closeable) KEPT.remove(KEPT.size() - 1)).close();
    return true;
  }

  static void monitorDeadlock() throws InterruptedException {
    Object[] locks = {new Object(), new Object()};
    CountDownLatch both = new CountDownLatch(2);
    for (int i = 0; i < 2; i++) {
      Object first = locks[i];
      Object second = locks[1 - i];
      // Compiled by the time that it blocks.
      Threads.start(() -> {
        for (int round = 0; round < 300_000; round++) {
          lockBoth(first, first, null);
        }
        lockBoth(first, second, both);
      });
    }
    both.await();
  }

  private static void lockBoth(Object first, Object second, CountDownLatch between) {
    synchronized (first) {
      if (between != null) {
        Threads.meet(between);
      }
      synchronized (second) {
        answer();
      }
    }
  }

  private static final CountDownLatch IN_INITIALIZERS = new CountDownLatch(2);

  static final class Hen {
    static {
      Threads.meet(IN_INITIALIZERS);
      new Egg();
    }
  }

  static final class Egg {
    static {
      Threads.meet(IN_INITIALIZERS);
      new Hen();
    }
  }

  static void initializerDeadlock() throws InterruptedException {
    Threads.start(() -> new Hen());
    Threads.start(() -> new Egg());
    IN_INITIALIZERS.await();
  }

  static void blockedPipeRead() throws Exception {
    InputStream never = new ProcessBuilder("cat").start().getInputStream();
    Threads.start(never::read).join(50);
  }

  static void delayedFuture() {
    KEPT.add(new CompletableFuture<>().orTimeout(1, TimeUnit.DAYS).thenRun(Leaks::ballast));
  }

  static void jdkHttpServer() throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", exchange -> ballast());
    server.start();
    Library.CACHE.put("port", server.getAddress().getPort());
  }

  static boolean jdkHttpServerStillWorks() throws IOException {
    new ServerSocket((Integer) Library.CACHE.remove("port"), 1, InetAddress.getLoopbackAddress()).close();
    return true;
  }

  static void openChannels() throws Exception {
    ServerSocketChannel listener =
        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    Library.CACHE.put("port", listener.socket().getLocalPort());
    Selector selector = Selector.open();
    listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    WatchService watcher = FileSystems.getDefault().newWatchService();
    KEPT.add(lockFile().lock());
    Threads.start(watcher::take);
    Threads.start(() -> {
      while (selector.isOpen()) {
        Thread.interrupted();
        selector.select();
      }
    });
  }

  static boolean openChannelsStillWorks() throws IOException {
    try (FileChannel file = lockFile()) {
      return file.tryLock() != null && jdkHttpServerStillWorks();
    }
  }

  private static FileChannel lockFile() throws IOException {
    return FileChannel.open(Path.of("only-one.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
  }

  private interface Call {
    Object run() throws Throwable;
  }

  private static boolean isRefused(Call call) {
    try {
      call.run();
      return false;
    } catch (Throwable e) {
      return (e instanceof InvocationTargetException ? e.getCause() : e) instanceof IllegalStateException;
    }
  }
}
