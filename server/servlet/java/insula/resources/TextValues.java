package insula.resources;

import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values that an env-entry may have (Jakarta EE 11, 5.4.1.1), made from their text. */
final class TextValues {
  private static final Map<Class<?>, Function<String, Object>> PARSERS =
      Map.of(Boolean.class, Boolean::valueOf, Byte.class, Byte::decode, Short.class, Short::valueOf, Integer.class,
          Integer::valueOf, Long.class, Long::valueOf, Float.class, Float::valueOf, Double.class, Double::valueOf);

  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^}]+?)(?::-([^}]*))?}");

  private TextValues() {}

  /** Fills in ${name} and ${name:-default} from the system properties, then the environment. */
  static String expand(String text, Consumer<String> reportUnset) {
    return PLACEHOLDER.matcher(text).replaceAll(found -> {
      String value = System.getProperty(found.group(1), System.getenv(found.group(1)));
      if (value == null && (value = found.group(2)) == null) {
        reportUnset.accept(value = found.group());
      }
      return Matcher.quoteReplacement(value);
    });
  }

  static Object parse(String text, Class<?> type, ClassLoader loader) throws ClassNotFoundException {
    if (type == String.class) {
      return text;
    } else if (PARSERS.containsKey(type)) {
      return PARSERS.get(type).apply(text.strip());
    } else if (type == Character.class && text.length() == 1) {
      return text.charAt(0);
    } else if (type == Class.class) {
      return loader.loadClass(text.strip());
    } else if (type.isEnum()) {
      for (Object constant : type.getEnumConstants()) {
        if (((Enum<?>) constant).name().equals(text.strip())) {
          return constant;
        }
      }
    }
    try {
      return type.getConstructor(String.class).newInstance(text); // Tomcat's addition
    } catch (ReflectiveOperationException unfit) {
      throw new IllegalArgumentException("\"" + text + "\" is not a " + type.getName(), unfit);
    }
  }

  /** False if the bean has no such setter for a string, a number or a boolean. */
  static boolean set(Object bean, String property, String text) throws ReflectiveOperationException {
    for (Method setter : bean.getClass().getMethods()) {
      if (setter.getName().equalsIgnoreCase("set" + property) && setter.getParameterCount() == 1) {
        Class<?> type = MethodType.methodType(setter.getParameterTypes()[0]).wrap().returnType();
        if (type == String.class || PARSERS.containsKey(type)) {
          setter.invoke(bean, parse(text, type, null));
          return true;
        }
      }
    }
    return false;
  }
}
