package insula.legacy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.bcel.Const;
import org.apache.bcel.classfile.ClassParser;
import org.apache.bcel.classfile.Code;
import org.apache.bcel.classfile.ConstantCP;
import org.apache.bcel.classfile.ConstantNameAndType;
import org.apache.bcel.classfile.ConstantPool;
import org.apache.bcel.classfile.JavaClass;
import org.apache.bcel.generic.ConstantPoolGen;
import org.apache.bcel.generic.InstructionList;

/** Turns each call of a method that the API has lost into a call of its namesake in Removed or Inherited. */
final class Redirection {
  private static final Map<String, Method> BY_NAME = methodsOf(Removed.class);
  private static final Map<String, Method> INHERITED_BY_NAME = methodsOf(Inherited.class);
  private static final Map<String, Class<?>> IMPLICIT_OBJECTS = Map.of("request", HttpServletRequest.class, "response",
      HttpServletResponse.class, "session", HttpSession.class, "application", ServletContext.class);
  private static final Pattern SCRIPTLET = Pattern.compile("(?s)<%.*?%>|<jsp:(scriptlet|expression)>.*?</jsp:\\1>");
  /** Where the API keeps an overload of the name, the text does not tell which is meant. */
  private static final Pattern CALL =
      Pattern.compile("(?<![\\w.])(request|response|session|application)\\.(?!log\\b|setStatus\\b)(\\w+)\\s*\\(");

  private Redirection() {}

  /** Only calls on the implicit objects are recognized. No line moves. */
  static String inPage(String text) {
    return SCRIPTLET.matcher(text).replaceAll(
        java -> Matcher.quoteReplacement(CALL.matcher(java.group()).replaceAll(call -> {
          Method target = BY_NAME.get(call.group(2));
          if (target == null || !target.getParameterTypes()[0].isAssignableFrom(IMPLICIT_OBJECTS.get(call.group(1)))) {
            return "$0";
          }
          return Removed.class.getName() + ".$2($1" + (target.getParameterCount() > 1 ? ", " : "");
        })));
  }

  /** A call keeps its length and its effect on the stack, so the offsets and stack maps of the code stay true. */
  static byte[] inClass(byte[] bytes) throws IOException {
    if (!new String(bytes, ISO_8859_1).contains("jakarta/servlet/")) {
      return bytes;
    }
    JavaClass type = new ClassParser(new ByteArrayInputStream(bytes), "").parse();
    ConstantPoolGen pool = new ConstantPoolGen(type.getConstantPool());
    Map<Integer, Integer> redirects = redirectsTo(BY_NAME, type.getConstantPool(), pool);
    Map<Integer, Integer> onSuper = redirectsTo(INHERITED_BY_NAME, type.getConstantPool(), pool);
    boolean inherits = addInherited(type, pool);
    if (redirects.isEmpty() && !inherits) {
      return bytes;
    }
    Arrays.stream(type.getMethods())
        .filter(each -> each.getCode() != null && !redirects.isEmpty())
        .forEach(each -> patch(each.getCode(), redirects, onSuper));
    type.setConstantPool(pool.getFinalConstantPool());
    return type.getBytes();
  }

  /**
   * A file is converted by itself, so only the type that names the API is known to build on it. Others inherit from
   * that.
   */
  private static boolean addInherited(JavaClass type, ConstantPoolGen pool) {
    List<String> supertypes = new ArrayList<>(List.of(type.getInterfaceNames()));
    supertypes.add(type.getSuperclassName());
    int[] added = Arrays.stream(Inherited.class.getDeclaredClasses())
                      .filter(each -> supertypes.stream().anyMatch(name -> isApi(name, each.getInterfaces()[0])))
                      .map(Class::getName)
                      .sorted()
                      .mapToInt(pool::addClass)
                      .toArray();
    type.setInterfaces(IntStream.concat(IntStream.of(type.getInterfaceIndices()), IntStream.of(added)).toArray());
    return added.length > 0;
  }

  /** The new index of each method in the pool that has a namesake among {@code targets}. */
  private static Map<Integer, Integer> redirectsTo(
      Map<String, Method> targets, ConstantPool old, ConstantPoolGen pool) {
    Map<Integer, Integer> redirects = new HashMap<>();
    for (int index = 1; index < old.getLength(); index++) {
      Method target = pool.getConstant(index) instanceof ConstantCP member ? targetOf(member, old, targets) : null;
      if (target != null) {
        redirects.put(index,
            pool.addMethodref(
                target.getDeclaringClass().getName(), target.getName(), typeOf(target).descriptorString()));
      }
    }
    return redirects;
  }

  private static Method targetOf(ConstantCP member, ConstantPool pool, Map<String, Method> targets) {
    if (member.getTag() != Const.CONSTANT_Methodref && member.getTag() != Const.CONSTANT_InterfaceMethodref) {
      return null;
    }
    ConstantNameAndType called = pool.getConstant(member.getNameAndTypeIndex(), ConstantNameAndType.class);
    Method target = targets.get(called.getName(pool));
    boolean matches = target != null
        && typeOf(target).dropParameterTypes(0, 1).descriptorString().equals(called.getSignature(pool))
        && isApi(member.getClass(pool), target.getParameterTypes()[0]);
    return matches ? target : null;
  }

  private static boolean isApi(String name, Class<?> kind) {
    try {
      return name.startsWith("jakarta.servlet.") && kind.isAssignableFrom(Class.forName(name));
    } catch (ClassNotFoundException ofSomeLibrary) {
      return false;
    }
  }

  private static void patch(Code code, Map<Integer, Integer> redirects, Map<Integer, Integer> onSuper) {
    ByteBuffer bytes = ByteBuffer.wrap(code.getCode());
    for (int at : new InstructionList(code.getCode()).getInstructionPositions()) {
      int opcode = bytes.get(at) & 0xFF;
      Integer redirect = switch (opcode) {
        case Const.INVOKEINTERFACE, Const.INVOKEVIRTUAL -> redirects.get((int) bytes.getChar(at + 1));
        case Const.INVOKESPECIAL -> onSuper.get((int) bytes.getChar(at + 1));
        default -> null;
      };
      if (redirect != null) {
        bytes.put(at, (byte) Const.INVOKESTATIC).putChar(at + 1, (char) redirect.intValue());
        if (opcode == Const.INVOKEINTERFACE) {
          bytes.put(at + 3, (byte) Const.NOP).put(at + 4, (byte) Const.NOP);
        }
      }
    }
  }

  private static Map<String, Method> methodsOf(Class<?> type) {
    return Arrays.stream(type.getDeclaredMethods())
        .filter(each -> Modifier.isPublic(each.getModifiers()))
        .collect(Collectors.toMap(Method::getName, each -> each));
  }

  private static MethodType typeOf(Method method) {
    return MethodType.methodType(method.getReturnType(), method.getParameterTypes());
  }
}
