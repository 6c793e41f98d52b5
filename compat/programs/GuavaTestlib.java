import com.google.common.collect.testing.TestsForListsInJavaUtil;
import com.google.common.collect.testing.TestsForMapsInJavaUtil;
import com.google.common.collect.testing.TestsForQueuesInJavaUtil;
import com.google.common.collect.testing.TestsForSetsInJavaUtil;
import java.util.Collections;
import junit.framework.Test;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** Guava's conformance suites for the JDK's collections. */
public final class GuavaTestlib {
  public static void main(String[] args) {
    run(TestsForListsInJavaUtil.suite());
    run(TestsForMapsInJavaUtil.suite());
    run(TestsForQueuesInJavaUtil.suite());
    run(TestsForSetsInJavaUtil.suite());
  }

  private static void run(Test test) {
    if (test instanceof TestSuite suite) {
      Collections.list(suite.tests()).forEach(GuavaTestlib::run);
      return;
    }
    TestResult result = new TestResult();
    test.run(result);
    var failures = result.errorCount() > 0 ? result.errors() : result.failures();
    Cases.report(
        test.toString(), result.wasSuccessful() ? "passed" : "failed: " + failures.nextElement().thrownException());
  }
}
