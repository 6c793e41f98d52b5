package insula.servlet.tomcat;

import static java.nio.charset.StandardCharsets.UTF_8;

import insula.servlet.files.WebRoot;
import insula.servlet.http.Urls;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Does the job of Tomcat's RewriteValve, by the rules of WEB-INF/rewrite.config. */
public final class Rewriting {
  private static final String FILE = "WEB-INF/rewrite.config";
  private static final Pattern WORD = Pattern.compile("\"((?:\\\\.|[^\"\\\\])*+)\"|\\S+");
  private static final Pattern NOT_IN_A_URL = Pattern.compile("[^!#-;=?-\\[\\]_a-z~]+");

  /** With status 200, the request goes on to the canonical path {@code location}. With 3xx, the client does. */
  public record Outcome(int status, String location, String query) {}

  private final List<RewriteRule> rules = new ArrayList<>();
  private final WebRoot root;

  private Rewriting(WebRoot root) {
    this.root = root;
  }

  /** Null, after a warning, unless every line can be honoured: a part of the rules could do anything. */
  public static Rewriting read(WebRoot root, Consumer<String> warn) {
    Rewriting rewriting = new Rewriting(root);
    List<RewriteCondition> conditions = new ArrayList<>();
    int number = 0;
    try {
      File file = root.locate(FILE);
      for (String line : new String(Files.readAllBytes(file.toPath()), UTF_8).replace("\uFEFF", "").lines().toList()) {
        number++;
        if (!line.isBlank() && !line.strip().startsWith("#")) {
          rewriting.add(wordsOf(line), conditions);
        }
      }
      return rewriting;
    } catch (IOException unreadable) {
      warn.accept("the RewriteValve has no effect: " + FILE + " cannot be read");
    } catch (IllegalArgumentException unusable) {
      warn.accept("the RewriteValve has no effect: " + FILE + ", line " + number + ": " + unusable.getMessage());
    }
    return null;
  }

  private static List<String> wordsOf(String line) {
    List<String> words = new ArrayList<>();
    for (Matcher word = WORD.matcher(line); word.find() && !word.group().startsWith("#");) {
      words.add(word.group(1) == null ? word.group() : word.group(1).replace("\\\"", "\""));
    }
    return words;
  }

  private void add(List<String> words, List<RewriteCondition> conditions) {
    boolean isRule = words.get(0).equals("RewriteRule");
    if (!isRule && !words.get(0).equals("RewriteCond")) {
      throw new IllegalArgumentException(words.get(0) + " is not supported");
    } else if (words.size() < 3) {
      throw new IllegalArgumentException(words.get(0) + " needs two arguments");
    }
    List<String> flags = Settings.items(String.join(",", words.subList(3, words.size())).replaceAll("[\\[\\]]", ""));
    if (isRule) {
      rules.add(new RewriteRule(words.get(1), words.get(2), flags, List.copyOf(conditions)));
      conditions.clear();
    } else {
      conditions.add(new RewriteCondition(words.get(1), words.get(2), flags));
    }
  }

  /** Null if no rule changes anything. {@code path} is canonical and within the app. */
  public Outcome apply(HttpServletRequest request, String path) {
    String url = RewriteText.escapeDelimiters(path);
    String query = request.getQueryString();
    boolean isChanged = false;
    for (int at = 0; at < rules.size(); at++) {
      RewriteRule rule = rules.get(at);
      String result = rule.apply(new RewriteText.Scope(request, path, root), url);
      if (result == null) {
        while (at < rules.size() && rules.get(at).isChained) {
          at++;
        }
        continue;
      } else if (rule.status >= HttpServletResponse.SC_BAD_REQUEST) {
        return new Outcome(rule.status, null, null);
      }
      int mark = result.indexOf('?');
      query = rule.query(query, mark < 0 ? null : escapeUnsafe(result.substring(mark + 1)));
      isChanged |= !result.equals(url) || rule.discardsQuery;
      url = mark < 0 ? result : result.substring(0, mark);
      if (rule.status != HttpServletResponse.SC_OK) {
        return new Outcome(rule.status, locationOf(url, request) + (query == null ? "" : "?" + query), null);
      }
      at += rule.isLast ? rules.size() : rule.skips;
    }
    return isChanged ? onwardTo(url, query) : null;
  }

  private static Outcome onwardTo(String url, String query) {
    String normalized = Urls.normalize(url.startsWith("/") ? url : "/" + url);
    String path = normalized == null ? null : Urls.decodePath(normalized);
    boolean isSound = path != null && path.chars().noneMatch(c -> c < ' ' || c == '\\');
    return new Outcome(isSound ? HttpServletResponse.SC_OK : HttpServletResponse.SC_BAD_REQUEST, path, query);
  }

  /** A path is within the app. Two slashes at its start would name another site. */
  private static String locationOf(String url, HttpServletRequest request) {
    String escaped = escapeUnsafe(url);
    return url.startsWith("/") ? (request.getServletContext().getContextPath() + escaped).replaceFirst("^/+", "/")
                               : escaped;
  }

  private static String escapeUnsafe(String text) {
    return NOT_IN_A_URL.matcher(text).replaceAll(run -> URLEncoder.encode(run.group(), UTF_8).replace("+", "%20"));
  }
}
