package jakarta.servlet.jsp.el;

/** Gone from Pages 4.0. See insula.jsp.OlderExpressions. */
public abstract class Expression {
  public abstract Object evaluate(VariableResolver variables) throws ELException;
}
