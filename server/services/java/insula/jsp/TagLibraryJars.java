package insula.jsp;

import insula.loaders.IndexedLoader;
import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import org.apache.tomcat.Jar;
import org.apache.tomcat.JarScanFilter;
import org.apache.tomcat.JarScanType;
import org.apache.tomcat.JarScanner;
import org.apache.tomcat.JarScannerCallback;
import org.apache.tomcat.util.scan.JarFactory;

/** Shows Jasper the jars that have a TLD, the app's before those of shared_lib, so that it opens no other. */
final class TagLibraryJars implements JarScanner {
  @Override
  public void scan(JarScanType type, ServletContext context, JarScannerCallback callback) {
    try {
      callback.scanWebInfClasses();
      for (ClassLoader next = context.getClassLoader(); next instanceof IndexedLoader loader; next = next.getParent()) {
        for (URL location : loader.jarsWith("META-INF/", ".tld")) {
          try (Jar jar = JarFactory.newInstance(location)) {
            callback.scan(jar, null, loader == context.getClassLoader());
          }
        }
      }
    } catch (IOException unreadable) {
      throw new UncheckedIOException("A tag library cannot be read", unreadable);
    }
  }

  @Override
  public JarScanFilter getJarScanFilter() {
    return (type, name) -> true;
  }

  @Override
  public void setJarScanFilter(JarScanFilter filter) {
    throw new UnsupportedOperationException("Insula's scan for tag libraries takes no filter");
  }
}
