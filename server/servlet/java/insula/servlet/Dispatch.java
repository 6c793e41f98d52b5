package insula.servlet;

import jakarta.servlet.DispatcherType;
import java.util.Map;

/**
 * What a request looks like during one dispatch. A request has a stack of these and answers from the top one, so that
 * dispatching needs no wrapper beneath the app's own.
 */
final class Dispatch {
  final DispatcherType type;
  final Dispatch outer;
  final int depth;

  // What the request reports. An include, and a dispatch by name, keep those of the outer one.
  Route route;
  String uri;
  String query;

  // What runs.
  ManagedServlet servlet;
  String path;
  boolean byName;

  /** The jakarta.servlet.forward.* and include.* attributes, or null. */
  Map<String, Object> attributes;
  /** The query of the dispatcher's path, whose parameters come before the outer ones; null if it has none. */
  String addedQuery;
  Map<String, String[]> parameters;

  /** The client's own request. */
  Dispatch(Route route, String uri, String query) {
    type = DispatcherType.REQUEST;
    outer = null;
    depth = 0;
    this.route = route;
    this.uri = uri;
    this.query = query;
    servlet = route.servlet;
    path = route.path;
  }

  Dispatch(DispatcherType type, Dispatch outer) {
    this.type = type;
    this.outer = outer;
    depth = type == DispatcherType.ASYNC ? 0 : outer.depth + 1;
    route = outer.route;
    uri = outer.uri;
    query = outer.query;
    path = outer.path;
  }
}
