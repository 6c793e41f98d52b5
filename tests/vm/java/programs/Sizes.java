// flags: -XX:ActiveProcessorCount=7 -XX:ParallelGCThreads=1 -XX:MaxRAMPercentage=1.5
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** What a program is told of its processors and its heap. */
final class Sizes {
  static final OperatingSystemMXBean SYSTEM = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();

  static void testProcessors() {
    Check.equal(7, Runtime.getRuntime().availableProcessors());
    Check.equal(7, SYSTEM.getAvailableProcessors());
  }

  // The JDK may miss the limit of an enclosing control group, and report more memory than the VM goes by.
  static void testTheHeapTakesItsShare() {
    Check.that(Runtime.getRuntime().maxMemory() < SYSTEM.getTotalMemorySize() / 50);
  }
}
