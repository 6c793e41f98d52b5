package jakarta.servlet.http;

import java.util.Enumeration;

/** Removed in Servlet 6. It had shown no session since 2.1, but whoever implemented HttpSession had to name it. */
public interface HttpSessionContext {
  HttpSession getSession(String id);

  Enumeration<String> getIds();
}
