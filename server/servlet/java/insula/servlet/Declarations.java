package insula.servlet;

import insula.servlet.http.Limits;
import insula.servlet.tomcat.AddressRule;
import insula.servlet.tomcat.DatabaseRealm;
import insula.servlet.tomcat.Rewriting;
import insula.servlet.tomcat.Settings;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletContext;
import jakarta.servlet.SessionTrackingMode;
import java.io.File;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;

/** declare.cpp hands an app's merged and checked descriptor to these methods. Empty text stands for none. */
final class Declarations {
  private final WebApp app;

  Declarations(WebApp app) {
    this.app = app;
    app.components.addBuiltIn();
  }

  void identity(String displayName, int majorVersion, int minorVersion) {
    app.context.identify(orNull(displayName), majorVersion, minorVersion);
  }

  void metadataComplete() {
    app.instances.readsAnnotations = false;
  }

  void contextParameter(String name, String value) {
    app.context.setInitParameter(name, value);
  }

  void requestEncoding(String name) {
    app.context.setRequestCharacterEncoding(name);
  }

  void responseEncoding(String name) {
    app.context.setResponseCharacterEncoding(name);
  }

  void localeEncoding(String locale, String encoding) {
    app.localeEncodings.put(locale.replace('-', '_'), encoding);
  }

  void mediaType(String extension, String type) {
    app.mediaTypes.put(extension.toLowerCase(Locale.ROOT), type);
  }

  void welcomeFiles(String[] names) {
    app.servletMap.welcomeFiles = names;
  }

  void errorPage(String cause, String location) {
    app.errorPages.add(cause, location);
  }

  void orderedLibraries(String[] names) {
    app.context.setAttribute(ServletContext.ORDERED_LIBS, List.of(names));
  }

  void initializer(String className, String[] handled) {
    app.lifecycle.initializers.put(className, handled);
  }

  void listener(String className) {
    app.lifecycle.declaredListeners.add(className);
  }

  void servlet(String name, String className, String jspFile, int loadOnStartup, boolean async) {
    ManagedServlet servlet = app.components.declareServlet(name);
    if (!jspFile.isEmpty()) {
      app.components.definePage(servlet, jspFile);
    } else if (!className.isEmpty()) {
      app.components.defineServlet(servlet, className);
    }
    servlet.isDeclared = !className.isEmpty();
    servlet.setLoadOnStartup(loadOnStartup);
    servlet.setAsyncSupported(async || servlet.asyncSupported);
  }

  void servletParameter(String servlet, String name, String value) {
    app.components.servlets.get(servlet).setInitParameter(name, value);
  }

  void multipart(String servlet, String location, long maxFileSize, long maxRequestSize, int threshold) {
    app.components.servlets.get(servlet).setMultipartConfig(
        new MultipartConfigElement(location, maxFileSize, maxRequestSize, threshold));
  }

  void servletMapping(String servlet, String pattern) {
    app.components.servlets.get(servlet).addMapping(pattern);
  }

  void filter(String name, String className, boolean async) {
    ManagedFilter filter = app.components.claimFilter(name);
    filter.define(orNull(className));
    filter.setAsyncSupported(async);
  }

  void filterParameter(String filter, String name, String value) {
    app.components.filters.get(filter).setInitParameter(name, value);
  }

  void filterMapping(String name, String[] patterns, String[] servlets, String[] dispatchers) {
    EnumSet<DispatcherType> types = dispatchers.length == 0 ? null : EnumSet.noneOf(DispatcherType.class);
    for (String dispatcher : dispatchers) {
      types.add(DispatcherType.valueOf(dispatcher));
    }
    app.filterMap.add(app.components.filters.get(name), types, true, patterns, servlets);
  }

  void taglib(String uri, String location) {
    app.context.jspConfig.taglibs.add(new JspConfig.Taglib(uri, location));
  }

  /** What a group covers is a page, unless a servlet has that pattern (JSP 4.0, 3.3.1). */
  void jspPropertyGroup(String[] names, String[] texts) {
    JspConfig.Group group = new JspConfig.Group(List.of(names), List.of(texts));
    app.context.jspConfig.groups.add(group);
    for (String pattern : group.getUrlPatterns()) {
      app.servletMap.offer(app.components.servlets.get("jsp"), pattern);
    }
  }

  /** Each attribute's name is followed by its value. */
  void resource(String name, String[] attributes) {
    app.services.bind(name, attributes);
  }

  void injectionTarget(String classAndProperty, String name) {
    app.instances.injectionTargets.put(classAndProperty, name);
  }

  void postConstruct(String className, String method) {
    app.instances.postConstruct.put(className, method);
  }

  void preDestroy(String className, String method) {
    app.instances.preDestroy.put(className, method);
  }

  void sessionTimeout(int minutes) {
    app.sessions.timeoutMinutes = minutes;
  }

  void sessionCookieName(String name) {
    app.sessions.cookie.setName(name);
  }

  void sessionCookieAttribute(String name, String value) {
    app.sessions.cookie.setAttribute(name, value);
  }

  void sessionTracking(String[] names) {
    Set<SessionTrackingMode> modes = EnumSet.noneOf(SessionTrackingMode.class);
    for (String name : names) {
      modes.add(SessionTrackingMode.valueOf(name));
    }
    app.context.setSessionTrackingModes(modes);
  }

  /** {@code access} is an ordinal of Constraints.Access. */
  void constraint(
      String pattern, String[] methods, String[] omittedMethods, int access, String[] roles, boolean needsTls) {
    app.constraints.add(pattern, List.of(methods), List.of(omittedMethods),
        new Constraints.Demand(Constraints.Access.values()[access], Set.copyOf(List.of(roles)), needsTls));
  }

  void denyUncoveredMethods() {
    app.constraints.denyUncoveredMethods = true;
  }

  void roles(String[] names) {
    app.context.declareRoles(names);
  }

  void roleLink(String servlet, String name, String role) {
    app.components.servlets.get(servlet).roleLinks.put(name, role);
  }

  void runAs(String servlet, String role) {
    app.components.servlets.get(servlet).setRunAsRole(role);
  }

  void basicLogin(String realm) {
    app.login = new Login.Basic(realm);
  }

  void formLogin(String page, String errorPage) {
    app.login = new FormLogin(page, errorPage);
  }

  void digestLogin(String realm) {
    app.login = new DigestLogin(realm);
  }

  void certificateLogin() {
    app.login = new CertificateLogin();
  }

  // --- What context.xml says ---

  void addressValve(String[] pairs) {
    withAttributes(
        pairs, (type, settings) -> app.addressRules.add(new AddressRule(settings, type.endsWith("CIDRValve"))));
  }

  void realm(String[] pairs) {
    withAttributes(pairs, (type, settings) -> app.users.realms.add(new DatabaseRealm(settings)));
  }

  /** Each attribute's name is followed by its value. {@code taker} gets the className, and the others. */
  private void withAttributes(String[] pairs, BiConsumer<String, Settings> taker) {
    Map<String, String> attributes = new HashMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      attributes.put(pairs[i], pairs[i + 1]);
    }
    Settings settings = new Settings(attributes);
    String type = settings.text("className", "");
    taker.accept(type, settings);
    if (!settings.untaken().isEmpty()) {
      app.host.log(Host.Level.WARNING, "these attributes of " + type + " have no effect: " + settings.untaken());
    }
  }

  void sameSite(String policy) {
    app.sameSite = policy.substring(0, 1).toUpperCase(Locale.ROOT) + policy.substring(1).toLowerCase(Locale.ROOT);
  }

  void parseAnyMultipart() {
    app.parsesAnyMultipart = true;
  }

  void rewrite() {
    app.rewriting = Rewriting.read(app.root, text -> app.host.log(Host.Level.WARNING, text));
  }

  /** The operator's word comes first, and stands. */
  void tolerateFailedServlets(boolean tolerates) {
    if (app.lifecycle.toleratesFailedServlets == null) {
      app.lifecycle.toleratesFailedServlets = tolerates;
    }
  }

  // --- What the operator has set ---

  void limits(int formBytes, int parameters, int parts, int sessions) {
    app.limits = new Limits(formBytes, parameters, parts, sessions);
  }

  /** ISO-8859-1 cannot write every language, so those get their traditional encodings (Servlet 6.1, 5.6). */
  void noDefaultEncoding() {
    app.context.setRequestCharacterEncoding((String) null);
    app.context.setResponseCharacterEncoding((String) null);
    app.localeEncodings.putAll(Map.of("ar", "ISO-8859-6", "el", "ISO-8859-7", "he", "ISO-8859-8", "ja", "Shift_JIS",
        "ko", "EUC-KR", "ru", "ISO-8859-5", "tr", "ISO-8859-9", "zh", "GBK", "zh_TW", "Big5"));
  }

  void absoluteRedirects() {
    app.redirectsAreAbsolute = true;
  }

  void user(String name, String passwordHash, String digestHash, String[] roles) {
    app.users.add(name, passwordHash, digestHash, Set.copyOf(List.of(roles)));
  }

  void localSessions(String folder) {
    app.sessions.store = new LocalSessions(app.sessions, new File(folder));
  }

  void redisSessions(long server) {
    app.sessions.store = new RedisSessions(app.sessions, server);
  }

  private static String orNull(String text) {
    return text.isEmpty() ? null : text;
  }
}
