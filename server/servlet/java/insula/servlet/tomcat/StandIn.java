package insula.servlet.tomcat;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.http.HttpFilter;

/** Does the job of one of Tomcat's own filters, which descriptors name as if every server had them. */
@SuppressWarnings("serial")
public abstract class StandIn extends HttpFilter {
  private static final String PACKAGE = "org.apache.catalina.filters.";

  /** Null if there is none for that class. */
  public static Class<? extends Filter> forClass(String name) {
    return switch (name) {
      case PACKAGE + "AddDefaultCharsetFilter" -> SmallFilters.DefaultCharset.class;
      case PACKAGE + "CorsFilter" -> Cors.class;
      case PACKAGE + "CsrfPreventionFilter" -> Nonces.InLinks.class;
      case PACKAGE + "ExpiresFilter" -> Expires.class;
      case PACKAGE + "FailedRequestFilter" -> SmallFilters.EarlyParameters.class;
      case PACKAGE + "HttpHeaderSecurityFilter" -> SmallFilters.SecurityHeaders.class;
      case PACKAGE + "RemoteAddrFilter" -> SmallFilters.AddressPattern.class;
      case PACKAGE + "RemoteCIDRFilter" -> SmallFilters.AddressBlocks.class;
      case PACKAGE + "RemoteIpFilter" -> Proxied.class;
      case PACKAGE + "RequestDumperFilter" -> SmallFilters.Dump.class;
      case PACKAGE + "RestCsrfPreventionFilter" -> Nonces.InHeader.class;
      case PACKAGE + "SessionInitializerFilter" -> SmallFilters.EarlySession.class;
      case PACKAGE + "SetCharacterEncodingFilter" -> SmallFilters.RequestCharset.class;
      default -> null;
    };
  }

  /** Throws IllegalArgumentException for a value that makes no sense. */
  void configure(Settings settings) {}

  @Override
  public final void init() {
    FilterConfig config = getFilterConfig();
    Settings settings = new Settings(config);
    configure(settings);
    if (!settings.untaken().isEmpty()) {
      getServletContext().log(
          "these parameters of the filter " + config.getFilterName() + " have no effect: " + settings.untaken());
    }
  }
}
