package insula.loaders;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.net.spi.URLStreamHandlerProvider;

/** Tomcat's scheme "classpath:", which names a resource of the app that opens the URL. */
public final class ClasspathUrls extends URLStreamHandlerProvider {
  @Override
  public URLStreamHandler createURLStreamHandler(String protocol) {
    return protocol.equals("classpath") ? new Handler() : null;
  }

  private static final class Handler extends URLStreamHandler {
    @Override
    protected URLConnection openConnection(URL url) throws IOException {
      ClassLoader app = Thread.currentThread().getContextClassLoader();
      URL resource = app == null ? null : app.getResource(url.getPath());
      if (resource == null) {
        throw new FileNotFoundException(url + " is not on the class path");
      }
      return resource.openConnection();
    }
  }
}
