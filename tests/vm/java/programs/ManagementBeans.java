// flags: -Xmx64m --add-opens=java.rmi/sun.rmi.transport=ALL-UNNAMED
// stress: 1009
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import javax.management.MBeanServer;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;
import javax.management.openmbean.CompositeData;

/** The platform beans of java.lang.management and com.sun.management. */
final class ManagementBeans {
  static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  static Object kept;

  /** Collects until an emitter sends a notification whose data is as wanted. */
  static void awaitNotification(List<?> beans, Predicate<CompositeData> wanted) throws Exception {
    AtomicBoolean heard = new AtomicBoolean();
    NotificationListener listener =
        (note, unused) -> heard.compareAndSet(false, wanted.test((CompositeData) note.getUserData()));
    for (Object bean : beans) ((NotificationEmitter) bean).addNotificationListener(listener, null, null);
    Check.afterCollections(heard::get);
    for (Object bean : beans) ((NotificationEmitter) bean).removeNotificationListener(listener);
  }

  static MemoryPoolMXBean oldPool() {
    return ManagementFactory.getMemoryPoolMXBeans()
        .stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
        .findAny()
        .get();
  }

  static void testEveryAttributeCanBeRead() throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    int read = 0;
    for (ObjectName bean : server.queryNames(null, null)) {
      if (bean.getDomain().equals("jdk.management.jfr"))
        continue;
      for (var attribute : server.getMBeanInfo(bean).getAttributes()) {
        try {
          server.getAttribute(bean, attribute.getName());
          read++;
        } catch (RuntimeMBeanException e) {
          Check.contains("not supported", e.getCause().getMessage()); // such as a threshold of Eden
        }
      }
    }
    Check.that(read > 100);
  }

  static void testRuntime() {
    Check.that(ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-Xmx64m"));
    Check.that(ManagementFactory.getRuntimeMXBean().getStartTime() <= System.currentTimeMillis());
    var options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    Check.equal(String.valueOf(64 << 20), options.getVMOption("MaxHeapSize").getValue());
    Check.raises(IllegalArgumentException.class, () -> options.getVMOption("Absent"));
  }

  static void testPoolsAndManagersAgree() {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      Check.that(pool.getMemoryManagerNames().length > 0);
      for (var manager : ManagementFactory.getMemoryManagerMXBeans()) {
        Check.equal(List.of(pool.getMemoryManagerNames()).contains(manager.getName()),
            List.of(manager.getMemoryPoolNames()).contains(pool.getName()));
      }
    }
  }

  static void testThresholdAndPeak() throws Exception {
    MemoryPoolMXBean pool = oldPool();
    pool.setCollectionUsageThreshold(24 << 20);
    kept = new byte[24 << 20];
    awaitNotification(List.of(ManagementFactory.getMemoryMXBean()),
        data -> MemoryNotificationInfo.from(data).getPoolName().equals(pool.getName()));
    kept = null;
    Check.afterCollections(() -> !pool.isCollectionUsageThresholdExceeded());
    Check.that(pool.getPeakUsage().getUsed() >= 24 << 20);
    pool.resetPeakUsage();
    Check.that(pool.getPeakUsage().getUsed() < 24 << 20);
  }

  static void testCollectionsAreAnnounced() throws Exception {
    String old = oldPool().getName();
    awaitNotification(ManagementFactory.getGarbageCollectorMXBeans(), data -> {
      var info = GarbageCollectionNotificationInfo.from(data);
      return info.getGcCause().equals("System.gc()") && info.getGcAction().equals("end of major GC")
          && info.getGcInfo().getMemoryUsageAfterGc().get(old).getUsed() > 0;
    });
  }

  static void testRmiLearnsTheAgeOfTheLastFullCollection() throws Exception {
    var age = Class.forName("sun.rmi.transport.GC").getDeclaredMethod("maxObjectInspectionAge");
    age.setAccessible(true);
    long before = System.nanoTime();
    System.gc();
    Check.that((long) age.invoke(null) <= (System.nanoTime() - before) / 1_000_000 + 1);
  }

  static void testThreadMeasurements() throws InterruptedException {
    long before = THREADS.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < 2000; i++) kept = new byte[i == 0 ? 1 << 20 : 1008];
    long allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
    Check.that(allocated >= (1 << 20) + 1999 * 1024 && allocated < (1 << 20) + 2100 * 1024);
    Check.that(THREADS.getCurrentThreadUserTime() <= THREADS.getCurrentThreadCpuTime());
    Check.equal(-1L, THREADS.getThreadCpuTime(Long.MAX_VALUE));
    Check.same(null, THREADS.getThreadInfo(Long.MAX_VALUE));

    THREADS.setThreadContentionMonitoringEnabled(true);
    long id = Thread.currentThread().getId();
    long waits = THREADS.getThreadInfo(id).getWaitedCount();
    Thread.sleep(20);
    Check.equal(waits + 1, THREADS.getThreadInfo(id).getWaitedCount());
    Check.that(THREADS.getThreadInfo(id).getWaitedTime() >= 20);
  }

  static synchronized void lockInTurn(Object monitor, ReentrantLock lock, CountDownLatch go)
      throws InterruptedException {
    synchronized (monitor) {
      go.await();
      lock.lockInterruptibly();
    }
  }

  static void testDeadlockOfAMonitorAndALock() throws InterruptedException {
    Object monitor = new int[0];
    ReentrantLock lock = new ReentrantLock();
    CountDownLatch go = new CountDownLatch(1);
    Worker first = Worker.start(() -> Check.raises(InterruptedException.class, () -> lockInTurn(monitor, lock, go)))
                       .reach(Thread.State.WAITING);
    Check.same(null, THREADS.findDeadlockedThreads());
    Worker second = Worker.start(() -> {
      lock.lock();
      go.countDown();
      synchronized (monitor) {
        lock.unlock();
      }
    });
    Check.eventually(() -> THREADS.findDeadlockedThreads() != null);
    Check.equal(2, THREADS.findDeadlockedThreads().length);
    Check.same(null, THREADS.findMonitorDeadlockedThreads());

    ThreadInfo[] infos = THREADS.getThreadInfo(new long[] {first.getId(), second.getId()}, true, true);
    Check.equal(second.getId(), infos[0].getLockOwnerId());
    Check.equal(first.getId(), infos[1].getLockOwnerId());
    Check.equal(List.of("[I", "java.lang.Class"),
        Arrays.stream(infos[0].getLockedMonitors()).map(MonitorInfo::getClassName).sorted().toList());
    for (MonitorInfo held : infos[0].getLockedMonitors())
      Check.equal("lockInTurn", held.getLockedStackFrame().getMethodName());
    Check.equal(0, infos[1].getLockedMonitors().length);
    Check.equal(infos[0].getLockName(), infos[1].getLockedSynchronizers()[0].toString());
    first.interrupt();
    first.finish();
    second.finish();
  }

  static void testThereIsACompilationBeanUnlessAllIsInterpreted() {
    Check.equal(
        System.getProperty("java.vm.info").equals("mixed mode"), ManagementFactory.getCompilationMXBean() != null);
  }

  static void testInputArgumentsAreTheUsersOwn() {
    String arguments = ManagementFactory.getRuntimeMXBean().getInputArguments().toString();
    Check.contains("-Xmx64m", arguments);
    Check.that(!arguments.contains("java.class.path") && !arguments.contains("sun.java.command"));
  }
}
