package insula.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import insula.servlet.files.WebRoot;
import insula.servlet.http.Exchange;
import insula.servlet.http.Limits;
import insula.servlet.tomcat.AddressRule;
import insula.servlet.tomcat.LogLevels;
import insula.servlet.tomcat.Rewriting;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * One version of one app: the parts that it is made of, and the methods that web_app.cpp calls. Everything that the
 * engine knows of an app hangs from here, so dropping this object drops the app.
 */
final class WebApp {
  final Host host;
  final String contextPath;
  final ClassLoader loader;
  final WebRoot root;
  final File tempFolder;

  final Listeners listeners = new Listeners(this);
  final ServletMap servletMap = new ServletMap(this);
  final FilterMap filterMap = new FilterMap();
  final ErrorPages errorPages = new ErrorPages();
  final Constraints constraints = new Constraints();
  final Users users;
  /** Null unless the app asks for one that is supported. */
  Login login;
  Limits limits;
  boolean redirectsAreAbsolute;
  boolean parsesAnyMultipart;
  /** For the cookies that do not say, or null. */
  String sameSite;
  final List<AddressRule> addressRules = new ArrayList<>();
  /** Null unless the app has rules for it. */
  Rewriting rewriting;
  final Sessions sessions = new Sessions(this);
  final Map<String, String> mediaTypes = new HashMap<>();
  final Map<String, String> localeEncodings = new HashMap<>();
  final Components components = new Components(this);
  final Instances instances = new Instances(this);
  final Services services;
  final AppContext context;
  final Lifecycle lifecycle = new Lifecycle(this);
  boolean hasDroppedField;
  /** Most responses have the type of the one before. Threads may race for it, as its fields are final. */
  Response.ContentType lastContentType;
  /** The asynchronous and the upgraded calls, by the id of their exchange. */
  final Map<Long, Call> suspended = new ConcurrentHashMap<>();

  private WebApp(long id, String name, String contextPath, String[] folders, String tempFolder, ClassLoader loader) {
    this.host = new Host(id, name);
    this.users = new Users(host);
    this.contextPath = contextPath;
    this.loader = loader;
    this.root = new WebRoot(folders);
    this.tempFolder = new File(tempFolder);
    this.services = new Services(this, name);
    this.context = new AppContext(this);
  }

  /** Where C++ puts what the descriptors say, before start. */
  Object declarations() {
    return new Declarations(this);
  }

  /** Null, or why the app cannot start. */
  String start() {
    enter();
    if (root.hasFile(LogLevels.FILE)) {
      LogLevels.apply(root.find(LogLevels.FILE), text -> host.log(Host.Level.WARNING, text));
    }
    return lifecycle.start();
  }

  void stop() {
    enter();
    lifecycle.stop();
  }

  /** Whatever the last callback left on this worker, the next starts clean. */
  void enter() {
    Thread.interrupted();
    Thread.currentThread().setContextClassLoader(loader);
  }

  /** {@code bytes} holds the head and then the canonical path. Returns whether the exchange stays open. */
  boolean service(long exchange, byte[] bytes, int headLength, long contentLength, boolean isSecure) {
    enter();
    String head = new String(bytes, 0, headLength, ISO_8859_1);
    String path = new String(bytes, headLength, bytes.length - headLength, UTF_8);
    return new Call(this, new Exchange(exchange, isSecure), head, path, contentLength).begin();
  }

  /** Returns whether the exchange stays open. */
  boolean resume(long exchange, int event) {
    enter();
    Call call = suspended.get(exchange);
    return call != null && call.resume(Exchange.Event.values()[event]);
  }

  long[] sessionCensus() {
    return sessions.census();
  }

  int expireSessions(long idleMillis) {
    enter();
    return sessions.expire(idleMillis);
  }

  void runTask(long number) {
    enter();
    host.run(number);
  }
}
