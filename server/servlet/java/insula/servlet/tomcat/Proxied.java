package insula.servlet.tomcat;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/** Shows a request from a known proxy as its client made it. It is one app's counterpart of http.trusted_proxies. */
@SuppressWarnings("serial")
public final class Proxied extends StandIn {
  private static final String PRIVATE_BLOCKS =
      "10.0.0.0/8,192.168.0.0/16,169.254.0.0/16,100.64.0.0/10,172.16.0.0/12,127.0.0.0/8,::1,fe80::/10,fc00::/7";

  private Predicate<String> isProxy;
  private String addressHeader;
  private String schemeHeader;
  private String secureScheme;
  private String hostHeader;
  private String portHeader;
  private int plainPort;
  private int securePort;

  @Override
  void configure(Settings settings) {
    isProxy =
        addresses(settings.text("internalProxies", PRIVATE_BLOCKS)).or(addresses(settings.text("trustedProxies", "")));
    addressHeader = settings.text("remoteIpHeader", "X-Forwarded-For");
    schemeHeader = settings.text("protocolHeader", "X-Forwarded-Proto");
    secureScheme = settings.text("protocolHeaderHttpsValue", "https");
    hostHeader = settings.text("hostHeader", null);
    portHeader = settings.text("portHeader", null);
    plainPort = settings.number("httpServerPort", 80);
    securePort = settings.number("httpsServerPort", 443);
  }

  private static Predicate<String> addresses(String text) {
    return text.contains("/") ? AddressRule.inBlocks(text) : AddressRule.matching(text);
  }

  @Override
  protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    chain.doFilter(isProxy.test(request.getRemoteAddr()) ? new Original(request) : request, response);
  }

  private final class Original extends HttpServletRequestWrapper {
    private final List<String> schemes;

    Original(HttpServletRequest request) {
      super(request);
      schemes = itemsOf(schemeHeader);
    }

    private List<String> itemsOf(String header) {
      return header == null ? List.of() : Settings.items(String.join(",", Collections.list(getHeaders(header))));
    }

    /** The nearest that is not a proxy. Whatever stands before it, the client may have made up. */
    @Override
    public String getRemoteAddr() {
      List<String> hops = itemsOf(addressHeader);
      int at = hops.size() - 1;
      while (at > 0 && isProxy.test(hops.get(at))) {
        at--;
      }
      return at < 0 ? super.getRemoteAddr() : hops.get(at);
    }

    @Override
    public String getRemoteHost() {
      return getRemoteAddr();
    }

    @Override
    public boolean isSecure() {
      return schemes.isEmpty() ? super.isSecure() : schemes.stream().allMatch(secureScheme::equalsIgnoreCase);
    }

    @Override
    public String getScheme() {
      return isSecure() ? "https" : "http";
    }

    @Override
    public String getServerName() {
      List<String> hosts = itemsOf(hostHeader);
      return hosts.isEmpty() ? super.getServerName() : hosts.get(0).replaceFirst(":\\d*$", "");
    }

    @Override
    public int getServerPort() {
      if (schemes.isEmpty()) {
        return super.getServerPort();
      }
      String given = String.join(",", itemsOf(portHeader));
      return given.matches("\\d{1,5}") ? Integer.parseInt(given) : isSecure() ? securePort : plainPort;
    }

    @Override
    public StringBuffer getRequestURL() {
      String port = getServerPort() == (isSecure() ? 443 : 80) ? "" : ":" + getServerPort();
      return new StringBuffer(getScheme() + "://" + getServerName() + port + getRequestURI());
    }
  }
}
