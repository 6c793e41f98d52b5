package insula.servlet;

import jakarta.servlet.HttpConstraintElement;
import jakarta.servlet.HttpMethodConstraintElement;
import jakarta.servlet.ServletSecurityElement;
import jakarta.servlet.annotation.ServletSecurity.EmptyRoleSemantic;
import jakarta.servlet.annotation.ServletSecurity.TransportGuarantee;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Security constraints (Servlet 6.1, 13.8): what a path and a method demand of a request. */
final class Constraints {
  static final String ANY_ROLE = "*";
  static final String ANY_USER = "**";

  /** In the order of descriptor::Access. Where constraints meet, the later constant wins (13.8.1). */
  enum Access { ROLES, ANYBODY, NOBODY }

  record Demand(Access access, Set<String> roles, boolean needsTls) {
    static final Demand NOTHING = new Demand(Access.ANYBODY, Set.of(), false);
    static final Demand IMPOSSIBLE = new Demand(Access.NOBODY, Set.of(), false);

    boolean isNothing() {
      return access == Access.ANYBODY && !needsTls;
    }

    Demand combinedWith(Demand other) {
      Set<String> either = new HashSet<>(roles);
      either.addAll(other.roles);
      return new Demand(access.compareTo(other.access) > 0 ? access : other.access, either, needsTls && other.needsTls);
    }
  }

  private record Rule(UrlPattern pattern, Collection<String> methods, Collection<String> omitted, Demand demand) {}

  boolean denyUncoveredMethods;
  final Set<String> declaredRoles = new HashSet<>();

  private final List<Rule> rules = new ArrayList<>();

  boolean isEmpty() {
    return rules.isEmpty();
  }

  boolean needsUsers() {
    for (Rule rule : rules) {
      if (rule.demand.access == Access.ROLES) {
        return true;
      }
    }
    return false;
  }

  void add(String pattern, Collection<String> methods, Collection<String> omitted, Demand demand) {
    rules.add(new Rule(new UrlPattern(pattern), methods, omitted, demand));
    for (String role : demand.roles) {
      if (!role.equals(ANY_ROLE) && !role.equals(ANY_USER)) {
        declaredRoles.add(role);
      }
    }
  }

  /** The descriptor's constraints on a pattern take the place of a servlet's own (13.4.2). */
  void add(Collection<String> patterns, ServletSecurityElement element) {
    Set<String> declared = alreadyConstrained(patterns);
    for (String pattern : patterns) {
      if (!declared.contains(pattern)) {
        // Beside constraints on methods, one that demands nothing leaves the other methods uncovered (13.4.1).
        if (element.getMethodNames().isEmpty() || !demandOf(element).isNothing()) {
          add(pattern, List.of(), element.getMethodNames(), demandOf(element));
        }
        for (HttpMethodConstraintElement method : element.getHttpMethodConstraints()) {
          add(pattern, List.of(method.getMethodName()), List.of(), demandOf(method));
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

  Demand on(String path, String method) {
    int best = -1;
    for (Rule rule : rules) {
      best = rule.pattern.covers(path) ? Math.max(best, rule.pattern.rank()) : best;
    }
    Demand demand = null;
    for (Rule rule : rules) {
      boolean hasMethod = rule.methods.isEmpty() ? !rule.omitted.contains(method) : rule.methods.contains(method);
      if (hasMethod && rule.pattern.rank() == best && rule.pattern.covers(path)) {
        demand = demand == null ? rule.demand : demand.combinedWith(rule.demand);
      }
    }
    return demand != null ? demand : best >= 0 && denyUncoveredMethods ? Demand.IMPOSSIBLE : Demand.NOTHING;
  }

  boolean hasRole(Users.User user, String role) {
    if (role.equals(ANY_ROLE)) {
      return !Collections.disjoint(user.roles, declaredRoles);
    }
    return role.equals(ANY_USER) && !declaredRoles.contains(ANY_USER) || user.roles.contains(role);
  }

  private static Demand demandOf(HttpConstraintElement element) {
    Access withoutRoles = element.getEmptyRoleSemantic() == EmptyRoleSemantic.DENY ? Access.NOBODY : Access.ANYBODY;
    Set<String> roles = new HashSet<>(List.of(element.getRolesAllowed()));
    return new Demand(roles.isEmpty() ? withoutRoles : Access.ROLES, roles,
        element.getTransportGuarantee() == TransportGuarantee.CONFIDENTIAL);
  }
}
