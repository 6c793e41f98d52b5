package insula.servlet.http;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import org.apache.catalina.connector.ClientAbortException;

/**
 * The server's side of one request (server/exchange.h). It is named by a number, so an app that keeps a response past
 * its end gets an IOException and can never reach a later request.
 */
public final class Exchange {
  /** In the order of insula::ExchangeEvent. */
  public enum Event { WOKEN, TIMEOUT, READABLE, WRITABLE, STOPPING }

  /** The client has gone, stalled or sent a badly framed body. Thrown by exchange_natives.cpp. */
  public static final class ClientFault extends ClientAbortException {
    private static final long serialVersionUID = 1;
    /** What to answer, if the client still listens. */
    public final int status;

    ClientFault(int status, String message) {
      super(message);
      this.status = status;
    }
  }

  public final long id;
  public final boolean isSecure;

  public Exchange(long id, boolean isSecure) {
    this.isSecure = isSecure;
    this.id = id;
  }

  /** Waits for at least one byte; -1 at the end of the body. */
  public int read(byte[] into, int offset, int length) throws IOException {
    return read(id, into, offset, length);
  }

  /** Like read, but 0 instead of waiting. */
  public int tryRead(byte[] into) throws IOException {
    return tryRead(id, into);
  }

  public boolean bodyFinished() {
    return bodyFinished(id);
  }

  public RequestFields trailers() {
    return new RequestFields(trailers(id), 0);
  }

  /** As Java spells it: apps compare with "0:0:0:0:0:0:0:1". */
  public String ip(boolean remote) {
    String text = ip(id, remote);
    try {
      return text == null || text.indexOf(':') < 0 ? text : InetAddress.getByName("[" + text + "]").getHostAddress();
    } catch (UnknownHostException malformed) {
      return text;
    }
  }

  public int port(boolean remote) {
    return port(id, remote);
  }

  /** Null unless the client itself, and not a trusted proxy, has connected with TLS. */
  public TlsFacts tls() {
    String text = tls(id);
    return text == null ? null : TlsFacts.parse(text);
  }

  public long connectionId() {
    return connectionId(id);
  }

  /** Sets the head, which leaves with the first bytes. A negative length is an unknown one. */
  public void respond(int status, FieldLines fields, long length) throws IOException {
    respond(id, status, fields.bytes, fields.size, length);
  }

  /** As respond and finish, in one crossing. */
  public void respondWhole(int status, FieldLines fields, long length, byte[] bytes, int count) throws IOException {
    respondWhole(id, status, fields.bytes, fields.size, length, bytes, count);
  }

  public void write(byte[] bytes, int offset, int length) throws IOException {
    write(id, bytes, offset, length);
  }

  /** Sends what the socket takes now and keeps the rest. Returns whether nothing is kept. */
  public boolean tryWrite(byte[] bytes, int offset, int length) throws IOException {
    return tryWrite(id, bytes, offset, length);
  }

  /** Writes the last bytes; {@code trailers} may be null. */
  public void finish(byte[] bytes, int length, FieldLines trailers) throws IOException {
    finish(id, bytes, length, copyOf(trailers));
  }

  /**
   * Sends a range of a file as the rest of the body. Given {@code fieldsToRepeat}, the server may answer the next
   * requests to {@code version} for this path by itself (recent_files.h).
   */
  public void finishWithFile(String path, long offset, long length, long version, FieldLines fieldsToRepeat)
      throws IOException {
    finishWithFile(id, path, offset, length, version, copyOf(fieldsToRepeat));
  }

  public void abort() {
    abort(id);
  }

  public void suspend() {
    suspend(id);
  }

  public void wake() {
    wake(id);
  }

  public void awaitReadable() {
    awaitReadable(id);
  }

  public void awaitWritable() {
    awaitWritable(id);
  }

  /** Zero or less cancels the timeout. */
  public void setTimeout(long millis) {
    setTimeout(id, millis);
  }

  private static byte[] copyOf(FieldLines lines) {
    return lines == null ? null : Arrays.copyOf(lines.bytes, lines.size);
  }

  private static native int read(long id, byte[] into, int offset, int length) throws IOException;

  private static native int tryRead(long id, byte[] into) throws IOException;

  private static native boolean tryWrite(long id, byte[] bytes, int offset, int length) throws IOException;

  private static native boolean bodyFinished(long id);

  private static native String trailers(long id);

  private static native String ip(long id, boolean remote);

  private static native int port(long id, boolean remote);

  private static native String tls(long id);

  private static native long connectionId(long id);

  private static native void respond(long id, int status, byte[] fields, int fieldsSize, long length)
      throws IOException;

  private static native void respondWhole(
      long id, int status, byte[] fields, int fieldsSize, long length, byte[] bytes, int count) throws IOException;

  private static native void write(long id, byte[] bytes, int offset, int length) throws IOException;

  private static native void finish(long id, byte[] bytes, int length, byte[] trailers) throws IOException;

  private static native void finishWithFile(
      long id, String path, long offset, long length, long version, byte[] fieldsToRepeat) throws IOException;

  private static native void abort(long id);

  private static native void suspend(long id);

  private static native void wake(long id);

  private static native void awaitReadable(long id);

  private static native void awaitWritable(long id);

  private static native void setTimeout(long id, long millis);
}
