package insula.loaders;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/**
 * A loader whose class path is indexed and read in C++. It is a URLClassLoader because frameworks look for one; the
 * inherited search never runs, so the JDK opens no jar for it.
 */
public final class IndexedLoader extends URLClassLoader {
  private static final Set<String> JDK_PACKAGES = new HashSet<>(2048);

  static {
    registerAsParallelCapable();
    // A cached jar: connection would keep its file open after the app has gone.
    URLConnection.setDefaultUseCaches("jar", false);
    for (Module module : ModuleLayer.boot().modules()) {
      JDK_PACKAGES.addAll(module.getPackages());
    }
  }

  private final ConcurrentHashMap<String, Object> locks = new ConcurrentHashMap<>();
  private final long index;
  private final IndexedLoader parent;
  private final Map<Class<?>, Object> services = new ConcurrentHashMap<>();
  // By position on the class path.
  private final URL[] locations;
  private final ProtectionDomain[] domains;
  private final Manifest[] manifests;

  /** Folders among {@code files} end in a slash. */
  private IndexedLoader(String name, long index, String[] files, IndexedLoader parent) throws MalformedURLException {
    super(name, toUrls(files), parent == null ? getSystemClassLoader() : parent);
    this.index = index;
    this.parent = parent;
    locations = getURLs();
    manifests = new Manifest[files.length];
    domains = new ProtectionDomain[files.length];
    for (int i = 0; i < domains.length; i++) {
      domains[i] = new ProtectionDomain(new CodeSource(locations[i], (CodeSigner[]) null), null, this, null);
    }
  }

  /** The nearest one above the thread's context loader, or null. */
  public static IndexedLoader ofCurrentThread() {
    ClassLoader next = Thread.currentThread().getContextClassLoader();
    while (next != null && !(next instanceof IndexedLoader)) {
      next = next.getParent();
    }
    return (IndexedLoader) next;
  }

  /** What the container keeps for this loader's app, where code that has only the thread to go by can find it. */
  public Map<Class<?>, Object> services() {
    return services;
  }

  // --- Classes ---

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    Class<?> found = search(name);
    if (found == null) {
      throw notFound(name);
    }
    return found;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    Class<?> found = ownClass(name, fileOf(name));
    if (found == null) {
      throw notFound(name);
    }
    return found;
  }

  /** A miss is null, since an exception at every level of the tree is most of the cost of a class that is absent. */
  private Class<?> search(String name) throws ClassNotFoundException {
    // 1. What this loader has loaded before.
    Class<?> found = findLoadedClass(name);
    if (found != null || name.indexOf('/') >= 0) {
      return found;
    }
    // 2. The JDK, which nobody may replace.
    if (JDK_PACKAGES.contains(packageOf(name)) && (found = systemClass(name)) != null) {
      return found;
    }
    // 3. The parent and the class path, in the order that the delegation policy gives.
    String file = fileOf(name);
    if (asksParentFirst(index, file)) {
      return (found = parentClass(name)) != null ? found : ownClass(name, file);
    }
    return (found = ownClass(name, file)) != null ? found : parentClass(name);
  }

  private Class<?> parentClass(String name) throws ClassNotFoundException {
    return parent == null ? systemClass(name) : parent.search(name);
  }

  private static Class<?> systemClass(String name) {
    try {
      return Class.forName(name, false, getSystemClassLoader());
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  private Class<?> ownClass(String name, String file) throws ClassNotFoundException {
    int source = findClassFile(index, file);
    if (source < 0) {
      return null;
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      try {
        if (loaded != null || (loaded = define(name, file, source)) != null) {
          locks.remove(name);
        }
        return loaded;
      } catch (IOException unreadable) {
        throw new ClassNotFoundException(name, unreadable);
      }
    }
  }

  /** The JDK keeps each name's lock for good, at 130 bytes a class. Once the class is loaded, any lock will do. */
  @Override
  protected Object getClassLoadingLock(String name) {
    Object fresh = new Object();
    Object earlier = locks.putIfAbsent(name, fresh);
    return earlier != null ? earlier : fresh;
  }

  private Class<?> define(String name, String file, int source) throws IOException {
    definePackageOnce(packageOf(name), source);
    Class<?> defined = defineKnown(index, source, file, domains[source]);
    byte[] bytes = defined == null ? read(index, source, file) : null;
    if (bytes != null) {
      defined = defineClass(name, bytes, 0, bytes.length, domains[source]);
      makeKnown(index, source, file, defined);
    }
    return defined;
  }

  private void definePackageOnce(String name, int source) {
    if (name.isEmpty() || getDefinedPackage(name) != null) {
      return;
    }
    synchronized (manifests) {
      try {
        if (manifests[source] == null) {
          byte[] text = isJar(source) ? read(index, source, JarFile.MANIFEST_NAME) : null;
          manifests[source] = text == null ? new Manifest() : new Manifest(new ByteArrayInputStream(text));
        }
        definePackage(name, manifests[source], locations[source]);
      } catch (IOException | IllegalArgumentException ignored) {
        // A broken manifest only costs the package its version, and another thread may have defined it meanwhile.
      }
    }
  }

  private ClassNotFoundException notFound(String name) {
    return new ClassNotFoundException(
        name, isOpen(index) ? null : new IllegalStateException(getName() + " has stopped and loads no more classes"));
  }

  private static String fileOf(String className) {
    return className.replace('.', '/').concat(".class");
  }

  private static String packageOf(String className) {
    return className.substring(0, Math.max(className.lastIndexOf('.'), 0));
  }

  // --- Resources ---

  @Override
  public URL getResource(String name) {
    URL found;
    if (parentHasPrecedence(name)) {
      return (found = getParent().getResource(name)) != null ? found : findResource(name);
    }
    return (found = findResource(name)) != null ? found : getParent().getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    List<URL> all = Collections.list(getParent().getResources(name));
    all.addAll(parentHasPrecedence(name) ? all.size() : 0, Collections.list(findResources(name)));
    return Collections.enumeration(all);
  }

  @Override
  public InputStream getResourceAsStream(String name) {
    InputStream found;
    if (parentHasPrecedence(name)) {
      return (found = getParent().getResourceAsStream(name)) != null ? found : ownStream(name);
    }
    return (found = ownStream(name)) != null ? found : getParent().getResourceAsStream(name);
  }

  @Override
  public URL findResource(String name) {
    int source = find(index, name, 0);
    return source >= 0 ? urlOf(source, name) : isRoundabout(name) ? findRoundabout(name) : null;
  }

  private boolean isRoundabout(String name) {
    return (name.startsWith("/") || name.contains("./") || name.contains("//")) && locations.length > 0
        && locations[0].getFile().endsWith("/WEB-INF/classes/");
  }

  /** Tomcat takes a name as a path from WEB-INF/classes, so apps ask for "/in-a-jar.xml" and "../beside-web.xml". */
  private URL findRoundabout(String name) {
    try {
      Path classes = Path.of(locations[0].toURI()).normalize();
      Path file = Path.of(classes.toString(), name).normalize();
      if (file.startsWith(classes)) {
        String direct = classes.relativize(file) + (name.endsWith("/") ? "/" : "");
        int source = find(index, direct, 0);
        return source < 0 ? null : urlOf(source, direct);
      }
      return file.startsWith(classes.getParent().getParent()) && Files.exists(file) ? file.toUri().toURL() : null;
    } catch (URISyntaxException | InvalidPathException | MalformedURLException unusable) {
      return null;
    }
  }

  @Override
  public Enumeration<URL> findResources(String name) {
    List<URL> all = new ArrayList<>();
    for (int source = find(index, name, 0); source >= 0; source = find(index, name, source + 1)) {
      URL url = urlOf(source, name);
      if (url != null) {
        all.add(url);
      }
    }
    URL roundabout = all.isEmpty() && isRoundabout(name) ? findRoundabout(name) : null;
    return Collections.enumeration(roundabout == null ? all : List.of(roundabout));
  }

  /** This loader's own jars that have a file whose name starts and ends so. */
  public List<URL> jarsWith(String prefix, String suffix) throws IOException {
    List<URL> jars = new ArrayList<>();
    for (int source = 0; source < locations.length; source++) {
      if (isJar(source) && hasFile(index, source, prefix, suffix)) {
        jars.add(locations[source]);
      }
    }
    return jars;
  }

  /** The host closes the loader when the app stops; a library that closes "its" loader must not end the app. */
  @Override
  public void close() {}

  /** Tools that read a class's bytes must get those of the class that loadClass gives. */
  private boolean parentHasPrecedence(String name) {
    if (name.endsWith(".class")
        && JDK_PACKAGES.contains(name.substring(0, Math.max(name.lastIndexOf('/'), 0)).replace('/', '.'))) {
      return true;
    }
    return asksParentFirst(index, name);
  }

  private InputStream ownStream(String name) {
    int source = find(index, name, 0);
    if (source < 0 && !isRoundabout(name)) {
      return null;
    }
    try {
      byte[] bytes = source < 0 ? null : read(index, source, name);
      if (bytes != null) {
        return new ByteArrayInputStream(bytes);
      }
      URL url = findResource(name); // large, a folder or roundabout
      return url == null ? null : url.openStream();
    } catch (IOException unreadable) {
      return null;
    }
  }

  private URL urlOf(int source, String name) {
    try {
      String entry = resolve(index, source, name);
      if (entry == null) {
        return null;
      }
      if (!isJar(source)) {
        return new URL("file", "", locations[source].getFile() + escape(entry));
      }
      // A folder keeps the caller's spelling, as with the JDK's loaders.
      return new URL("jar", "", locations[source] + "!/" + escape(entry.endsWith("/") ? name : entry));
    } catch (IOException unreadable) {
      return null;
    }
  }

  private boolean isJar(int source) {
    return !locations[source].getFile().endsWith("/");
  }

  private static URL[] toUrls(String[] files) throws MalformedURLException {
    URL[] urls = new URL[files.length];
    for (int i = 0; i < files.length; i++) {
      urls[i] = new URL("file", "", escape(files[i]));
    }
    return urls;
  }

  private static String escape(String path) {
    StringBuilder escaped = new StringBuilder(path.length());
    for (byte b : path.getBytes(StandardCharsets.UTF_8)) {
      if (b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || "/.-_$+@,~".indexOf(b) >= 0) {
        escaped.append((char) b);
      } else {
        escaped.append('%').append(Character.forDigit(b >> 4 & 15, 16)).append(Character.forDigit(b & 15, 16));
      }
    }
    return escaped.toString();
  }

  // --- loader.cpp. A closed index has nothing. ---

  private static native boolean isOpen(long index);

  private static native boolean asksParentFirst(long index, String name);

  /** The position of the first source, from {@code from} on, that has {@code name}, or -1. */
  private static native int find(long index, String name, int from);

  private static native int findClassFile(long index, String file);

  private static native String resolve(long index, int source, String name) throws IOException;

  /** Null for a folder, and for a file too large to hold in memory. */
  private static native byte[] read(long index, int source, String name) throws IOException;

  private static native boolean hasFile(long index, int source, String prefix, String suffix) throws IOException;

  /** Null unless some loader has a class from that very file, which then need not be read (known_classes.h). */
  private native Class<?> defineKnown(long index, int source, String file, ProtectionDomain domain);

  private static native void makeKnown(long index, int source, String file, Class<?> defined);
}
