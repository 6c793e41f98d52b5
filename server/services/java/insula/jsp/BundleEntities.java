package insula.jsp;

import jakarta.servlet.ServletContext;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLConnection;
import org.apache.jasper.servlet.TldScanner;
import org.apache.tomcat.util.descriptor.DigesterFactory;
import org.apache.tomcat.util.descriptor.LocalResolver;
import org.apache.tomcat.util.descriptor.tld.TldParser;
import org.apache.tomcat.util.digester.Digester;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;

/** Beside the standard DTDs, a TLD's external entities can be files of its own app or jar, and nothing else. */
final class BundleEntities extends LocalResolver {
  private final ServletContext context;

  BundleEntities(ServletContext context) {
    super(DigesterFactory.SERVLET_API_PUBLIC_IDS, DigesterFactory.SERVLET_API_SYSTEM_IDS, true);
    this.context = context;
  }

  /** Jasper offers only to block all entities or none, hence the reflection. */
  void serve(TldScanner scanner) {
    try {
      Field parser = TldScanner.class.getDeclaredField("tldParser");
      Field digester = TldParser.class.getDeclaredField("digester");
      parser.setAccessible(true);
      digester.setAccessible(true);
      ((Digester) digester.get(parser.get(scanner))).setEntityResolver(this);
    } catch (ReflectiveOperationException changed) {
      throw new AssertionError(changed);
    }
  }

  @Override
  public InputSource resolveEntity(String name, String publicId, String base, String systemId)
      throws SAXException, IOException {
    try {
      return super.resolveEntity(name, publicId, base, systemId);
    } catch (FileNotFoundException notStandard) {
      return inBundle(base, systemId);
    }
  }

  private InputSource inBundle(String base, String name) throws IOException {
    if (base != null && name.matches("[^/:%][^:%]*")) {
      URL file = new URL(new URL(base), name);
      String root =
          base.startsWith("jar:") ? base.substring(0, base.indexOf("!/") + 2) : context.getResource("/").toString();
      if (file.toString().startsWith(root)) {
        URLConnection connection = file.openConnection();
        connection.setUseCaches(false); // or the jar would stay open
        InputSource source = new InputSource(connection.getInputStream());
        source.setSystemId(file.toString());
        return source;
      }
    }
    throw new FileNotFoundException("The entity " + name + " is not a file in the bundle");
  }
}
