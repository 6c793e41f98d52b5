import java.util.Collections;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the test classes of the jar {@code args[0]} whose names match {@code args[1]}. */
public final class JUnitSuites implements TestExecutionListener {
  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (!test.isTest())
      return;
    Cases.report(test.getUniqueId(), result.getThrowable().map(cause -> "failed: " + cause).orElse("passed"));
  }

  public static void main(String[] args) throws Exception {
    Launcher launcher = LauncherFactory.create();
    Pattern wanted = Pattern.compile(args[1]);
    try (JarFile jar = new JarFile(args[0])) {
      for (var entry : Collections.list(jar.entries())) {
        String name = entry.getName().replace('/', '.').replaceFirst("\\.class$", "");
        if (!entry.getName().endsWith(".class") || !wanted.matcher(name).matches())
          continue;
        var request = LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(name));
        try {
          launcher.execute(request.build(), new JUnitSuites());
        } catch (RuntimeException | LinkageError failure) {
          Cases.report(name, "failed: " + failure);
        }
      }
    }
    System.exit(0); // some tests leave threads behind
  }
}
