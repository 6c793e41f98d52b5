package insula.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.Charset;

/** Encodes text at once, so that a response has one buffer to reset, measure and commit, and not two. */
final class TextEncoder extends Writer {
  private final OutputStream out;
  private final Charset charset;
  /** The first half of a pair whose second half comes with the next write, or 0. */
  private char highSurrogate;
  // For charsets that may carry state from one write to the next (UTF-16, ISO-2022); else null.
  private final ByteArrayOutputStream encoded;
  private final Writer stateful;

  private TextEncoder(OutputStream out, Charset charset) {
    this.out = out;
    this.charset = charset;
    encoded = charset == UTF_8 || charset == ISO_8859_1 ? null : new ByteArrayOutputStream();
    stateful = encoded == null ? null : new OutputStreamWriter(encoded, charset);
  }

  /** A PrintWriter that is closed drops its target for good, though the response ignores the close of an include. */
  static PrintWriter writer(OutputStream target, Charset charset) {
    return new PrintWriter(new TextEncoder(target, charset)) {
      @Override
      public void close() {
        try {
          out.close();
        } catch (IOException clientGone) {
          setError();
        }
      }
    };
  }

  @Override
  public void write(char[] text, int offset, int length) throws IOException {
    write(new String(text, offset, length));
  }

  @Override
  public void write(String text, int offset, int length) throws IOException {
    write(text.substring(offset, offset + length));
  }

  @Override
  public void write(String text) throws IOException {
    if (stateful != null) {
      encoded.reset();
      stateful.write(text);
      stateful.flush();
      encoded.writeTo(out);
      return;
    }
    if (highSurrogate != 0) {
      text = highSurrogate + text;
      highSurrogate = 0;
    }
    int last = text.length() - 1;
    if (last >= 0 && Character.isHighSurrogate(text.charAt(last))) {
      highSurrogate = text.charAt(last);
      text = text.substring(0, last);
    }
    byte[] bytes = text.getBytes(charset);
    out.write(bytes, 0, bytes.length);
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
