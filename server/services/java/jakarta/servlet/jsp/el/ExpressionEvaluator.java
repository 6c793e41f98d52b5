package jakarta.servlet.jsp.el;

/** Gone from Pages 4.0. See insula.jsp.OlderExpressions. */
public abstract class ExpressionEvaluator {
  public abstract Expression parseExpression(String text, Class<?> type, FunctionMapper functions) throws ELException;

  public abstract Object evaluate(String text, Class<?> type, VariableResolver variables, FunctionMapper functions)
      throws ELException;
}
