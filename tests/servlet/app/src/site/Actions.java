package site;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ServletException;
import jakarta.servlet.annotation.MultipartConfig;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.zip.CRC32;

/** Does what its path names, with the parameter "v". */
@WebServlet(urlPatterns = "/do/*", asyncSupported = true)
@MultipartConfig(maxFileSize = 100_000)
@SuppressWarnings("serial")
public class Actions extends HttpServlet {
  private HttpServletResponse kept;

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    String[] path = request.getPathInfo().split("/");
    String value = request.getParameter("v");
    switch (path[1]) {
      case "events" -> response.getWriter().print(String.join(" ", Setup.EVENTS));
      case "log" -> getServletContext().log(value);
      case "login" -> {
        request.getSession();
        request.login(path[2], value);
      }
      case "logout" -> request.logout();
      case "authenticate" -> request.authenticate(response);
      case "sink" -> response.getWriter().print(request.getInputStream().transferTo(OutputStream.nullOutputStream()));
      case "source" -> source(Long.parseLong(value), response);
      case "nameless" -> getServletContext().setInitParameter(null, "");
      case "parameter" -> response.getWriter().print(getServletContext().getInitParameter(value));
      case "context-path" -> response.getWriter().print(request.getContextPath());
      case "parts" -> {
        for (Part part : request.getParts()) {
          try (InputStream content = part.getInputStream()) {
            response.getWriter().print(content.transferTo(OutputStream.nullOutputStream()));
          }
        }
      }
      case "later" -> {
        if (request.getDispatcherType() == DispatcherType.FORWARD) {
          request.startAsync(request, response).dispatch();
        } else {
          response.getWriter().print(request.getDispatcherType() + " " + value);
        }
      }
      case "encodings" -> {
        response.setLocale(new Locale(value));
        response.setHeader("X-Value", request.getCharacterEncoding() + " " + response.getCharacterEncoding());
      }
      case "write" -> Files.writeString(Path.of(getServletContext().getRealPath("/" + path[2])), value);
      case "upload" -> upload(request, response.getWriter());
      case "response" -> respond(path[2], value, response);
      case "dispatch" -> dispatch(path[2], value, request, response);
      case "session" -> session(path[2], request, response);
      case "async" -> async(path[2], request.startAsync(), response.getWriter());
      default -> throw new ServletException("no such action");
    }
  }

  private static void upload(HttpServletRequest request, PrintWriter out) throws IOException, ServletException {
    Part file = request.getPart("file");
    CRC32 sum = new CRC32();
    sum.update(file.getInputStream().readAllBytes());
    out.print(request.getParameter("title") + " " + file.getSubmittedFileName() + " " + sum.getValue());
  }

  private static void source(long length, HttpServletResponse response) throws IOException {
    response.setContentLengthLong(length);
    byte[] zeros = new byte[1 << 16];
    for (long left = length; left > 0; left -= zeros.length) {
      response.getOutputStream().write(zeros);
    }
  }

  private void respond(String how, String value, HttpServletResponse response) throws IOException, ServletException {
    switch (how) {
      case "header" -> response.setHeader("X-Value", value);
      case "expired-cookie" -> {
        Cookie cookie = new Cookie("c", "");
        cookie.setMaxAge(0);
        response.addCookie(cookie);
      }
      case "name" -> response.setHeader(value, "a");
      case "redirect" -> response.sendRedirect(value);
      case "type" -> response.setContentType(value);
      case "charset" -> response.setContentType("text/plain;charset=" + value);
      case "trailer" -> response.setTrailerFields(() -> Map.of("x-value", value));
      case "cookie" -> response.addCookie(new Cookie("c", value));
      case "error" -> response.sendError(Integer.parseInt(value), "<b>told</b>");
      case "throw" -> throw new UnsupportedOperationException("a secret");
      case "throw-wrapped" -> throw new ServletException(new NumberFormatException("inner"));
      case "throw-late" -> {
        response.flushBuffer();
        throw new UnsupportedOperationException();
      }
      case "chars" -> {
        response.setContentType("text/plain; charset=" + value);
        for (char c : "a\uD83C\uDF75b".toCharArray()) {
          response.getWriter().write(c);
        }
      }
      case "large" -> response.getWriter().print("0123456789".repeat(Integer.parseInt(value)));
      case "length" -> {
        response.setContentLength(3);
        response.getOutputStream().print("abcdef");
        response.setStatus(500);
      }
      case "reset" -> {
        response.setHeader("X-Value", "dropped");
        response.getOutputStream().print("dropped");
        response.reset();
        response.getWriter().print("kept");
      }
      case "trailers" -> response.setTrailerFields(() -> Map.of("x-sum", "1"));
      case "keep" -> kept = response;
      default -> {
        try {
          kept.getOutputStream().print("stale");
        } catch (IOException ended) {
          response.getWriter().print("refused");
        }
      }
    }
  }

  private static void dispatch(String how, String target, HttpServletRequest request, HttpServletResponse response)
      throws IOException, ServletException {
    response.getWriter().println("before=yes");
    if (how.equals("forward")) {
      request.getRequestDispatcher(target).forward(request, response);
    } else {
      request.getRequestDispatcher(target).include(request, response);
    }
    response.getWriter().print("\nafter=" + request.getParameter("added"));
  }

  private static void session(String how, HttpServletRequest request, HttpServletResponse response) throws IOException {
    HttpSession session = request.getSession();
    int visits = session.isNew() ? 1 : (int) session.getAttribute("visits") + 1;
    session.setAttribute("visits", visits);
    switch (how) {
      case "change" -> request.changeSessionId();
      case "end" -> session.invalidate();
      case "hurry" -> session.setMaxInactiveInterval(1);
      default -> response.setHeader("X-Link", response.encodeURL(request.getParameter("v")));
    }
    response.getWriter().print(visits);
  }

  private static void async(String how, AsyncContext async, PrintWriter out) {
    async.addListener(new Witness(how));
    switch (how) {
      case "thread" ->
        async.start(() -> {
          out.print(Thread.currentThread().getContextClassLoader() == Actions.class.getClassLoader());
          async.complete();
        });
      case "dispatch" -> new Thread(() -> async.dispatch("/echo/resumed?added=1")).start();
      case "throw" -> throw new UnsupportedOperationException();
      case "task-throws" -> async.start(() -> { throw new UnsupportedOperationException(); });
      case "forever" -> {
        async.setTimeout(0);
        out.flush();
      }
      case "stream" ->
        async.start(() -> {
          while (!out.checkError()) {
            out.print("x".repeat(1000));
          }
        });
      default -> async.setTimeout(1);
    }
  }

  private record Witness(String how) implements AsyncListener {
    @Override
    public void onTimeout(AsyncEvent event) throws IOException {
      note(event, "timeout");
      if (how.equals("rescue")) {
        event.getAsyncContext().getResponse().getWriter().print("rescued");
        event.getAsyncContext().complete();
      }
    }

    @Override
    public void onError(AsyncEvent event) {
      note(event, "error");
    }

    @Override
    public void onComplete(AsyncEvent event) {
      note(event, "complete");
    }

    @Override
    public void onStartAsync(AsyncEvent event) {}

    private void note(AsyncEvent event, String what) {
      Setup.note(event.getAsyncContext().getRequest().getServletContext(), how + ":" + what);
    }
  }
}
