package insula.websocket;

import jakarta.servlet.http.WebConnection;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.glassfish.tyrus.spi.CompletionHandler;
import org.glassfish.tyrus.spi.Writer;
import org.glassfish.tyrus.spi.WriterInfo;
import org.glassfish.tyrus.spi.WriterInfo.RemoteEndpointType;

/**
 * Sends frames in the order in which they were given. The output blocks: a synchronous send writes on its own thread,
 * and an asynchronous one leaves that to one of the container's.
 */
final class FrameWriter extends Writer {
  /** A client that lets more than this pile up is not keeping pace, and further asynchronous sends fail. */
  private static final long MAX_BACKLOG = 16 << 20;

  private record Frame(ByteBuffer bytes, CompletionHandler<ByteBuffer> handler) {}

  private final WebConnection web;
  private final OutputStream output;
  private final Container container;
  private final Queue<Frame> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicLong backlog = new AtomicLong();
  private final AtomicBoolean hasHelper = new AtomicBoolean();
  private volatile boolean closed;

  FrameWriter(WebConnection web, Container container) throws IOException {
    this.web = web;
    this.output = web.getOutputStream();
    this.container = container;
  }

  @Override
  public void write(ByteBuffer bytes, CompletionHandler<ByteBuffer> handler) {
    enqueue(bytes, handler);
    sendWaiting();
  }

  @Override
  public void write(ByteBuffer bytes, CompletionHandler<ByteBuffer> handler, WriterInfo info) {
    if (info.getRemoteEndpointType() != RemoteEndpointType.ASYNC) {
      write(bytes, handler);
    } else if (backlog.get() > MAX_BACKLOG) {
      handler.failed(new IOException("The client has not taken the last " + (MAX_BACKLOG >> 20) + " MiB"));
    } else {
      enqueue(bytes, handler);
      if (hasHelper.compareAndSet(false, true)) {
        container.getExecutorService().execute(this::help);
      }
    }
  }

  @Override
  public void close() throws IOException {
    sendWaiting();
    closed = true;
    try {
      web.close();
    } catch (Exception failure) {
      throw new IOException(failure);
    }
  }

  boolean isClosed() {
    return closed;
  }

  private void enqueue(ByteBuffer bytes, CompletionHandler<ByteBuffer> handler) {
    backlog.addAndGet(bytes.remaining());
    waiting.add(new Frame(bytes, handler));
  }

  private void help() {
    do {
      try {
        sendWaiting();
      } finally {
        hasHelper.set(false);
      }
    } while (!waiting.isEmpty() && hasHelper.compareAndSet(false, true));
  }

  /** A handler is called outside the lock, since it may send again. */
  private void sendWaiting() {
    while (true) {
      Frame frame;
      IOException failure = null;
      synchronized (this) {
        if ((frame = waiting.poll()) == null) {
          return;
        }
        backlog.addAndGet(-frame.bytes.remaining());
        try {
          output.write(
              frame.bytes.array(), frame.bytes.arrayOffset() + frame.bytes.position(), frame.bytes.remaining());
          output.flush();
        } catch (IOException thrown) {
          failure = thrown;
        }
      }
      if (failure == null) {
        frame.handler.completed(frame.bytes);
      } else {
        frame.handler.failed(failure);
      }
    }
  }
}
