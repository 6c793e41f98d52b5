import io.undertow.Handlers;
import io.undertow.Undertow;
import io.undertow.server.handlers.cache.DirectBufferCache;
import io.undertow.server.handlers.resource.CachingResourceManager;
import io.undertow.server.handlers.resource.PathResourceManager;
import io.undertow.servlet.Servlets;
import io.undertow.servlet.api.DeploymentInfo;
import io.undertow.servlet.api.DeploymentManager;
import jakarta.servlet.Servlet;
import java.nio.file.Path;

/** Takes the arguments of JettyPeer. Static files are cached, as in WildFly. */
public class UndertowPeer {
  public static void main(String[] arguments) throws Exception {
    DeploymentInfo app = Servlets.deployment().setDeploymentName("app").setContextPath("/app");
    app.setClassLoader(UndertowPeer.class.getClassLoader());
    app.setResourceManager(new CachingResourceManager(
        100, 1 << 20, new DirectBufferCache(1024, 10, 10 << 20), new PathResourceManager(Path.of(arguments[1])), -1));
    Class<? extends Servlet> type = Class.forName(arguments[2]).asSubclass(Servlet.class);
    app.addServlet(Servlets.servlet("app", type).addMapping(arguments[3]).setLoadOnStartup(1));
    DeploymentManager manager = Servlets.defaultContainer().addDeployment(app);
    manager.deploy();
    Undertow.builder()
        .addHttpListener(Integer.parseInt(arguments[0]), "127.0.0.1")
        .setHandler(Handlers.path().addPrefixPath("/app", manager.start()))
        .build()
        .start();
  }
}
