package insula.websocket;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.HttpUpgradeHandler;
import jakarta.servlet.http.WebConnection;
import jakarta.websocket.CloseReason;
import jakarta.websocket.CloseReason.CloseCodes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import org.glassfish.tyrus.spi.Connection;
import org.glassfish.tyrus.spi.WebSocketEngine.UpgradeInfo;

/** An upgraded connection, which feeds Tyrus what arrives. While it is silent it holds no thread and no buffer. */
public final class Socket implements HttpUpgradeHandler, ReadListener {
  // Tyrus copies an unfinished frame at each read, so the reads grow while they come back full.
  private static final int FIRST_READ = 2 << 10;
  private static final int LARGEST_READ = 256 << 10;

  private UpgradeInfo upgrade;
  private Container container;
  private HttpSession login;
  private ServletInputStream input;
  private Supervisor supervisor;
  private FrameGuard guard;
  private FrameWriter writer;
  private volatile Connection connection;

  /** {@code login} is the HTTP session through which the user has logged in, or null. */
  void prepare(UpgradeInfo upgrade, Map<String, String> pathParameters, Container container, HttpSession login) {
    this.upgrade = upgrade;
    this.container = container;
    this.login = login;
    supervisor = new Supervisor(container);
    supervisor.amendments = new Amendments(upgrade, pathParameters);
    guard = new FrameGuard(supervisor);
  }

  @Override
  public void init(WebConnection web) {
    container.events.served.set(supervisor);
    try {
      input = web.getInputStream();
      writer = new FrameWriter(web, container);
      connection = upgrade.createConnection(writer, reason -> {});
      supervisor.attach(supervisor.amendments.session);
    } catch (IOException | ReflectiveOperationException failure) {
      throw new IllegalStateException("The WebSocket cannot be opened", failure);
    } finally {
      container.events.served.remove();
    }
    if (supervisor.hasFailed) { // which is how many an endpoint turns a client away
      close(CloseCodes.UNEXPECTED_CONDITION, "The endpoint failed to open");
    }
    if (login != null) {
      container.logins.add(login, this);
    }
    input.setReadListener(this);
  }

  @Override
  public void onDataAvailable() throws IOException {
    byte[] buffer = new byte[FIRST_READ];
    // A closed input has no listener, so it is always ready and a read would wait.
    for (int count; input.isReady() && !writer.isClosed() && (count = input.read(buffer)) >= 0;) {
      CloseReason fault = guard.check(buffer, count);
      if (fault != null) {
        connection.close(fault);
        return;
      }
      container.events.served.set(supervisor);
      try {
        connection.getReadHandler().handle(ByteBuffer.wrap(buffer, 0, count));
      } finally {
        container.events.served.remove();
      }
      if (count == buffer.length && count < LARGEST_READ) {
        buffer = new byte[count * 2];
      }
    }
  }

  @Override
  public void onAllDataRead() {
    close(CloseCodes.CLOSED_ABNORMALLY, "The connection was closed");
  }

  @Override
  public void onError(Throwable failure) {
    close(CloseCodes.CLOSED_ABNORMALLY, "The connection failed");
  }

  /** If it is still open, this version of the app is stopping. */
  @Override
  public void destroy() {
    close(CloseCodes.GOING_AWAY, "The application is stopping");
    if (login != null) {
      container.logins.remove(login, this);
    }
  }

  void close(CloseCodes code, String reason) {
    if (connection != null) {
      connection.close(new CloseReason(code, reason));
    }
  }
}
