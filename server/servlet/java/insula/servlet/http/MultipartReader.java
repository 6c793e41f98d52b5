package insula.servlet.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import jakarta.servlet.MultipartConfigElement;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;

/** Reads multipart/form-data (RFC 7578) through a fixed window. Throws Refusal for a bad or too large body. */
public final class MultipartReader {
  private static final byte[] LINE_END = {'\r', '\n'};
  private static final int MAX_BOUNDARY = 200; // RFC 2046 allows 70
  private static final int MAX_PREAMBLE = 1 << 16;

  private final InputStream in;
  private final MultipartConfigElement config;
  private final byte[] delimiter;
  private final byte[] window = new byte[16384];
  private int start;
  private int end;
  private long total;

  public MultipartReader(InputStream in, String contentType, MultipartConfigElement config) {
    String boundary = Syntax.parameter(contentType, "boundary");
    if (boundary == null || boundary.isEmpty() || boundary.length() > MAX_BOUNDARY) {
      throw new Refusal(400, "The multipart Content-Type has no usable boundary");
    }
    this.in = in;
    this.config = config;
    delimiter = ("\r\n--" + boundary).getBytes(ISO_8859_1);
    // With a line end in front, the first delimiter looks like the others.
    System.arraycopy(LINE_END, 0, window, 0, end = LINE_END.length);
  }

  /** Adds each part before it reads its content, so that the caller can delete the files whatever happens. */
  public void readInto(List<UploadedPart> parts, File folder, Charset charset, Limits limits) throws IOException {
    copyUntil(delimiter, OutputStream.nullOutputStream(), MAX_PREAMBLE, "The multipart preamble");
    for (int count = 1; !atLastDelimiter(); count++) {
      if (count > limits.parts()) {
        throw new Refusal(413, "The request has more than " + limits.parts() + " parts");
      }
      UploadedPart part = new UploadedPart(readHead(charset), folder, config.getFileSizeThreshold());
      parts.add(part);
      try (OutputStream content = part.openContent()) {
        copyUntil(delimiter, content, config.getMaxFileSize(), "The part " + part.getName());
      }
      if (part.getName() == null) {
        parts.remove(parts.size() - 1).delete();
      }
    }
  }

  private boolean atLastDelimiter() throws IOException {
    while (end - start < 2) {
      fill();
    }
    return window[start] == '-' && window[start + 1] == '-';
  }

  private RequestFields readHead(Charset charset) throws IOException {
    ByteArrayOutputStream head = new ByteArrayOutputStream();
    copyUntil(new byte[] {'\r', '\n', '\r', '\n'}, head, Limits.PART_HEAD_BYTES, "The head of a part");
    StringBuilder fields = new StringBuilder();
    // Mail libraries, which some clients write their parts with, fold long lines.
    for (String line : head.toString(charset).replace("\r\n ", " ").replace("\r\n\t", " ").split("\n")) {
      int colon = line.indexOf(':');
      if (colon > 0) {
        fields.append(line.substring(0, colon).trim()).append(": ");
        fields.append(line.substring(colon + 1).trim().replace('\r', ' ')).append("\r\n");
      }
    }
    return new RequestFields(fields.toString(), 0);
  }

  /** Consumes {@code mark} too. A negative limit is none. */
  private void copyUntil(byte[] mark, OutputStream out, long limit, String what) throws IOException {
    for (long copied = 0;; fill()) {
      int last = end - mark.length;
      int at = start;
      while (
          at <= last && (window[at] != mark[0] || !Arrays.equals(window, at, at + mark.length, mark, 0, mark.length))) {
        at++;
      }
      copied += at - start;
      if (limit >= 0 && copied > limit) {
        throw new Refusal(413, what + " exceeds its size limit of " + limit + " bytes");
      }
      out.write(window, start, at - start);
      start = at;
      if (at <= last) {
        start += mark.length;
        return;
      }
    }
  }

  private void fill() throws IOException {
    System.arraycopy(window, start, window, 0, end -= start);
    start = 0;
    int count = in.read(window, end, window.length - end);
    if (count < 0) {
      throw new Refusal(400, "The multipart body ends before its last boundary");
    }
    end += count;
    total += count;
    if (config.getMaxRequestSize() >= 0 && total > config.getMaxRequestSize()) {
      throw new Refusal(413, "The request exceeds its size limit of " + config.getMaxRequestSize() + " bytes");
    }
  }
}
