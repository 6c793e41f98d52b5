package insula.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import insula.servlet.http.Exchange;
import insula.servlet.http.Refusal;
import insula.servlet.http.Syntax;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.ServletException;
import jakarta.servlet.UnavailableException;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Answers a failed request with the app's error page (Servlet 6.1, 10.9.2), or with a plain one. */
final class ErrorPages {
  private static final int MAX_CAUSES = 16; // causes can form a cycle
  /** These were meant for the answer that failed. Others, such as those of CORS, hold for the error too. */
  private static final String[] ABOUT_CONTENT = {"Cache-Control", "Content-Disposition", "Content-Language",
      "Content-Range", "ETag", "Expires", "Last-Modified", "Location"};

  /** By status code, by the name of an exception's class, or by "" for all others. */
  private final Map<String, String> locations = new HashMap<>();

  void add(String cause, String location) {
    locations.put(cause, location);
  }

  /** 500 unless the client is to blame or the servlet has said that it is out of service. */
  static int statusFor(Throwable failure, Response response) {
    if (failure instanceof UnavailableException unavailable) {
      if (unavailable.getUnavailableSeconds() > 0) {
        response.setIntHeader("Retry-After", unavailable.getUnavailableSeconds());
      }
      return unavailable.isPermanent() ? HttpServletResponse.SC_NOT_FOUND : HttpServletResponse.SC_SERVICE_UNAVAILABLE;
    }
    if (failure instanceof ThreadDeath) {
      return HttpServletResponse.SC_SERVICE_UNAVAILABLE;
    }
    Throwable cause = clientsFault(failure);
    if (cause instanceof Refusal refusal) {
      return refusal.status;
    }
    return cause instanceof Exchange.ClientFault fault ? fault.status : HttpServletResponse.SC_INTERNAL_SERVER_ERROR;
  }

  /** The response is not committed. {@code failure} is null for sendError and for a timeout. */
  void answer(Call call, int status, Throwable failure) {
    Throwable fault = clientsFault(failure);
    String message = fault != null ? fault.getMessage() : failure == null ? call.response.errorMessage : null;
    Throwable exception = status == HttpServletResponse.SC_INTERNAL_SERVER_ERROR ? failure : null;
    String location = forException(exception);
    if (location != null && exception instanceof ServletException wrapper && wrapper.getRootCause() != null) {
      exception = wrapper.getRootCause(); // as on Tomcat, a page for Throwable sees what a framework has wrapped
    }
    while (location == null && exception instanceof ServletException wrapper && wrapper.getRootCause() != null) {
      location = forException(exception = wrapper.getRootCause());
    }
    if (location == null) {
      location = locations.getOrDefault(Integer.toString(status), locations.get(""));
    }
    Dispatcher page = location == null ? null : Dispatcher.forPath(call.app, location);
    if (page == null || !show(call, page, status, message, exception)) {
      showPlain(call.response, status, message, exception != null);
    }
  }

  private String forException(Throwable exception) {
    for (Class<?> type = exception == null ? null : exception.getClass(); type != null; type = type.getSuperclass()) {
      if (locations.containsKey(type.getName())) {
        return locations.get(type.getName());
      }
    }
    return null;
  }

  /** Returns false if the page has failed too, and nothing has been sent. */
  private static boolean show(Call call, Dispatcher page, int status, String message, Throwable exception) {
    Request request = call.request;
    Map<String, Object> attributes = request.attributes();
    String text = exception != null ? exception.getMessage() : message;
    attributes.put(RequestDispatcher.ERROR_STATUS_CODE, status);
    attributes.put(RequestDispatcher.ERROR_MESSAGE, text == null ? "" : text);
    attributes.put(RequestDispatcher.ERROR_EXCEPTION, exception);
    attributes.put(RequestDispatcher.ERROR_EXCEPTION_TYPE, exception == null ? null : exception.getClass());
    attributes.put(RequestDispatcher.ERROR_REQUEST_URI, request.getRequestURI());
    attributes.put(RequestDispatcher.ERROR_QUERY_STRING, request.getQueryString());
    attributes.put(RequestDispatcher.ERROR_METHOD, request.getMethod());
    attributes.put(RequestDispatcher.ERROR_SERVLET_NAME, request.dispatch.servlet.getName());
    call.response.reopen(status);
    String method = request.method;
    request.method = "GET";
    try {
      page.run(call, DispatcherType.ERROR, request, call.response);
      return !call.response.errorPending;
    } catch (Throwable failure) {
      if (clientsFault(failure) == null) {
        call.app.host.error("The error page for status " + status + " failed", failure);
      }
      return !call.response.body.takeBack();
    } finally {
      request.method = method;
    }
  }

  /** Shows no exception: its text is for the log, not for clients. */
  private static void showPlain(Response response, int status, String message, boolean hasFailed) {
    response.reopen(status);
    for (int i = 0; hasFailed && i < ABOUT_CONTENT.length; i++) {
      response.setHeader(ABOUT_CONTENT[i], null);
    }
    response.setHeader("Content-Encoding", null);
    if (status < HttpServletResponse.SC_BAD_REQUEST) {
      return; // some apps give any status by sendError
    }
    response.setContentType("text/html;charset=UTF-8");
    String title = status + " " + Host.reasonPhrase(status);
    String detail = message == null ? "" : "<p>" + Syntax.escapeHtml(message) + "</p>\n";
    try {
      response.body.write(
          ("<!DOCTYPE html>\n<title>" + title + "</title>\n<h1>" + title + "</h1>\n" + detail).getBytes(UTF_8));
    } catch (IOException clientGone) {
      response.body.breakOff();
    }
  }

  /** The cause that the client is to blame for, or null. */
  static Throwable clientsFault(Throwable failure) {
    for (int i = 0; failure != null && i < MAX_CAUSES; i++, failure = failure.getCause()) {
      if (failure instanceof Refusal || failure instanceof Exchange.ClientFault) {
        return failure;
      }
    }
    return null;
  }
}
