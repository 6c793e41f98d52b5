package insula.servlet.tomcat;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The stand-ins that need no file of their own. */
@SuppressWarnings("serial")
final class SmallFilters {
  private SmallFilters() {}

  /** One that has done its work before the chain goes on. */
  abstract static class Prelude extends StandIn {
    abstract void prepare(HttpServletRequest request, HttpServletResponse response) throws IOException;

    @Override
    protected final void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      prepare(request, response);
      chain.doFilter(request, response);
    }
  }

  public static final class RequestCharset extends Prelude {
    private String encoding;
    private boolean overridesClient;

    @Override
    void configure(Settings settings) {
      encoding = settings.text("encoding", null);
      overridesClient = settings.flag("ignore", false);
    }

    /** The server's default must not pass for the client's choice. */
    @Override
    void prepare(HttpServletRequest request, HttpServletResponse response) throws IOException {
      String type = request.getContentType();
      if (encoding != null && (overridesClient || type == null || !namesCharset(type))) {
        request.setCharacterEncoding(encoding);
      }
    }
  }

  public static final class EarlyParameters extends Prelude {
    @Override
    void prepare(HttpServletRequest request, HttpServletResponse response) {
      request.getParameterMap(); // a bad form is refused here
    }
  }

  public static final class EarlySession extends Prelude {
    @Override
    void prepare(HttpServletRequest request, HttpServletResponse response) {
      request.getSession();
    }
  }

  public static final class SecurityHeaders extends Prelude {
    private final Map<String, String> headers = new LinkedHashMap<>();
    private String overTls;

    @Override
    void configure(Settings settings) {
      String policy = "max-age=" + Math.max(settings.number("hstsMaxAgeSeconds", 0), 0)
          + (settings.flag("hstsIncludeSubDomains", false) ? ";includeSubDomains" : "")
          + (settings.flag("hstsPreload", false) ? ";preload" : "");
      overTls = settings.flag("hstsEnabled", true) ? policy : null;
      String framing = settings.text("antiClickJackingOption", "DENY").toUpperCase(Locale.ROOT);
      String framer = settings.text("antiClickJackingUri", "");
      if (!List.of("DENY", "SAMEORIGIN", "ALLOW-FROM").contains(framing)) {
        throw new IllegalArgumentException("antiClickJackingOption must be DENY, SAMEORIGIN or ALLOW-FROM");
      }
      if (settings.flag("antiClickJackingEnabled", true)) {
        headers.put("X-Frame-Options", framing.equals("ALLOW-FROM") ? framing + " " + framer : framing);
      }
      if (settings.flag("blockContentTypeSniffingEnabled", true)) {
        headers.put("X-Content-Type-Options", "nosniff");
      }
      if (settings.flag("xssProtectionEnabled", false)) {
        headers.put("X-XSS-Protection", "1; mode=block");
      }
    }

    @Override
    void prepare(HttpServletRequest request, HttpServletResponse response) {
      headers.forEach(response::setHeader);
      if (overTls != null && request.isSecure()) {
        response.setHeader("Strict-Transport-Security", overTls);
      }
    }
  }

  public static final class DefaultCharset extends StandIn {
    private String encoding;

    @Override
    void configure(Settings settings) {
      String given = settings.text("encoding", "");
      encoding = given.isEmpty() || given.equalsIgnoreCase("default") ? "ISO-8859-1"
          : given.equalsIgnoreCase("system")                          ? Charset.defaultCharset().name()
                                                                      : Charset.forName(given).name();
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      chain.doFilter(request, new HttpServletResponseWrapper(response) {
        private String chosen = encoding;

        @Override
        public void setContentType(String type) {
          boolean isBareText = type != null && type.startsWith("text/") && !namesCharset(type);
          super.setContentType(isBareText && chosen != null ? type + ";charset=" + chosen : type);
        }

        @Override
        public void setCharacterEncoding(String name) {
          super.setCharacterEncoding(chosen = name);
        }
      });
    }
  }

  public static class AddressPattern extends StandIn {
    AddressRule rule;

    @Override
    void configure(Settings settings) {
      rule = new AddressRule(settings, false);
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      if (rule.admits(request.getRemoteAddr())) {
        chain.doFilter(request, response);
      } else {
        response.sendError(rule.refusal);
      }
    }
  }

  public static final class AddressBlocks extends AddressPattern {
    @Override
    void configure(Settings settings) {
      rule = new AddressRule(settings, true);
    }
  }

  /** Logs both heads. */
  public static final class Dump extends StandIn {
    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
        throws IOException, ServletException {
      String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
      StringBuilder text = new StringBuilder(request.getMethod() + " " + request.getRequestURI() + query);
      for (String name : Collections.list(request.getHeaderNames())) {
        Collections.list(request.getHeaders(name)).forEach(value -> text.append("\n> " + name + ": " + value));
      }
      try {
        chain.doFilter(request, response);
      } finally {
        text.append("\n< " + response.getStatus());
        for (String name : response.getHeaderNames()) {
          response.getHeaders(name).forEach(value -> text.append("\n< " + name + ": " + value));
        }
        getServletContext().log(text.toString());
      }
    }
  }

  private static boolean namesCharset(String contentType) {
    return contentType.toLowerCase(Locale.ROOT).contains("charset=");
  }
}
