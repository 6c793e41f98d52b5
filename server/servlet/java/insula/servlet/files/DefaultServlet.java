package insula.servlet.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import insula.servlet.http.Urls;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The servlet named "default": an app's static files, read-only. */
@SuppressWarnings("serial")
public final class DefaultServlet extends HttpServlet {
  private static final String METHODS = "GET, HEAD, POST, OPTIONS";
  private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
  private static final String BOUNDARY = "insula-7c1f0b9e52d6a843";

  private final WebRoot root;
  private boolean listsFolders;

  public DefaultServlet(WebRoot root) {
    this.root = root;
  }

  /** The path within the app that a servlet is asked to serve, which an include carries in attributes. */
  public static String pathOf(HttpServletRequest request) {
    String servletPath = (String) request.getAttribute(RequestDispatcher.INCLUDE_SERVLET_PATH);
    Object info =
        servletPath == null ? request.getPathInfo() : request.getAttribute(RequestDispatcher.INCLUDE_PATH_INFO);
    String path = servletPath == null ? request.getServletPath() : servletPath;
    return info == null ? path : path + info;
  }

  /** It takes the parameters of Tomcat's, which descriptors often copy with their default values. */
  @Override
  public void init() {
    listsFolders = Boolean.parseBoolean(getInitParameter("listings"));
    List<String> ignored = Collections.list(getInitParameterNames());
    ignored.removeAll(List.of("listings", "debug"));
    if (!ignored.isEmpty()) {
      log("these parameters have no effect: " + ignored);
    }
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
    DispatcherType type = request.getDispatcherType();
    // An included file or an error page is not what the request's method and conditions are about.
    boolean embedded = type == DispatcherType.INCLUDE || type == DispatcherType.ERROR;
    if (!embedded && !checkMethod(request.getMethod(), response)) {
      return;
    }
    String path = pathOf(request);
    File file = root.locate(path);
    if (listsFolders && !embedded && path.endsWith("/") && file != null && file.isDirectory()) {
      Listing.send(path, file, response);
      return;
    } else if (file == null || path.endsWith("/") || !file.isFile()) {
      answerMissing(request, response, path, file);
      return;
    }
    String mediaType = getServletContext().getMimeType(path);
    if (mediaType != null && (embedded || response.getContentType() == null)) {
      response.setContentType(mediaType);
    }
    if (embedded) {
      int start = type == DispatcherType.INCLUDE && startsWithMark(file) ? BYTE_ORDER_MARK.length : 0;
      send(file, new ByteRange(start, file.length() - start), response, type == DispatcherType.ERROR);
    } else {
      serve(request, response, file);
    }
  }

  /** In the middle of a page it would be a character, which browsers give a line of its own. */
  private static boolean startsWithMark(File file) throws IOException {
    try (InputStream in = new FileInputStream(file)) {
      return Arrays.equals(in.readNBytes(BYTE_ORDER_MARK.length), BYTE_ORDER_MARK);
    }
  }

  private static boolean checkMethod(String method, HttpServletResponse response) throws IOException {
    if (method.equals("GET") || method.equals("HEAD") || method.equals("POST")) {
      return true;
    }
    response.setHeader("Allow", METHODS);
    if (!method.equals("OPTIONS")) {
      response.sendError(HttpServletResponse.SC_METHOD_NOT_ALLOWED);
    }
    return false;
  }

  private static void answerMissing(HttpServletRequest request, HttpServletResponse response, String path, File file)
      throws IOException {
    if (request.getDispatcherType() == DispatcherType.INCLUDE) {
      throw new FileNotFoundException("The included file " + path + " does not exist");
    } else if (request.getDispatcherType() == DispatcherType.ERROR) {
      response.sendError(response.getStatus());
    } else if (file != null && !path.endsWith("/") && file.isDirectory()) {
      String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
      response.sendRedirect(response.encodeRedirectURL(request.getContextPath() + Urls.encodePath(path) + "/" + query));
    } else {
      response.sendError(HttpServletResponse.SC_NOT_FOUND);
    }
  }

  private static void serve(HttpServletRequest request, HttpServletResponse response, File file) throws IOException {
    long size = file.length();
    Validators validators = new Validators(size, file.lastModified());
    response.setHeader("Accept-Ranges", "bytes");
    response.setHeader("ETag", validators.etag);
    response.setDateHeader("Last-Modified", validators.modified);
    int verdict = validators.evaluate(request);
    if (verdict != HttpServletResponse.SC_OK) {
      response.setStatus(verdict);
      return;
    }
    if (request.getMethod().equals("HEAD")) {
      response.setContentLengthLong(size);
      return;
    }
    String wanted = request.getMethod().equals("GET") ? request.getHeader("Range") : null;
    List<ByteRange> ranges = wanted != null && validators.allowsRange(request) ? ByteRange.parse(wanted, size) : null;
    if (ranges == null) {
      send(file, new ByteRange(0, size), response, true);
    } else if (ranges.isEmpty()) {
      response.setHeader("Content-Range", "bytes */" + size);
      response.sendError(HttpServletResponse.SC_REQUESTED_RANGE_NOT_SATISFIABLE);
    } else if (ranges.size() == 1) {
      response.setStatus(HttpServletResponse.SC_PARTIAL_CONTENT);
      response.setHeader("Content-Range", ranges.get(0).contentRange(size));
      send(file, ranges.get(0), response, true);
    } else {
      sendRanges(file, size, ranges, response);
    }
  }

  private static void send(File file, ByteRange range, HttpServletResponse response, boolean isWholeBody)
      throws IOException {
    if (isWholeBody && response instanceof FileSink sink && sink.sendFile(file, range.offset(), range.length())) {
      return;
    }
    OutputStream out;
    try {
      out = response.getOutputStream();
    } catch (IllegalStateException writerInUse) {
      // Decoded as the writer will encode it, the file arrives unchanged.
      byte[] bytes = Files.readAllBytes(file.toPath());
      response.getWriter().write(
          new String(bytes, (int) range.offset(), (int) range.length(), response.getCharacterEncoding()));
      return;
    }
    if (isWholeBody && !(response instanceof FileSink)) {
      response.setContentLengthLong(range.length());
    }
    copy(file, range, out);
  }

  private static void sendRanges(File file, long size, List<ByteRange> ranges, HttpServletResponse response)
      throws IOException {
    String type = response.getContentType() == null ? "" : "Content-Type: " + response.getContentType() + "\r\n";
    response.setStatus(HttpServletResponse.SC_PARTIAL_CONTENT);
    response.setContentType("multipart/byteranges; boundary=" + BOUNDARY);
    OutputStream out = response.getOutputStream();
    for (ByteRange range : ranges) {
      String head = "\r\n--" + BOUNDARY + "\r\n" + type + "Content-Range: " + range.contentRange(size) + "\r\n\r\n";
      out.write(head.getBytes(ISO_8859_1));
      copy(file, range, out);
    }
    out.write(("\r\n--" + BOUNDARY + "--\r\n").getBytes(ISO_8859_1));
  }

  private static void copy(File file, ByteRange range, OutputStream out) throws IOException {
    byte[] buffer = new byte[(int) Math.min(range.length(), 32768)];
    try (RandomAccessFile in = new RandomAccessFile(file, "r")) {
      in.seek(range.offset());
      for (long left = range.length(); left > 0;) {
        int count = in.read(buffer, 0, (int) Math.min(left, buffer.length));
        if (count < 0) {
          throw new EOFException(file + " shrank while it was being sent");
        }
        out.write(buffer, 0, count);
        left -= count;
      }
    }
  }
}
