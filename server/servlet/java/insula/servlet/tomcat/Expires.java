package insula.servlet.tomcat;

import insula.servlet.Response;
import insula.servlet.http.HttpDate;
import insula.servlet.http.ResponseFields;
import insula.servlet.http.Syntax;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Gives a response a lifetime by its media type, unless it has one. The rules are written as for mod_expires. */
@SuppressWarnings("serial")
public final class Expires extends StandIn {
  private static final String BY_TYPE = "ExpiresByType";

  private record Span(int amount, ChronoUnit unit) {}

  private record Rule(boolean countsFromChange, List<Span> spans) {
    /** Such as "access plus 1 month 15 days", or "A3600". */
    static Rule parse(String text) {
      String[] words = text.toLowerCase(Locale.ROOT)
                           .replaceFirst("^([am])(\\d+)$", "$1 $2 seconds")
                           .replaceFirst("\\splus\\s", " ")
                           .split("\\s+");
      if (!String.join(" ", words)
              .matches("(access|now|a|modification|m)( \\d{1,9} (year|month|week|day|hour|minute|second)s?)+")) {
        throw new IllegalArgumentException("\"" + text + "\" is not a lifetime, such as \"access plus 10 days\"");
      }
      List<Span> spans = new ArrayList<>();
      for (int i = 1; i < words.length; i += 2) {
        String unit = words[i + 1].replaceFirst("s?$", "s").toUpperCase(Locale.ROOT);
        spans.add(new Span(Integer.parseInt(words[i]), ChronoUnit.valueOf(unit)));
      }
      return new Rule(words[0].startsWith("m"), spans);
    }

    long after(long millis) {
      ZonedDateTime time = Instant.ofEpochMilli(millis).atZone(ZoneOffset.UTC);
      for (Span span : spans) {
        time = time.plus(span.amount, span.unit);
      }
      return time.toInstant().toEpochMilli();
    }
  }

  /** By a content type or its major type, and by "" for all others. */
  private final Map<String, Rule> rules = new HashMap<>();
  private List<String> exemptStatuses;

  @Override
  void configure(Settings settings) {
    exemptStatuses = settings.list("ExpiresExcludedResponseStatusCodes", "304");
    for (String name : settings.untaken()) {
      if (name.startsWith(BY_TYPE) || name.equalsIgnoreCase("ExpiresDefault")) {
        String type = name.startsWith(BY_TYPE) ? name.substring(BY_TYPE.length()) : "";
        rules.put(type.strip().toLowerCase(Locale.ROOT), Rule.parse(settings.text(name, "")));
      }
    }
  }

  @Override
  protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    ServletResponse inner = response;
    while (inner instanceof ServletResponseWrapper wrapper) {
      inner = wrapper.getResponse();
    }
    if (inner instanceof Response own && List.of("GET", "HEAD").contains(request.getMethod())) {
      own.beforeHeadLeaves(fields -> addLifetime(own, fields));
    }
    chain.doFilter(request, response);
  }

  private void addLifetime(Response response, ResponseFields fields) {
    Rule rule = ruleFor(response.getContentType());
    String control = String.join(", ", fields.all("Cache-Control"));
    if (rule == null || exemptStatuses.contains(Integer.toString(response.getStatus()))
        || fields.first("Expires") != null || control.contains("max-age") || control.contains("no-store")) {
      return;
    }
    long now = System.currentTimeMillis();
    String changed = rule.countsFromChange ? fields.first("Last-Modified") : null;
    long end = rule.after(changed == null ? now : HttpDate.parse(changed));
    fields.set("Cache-Control", (control.isEmpty() ? "" : control + ", ") + "max-age=" + Math.max(end - now, 0) / 1000);
    fields.set("Expires", HttpDate.format(end));
  }

  private Rule ruleFor(String contentType) {
    String whole = contentType == null ? "" : contentType.toLowerCase(Locale.ROOT);
    String bare = Syntax.withoutParameters(whole);
    for (String key : List.of(whole, bare, bare.split("/", 2)[0])) {
      if (rules.containsKey(key)) {
        return rules.get(key);
      }
    }
    return rules.get("");
  }
}
