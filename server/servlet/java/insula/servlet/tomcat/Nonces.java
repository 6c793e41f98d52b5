package insula.servlet.tomcat;

import static java.nio.charset.StandardCharsets.UTF_8;

import insula.servlet.http.Urls;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The two filters against cross-site request forgery. A session holds their nonces as text, so they move with it. */
@SuppressWarnings("serial")
abstract class Nonces extends StandIn {
  private static final String PREFIX = "org.apache.catalina.filters.";

  private final SecureRandom random = new SecureRandom();
  int refusal;

  @Override
  void configure(Settings settings) {
    refusal = settings.number("denyStatus", HttpServletResponse.SC_FORBIDDEN);
  }

  final String newNonce() {
    byte[] bytes = new byte[16];
    random.nextBytes(bytes);
    return HexFormat.of().withUpperCase().formatHex(bytes);
  }

  static List<String> noncesOf(HttpSession session, String attribute) {
    return session != null && session.getAttribute(attribute) instanceof String text ? Settings.items(text) : List.of();
  }

  static boolean isAmong(String given, List<String> nonces) {
    return given != null
        && nonces.stream().anyMatch(each -> MessageDigest.isEqual(given.getBytes(UTF_8), each.getBytes(UTF_8)));
  }

  static String pathOf(HttpServletRequest request) {
    return request.getServletPath() + Objects.toString(request.getPathInfo(), "");
  }

  /** Each page gets a nonce, which encodeURL adds to its links. */
  public static final class InLinks extends Nonces {
    private static final String IN_SESSION = PREFIX + "CSRF_NONCE";

    private List<String> entryPoints;
    private List<Predicate<String>> exemptions;
    private String parameter;
    private int kept;
    private boolean isEnforced;

    @Override
    void configure(Settings settings) {
      super.configure(settings);
      entryPoints = settings.list("entryPoints", "");
      parameter = settings.text("nonceRequestParameterName", PREFIX + "CSRF_NONCE");
      kept = Math.max(settings.number("nonceCacheSize", 5), 1);
      isEnforced = settings.flag("enforce", true);
      String patterns = settings.text("noNonceURLPatterns", "*.css,*.js,*.gif,*.png,*.jpg,*.svg,*.ico,*.jpeg,*.mjs");
      exemptions = (isExpression(patterns) ? List.of(patterns) : Settings.items(patterns))
                       .stream()
                       .map(this::matcherOf)
                       .toList();
    }

    private static boolean isExpression(String pattern) {
      return pattern.length() > 1 && pattern.startsWith("/") && pattern.endsWith("/");
    }

    private Predicate<String> matcherOf(String pattern) {
      if (pattern.startsWith("mime:")) {
        Predicate<String> ofType = matcherOf(pattern.substring("mime:".length()));
        return path -> ofType.test(Objects.toString(getServletContext().getMimeType(path), ""));
      } else if (pattern.startsWith("*")) {
        return path -> path.endsWith(pattern.substring(1));
      } else if (pattern.endsWith("*")) {
        return path -> path.startsWith(pattern.substring(0, pattern.length() - 1));
      } else if (isExpression(pattern)) {
        return Pattern.compile(pattern.substring(1, pattern.length() - 1)).asMatchPredicate();
      }
      throw new IllegalArgumentException(pattern + " in noNonceURLPatterns is not a pattern");
    }

    private boolean isExempt(String path) {
      return exemptions.stream().anyMatch(each -> each.test(path));
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      boolean isGet = request.getMethod().equals("GET");
      String path = pathOf(request);
      if (isGet && isExempt(path) && !entryPoints.contains(path)) {
        chain.doFilter(request, response); // a page's images must not push its nonce out
        return;
      }
      if (isEnforced && !(isGet && entryPoints.contains(path))
          && !isAmong(request.getParameter(parameter), noncesOf(request.getSession(false), IN_SESSION))) {
        response.sendError(refusal);
        return;
      }
      String nonce = issue(request.getSession());
      request.setAttribute(PREFIX + "CSRF_REQUEST_NONCE", nonce);
      request.setAttribute(PREFIX + "CSRF_NONCE_PARAM_NAME", parameter);
      chain.doFilter(request, new HttpServletResponseWrapper(response) {
        @Override
        public String encodeURL(String url) {
          return withNonce(super.encodeURL(url), nonce);
        }

        @Override
        public String encodeRedirectURL(String url) {
          return withNonce(super.encodeRedirectURL(url), nonce);
        }
      });
    }

    private String issue(HttpSession session) {
      String nonce = newNonce();
      synchronized (session) {
        List<String> newestFirst = new ArrayList<>(noncesOf(session, IN_SESSION));
        newestFirst.add(0, nonce);
        session.setAttribute(IN_SESSION, String.join(",", newestFirst.subList(0, Math.min(kept, newestFirst.size()))));
      }
      return nonce;
    }

    private String withNonce(String url, String nonce) {
      if (url == null || isExempt(url.substring(0, Urls.endOfPath(url)).replaceFirst(";[^/]*$", ""))) {
        return url;
      }
      int path = Urls.endOfPath(url);
      int fragment = url.indexOf('#') < 0 ? url.length() : url.indexOf('#');
      List<String> pairs = new ArrayList<>(List.of(url.substring(Math.min(path + 1, fragment), fragment).split("&")));
      pairs.removeIf(pair -> pair.isEmpty() || pair.startsWith(parameter + "="));
      pairs.add(parameter + "=" + nonce);
      return url.substring(0, path) + "?" + String.join("&", pairs) + url.substring(fragment);
    }
  }

  /** A session has one nonce, which its client fetches, and sends with whatever changes something. */
  public static final class InHeader extends Nonces {
    private static final String IN_SESSION = PREFIX + "CSRF_REST_NONCE";
    private static final String HEADER = "X-CSRF-Token";

    private List<String> pathsWithParameter;

    @Override
    void configure(Settings settings) {
      super.configure(settings);
      pathsWithParameter = settings.list("pathsAcceptingParams", "");
      getServletContext().setAttribute(PREFIX + "CSRF_REST_NONCE_HEADER_NAME", HEADER);
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      String given = request.getHeader(HEADER);
      if (!List.of("GET", "HEAD", "OPTIONS").contains(request.getMethod())) {
        if ((given == null || given.isEmpty()) && pathsWithParameter.contains(pathOf(request))) {
          given = request.getParameter(HEADER);
        }
        if (!isAmong(given, noncesOf(request.getSession(false), IN_SESSION))) {
          response.setHeader(HEADER, "Required");
          response.sendError(refusal, "The request has no valid " + HEADER);
          return;
        }
      } else if ("Fetch".equalsIgnoreCase(given)) {
        response.setHeader(HEADER, nonceFor(request.getSession()));
      }
      chain.doFilter(request, response);
    }

    private String nonceFor(HttpSession session) {
      synchronized (session) {
        if (noncesOf(session, IN_SESSION).isEmpty()) {
          session.setAttribute(IN_SESSION, newNonce());
        }
        return noncesOf(session, IN_SESSION).get(0);
      }
    }
  }
}
