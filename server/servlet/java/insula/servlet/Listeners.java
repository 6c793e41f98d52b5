package insula.servlet;

import jakarta.servlet.ServletContextAttributeEvent;
import jakarta.servlet.ServletContextAttributeListener;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.ServletRequestAttributeEvent;
import jakarta.servlet.ServletRequestAttributeListener;
import jakarta.servlet.ServletRequestListener;
import jakarta.servlet.http.HttpSessionAttributeListener;
import jakarta.servlet.http.HttpSessionBindingEvent;
import jakarta.servlet.http.HttpSessionIdListener;
import jakarta.servlet.http.HttpSessionListener;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An app's listeners by kind (Servlet 6.1, 11): the declared ones first, then those that it added. */
final class Listeners {
  @SuppressWarnings("serial")
  static final class Kind<T> extends CopyOnWriteArrayList<T> {
    private final Class<T> type;
    private int declared;

    Kind(Class<T> type, List<Kind<?>> all) {
      this.type = type;
      all.add(this);
    }

    boolean isDeclared(int index) {
      return index < declared;
    }

    void offer(Object listener, boolean isDeclared) {
      if (type.isInstance(listener)) {
        add(isDeclared ? declared++ : size(), type.cast(listener));
      }
    }
  }

  private final WebApp app;
  private final List<Kind<?>> kinds = new ArrayList<>();

  final Kind<ServletContextListener> context = new Kind<>(ServletContextListener.class, kinds);
  final Kind<ServletRequestListener> request = new Kind<>(ServletRequestListener.class, kinds);
  final Kind<HttpSessionListener> session = new Kind<>(HttpSessionListener.class, kinds);
  final Kind<HttpSessionIdListener> sessionId = new Kind<>(HttpSessionIdListener.class, kinds);
  private final Kind<ServletContextAttributeListener> contextAttribute =
      new Kind<>(ServletContextAttributeListener.class, kinds);
  private final Kind<ServletRequestAttributeListener> requestAttribute =
      new Kind<>(ServletRequestAttributeListener.class, kinds);
  private final Kind<HttpSessionAttributeListener> sessionAttribute =
      new Kind<>(HttpSessionAttributeListener.class, kinds);

  Listeners(WebApp app) {
    this.app = app;
  }

  void addDeclared(Object listener) {
    offer(listener, true);
  }

  void add(Object listener) {
    app.lifecycle.checkConfigurable();
    checkIsListener(listener.getClass());
    if (listener instanceof ServletContextListener && !app.lifecycle.runsInitializers()) {
      throw new IllegalArgumentException("Only a ServletContainerInitializer may add a ServletContextListener");
    }
    offer(listener, false);
  }

  void checkIsListener(Class<?> type) {
    for (Kind<?> kind : kinds) {
      if (kind.type.isAssignableFrom(type)) {
        return;
      }
    }
    throw new IllegalArgumentException(type.getName() + " implements none of the Servlet API's listener interfaces");
  }

  // In each of these, a null `old` means added and a null `value` removed. The event has the old value if there is one.

  void contextAttributeChanged(String name, Object old, Object value) {
    for (ServletContextAttributeListener listener : contextAttribute) {
      var event = new ServletContextAttributeEvent(app.context, name, old != null ? old : value);
      if (old != null && value != null) {
        listener.attributeReplaced(event);
      } else if (value != null) {
        listener.attributeAdded(event);
      } else if (old != null) {
        listener.attributeRemoved(event);
      }
    }
  }

  void requestAttributeChanged(Request source, String name, Object old, Object value) {
    for (int i = 0; i < requestAttribute.size(); i++) {
      var event = new ServletRequestAttributeEvent(app.context, source, name, old != null ? old : value);
      if (old != null && value != null) {
        requestAttribute.get(i).attributeReplaced(event);
      } else if (value != null) {
        requestAttribute.get(i).attributeAdded(event);
      } else if (old != null) {
        requestAttribute.get(i).attributeRemoved(event);
      }
    }
  }

  void sessionAttributeChanged(Session source, String name, Object old, Object value) {
    for (HttpSessionAttributeListener listener : sessionAttribute) {
      var event = new HttpSessionBindingEvent(source, name, old != null ? old : value);
      if (old != null && value != null) {
        listener.attributeReplaced(event);
      } else if (value != null) {
        listener.attributeAdded(event);
      } else if (old != null) {
        listener.attributeRemoved(event);
      }
    }
  }

  private void offer(Object listener, boolean isDeclared) {
    for (Kind<?> kind : kinds) {
      kind.offer(listener, isDeclared);
    }
  }
}
