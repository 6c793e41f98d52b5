package jakarta.servlet.jsp.el;

import java.lang.reflect.Method;

/** Gone from Pages 4.0. See insula.jsp.OlderExpressions. */
public interface FunctionMapper {
  Method resolveFunction(String prefix, String name);
}
