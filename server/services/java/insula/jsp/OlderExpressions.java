package insula.jsp;

import jakarta.el.BeanNameELResolver;
import jakarta.el.BeanNameResolver;
import jakarta.el.ELContext;
import jakarta.el.ExpressionFactory;
import jakarta.el.StandardELContext;
import jakarta.el.ValueExpression;
import jakarta.servlet.jsp.JspContext;
import jakarta.servlet.jsp.el.ELException;
import jakarta.servlet.jsp.el.ELParseException;
import jakarta.servlet.jsp.el.Expression;
import jakarta.servlet.jsp.el.ExpressionEvaluator;
import jakarta.servlet.jsp.el.FunctionMapper;
import jakarta.servlet.jsp.el.VariableResolver;
import java.lang.reflect.Method;

/**
 * The expression API of JSP 2.0, on today's. Pages 4.0 has removed it, but Tomcat 10 has it, and whatever extends
 * PageContext names it. amend/Amend.java has JspContext call the two static methods.
 */
public final class OlderExpressions extends ExpressionEvaluator {
  private final ExpressionFactory factory = ExpressionFactory.newInstance();

  private OlderExpressions() {}

  public static ExpressionEvaluator getExpressionEvaluator(JspContext page) {
    return new OlderExpressions();
  }

  public static VariableResolver getVariableResolver(JspContext page) {
    return name -> {
      ELContext context = page.getELContext();
      return context.getELResolver().getValue(context, null, name);
    };
  }

  @Override
  public Object evaluate(String text, Class<?> type, VariableResolver variables, FunctionMapper functions)
      throws ELException {
    return parseExpression(text, type, functions).evaluate(variables);
  }

  @Override
  public Expression parseExpression(String text, Class<?> type, FunctionMapper functions) throws ELException {
    ValueExpression parsed;
    try {
      parsed = factory.createValueExpression(contextWith(functions), text, type);
    } catch (jakarta.el.ELException malformed) {
      throw new ELParseException(malformed.getMessage());
    }
    return new Expression() {
      @Override
      public Object evaluate(VariableResolver variables) throws ELException {
        try {
          return parsed.getValue(contextWith(variables));
        } catch (jakarta.el.ELException failure) {
          throw new ELException(failure.getMessage(), failure);
        }
      }
    };
  }

  private ELContext contextWith(FunctionMapper functions) {
    return new StandardELContext(factory) {
      @Override
      public jakarta.el.FunctionMapper getFunctionMapper() {
        return new jakarta.el.FunctionMapper() {
          @Override
          public Method resolveFunction(String prefix, String name) {
            return functions == null ? null : functions.resolveFunction(prefix, name);
          }
        };
      }
    };
  }

  private ELContext contextWith(VariableResolver variables) {
    StandardELContext context = new StandardELContext(factory);
    context.addELResolver(new BeanNameELResolver(new BeanNameResolver() {
      @Override
      public boolean isNameResolved(String name) {
        return variables != null;
      }

      @Override
      public Object getBean(String name) {
        try {
          return variables.resolveVariable(name);
        } catch (ELException failure) {
          throw new jakarta.el.ELException(failure);
        }
      }
    }));
    return context;
  }
}
