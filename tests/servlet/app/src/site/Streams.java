package site;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpUpgradeHandler;
import jakarta.servlet.http.WebConnection;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Non-blocking I/O and upgrade. The query names the events. */
@WebServlet(urlPatterns = "/stream/*", asyncSupported = true)
@SuppressWarnings("serial")
public class Streams extends HttpServlet {
  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    Notes notes = new Notes(getServletContext(), request.getQueryString());
    if (request.getPathInfo().equals("/upgrade")) {
      response.setHeader("Upgrade", "echo");
      response.setHeader("Connection", "Upgrade");
      request.upgrade(Handler.class).notes = notes;
    } else if (request.getPathInfo().equals("/too-early")) {
      request.getInputStream().setReadListener(new Copier(null, null, notes, null));
    } else {
      AsyncContext async = request.startAsync();
      new Copier(request.getInputStream(), response.getOutputStream(), notes, async::complete).start();
    }
  }

  private record Notes(ServletContext context, String name) {
    void add(String event) {
      Setup.note(context, name + ":" + event);
    }
  }

  /** Reads only while it can write. A "!" makes it throw. */
  private record Copier(ServletInputStream in, ServletOutputStream out, Notes notes, Runnable whenDone)
      implements ReadListener, WriteListener {
    void start() {
      in.setReadListener(this);
      out.setWriteListener(this);
    }

    @Override
    public void onDataAvailable() throws IOException {
      byte[] buffer = new byte[20_000];
      while (out.isReady() && in.isReady()) {
        int count = in.read(buffer);
        if (buffer[0] == '!') {
          throw new ArithmeticException("told to");
        }
        out.write(buffer, 0, count);
        out.flush();
      }
    }

    @Override
    public void onWritePossible() throws IOException {
      onDataAvailable();
    }

    @Override
    public void onAllDataRead() {
      notes.add("all-read");
      whenDone.run();
    }

    @Override
    public void onError(Throwable failure) {
      notes.add(failure instanceof IOException ? "broken" : "error");
    }
  }

  public static class Handler implements HttpUpgradeHandler {
    private Notes notes;
    private ServletOutputStream out;
    private String greeting;

    @PostConstruct
    private void constructed() {
      greeting = "hello ";
    }

    @Override
    public void init(WebConnection connection) {
      try {
        out = connection.getOutputStream();
        out.print(greeting);
        new Copier(connection.getInputStream(), out, notes, () -> {}).start();
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }

    @Override
    public void destroy() {
      try {
        out.print(" bye");
      } catch (IOException | IllegalStateException unreachable) {
        notes.add("unheard");
      }
    }

    @PreDestroy
    private void destroyed() {
      notes.add("destroyed");
    }
  }
}
