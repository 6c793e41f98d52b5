package insula.legacy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.tomcat.jakartaee.EESpecProfiles;
import org.apache.tomcat.jakartaee.MigrationCLI;

/** The program that converts a javax app: Apache's tool renames, and then calls of removed methods are redirected. */
public final class Converter {
  private Converter() {}

  /** Takes that tool's arguments, of which the last is the folder of results. */
  public static void main(String[] arguments) throws IOException {
    MigrationCLI.main(arguments);
    redirectUnder(Path.of(arguments[arguments.length - 1]));
  }

  /** amend/Amend.java has the tool's buffer call this. */
  public static byte[] withLength(byte[] bytes, int length) {
    return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
  }

  private static void redirectUnder(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        String name = file.getFileName().toString();
        if (name.endsWith(".jar") && folder.getFileSystem() == FileSystems.getDefault()) {
          redirectInJar(file);
        } else if (name.endsWith(".class")) {
          byte[] bytes = Files.readAllBytes(file);
          replace(file, bytes, Redirection.inClass(bytes));
        } else if (name.matches(".*\\.(jsp[fx]?|tag[fx]?|inc)")) {
          byte[] bytes = Files.readAllBytes(file);
          String page = EESpecProfiles.EE.convert(new String(bytes, ISO_8859_1)); // the tool passes over *.inc
          replace(file, bytes, Redirection.inPage(page).getBytes(ISO_8859_1));
        }
      }
    }
  }

  private static void redirectInJar(Path jar) {
    try (FileSystem inside = FileSystems.newFileSystem(jar)) {
      redirectUnder(inside.getPath("/"));
    } catch (IOException tooOdd) {
      // The JDK's file system refuses names such as "./a", which a loader takes. The jar stays as it was renamed.
      System.err.println(jar.getFileName() + " keeps its calls of removed methods: " + tooOdd);
    }
  }

  private static void replace(Path file, byte[] before, byte[] after) throws IOException {
    if (!Arrays.equals(before, after)) {
      Files.write(file, after);
    }
  }
}
