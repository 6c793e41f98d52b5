package insula.servlet;

import insula.servlet.files.FileSink;
import insula.servlet.http.Cookies;
import insula.servlet.http.FieldLines;
import insula.servlet.http.HttpDate;
import insula.servlet.http.ResponseFields;
import insula.servlet.http.Syntax;
import insula.servlet.http.Urls;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletResponse;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Servlet 6.1, 5: the status and the headers. The bytes are ResponseBody's. */
public final class Response implements HttpServletResponse, FileSink {
  private static final String CONTENT_TYPE = "Content-Type";
  private static final String CONTENT_LENGTH = "Content-Length";
  private static final String SET_COOKIE = "Set-Cookie";

  record ContentType(String mediaType, String encoding, String text) {}

  final ResponseBody body;
  /** How many includes are running; they cannot change the head (9.3). */
  int includes;
  /** After sendError: to the app the response is committed, and the error page has yet to be written. */
  volatile boolean errorPending;
  String errorMessage;

  private final Call call;
  private final ResponseFields fields = new ResponseFields();
  private int status = SC_OK;
  /** Without its charset. */
  private String mediaType;
  /** What the Content-Type names: null until the app has chosen an encoding or taken the writer. */
  private String encoding;
  private boolean encodingIsExplicit;
  private Locale locale;
  private String sessionCookie;
  private Supplier<Map<String, String>> trailers;
  private Consumer<ResponseFields> lastWord;
  private PrintWriter writer;
  private boolean usesStream;

  Response(Call call) {
    this.call = call;
    body = new ResponseBody(call, this);
  }

  /** Every field but those that frame the body, as the exchange takes them. */
  FieldLines headFields() {
    FieldLines out = new FieldLines();
    if (mediaType != null) {
      out.add(CONTENT_TYPE, getContentType());
    }
    if (lastWord != null) {
      lastWord.accept(fields);
    }
    fields.appendTo(out);
    return out;
  }

  /** For fields that depend on the final status and content type. */
  public void beforeHeadLeaves(Consumer<ResponseFields> amend) {
    lastWord = amend;
  }

  /** Null if there are none. */
  FieldLines trailerFields() {
    Map<String, String> given = trailers == null ? null : trailers.get();
    if (given == null) {
      return null;
    }
    ResponseFields checked = new ResponseFields();
    for (Map.Entry<String, String> entry : given.entrySet()) {
      checked.add(entry.getKey(), entry.getValue());
    }
    FieldLines out = new FieldLines();
    checked.appendTo(out);
    return out;
  }

  /** Works within an include too, and outlasts a reset: without it the client would lose the session. */
  void setSessionCookie(Cookie cookie) {
    if (!body.committed) {
      fields.remove(SET_COOKIE, cookie.getName() + "=");
      fields.add(SET_COOKIE, sessionCookie = Cookies.format(cookie, call.app.sameSite));
    }
  }

  /** Makes room for an error page. The headers stay. */
  void reopen(int status) {
    errorPending = false;
    this.status = status;
    resetOutput();
  }

  /** Forgets everything, a new session's cookie too. The body has been taken back. */
  void startOver() {
    errorPending = false;
    sessionCookie = null;
    reset();
  }

  private void resetOutput() {
    body.discard();
    body.declaredLength = -1;
    body.reserve = 0;
    writer = null;
    usesStream = false;
  }

  private boolean headIsOpen() {
    return !body.committed && !errorPending && includes == 0;
  }

  private void checkNotCommitted() {
    if (isCommitted()) {
      throw new IllegalStateException("The response has been committed");
    }
  }

  // --- The status ---

  @Override
  public int getStatus() {
    return status;
  }

  @Override
  public void setStatus(int status) {
    if (headIsOpen()) {
      this.status = status;
    }
  }

  @Override
  public void sendError(int status) {
    sendError(status, null);
  }

  @Override
  public void sendError(int status, String message) {
    if (includes == 0) {
      resetBuffer();
      this.status = status;
      errorMessage = message;
      errorPending = true;
    }
  }

  @Override
  public void sendRedirect(String location, int status, boolean clearBuffer) throws IOException {
    if (includes > 0) {
      return;
    }
    checkNotCommitted();
    Objects.requireNonNull(location, "A redirect needs a location");
    if (clearBuffer) {
      body.discard();
      body.declaredLength = -1;
    }
    this.status = status;
    fields.set("Location",
        call.app.redirectsAreAbsolute ? Urls.resolve(call.request.getRequestURL().toString(), location) : location);
    body.seal();
  }

  // --- Headers ---

  @Override
  public void setHeader(String name, String value) {
    if (name != null && headIsOpen() && !setSpecial(name, value)) {
      fields.remove(name, "");
      addField(name, value);
    }
  }

  @Override
  public void addHeader(String name, String value) {
    if (name != null && value != null && headIsOpen() && !setSpecial(name, value)) {
      addField(name, value);
    }
  }

  /** A name such as "Pragma:" is a slip that other servers let pass, so it must not fail the request. */
  private void addField(String name, String value) {
    if (value != null && !fields.add(name, value) && !call.app.hasDroppedField) {
      call.app.hasDroppedField = true;
      call.app.host.log(Host.Level.WARNING, "headers with invalid names are not sent; the first is \"" + name + "\"");
    }
  }

  /** The exchange frames the body, so an app that copies Transfer-Encoding from elsewhere must not get its way. */
  private boolean setSpecial(String name, String value) {
    if (name.equalsIgnoreCase(CONTENT_TYPE)) {
      setContentType(value);
    } else if (name.equalsIgnoreCase(CONTENT_LENGTH)) {
      setContentLengthLong(lengthIn(value));
    } else {
      return name.equalsIgnoreCase("Transfer-Encoding");
    }
    return true;
  }

  private static long lengthIn(String value) {
    try {
      return value == null ? -1 : Long.parseLong(value.trim());
    } catch (NumberFormatException unknown) {
      return -1;
    }
  }

  @Override
  public void setIntHeader(String name, int value) {
    setHeader(name, Integer.toString(value));
  }

  @Override
  public void addIntHeader(String name, int value) {
    addHeader(name, Integer.toString(value));
  }

  @Override
  public void setDateHeader(String name, long millis) {
    setHeader(name, HttpDate.format(millis));
  }

  @Override
  public void addDateHeader(String name, long millis) {
    addHeader(name, HttpDate.format(millis));
  }

  @Override
  public void addCookie(Cookie cookie) {
    addHeader(SET_COOKIE, Cookies.format(cookie, call.app.sameSite));
  }

  @Override
  public boolean containsHeader(String name) {
    return getHeader(name) != null;
  }

  @Override
  public String getHeader(String name) {
    if (CONTENT_LENGTH.equalsIgnoreCase(name)) {
      return body.declaredLength < 0 ? null : Long.toString(body.declaredLength);
    }
    return CONTENT_TYPE.equalsIgnoreCase(name) ? getContentType() : fields.first(name);
  }

  @Override
  public List<String> getHeaders(String name) {
    List<String> values = fields.all(name);
    if (mediaType != null && CONTENT_TYPE.equalsIgnoreCase(name)) {
      values.add(getContentType());
    } else if (body.declaredLength >= 0 && CONTENT_LENGTH.equalsIgnoreCase(name)) {
      values.add(Long.toString(body.declaredLength));
    }
    return values;
  }

  @Override
  public Collection<String> getHeaderNames() {
    Collection<String> names = new ArrayList<>(new LinkedHashSet<>(fields.names()));
    if (mediaType != null) {
      names.add(CONTENT_TYPE);
    }
    if (body.declaredLength >= 0) {
      names.add(CONTENT_LENGTH);
    }
    return names;
  }

  @Override
  public void setTrailerFields(Supplier<Map<String, String>> supplier) {
    checkNotCommitted();
    if (call.request.getProtocol().equals("HTTP/1.0")) {
      throw new IllegalStateException("HTTP/1.0 has no trailer fields");
    }
    trailers = supplier;
  }

  @Override
  public Supplier<Map<String, String>> getTrailerFields() {
    return trailers;
  }

  @Override
  public String encodeURL(String url) {
    String id = url == null || url.startsWith("#") ? null : call.request.sessionLink().idForUrls();
    int end = id == null ? 0 : Urls.endOfPath(url);
    String parameter = end == 0 ? null : call.app.sessions.cookie.pathParameter();
    if (end == 0 || !leadsIntoApp(url.substring(0, end)) || url.contains(parameter)) {
      return url;
    }
    return url.substring(0, end) + parameter + id + url.substring(end);
  }

  @Override
  public String encodeRedirectURL(String url) {
    return encodeURL(url);
  }

  /** A session's id must not be handed to another app or site. */
  private boolean leadsIntoApp(String url) {
    String origin = call.request.getScheme() + "://" + call.request.getHeader("Host");
    String path = url.startsWith(origin + "/") ? url.substring(origin.length()) : url;
    if (Urls.hasScheme(path) || path.startsWith("//") || path.indexOf('\\') >= 0) {
      return false;
    }
    path = Urls.normalize(path.startsWith("/") ? path : Urls.beside(call.request.getRequestURI(), path));
    return path != null && (path + "/").startsWith(call.app.contextPath + "/");
  }

  // --- The content's description (5.6) ---

  @Override
  public void setContentLength(int length) {
    setContentLengthLong(length);
  }

  @Override
  public void setContentLengthLong(long length) {
    if (headIsOpen()) {
      body.declaredLength = length;
    }
  }

  @Override
  public String getContentType() {
    if (mediaType == null || encoding == null) {
      return mediaType;
    }
    ContentType last = call.app.lastContentType;
    if (last == null || !last.mediaType.equals(mediaType) || !last.encoding.equals(encoding)) {
      call.app.lastContentType = last = new ContentType(mediaType, encoding, mediaType + ";charset=" + encoding);
    }
    return last.text;
  }

  @Override
  public void setContentType(String type) {
    if (!headIsOpen()) {
      return;
    }
    String charset = Syntax.parameter(type, "charset");
    mediaType = charset == null ? type : Syntax.withoutParameter(type, "charset");
    if (charset != null || type == null) {
      setCharacterEncoding(charset);
    }
  }

  @Override
  public String getCharacterEncoding() {
    String name = encoding != null ? encoding : call.app.context.getResponseCharacterEncoding();
    return name != null ? name : "ISO-8859-1";
  }

  @Override
  public void setCharacterEncoding(String name) {
    if (headIsOpen() && writer == null) {
      encoding = name;
      encodingIsExplicit = name != null;
    }
  }

  @Override
  public Locale getLocale() {
    return locale != null ? locale : Locale.getDefault();
  }

  @Override
  public void setLocale(Locale locale) {
    if (!headIsOpen()) {
      return;
    }
    this.locale = locale;
    setHeader("Content-Language", locale == null ? null : locale.toLanguageTag());
    if (writer == null && !encodingIsExplicit) {
      Map<String, String> mapped = call.app.localeEncodings;
      encoding = locale == null ? null : mapped.getOrDefault(locale.toString(), mapped.get(locale.getLanguage()));
    }
  }

  // --- The content ---

  @Override
  public ServletOutputStream getOutputStream() {
    if (writer != null) {
      throw new IllegalStateException("getWriter has already been called for this response");
    }
    usesStream = true;
    return body;
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    if (usesStream) {
      throw new IllegalStateException("getOutputStream has already been called for this response");
    }
    if (writer == null) {
      writer = TextEncoder.writer(body, Syntax.charset(getCharacterEncoding()));
      encoding = getCharacterEncoding();
      body.reserve = ResponseBody.RESERVE_FOR_TEXT;
    }
    return writer;
  }

  @Override
  public boolean sendFile(File file, long offset, long length) throws IOException {
    return headIsOpen() && trailers == null && body.sendFile(file, offset, length);
  }

  @Override
  public int getBufferSize() {
    return body.capacity;
  }

  @Override
  public void setBufferSize(int size) {
    if (isCommitted() || !body.isEmpty()) {
      throw new IllegalStateException("The buffer's size cannot change after content has been written");
    }
    body.capacity = Math.max(size, body.capacity);
  }

  @Override
  public void flushBuffer() throws IOException {
    body.flush();
  }

  @Override
  public boolean isCommitted() {
    return body.committed || errorPending;
  }

  @Override
  public void resetBuffer() {
    checkNotCommitted();
    body.discard();
  }

  @Override
  public void reset() {
    checkNotCommitted();
    if (includes > 0) {
      return;
    }
    resetOutput();
    status = SC_OK;
    mediaType = encoding = null;
    encodingIsExplicit = false;
    locale = null;
    trailers = null;
    fields.clear();
    if (sessionCookie != null) {
      fields.add(SET_COOKIE, sessionCookie);
    }
  }
}
