import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;

/** A class loader that defines the classes it is given, before it asks its parent. */
public class Sandbox extends ClassLoader {
  private final Map<String, byte[]> files = new HashMap<>();

  /** The class file that the compiler made. */
  public static byte[] bytesOf(Class<?> type) {
    try (InputStream in = getSystemResourceAsStream(type.getName().replace('.', '/') + ".class")) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A second class of the same name, in a loader of its own. */
  public static Class<?> copyOf(Class<?> type) throws ClassNotFoundException {
    return new Sandbox().add(type.getName(), bytesOf(type)).loadClass(type.getName());
  }

  public Sandbox add(String name, byte[] file) {
    files.put(name, file);
    return this;
  }

  public Sandbox add(Assembler... classes) {
    for (Assembler assembler : classes) add(assembler.name().replace('/', '.'), assembler.bytes());
    return this;
  }

  public Class<?> define(String name, byte[] file) {
    return defineClass(name, file, 0, file.length);
  }

  /** Calls the static method `run` of a class, and throws what that throws. */
  public Object run(String name) throws Throwable {
    try {
      return loadClass(name).getMethod("run").invoke(null);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!files.containsKey(name))
      return super.loadClass(name, resolve);
    Class<?> loaded = findLoadedClass(name);
    return loaded != null ? loaded : define(name, files.get(name));
  }
}
