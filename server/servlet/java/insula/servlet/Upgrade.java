package insula.servlet;

import insula.servlet.http.Exchange;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpUpgradeHandler;
import jakarta.servlet.http.WebConnection;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A connection that a handler has taken over (Servlet 6.1, 2.3.3.5). It ends when the app closes it or both its
 * streams, when the client closes it, when I/O fails, or when the version stops. The handler is destroyed before the
 * socket is closed, so that it can take its leave of the client.
 */
public final class Upgrade implements WebConnection {
  private final Call call;
  private final HttpUpgradeHandler handler;
  private final Input input;
  private final Output output = new Output();
  private final Outflow outflow;
  private final AtomicBoolean destroyed = new AtomicBoolean();
  private volatile boolean inputClosed;
  private volatile boolean outputClosed;
  private volatile Throwable broken;

  Upgrade(Call call, HttpUpgradeHandler handler) {
    this.call = call;
    this.handler = handler;
    input = new Input();
    outflow = new Outflow(call);
  }

  /** The response's head has left. Returns whether the connection stays open. */
  boolean begin() {
    try {
      handler.init(this);
    } catch (Throwable failure) {
      fail(failure);
    }
    return proceed();
  }

  /** Returns whether the connection stays open. */
  boolean resume(Exchange.Event event) {
    try {
      if (broken != null) {
        fail(broken);
      } else if (event == Exchange.Event.STOPPING || event == Exchange.Event.READABLE && input.callListener()) {
        destroy();
      } else if (event == Exchange.Event.WRITABLE) {
        outflow.callListener();
      }
    } catch (Throwable failure) {
      fail(failure);
    }
    return proceed();
  }

  /** Has a worker deal with a failure on another thread. */
  void report(Throwable failure) {
    broken = failure;
    call.exchange.wake();
  }

  void destroy() {
    if (!destroyed.getAndSet(true)) {
      try {
        handler.destroy();
      } catch (Throwable failure) {
        call.app.host.error(this + " failed to stop", failure);
      }
      call.app.instances.destroy(handler);
      inputClosed = outputClosed = true;
      call.app.suspended.remove(call.exchange.id);
    }
  }

  private boolean proceed() {
    if (inputClosed && outputClosed) {
      destroy();
    }
    return !destroyed.get();
  }

  private void fail(Throwable failure) {
    if (ErrorPages.clientsFault(failure) == null) {
      call.app.host.error(this + " failed", failure);
    }
    call.tellOfFailure(input.dropListener(), outflow.dropListener(), failure);
    destroy();
  }

  @Override
  public ServletInputStream getInputStream() {
    return input;
  }

  @Override
  public ServletOutputStream getOutputStream() {
    return output;
  }

  @Override
  public void close() {
    input.close();
    output.close();
  }

  @Override
  public String toString() {
    return "the upgrade handler " + handler.getClass().getName();
  }

  public final class Input extends Inflow {
    private Input() {
      super(Upgrade.this.call, false);
    }

    @Override
    public void close() {
      dropListener();
      inputClosed = true;
      call.exchange.wake();
    }
  }

  /** Has no buffer: a protocol's messages are due when they are written. */
  public final class Output extends ServletOutputStream {
    private Output() {}

    @Override
    public void write(int b) throws IOException {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, bytes.length);
      if (outputClosed) {
        throw new IOException("The connection has been closed");
      }
      outflow.checkReady();
      outflow.send(bytes, offset, length);
    }

    @Override
    public boolean isReady() {
      return !outputClosed && outflow.isReady();
    }

    @Override
    public void setWriteListener(WriteListener listener) {
      outflow.setListener(listener);
    }

    @Override
    public void close() {
      outflow.dropListener();
      outputClosed = true;
      call.exchange.wake();
    }
  }
}
