package jakarta.servlet.jsp.el;

/** Gone from Pages 4.0. See insula.jsp.OlderExpressions. */
public interface VariableResolver {
  Object resolveVariable(String name) throws ELException;
}
