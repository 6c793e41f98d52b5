package site;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.HttpSessionActivationListener;
import jakarta.servlet.http.HttpSessionBindingEvent;
import jakarta.servlet.http.HttpSessionBindingListener;
import jakarta.servlet.http.HttpSessionEvent;
import java.io.IOException;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Fills a session with attributes that move more or less easily, and describes it. */
@WebServlet("/visit/*")
@SuppressWarnings("serial")
public class Visits extends HttpServlet {
  /** Is changed in place, with no setAttribute. */
  static class Cart implements Serializable, HttpSessionActivationListener {
    final ArrayList<String> items = new ArrayList<>();
    final ArrayList<String> moves = new ArrayList<>();

    @Override
    public void sessionWillPassivate(HttpSessionEvent event) {
      moves.add("out");
    }

    @Override
    public void sessionDidActivate(HttpSessionEvent event) {
      moves.add("in");
    }
  }

  /** Tests leave it out of a later version. */
  record Dropped() implements Serializable {}

  record Constant(String value) implements InvocationHandler, Serializable {
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws ReflectiveOperationException {
      return method.getName().equals("get") ? value : method.invoke(this, arguments);
    }
  }

  static class Socket implements HttpSessionBindingListener {
    @Override
    public void valueUnbound(HttpSessionBindingEvent event) {
      Setup.note(event.getSession().getServletContext(), "socket-unbound");
    }
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
    String action = request.getPathInfo().substring(1);
    String value = request.getParameter("v");
    HttpSession session = request.getSession(action.equals("begin"));
    if (session == null) {
      response.sendError(HttpServletResponse.SC_UNAUTHORIZED);
      return;
    }
    switch (action) {
      case "begin" -> session.setAttribute("cart", new Cart());
      case "add", "redirect" -> cart(session).items.add(value);
      case "set" -> session.setAttribute(value, 1);
      case "remove" -> session.removeAttribute(value);
      case "oddities" -> addOddities(session);
      case "hold" -> {
        response.flushBuffer();
        session.setAttribute(request.getReader().readLine(), 1);
      }
      default -> {
      }
    }
    if (action.equals("redirect")) {
      response.sendRedirect("show");
    }
    response.setHeader("X-Accessed", Long.toString(session.getLastAccessedTime()));
    response.getWriter().print("items=" + String.join(" ", cart(session).items) + "\nmoves=" + cart(session).moves
        + "\nnames=" + String.join(" ", new TreeSet<>(Collections.list(session.getAttributeNames())))
        + "\ncreated=" + session.getCreationTime() + "\nshared=" + (session.getAttribute("twin") == cart(session))
        + "\nproxy=" + (session.getAttribute("proxy") instanceof Supplier<?> proxy ? proxy.get() : null));
  }

  private static Cart cart(HttpSession session) {
    return (Cart) session.getAttribute("cart");
  }

  private static void addOddities(HttpSession session) {
    session.setAttribute("twin", cart(session));
    session.setAttribute("socket", new Socket());
    session.setAttribute("dropped", new Dropped());
    session.setAttribute("proxy",
        Proxy.newProxyInstance(Visits.class.getClassLoader(), new Class<?>[] {Supplier.class}, new Constant("kept")));
  }
}
