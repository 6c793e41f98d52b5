import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Loads and links classes, each in a loader of its own, on whichever VM runs it. None is initialized.
 *
 * <p>Arguments: SEED COUNT JAR...; a count of 0 takes every class as it is. Each line of output gives, between tabs,
 * the subject, the outcome, the classes that were loaded for it, and the error's message.
 */
final class Trials {
  private record Source(ZipFile jar, ZipEntry entry) {
    byte[] read() {
      try (InputStream in = jar.getInputStream(entry)) {
        return in.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private final Map<String, Source> classes = new TreeMap<>();

  /** Defines the subject and its neighbours, so that they share their packages. */
  private final class Loader extends ClassLoader {
    final List<String> loaded = new ArrayList<>();
    private final String subject;
    private final byte[] subjectBytes;

    Loader(String subject, byte[] subjectBytes) {
      super(getPlatformClassLoader());
      this.subject = subject;
      this.subjectBytes = subjectBytes;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      loaded.add(name);
      if (!classes.containsKey(name))
        throw new ClassNotFoundException(name);
      byte[] bytes = name.equals(subject) ? subjectBytes : classes.get(name).read();
      return defineClass(name, bytes, 0, bytes.length);
    }
  }

  public static void main(String[] args) throws IOException {
    Trials trials = new Trials();
    for (String path : List.of(args).subList(2, args.length)) trials.index(new ZipFile(path));
    List<String> names = List.copyOf(trials.classes.keySet());

    int count = Integer.parseInt(args[1]);
    if (count == 0) {
      for (String name : names) trials.run(name, new Mutant(trials.classes.get(name).read(), "unchanged"));
    }
    Random random = new Random(Long.parseLong(args[0]));
    for (int i = 0; i < count; i++) {
      String name = Mutant.pick(names, random);
      trials.run(name, Mutant.of(trials.classes.get(name).read(), random));
    }
  }

  private void index(ZipFile jar) {
    for (ZipEntry entry : Collections.list(jar.entries())) {
      String path = entry.getName();
      if (!path.endsWith(".class") || path.startsWith("META-INF/") || path.equals("module-info.class"))
        continue;
      classes.putIfAbsent(path.substring(0, path.lastIndexOf('.')).replace('/', '.'), new Source(jar, entry));
    }
  }

  private void run(String name, Mutant mutant) {
    Loader loader = new Loader(name, mutant.bytes());
    String outcome = "accepted";
    String message = "";
    try {
      Class.forName(name, false, loader).getFields(); // reflection links the class
    } catch (LinkageError | ClassNotFoundException | SecurityException e) {
      outcome = e.getClass().getSimpleName();
      message = String.valueOf(e.getMessage()).replaceAll("[^ -~]+", " ");
    }
    String loaded = URLEncoder.encode(String.join(" ", loader.loaded), StandardCharsets.UTF_8);
    System.out.println(String.join("\t", name + " (" + mutant.description() + ")", outcome, loaded, message));
  }
}
