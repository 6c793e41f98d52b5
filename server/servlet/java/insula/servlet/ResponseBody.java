package insula.servlet;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;

/**
 * A response's buffer (Servlet 6.1, 5.1 and 5.7). A response that fits leaves with its length, in one system call.
 * The lock keeps an app's thread that is still writing from tearing the response while a timeout ends it.
 */
public final class ResponseBody extends ServletOutputStream {
  /** Tomcat buffers characters as well as bytes, so apps count on a page of twice the buffer being uncommitted. */
  static final int RESERVE_FOR_TEXT = 8192;

  private static final int DEFAULT_CAPACITY = 8192;
  private static final byte[] EMPTY = {};

  int capacity = DEFAULT_CAPACITY;
  /** Room beyond the capacity. */
  int reserve;
  /** The app's Content-Length, or -1. */
  long declaredLength = -1;
  /** The head can no longer change. */
  volatile boolean committed;
  /** The call is over. */
  volatile boolean ended;

  final Outflow outflow;

  private final Call call;
  private final Response response;
  /** Grows on demand up to the capacity, as most responses are small. */
  private byte[] buffer = EMPTY;
  private int count;
  private long sent;
  private boolean headSent;
  /** Further content is dropped. */
  private boolean closed;
  private boolean finished;
  private IOException failure;

  ResponseBody(Call call, Response response) {
    this.call = call;
    this.response = response;
    outflow = new Outflow(call);
  }

  synchronized boolean isEmpty() {
    return count == 0;
  }

  synchronized void discard() {
    count = 0;
  }

  /** Closes the response but sends it only when the call ends, after what the app does next (store its session). */
  synchronized void seal() {
    committed = closed = true;
  }

  /** Makes way for another answer. If it is too late for one, breaks the response off and returns false. */
  boolean takeBack() {
    synchronized (this) {
      if (!headSent && !finished) {
        committed = closed = false;
        return true;
      }
    }
    breakOff();
    return false;
  }

  synchronized boolean sendFile(File file, long offset, long length) throws IOException {
    if (count > 0 || closed || outflow.hasListener()) {
      return false;
    }
    call.request.saveSession();
    declaredLength = length;
    try {
      sendHead(length);
      closed = finished = true;
      call.exchange.finishWithFile(
          file.getPath(), offset, length, call.app.host.id, call.isRepeatable() ? response.headFields() : null);
      return true;
    } catch (IOException broken) {
      throw failed(call.noticed(broken));
    }
  }

  /** Lets the client see that the response is incomplete, unless it is whole already. */
  void breakOff() {
    if (!finished) {
      call.exchange.abort();
    }
    synchronized (this) {
      committed = closed = finished = true;
    }
  }

  /** Sends the head of an upgrade, and leaves the connection to the handler. Returns false if the client has gone. */
  synchronized boolean handOver() {
    try {
      drain();
      return true;
    } catch (IOException clientGone) {
      return false;
    } finally {
      closed = finished = ended = true;
    }
  }

  synchronized void end() {
    try {
      finish(true);
    } catch (IOException clientGone) {
      call.exchange.abort();
    }
    ended = true;
  }

  @Override
  public synchronized void write(int b) throws IOException {
    if (count < buffer.length && declaredLength < 0 && !outflow.hasListener() && accepts()) {
      buffer[count++] = (byte) b;
    } else {
      write(new byte[] {(byte) b}, 0, 1);
    }
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    if (!accepts()) {
      return;
    }
    outflow.checkReady();
    if (declaredLength >= 0) {
      length = (int) Math.max(Math.min(length, declaredLength - sent - count), 0);
    }
    int room = capacity + Math.min(reserve, Integer.MAX_VALUE - capacity);
    if (length > room - count && count > 0) {
      drain();
    }
    if (length > room) {
      send(bytes, offset, length);
    } else {
      if (count + length > buffer.length) {
        buffer = Arrays.copyOf(buffer, Math.min(Math.max(count + length, buffer.length * 4), room));
      }
      System.arraycopy(bytes, offset, buffer, count, length);
      count += length;
    }
    if (declaredLength > 0 && sent + count >= declaredLength) {
      finish(false);
    }
  }

  @Override
  public synchronized void flush() throws IOException {
    if (accepts()) {
      drain();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    if (!closed && !response.errorPending && response.includes == 0 && call.upgrade == null) {
      finish(false);
    }
  }

  @Override
  public boolean isReady() {
    return outflow.isReady();
  }

  @Override
  public void setWriteListener(WriteListener listener) {
    outflow.setListener(listener);
  }

  private boolean accepts() throws IOException {
    if (failure != null) {
      throw failure;
    } else if (ended) {
      throw new IOException("The request has ended");
    }
    return !closed && !response.errorPending;
  }

  private void drain() throws IOException {
    send(buffer, 0, count);
    count = 0;
  }

  private void send(byte[] bytes, int offset, int length) throws IOException {
    if (!headSent) {
      call.request.saveSession();
    }
    try {
      sendHead(declaredLength);
      outflow.send(bytes, offset, length);
      sent += length;
    } catch (IOException broken) {
      throw failed(broken);
    }
  }

  private void finish(boolean callEnds) throws IOException {
    if (finished) {
      return;
    }
    call.request.saveSession();
    closed = finished = true;
    // An empty answer to HEAD says nothing about the length of the answer to GET.
    boolean lengthIsKnown = count > 0 || !call.request.getMethod().equals("HEAD");
    int last = declaredLength >= 0 ? (int) Math.min(count, declaredLength - sent) : count;
    long length = declaredLength < 0 && lengthIsKnown ? count : declaredLength;
    try {
      if (!headSent && !outflow.hasListener() && response.getTrailerFields() == null) {
        headSent = committed = true;
        call.exchange.respondWhole(response.getStatus(), response.headFields(), length, buffer, last);
        return;
      }
      sendHead(length);
      if (!outflow.hasListener() || callEnds && response.getTrailerFields() != null) {
        call.exchange.finish(buffer, last, response.trailerFields());
        return;
      }
      // No thread may wait. The exchange sends what is left when it ends, but for the trailers.
      outflow.send(buffer, 0, last);
      sent += last;
      count = 0;
      finished = response.getTrailerFields() == null;
    } catch (IOException broken) {
      throw failed(outflow.hasListener() ? broken : call.noticed(broken));
    }
  }

  private void sendHead(long length) throws IOException {
    if (!headSent) {
      headSent = committed = true;
      call.exchange.respond(
          response.getStatus(), response.headFields(), response.getTrailerFields() == null ? length : -1);
    }
  }

  private IOException failed(IOException broken) {
    finished = true;
    failure = broken;
    return broken;
  }
}
