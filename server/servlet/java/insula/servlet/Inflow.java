package insula.servlet;

import insula.servlet.http.Exchange;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import java.io.IOException;
import java.util.Objects;

/**
 * The bytes of a request's body or of an upgraded connection. Reads wait, until there is a listener (Servlet 6.1, 3.7):
 * from then on they take only what has arrived, and hold the lock, which is never held while waiting or calling back.
 */
public class Inflow extends ServletInputStream {
  private static final int BUFFER_SIZE = 8192;

  final Call call;
  /** Spares small reads a call into C++ each, and holds what isReady has found. */
  private byte[] buffer;
  private int position;
  private int limit;
  private boolean atEnd;

  private volatile ReadListener listener;
  private IOException failure;
  private boolean eventIsDue;
  /** isReady has said no, and goes on saying so until the listener is called. */
  private boolean refused;
  private boolean toldOfEnd;

  Inflow(Call call, boolean isEmpty) {
    this.call = call;
    atEnd = isEmpty;
  }

  Inflow(Call call, byte[] content) {
    this(call, true);
    buffer = content;
    limit = content.length;
  }

  /** Answers the exchange's READABLE event. Returns whether the listener has heard of the end. */
  final boolean callListener() throws IOException {
    ReadListener target = listener;
    if (target == null) {
      return false;
    }
    if (takeEvent()) {
      target.onDataAvailable();
    }
    if (takeEnd()) {
      target.onAllDataRead();
    }
    return toldOfEnd;
  }

  /** Reads wait again. Returns the listener, if there was one. */
  final ReadListener dropListener() {
    ReadListener dropped = listener;
    listener = null;
    return dropped;
  }

  @Override
  public final synchronized void setReadListener(ReadListener given) {
    Objects.requireNonNull(given);
    call.checkMayListen(listener);
    listener = given;
    askForEvent();
  }

  @Override
  public final boolean isReady() {
    if (listener == null) {
      return true;
    }
    synchronized (this) {
      refused = refused || !poll();
      return !refused;
    }
  }

  @Override
  public final boolean isFinished() {
    return position == limit && (atEnd || call.exchange.bodyFinished());
  }

  @Override
  public final int available() {
    return limit - position;
  }

  @Override
  public final int read() throws IOException {
    if (listener != null) {
      byte[] one = new byte[1];
      return readArrived(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }
    if (position == limit && !atEnd) {
      buffer = buffer != null ? buffer : new byte[BUFFER_SIZE];
      position = limit = 0;
      limit = Math.max(receive(buffer, 0, BUFFER_SIZE), 0);
    }
    return position < limit ? buffer[position++] & 0xff : -1;
  }

  @Override
  public final int read(byte[] into, int offset, int wanted) throws IOException {
    Objects.checkFromIndexSize(offset, wanted, into.length);
    if (wanted == 0) {
      return 0;
    } else if (listener != null) {
      return readArrived(into, offset, wanted);
    }
    return position == limit ? receive(into, offset, wanted) : take(into, offset, wanted);
  }

  private int take(byte[] into, int offset, int wanted) {
    int count = Math.min(wanted, limit - position);
    System.arraycopy(buffer, position, into, offset, count);
    position += count;
    return count;
  }

  private int receive(byte[] into, int offset, int wanted) throws IOException {
    try {
      return atEnd ? -1 : call.exchange.read(into, offset, wanted);
    } catch (Exchange.ClientFault fault) {
      throw call.noticed(fault);
    }
  }

  // --- With a listener ---

  private synchronized int readArrived(byte[] into, int offset, int wanted) throws IOException {
    if (poll()) {
      int count = take(into, offset, wanted);
      if (isFinished()) {
        askForEvent();
      }
      return count;
    } else if (failure != null) {
      throw failure;
    } else if (atEnd) {
      return -1;
    }
    throw new IllegalStateException("Nothing can be read now; ask isReady first");
  }

  /** Whether there are bytes to take. If not, an event will bring more of them, the end or the failure. */
  private boolean poll() {
    if (position == limit && !atEnd && failure == null) {
      buffer = buffer != null ? buffer : new byte[BUFFER_SIZE];
      try {
        int count = call.exchange.tryRead(buffer);
        position = 0;
        limit = Math.max(count, 0);
        atEnd = count < 0;
      } catch (IOException broken) {
        failure = broken;
      }
    }
    if (position == limit) {
      askForEvent();
    }
    return position < limit;
  }

  private void askForEvent() {
    if (!eventIsDue && !toldOfEnd) {
      eventIsDue = true;
      call.exchange.awaitReadable();
    }
  }

  private synchronized boolean takeEvent() throws IOException {
    eventIsDue = false;
    refused = !poll();
    if (failure != null) {
      throw failure;
    }
    return !refused;
  }

  private synchronized boolean takeEnd() {
    boolean isNews = !toldOfEnd && failure == null && isFinished();
    toldOfEnd |= isNews;
    return isNews;
  }
}
