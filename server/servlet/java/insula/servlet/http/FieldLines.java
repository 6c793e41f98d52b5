package insula.servlet.http;

import java.util.Arrays;

/** "Name: value\r\n" for each field, in ISO-8859-1, as the exchange takes them. */
public final class FieldLines {
  byte[] bytes = new byte[112];
  int size;

  /** {@code name} is a token. */
  public void add(String name, String value) {
    int needed = size + name.length() + value.length() + ": \r\n".length();
    if (needed > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * needed);
    }
    put(name, ':', ' ');
    put(value, '\r', '\n');
  }

  /** Control characters become blanks, so that no value can start a field or a body of its own. */
  private void put(String text, char first, char second) {
    byte[] out = bytes;
    int at = size;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      out[at++] = (byte) (c > 0xff ? '?' : c < ' ' && c != '\t' || c == 0x7f ? ' ' : c);
    }
    out[at++] = (byte) first;
    out[at++] = (byte) second;
    size = at;
  }
}
