package insula.servlet;

import jakarta.servlet.HttpConstraintElement;
import jakarta.servlet.HttpMethodConstraintElement;
import jakarta.servlet.ServletSecurityElement;
import jakarta.servlet.annotation.ServletSecurity.EmptyRoleSemantic;
import jakarta.servlet.annotation.ServletSecurity.TransportGuarantee;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Security constraints (Servlet 6.1, 13.8). There are no users and no TLS, so what needs either is refused. */
final class Constraints {
  /** In the order of descriptor::Access. Where constraints meet, the later constant wins (13.8.1). */
  enum Access { ROLES, ANYBODY, NOBODY }

  private record Rule(
      UrlPattern pattern, Collection<String> methods, Collection<String> omitted, Access access, boolean needsTls) {}

  boolean denyUncoveredMethods;
  /** Null unless the app asks for BASIC login. */
  String basicRealm;

  private final List<Rule> rules = new ArrayList<>();

  boolean isEmpty() {
    return rules.isEmpty();
  }

  void add(String pattern, Collection<String> methods, Collection<String> omitted, Access access, boolean needsTls) {
    rules.add(new Rule(new UrlPattern(pattern), methods, omitted, access, needsTls));
  }

  /** The descriptor's constraints on a pattern take the place of a servlet's own (13.4.2). */
  void add(Collection<String> patterns, ServletSecurityElement element) {
    Set<String> declared = alreadyConstrained(patterns);
    for (String pattern : patterns) {
      if (!declared.contains(pattern)) {
        add(pattern, List.of(), element.getMethodNames(), element);
        for (HttpMethodConstraintElement method : element.getHttpMethodConstraints()) {
          add(pattern, List.of(method.getMethodName()), List.of(), method);
        }
      }
    }
  }

  Set<String> alreadyConstrained(Collection<String> patterns) {
    Set<String> found = new HashSet<>();
    for (Rule rule : rules) {
      if (patterns.contains(rule.pattern.text)) {
        found.add(rule.pattern.text);
      }
    }
    return found;
  }

  /** Answers the request unless it may go on. */
  boolean admit(String path, String method, HttpServletResponse response) throws IOException {
    Access access = accessTo(path, method);
    if (access == Access.ROLES && basicRealm != null) {
      response.setHeader("WWW-Authenticate", "Basic realm=\"" + basicRealm.replace('"', '\'') + "\"");
      response.sendError(HttpServletResponse.SC_UNAUTHORIZED);
    } else if (access != Access.ANYBODY) {
      response.sendError(HttpServletResponse.SC_FORBIDDEN);
    }
    return access == Access.ANYBODY;
  }

  private Access accessTo(String path, String method) {
    int best = -1;
    for (Rule rule : rules) {
      best = rule.pattern.covers(path) ? Math.max(best, rule.pattern.rank()) : best;
    }
    Access access = null;
    boolean needsTls = true;
    for (Rule rule : rules) {
      boolean hasMethod = rule.methods.isEmpty() ? !rule.omitted.contains(method) : rule.methods.contains(method);
      if (hasMethod && rule.pattern.rank() == best && rule.pattern.covers(path)) {
        access = access == null || rule.access.compareTo(access) > 0 ? rule.access : access;
        needsTls &= rule.needsTls;
      }
    }
    if (access == null) {
      return best >= 0 && denyUncoveredMethods ? Access.NOBODY : Access.ANYBODY;
    }
    return needsTls ? Access.NOBODY : access;
  }

  private void add(String pattern, Collection<String> methods, Collection<String> omitted, HttpConstraintElement on) {
    Access withoutRoles = on.getEmptyRoleSemantic() == EmptyRoleSemantic.DENY ? Access.NOBODY : Access.ANYBODY;
    add(pattern, methods, omitted, on.getRolesAllowed().length > 0 ? Access.ROLES : withoutRoles,
        on.getTransportGuarantee() == TransportGuarantee.CONFIDENTIAL);
  }
}
