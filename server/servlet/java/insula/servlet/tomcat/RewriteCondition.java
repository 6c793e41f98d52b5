package insula.servlet.tomcat;

import java.io.File;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A RewriteCond. */
final class RewriteCondition {
  boolean isOrNext;

  private final RewriteText subject;
  private final boolean isNegated;
  private final String test;
  /** Null unless the test is a regular expression. */
  private final Pattern pattern;

  /** Throws IllegalArgumentException for what is malformed or not supported. */
  RewriteCondition(String subject, String test, List<String> flags) {
    boolean ignoresCase = false;
    for (String flag : flags) {
      switch (flag) {
        case "NC", "nocase" -> ignoresCase = true;
        case "OR", "ornext" -> isOrNext = true;
        default -> throw new IllegalArgumentException("the flag " + flag + " is not supported");
      }
    }
    this.subject = new RewriteText(subject);
    isNegated = test.startsWith("!");
    this.test = test.substring(isNegated ? 1 : 0);
    pattern = this.test.matches("-[dfs]|[<=>].*") ? null : RewriteRule.compile(this.test, ignoresCase);
  }

  boolean holds(RewriteText.Scope scope) {
    return passes(subject.plain(scope), scope) != isNegated;
  }

  private boolean passes(String text, RewriteText.Scope scope) {
    if (pattern != null) {
      Matcher match = pattern.matcher(text);
      boolean matches = match.matches();
      scope.ofCondition = matches ? match : scope.ofCondition;
      return matches;
    } else if (test.startsWith("-")) {
      File file = scope.root.find(text);
      return file != null
          && (test.equals("-d") ? file.isDirectory() : file.isFile() && (test.equals("-f") || file.length() > 0));
    }
    return Integer.signum(text.compareTo(test.substring(1))) == "<=>".indexOf(test.charAt(0)) - 1;
  }
}
