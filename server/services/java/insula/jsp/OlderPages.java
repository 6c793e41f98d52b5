package insula.jsp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import jakarta.servlet.ServletContext;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Pages 4.0 has removed the attribute isThreadSafe, which editors used to insert, and the action jsp:plugin, which
 * Pages 3.1 ignored. This edits the app's working copy. No line moves.
 */
final class OlderPages {
  private static final Pattern PAGE = Pattern.compile(".*\\.(jsp[fx]?|tag[fx]?|inc)");
  private static final Pattern DIRECTIVE = Pattern.compile("(?:<%@\\s*|<jsp:directive\\.)page\\s[^>]*");
  private static final Pattern ATTRIBUTE = Pattern.compile("(?<=\\s)isThreadSafe\\s*=\\s*[\"']((?i)true|false)[\"']");
  private static final Pattern PLUGIN = Pattern.compile(
      "(?s)<jsp:plugin(?:\\s+\\w+\\s*=\\s*(?:\"[^\"]*\"|'[^']*')){1,20}\\s*(?:/>|>.*?</jsp:plugin\\s*>)");

  private OlderPages() {}

  static void updateUnder(String folder, ServletContext context) throws IOException {
    for (String path : Objects.requireNonNullElse(context.getResourcePaths(folder), Set.<String>of())) {
      if (path.endsWith("/") && !path.equals("/WEB-INF/classes/")) {
        updateUnder(path, context);
      } else if (PAGE.matcher(path).matches()) {
        update(path, context);
      }
    }
  }

  private static void update(String path, ServletContext context) throws IOException {
    String text;
    try (InputStream in = context.getResourceAsStream(path)) {
      text = in == null ? "" : new String(in.readAllBytes(), ISO_8859_1);
    }
    if (text.contains("isThreadSafe") || text.contains("<jsp:plugin")) {
      text = PLUGIN.matcher(text).replaceAll(each -> each.group().replaceAll("[^\r\n]", ""));
      Path file = Path.of(context.getRealPath(path));
      FileTime modified = Files.getLastModifiedTime(file);
      Files.writeString(file, DIRECTIVE.matcher(text).replaceAll(each -> updated(each.group())), ISO_8859_1);
      Files.setLastModifiedTime(file, modified);
    }
  }

  private static String updated(String directive) {
    String serial = "extends=\"" + SerialPage.class.getName() + '"';
    return Matcher.quoteReplacement(
        ATTRIBUTE.matcher(directive).replaceAll(found -> found.group(1).equalsIgnoreCase("true") ? "" : serial));
  }
}
