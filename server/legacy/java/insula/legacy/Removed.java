package insula.legacy;

import jakarta.servlet.Servlet;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.util.Collections;
import java.util.Enumeration;

/**
 * The methods that Servlet 6 has removed, each with its receiver as the first parameter. This is also the
 * converter's list of what to redirect, so a change here needs a new recipe in javax_converter.cpp.
 */
public final class Removed {
  private Removed() {}

  public static Object getValue(HttpSession session, String name) {
    return session.getAttribute(name);
  }

  public static void putValue(HttpSession session, String name, Object value) {
    session.setAttribute(name, value);
  }

  public static void removeValue(HttpSession session, String name) {
    session.removeAttribute(name);
  }

  public static String[] getValueNames(HttpSession session) {
    return Collections.list(session.getAttributeNames()).toArray(new String[0]);
  }

  public static String getRealPath(ServletRequest request, String path) {
    return request.getServletContext().getRealPath(path);
  }

  public static boolean isRequestedSessionIdFromUrl(HttpServletRequest request) {
    return request.isRequestedSessionIdFromURL();
  }

  public static String encodeUrl(HttpServletResponse response, String url) {
    return response.encodeURL(url);
  }

  public static String encodeRedirectUrl(HttpServletResponse response, String url) {
    return response.encodeRedirectURL(url);
  }

  public static void setStatus(HttpServletResponse response, int status, String reason) {
    response.setStatus(status);
  }

  public static void log(ServletContext context, Exception failure, String message) {
    context.log(message, failure);
  }

  // Since Servlet 2.1, these three have been specified to find nothing.

  public static Servlet getServlet(ServletContext context, String name) {
    return null;
  }

  public static Enumeration<Servlet> getServlets(ServletContext context) {
    return Collections.emptyEnumeration();
  }

  public static Enumeration<String> getServletNames(ServletContext context) {
    return Collections.emptyEnumeration();
  }
}
