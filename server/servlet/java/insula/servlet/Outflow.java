package insula.servlet;

import jakarta.servlet.WriteListener;
import java.io.IOException;
import java.util.Objects;

/**
 * Where the bytes of a response or of an upgraded connection leave. Writes wait, until there is a listener (Servlet
 * 6.1, 5.4): from then on the exchange keeps what the socket does not take, and the app must not write until that has
 * gone. The lock is never held while waiting or calling back.
 */
final class Outflow {
  private static final byte[] NOTHING = {};

  private final Call call;
  private volatile WriteListener listener;
  private IOException failure;
  /** The exchange keeps bytes, and will raise an event when they have gone. */
  private boolean congested;
  /** The listener is new, or isReady has said no. */
  private boolean owesCall;

  Outflow(Call call) {
    this.call = call;
  }

  boolean hasListener() {
    return listener != null;
  }

  synchronized void setListener(WriteListener given) {
    Objects.requireNonNull(given);
    call.checkMayListen(listener);
    listener = given;
    owesCall = true;
    call.exchange.awaitWritable();
  }

  /** Writes wait again. Returns the listener, if there was one. */
  WriteListener dropListener() {
    WriteListener dropped = listener;
    listener = null;
    return dropped;
  }

  synchronized boolean isReady() {
    boolean ready = listener == null || !congested && failure == null;
    owesCall |= !ready;
    return ready;
  }

  /** Comes before each of the app's writes, which may take several sends. */
  void checkReady() {
    if (listener != null && !isReady() && failure == null) {
      throw new IllegalStateException("Nothing can be written now; ask isReady first");
    }
  }

  void send(byte[] bytes, int offset, int length) throws IOException {
    try {
      if (listener == null) {
        call.exchange.write(bytes, offset, length);
      } else {
        offer(bytes, offset, length);
      }
    } catch (IOException broken) {
      throw listener == null ? call.noticed(broken) : broken;
    }
  }

  /** Answers the exchange's WRITABLE event. */
  void callListener() throws IOException {
    WriteListener target = listener;
    if (target != null && takeEvent()) {
      target.onWritePossible();
    }
  }

  private synchronized void offer(byte[] bytes, int offset, int length) throws IOException {
    try {
      if (!call.exchange.tryWrite(bytes, offset, length) && !congested) {
        congested = true;
        call.exchange.awaitWritable();
      }
    } catch (IOException broken) {
      failure = broken;
      call.exchange.awaitWritable();
      throw broken;
    }
  }

  private synchronized boolean takeEvent() throws IOException {
    if (failure != null) {
      throw failure;
    }
    if (congested) {
      congested = false;
      offer(NOTHING, 0, 0);
    }
    boolean calls = owesCall && !congested;
    owesCall &= !calls;
    return calls;
  }
}
