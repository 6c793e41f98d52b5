package mistakes;

import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;

/** /Leaks/sharedProxy calls that static method, and answers with what it returns or throws. */
@WebServlet("/*")
public final class MistakeServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  @Override
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
    String[] names = request.getPathInfo().substring(1).split("/");
    Object answer;
    try {
      answer = Class.forName("mistakes." + names[0]).getDeclaredMethod(names[1]).invoke(null);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof ThreadDeath death) {
        throw death;
      }
      answer = e.getCause();
    } catch (ReflectiveOperationException e) {
      throw new IOException(e);
    }
    response.getWriter().print(answer == null ? "done" : answer);
  }
}
