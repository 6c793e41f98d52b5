package insula.servlet.tomcat;

import jakarta.servlet.http.HttpServletResponse;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A RewriteRule, with the conditions that stand before it. */
final class RewriteRule {
  /** 200 unless it answers the client. */
  int status = HttpServletResponse.SC_OK;
  int skips;
  boolean isLast;
  boolean isChained;
  boolean discardsQuery;

  private final Pattern pattern;
  private final boolean isNegated;
  /** Null if the URL stays. */
  private final RewriteText substitution;
  private final List<RewriteCondition> conditions;
  private boolean ignoresCase;
  private boolean appendsQuery;

  /** Throws IllegalArgumentException for what is malformed or not supported. */
  RewriteRule(String pattern, String substitution, List<String> flags, List<RewriteCondition> conditions) {
    flags.forEach(this::addFlag);
    isNegated = pattern.startsWith("!");
    this.pattern = compile(pattern.substring(isNegated ? 1 : 0), ignoresCase);
    this.substitution = substitution.equals("-") ? null : new RewriteText(substitution);
    this.conditions = conditions;
  }

  static Pattern compile(String expression, boolean ignoresCase) {
    return Pattern.compile(expression, Pattern.DOTALL | (ignoresCase ? Pattern.CASE_INSENSITIVE : 0));
  }

  private void addFlag(String flag) {
    String[] nameAndValue = flag.split("=", 2);
    String value = nameAndValue.length == 2 ? nameAndValue[1] : "";
    switch (nameAndValue[0]) {
      case "L", "last" -> isLast = true;
      case "C", "chain" -> isChained = true;
      case "NC", "nocase" -> ignoresCase = true;
      case "QSA", "qsappend" -> appendsQuery = true;
      case "QSD", "qsdiscard" -> discardsQuery = true;
      case "S", "skip" -> skips = Short.toUnsignedInt(Short.parseShort(value));
      case "F", "forbidden" -> status = HttpServletResponse.SC_FORBIDDEN;
      case "G", "gone" -> status = HttpServletResponse.SC_GONE;
      case "R", "redirect" -> status = redirectStatus(value);
      case "NE", "noescape" -> {
        // Only what no URL can hold is ever escaped.
      }
      default -> throw new IllegalArgumentException("the flag " + flag + " is not supported");
    }
  }

  private static int redirectStatus(String value) {
    return switch (value) {
      case "", "temp" -> HttpServletResponse.SC_FOUND;
      case "permanent" -> HttpServletResponse.SC_MOVED_PERMANENTLY;
      case "seeother" -> HttpServletResponse.SC_SEE_OTHER;
      default -> {
        if (!value.matches("[345]\\d\\d")) {
          throw new IllegalArgumentException(value + " is not the status of a redirect");
        }
        yield Integer.parseInt(value);
      }
    };
  }

  /** The new URL, perhaps with a query, or null if the rule does not apply. */
  String apply(RewriteText.Scope scope, String url) {
    Matcher match = pattern.matcher(url);
    if (match.matches() == isNegated) {
      return null;
    }
    scope.ofRule = isNegated ? null : match;
    boolean groupHolds = false;
    for (int at = 0; at < conditions.size(); at++) {
      groupHolds = groupHolds || conditions.get(at).holds(scope);
      if (!conditions.get(at).isOrNext || at == conditions.size() - 1) {
        if (!groupHolds) {
          return null;
        }
        groupHolds = false;
      }
    }
    return substitution == null ? url : substitution.forUrl(scope);
  }

  /** Either may be null, as may the result. */
  String query(String before, String given) {
    String kept = discardsQuery || given != null && !appendsQuery ? null : before;
    if (given == null || given.isEmpty()) {
      return kept;
    }
    return kept == null ? given : given + "&" + kept;
  }
}
