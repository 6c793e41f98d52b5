package insula.servlet.files;

import insula.servlet.http.Urls;
import java.io.File;
import java.util.Set;
import java.util.TreeSet;

/** The files of an unpacked app, its jars' META-INF/resources among them. */
public final class WebRoot {
  private final String folder;

  public WebRoot(String folder) {
    this.folder = folder;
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
    String normalized = Urls.normalize(path.startsWith("/") ? path : "/" + path);
    return normalized == null ? null : new File(folder + normalized);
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
    File parent = find(path);
    File[] children = parent == null ? null : parent.listFiles();
    if (children == null || children.length == 0) {
      return null;
    }
    Set<String> paths = new TreeSet<>();
    for (File child : children) {
      paths.add(path + (path.endsWith("/") ? "" : "/") + child.getName() + (child.isDirectory() ? "/" : ""));
    }
    return paths;
  }
}
