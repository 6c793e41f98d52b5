package insula.servlet.tomcat;

import insula.servlet.files.WebRoot;
import jakarta.servlet.http.HttpServletRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Text of rewrite.config, with the references $1, %1 and %{NAME}. */
final class RewriteText {
  private static final Pattern PIECE = Pattern.compile("([$%])(\\d)|%\\{([^}]*)}|(\\$\\{)|\\\\(.)|.[^$%\\\\]*");

  /** What the references of one rule stand for. */
  static final class Scope {
    final HttpServletRequest request;
    /** As the client has asked for it. */
    final String path;
    final WebRoot root;
    MatchResult ofRule;
    MatchResult ofCondition;

    Scope(HttpServletRequest request, String path, WebRoot root) {
      this.request = request;
      this.path = path;
      this.root = root;
    }
  }

  private record Piece(Function<Scope, Object> value, boolean isDecodedPath) {}

  private final List<Piece> pieces = new ArrayList<>();

  /** Throws IllegalArgumentException for a reference that is not supported. */
  RewriteText(String text) {
    for (Matcher found = PIECE.matcher(text); found.find();) {
      if (found.group(1) != null) {
        boolean isOfRule = found.group(1).equals("$");
        int number = Integer.parseInt(found.group(2));
        pieces.add(new Piece(scope -> group(isOfRule ? scope.ofRule : scope.ofCondition, number), false));
      } else if (found.group(3) != null) {
        pieces.add(new Piece(variable(found.group(3)), found.group(3).matches(".*PATH.*")));
      } else if (found.group(4) != null) {
        throw new IllegalArgumentException("maps are not supported");
      } else {
        String literal = Objects.requireNonNullElse(found.group(5), found.group());
        pieces.add(new Piece(scope -> literal, false));
      }
    }
  }

  /** Within a URL, these characters of a decoded path would start an escape, a parameter, a query or a fragment. */
  static String escapeDelimiters(String path) {
    return path.replace("%", "%25").replace(";", "%3B").replace("?", "%3F").replace("#", "%23");
  }

  String plain(Scope scope) {
    return fill(scope, false);
  }

  String forUrl(Scope scope) {
    return fill(scope, true);
  }

  private String fill(Scope scope, boolean isUrl) {
    StringBuilder text = new StringBuilder();
    for (Piece piece : pieces) {
      String value = Objects.toString(piece.value.apply(scope), "");
      text.append(isUrl && piece.isDecodedPath ? escapeDelimiters(value) : value);
    }
    return text.toString();
  }

  private static String group(MatchResult match, int number) {
    return match == null || number > match.groupCount() ? null : match.group(number);
  }

  private static Function<Scope, Object> variable(String name) {
    if (name.startsWith("HTTP:") || name.startsWith("HTTP_")) {
      String header = name.startsWith("HTTP:") ? name.substring(5) : name.substring(5).replace('_', '-');
      return scope -> scope.request.getHeader(header);
    }
    return switch (name) {
      case "REQUEST_PATH" -> scope -> scope.path;
      case "REQUEST_URI" -> scope -> scope.request.getRequestURI();
      case "CONTEXT_PATH" -> scope -> scope.request.getServletContext().getContextPath();
      case "SERVLET_PATH" -> scope -> scope.request.getServletPath();
      case "PATH_INFO" -> scope -> scope.request.getPathInfo();
      case "REQUEST_FILENAME" -> scope -> scope.request.getPathTranslated();
      case "QUERY_STRING" -> scope -> scope.request.getQueryString();
      case "REQUEST_METHOD" -> scope -> scope.request.getMethod();
      case "REMOTE_ADDR", "REMOTE_HOST" -> scope -> scope.request.getRemoteAddr();
      case "SERVER_NAME" -> scope -> scope.request.getServerName();
      case "SERVER_PORT" -> scope -> scope.request.getServerPort();
      case "SERVER_PROTOCOL" -> scope -> scope.request.getProtocol();
      case "HTTPS" -> scope -> scope.request.isSecure() ? "on" : "off";
      default -> throw new IllegalArgumentException("%{" + name + "} is not supported");
    };
  }
}
