package insula.servlet.http;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Date;

/** RFC 9110, 5.6.7. The JDK's formatters would load a few hundred classes of locale data for this. */
public final class HttpDate {
  private HttpDate() {}

  public static String format(long millis) {
    LocalDateTime time = LocalDateTime.ofEpochSecond(Math.floorDiv(millis, 1000), 0, ZoneOffset.UTC);
    int day = time.getDayOfWeek().ordinal() * 3;
    int month = time.getMonth().ordinal() * 3;
    return "MonTueWedThuFriSatSun".substring(day, day + 3) + ", " + twoDigits(time.getDayOfMonth()) + ' '
        + "JanFebMarAprMayJunJulAugSepOctNovDec".substring(month, month + 3) + ' ' + time.getYear() + ' '
        + twoDigits(time.getHour()) + ':' + twoDigits(time.getMinute()) + ':' + twoDigits(time.getSecond()) + " GMT";
  }

  /** Takes all three forms; throws IllegalArgumentException for other text. */
  @SuppressWarnings("deprecation")
  public static long parse(String text) {
    try {
      String date = text.indexOf(';') < 0 ? text : text.substring(0, text.indexOf(';')); // "; length=", of old clients
      return Date.parse(date.contains("GMT") || date.contains(" +") || date.contains(" -") ? date : date + " GMT");
    } catch (IllegalArgumentException malformed) {
      throw new IllegalArgumentException("\"" + text + "\" is not an HTTP date");
    }
  }

  private static String twoDigits(int value) {
    return value < 10 ? "0" + value : Integer.toString(value);
  }
}
