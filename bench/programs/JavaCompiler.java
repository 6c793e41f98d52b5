// flags: -Xms256m -Xmx256m
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Runs javac in memory: a large program with a flat profile, like a framework's start. */
public class JavaCompiler implements Callable<Long> {
  private static final String METHOD = """
      static <T extends Comparable<T>> List<String> top%d(Map<String, List<T>> groups, T least) {
        List<String> names = new ArrayList<>();
        for (var entry : groups.entrySet()) {
          if (entry.getValue().stream().anyMatch(item -> item.compareTo(least) > 0)) names.add(entry.getKey() + "!");
        }
        return names;
      }
      """;

  private final ByteArrayOutputStream classes = new ByteArrayOutputStream();
  private final JavaFileObject file =
      new SimpleJavaFileObject(URI.create("memory:/Unit.java"), JavaFileObject.Kind.SOURCE) {
        @Override
        public String getCharContent(boolean ignoreErrors) {
          return IntStream.range(0, 60)
              .mapToObj(METHOD::formatted)
              .collect(Collectors.joining("", "import java.util.*; class Unit {", "}"));
        }

        @Override
        public OutputStream openOutputStream() {
          return classes;
        }
      };
  private final JavaFileManager files = new ForwardingJavaFileManager<>(
      ToolProvider.getSystemJavaCompiler().getStandardFileManager(null, null, null)) {
    @Override
    public JavaFileObject getJavaFileForOutput(Location place, String name, JavaFileObject.Kind kind, FileObject from) {
      return file;
    }
  };

  @Override
  public Long call() {
    classes.reset();
    if (!ToolProvider.getSystemJavaCompiler()
            .getTask(null, files, null, List.of("-proc:none"), null, List.of(file))
            .call())
      throw new AssertionError("the unit did not compile");
    return (long) classes.size();
  }
}
