package insula.servlet.files;

import insula.servlet.http.Urls;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Set;
import java.util.TreeSet;

/** The files of an unpacked app, laid over those of its jars' META-INF/resources (Servlet 6.1, 4.6). */
public final class WebRoot {
  private final String[] folders;

  /** The app's own folder comes first. The others it shares with other apps. */
  public WebRoot(String[] folders) {
    this.folders = folders;
  }

  /** WEB-INF and META-INF are closed to clients in every spelling (Servlet 6.1, 10.5 and 10.6). */
  public static boolean isPrivate(String path) {
    int end = "/WEB-INF".length();
    if (path.regionMatches(true, 0, "/META-INF", 0, end + 1)) {
      end++;
    } else if (!path.regionMatches(true, 0, "/WEB-INF", 0, end)) {
      return false;
    }
    return path.length() == end || path.charAt(end) == '/';
  }

  /** Where {@code path} is or would be; null if it leads outside. */
  public File locate(String path) {
    String normalized = normalize(path);
    if (normalized == null) {
      return null;
    }
    if (folders.length > 1) {
      for (String folder : folders) {
        File file = new File(folder + normalized);
        if (file.exists()) {
          return file;
        }
      }
    }
    return new File(folders[0] + normalized);
  }

  /** As locate, but a place that the app may write to, so a jar's file is first copied there. Null if that fails. */
  public synchronized File locateOwn(String path) {
    File found = locate(path);
    if (found == null) {
      return null;
    }
    File own = new File(folders[0] + normalize(path));
    try {
      if (!found.equals(own) && found.isFile()) {
        Files.createDirectories(own.toPath().getParent());
        File partial = File.createTempFile("copy", null, own.getParentFile());
        Files.copy(found.toPath(), partial.toPath(), StandardCopyOption.REPLACE_EXISTING);
        partial.setWritable(true);
        partial.setLastModified(found.lastModified());
        Files.move(partial.toPath(), own.toPath(), StandardCopyOption.ATOMIC_MOVE);
      }
      return own;
    } catch (IOException failure) {
      return null;
    }
  }

  /** The file or folder, or null. File drops a final slash, which must not turn "/a.jsp/" into "/a.jsp". */
  public File find(String path) {
    File file = locate(path);
    return file != null && (path.endsWith("/") ? file.isDirectory() : file.exists()) ? file : null;
  }

  public boolean hasFile(String path) {
    File file = find(path);
    return file != null && file.isFile();
  }

  /** As ServletContext.getResourcePaths. */
  public Set<String> list(String path) {
    String normalized = normalize(path);
    if (normalized == null) {
      return null;
    }
    String prefix = path.endsWith("/") ? path : path + "/";
    Set<String> paths = new TreeSet<>();
    for (String folder : folders) {
      File[] children = new File(folder + normalized).listFiles();
      for (File child : children == null ? new File[0] : children) {
        String name = prefix + child.getName();
        if (!paths.contains(name) && !paths.contains(name + "/")) {
          paths.add(child.isDirectory() ? name + "/" : name);
        }
      }
    }
    return paths.isEmpty() ? null : paths;
  }

  private static String normalize(String path) {
    return Urls.normalize(path.startsWith("/") ? path : "/" + path);
  }
}
