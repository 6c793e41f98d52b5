package insula.servlet;

import insula.servlet.Constraints.Access;
import insula.servlet.Constraints.Demand;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Set;

/**
 * Who makes one request, and what they may have (Servlet 6.1, 13). A session keeps only the name of a configured
 * user, whose roles are so always the running version's. For a realm's user it keeps the roles of the login too.
 */
final class Identity {
  private static final String USER = "login.user";
  private static final String REALM_ROLES = "login.roles";

  /** Null unless the client is logged in. */
  Users.User user;

  private final Call call;
  private final WebApp app;

  Identity(Call call) {
    this.call = call;
    app = call.app;
    Session session = app.users.isEmpty() ? null : call.request.sessionLink().session(false);
    String name = session == null ? null : session.notes.get(USER);
    if (name != null) {
      String roles = session.notes.get(REALM_ROLES);
      user = roles == null ? app.users.named(name) : app.users.ofRealm(name, Set.copyOf(roles.lines().toList()));
    }
  }

  /** Answers the request unless it may go on. */
  boolean admit() throws IOException, ServletException {
    if (app.login != null && app.login.intercept(call)) {
      return false;
    }
    // The route's path differs for a welcome file.
    String routed = call.request.original.path;
    return meet(app.constraints.on(call.path, call.request.method))
        && (routed.equals(call.path) || meet(app.constraints.on(routed, call.request.method)));
  }

  boolean authenticate(HttpServletResponse response) throws IOException, ServletException {
    if (user == null && app.login == null) {
      throw new ServletException("The app's descriptor has no <login-config> for BASIC, DIGEST, FORM or CLIENT-CERT");
    }
    return user != null || app.login.authenticate(call, response);
  }

  boolean logIn(String name, String password) {
    Users.User verified = app.users.verify(name, password);
    if (verified != null) {
      become(verified);
    }
    return verified != null;
  }

  void become(Users.User verified) {
    user = verified;
    // Whoever knew the id before the login must not gain by it.
    if (call.request.sessionLink().session(false) != null) {
      call.request.changeSessionId();
    }
    remember();
  }

  void logOut() {
    user = null;
    remember();
  }

  /** In the session, if there is one. */
  void remember() {
    Session session = call.request.sessionLink().session(false);
    if (session != null) {
      boolean isOfRealm = user != null && user != app.users.named(user.name.getName());
      session.note(REALM_ROLES, isOfRealm ? String.join("\n", user.roles) : null);
      session.note(USER, user == null ? null : user.name.getName());
    }
  }

  boolean isInRole(String role) {
    return user != null && role != null && !role.equals(Constraints.ANY_ROLE)
        && app.constraints.hasRole(user, call.request.dispatch.servlet.roleLinks.getOrDefault(role, role));
  }

  private boolean meet(Demand demand) throws IOException, ServletException {
    Response response = call.response;
    if (demand.needsTls() && !call.request.isSecure()) {
      response.sendError(HttpServletResponse.SC_FORBIDDEN, "This page is served only over HTTPS");
      return false;
    } else if (demand.access() == Access.ANYBODY) {
      return true;
    } else if (demand.access() == Access.ROLES && user == null && app.login != null && !authenticate(response)) {
      return false;
    }
    for (String role : demand.roles()) {
      if (demand.access() == Access.ROLES && user != null && app.constraints.hasRole(user, role)) {
        response.setHeader("Cache-Control", "private");
        return true;
      }
    }
    response.sendError(HttpServletResponse.SC_FORBIDDEN);
    return false;
  }
}
