import java.net.InetSocketAddress;
import org.eclipse.jetty.ee10.servlet.DefaultServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;

/** Serves one servlet and a folder under /app. Arguments: the port, the folder, the servlet's class and its pattern. */
public class JettyPeer {
  public static void main(String[] arguments) throws Exception {
    ServletContextHandler context = new ServletContextHandler("/app");
    context.setBaseResourceAsString(arguments[1]);
    context.addServlet(arguments[2], arguments[3]).setInitOrder(1);
    if (!arguments[3].equals("/")) {
      context.addServlet(DefaultServlet.class, "/")
          .setInitParameter("maxCachedFiles", "2048"); // as in its webdefault.xml
    }
    Server server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
    server.setHandler(context);
    server.start();
  }
}
