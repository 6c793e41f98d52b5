package insula.servlet.http;

import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** RFC 2047's "=?utf-8?B?w6k=?=", in which .NET and mail libraries send the names of parts. */
final class EncodedWords {
  /** Blanks between two words do not count. */
  private static final Pattern WORD = Pattern.compile("=\\?([\\w-]+)\\?([BbQq])\\?([^?]*)\\?=(?:\\s+(?==\\?))?");

  private EncodedWords() {}

  /** A malformed word stays as it is. */
  static String decode(String text) {
    return WORD.matcher(text).replaceAll(word -> Matcher.quoteReplacement(textOf(word)));
  }

  private static String textOf(MatchResult word) {
    try {
      Charset charset = Charset.forName(word.group(1));
      if (word.group(2).equalsIgnoreCase("B")) {
        return new String(Base64.getDecoder().decode(word.group(3)), charset);
      }
      String escaped = word.group(3).replace("%", "%25").replace("+", "%2B").replace('=', '%').replace('_', ' ');
      return URLDecoder.decode(escaped, charset);
    } catch (IllegalArgumentException malformed) {
      return word.group();
    }
  }
}
