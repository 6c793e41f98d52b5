package insula.servlet.files;

import insula.servlet.http.Limits;
import insula.servlet.http.Syntax;
import java.util.ArrayList;
import java.util.List;

/** RFC 9110, 14.1.2. */
record ByteRange(long offset, long length) {
  /**
   * The ranges that a file of {@code size} satisfies, which may be none. Null for a field that is to be ignored: one
   * that is malformed, has too many ranges, or asks for more than the whole file.
   */
  static List<ByteRange> parse(String field, long size) {
    String unit = "bytes=";
    if (!field.regionMatches(true, 0, unit, 0, unit.length())) {
      return null;
    }
    List<String> items = Syntax.split(field.substring(unit.length()), ',');
    List<ByteRange> ranges = new ArrayList<>();
    long total = 0;
    for (String item : items) {
      int dash = item.indexOf('-');
      long first = dash < 0 ? -1 : number(item.substring(0, dash));
      long last = dash > 0 && item.endsWith("-") ? Long.MAX_VALUE : number(item.substring(dash + 1));
      if (dash == 0 && last >= 0) {
        first = Math.max(size - last, 0);
        last = Long.MAX_VALUE;
      }
      if (first < 0 || last < first) {
        return null;
      }
      if (first < size) {
        long length = Math.min(last, size - 1) - first + 1;
        ranges.add(new ByteRange(first, length));
        total += length;
      }
    }
    return items.isEmpty() || items.size() > Limits.RANGES || total > size ? null : ranges;
  }

  String contentRange(long size) {
    return "bytes " + offset + "-" + (offset + length - 1) + "/" + size;
  }

  private static long number(String text) {
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException malformed) {
      return -1;
    }
  }
}
