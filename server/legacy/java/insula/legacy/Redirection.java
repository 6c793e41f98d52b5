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
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.bcel.Const;
import org.apache.bcel.classfile.ClassParser;
import org.apache.bcel.classfile.Code;
import org.apache.bcel.classfile.ConstantCP;
import org.apache.bcel.classfile.ConstantNameAndType;
import org.apache.bcel.classfile.ConstantPool;
import org.apache.bcel.classfile.JavaClass;
import org.apache.bcel.generic.ConstantPoolGen;
import org.apache.bcel.generic.InstructionList;

/** Turns each call of a method that the API has lost into a call of its namesake in Removed. */
final class Redirection {
  private static final Map<String, Method> BY_NAME =
      Arrays.stream(Removed.class.getDeclaredMethods()).collect(Collectors.toMap(Method::getName, each -> each));
  private static final Map<String, Class<?>> IMPLICIT_OBJECTS = Map.of("request", HttpServletRequest.class, "response",
      HttpServletResponse.class, "session", HttpSession.class, "application", ServletContext.class);
  private static final Pattern SCRIPTLET = Pattern.compile("(?s)<%.*?%>");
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
    String text = new String(bytes, ISO_8859_1);
    if (!text.contains("jakarta/servlet/") || BY_NAME.keySet().stream().noneMatch(text::contains)) {
      return bytes;
    }
    JavaClass type = new ClassParser(new ByteArrayInputStream(bytes), "").parse();
    ConstantPoolGen pool = new ConstantPoolGen(type.getConstantPool());
    Map<Integer, Integer> redirects = new HashMap<>();
    for (int index = 1; index < type.getConstantPool().getLength(); index++) {
      Method target =
          pool.getConstant(index) instanceof ConstantCP member ? targetOf(member, type.getConstantPool()) : null;
      if (target != null) {
        redirects.put(
            index, pool.addMethodref(Removed.class.getName(), target.getName(), typeOf(target).descriptorString()));
      }
    }
    if (redirects.isEmpty()) {
      return bytes;
    }
    Arrays.stream(type.getMethods())
        .filter(each -> each.getCode() != null)
        .forEach(each -> patch(each.getCode(), redirects));
    type.setConstantPool(pool.getFinalConstantPool());
    return type.getBytes();
  }

  private static Method targetOf(ConstantCP member, ConstantPool pool) {
    if (member.getTag() != Const.CONSTANT_Methodref && member.getTag() != Const.CONSTANT_InterfaceMethodref) {
      return null;
    }
    ConstantNameAndType called = pool.getConstant(member.getNameAndTypeIndex(), ConstantNameAndType.class);
    Method target = BY_NAME.get(called.getName(pool));
    try {
      boolean matches = target != null && member.getClass(pool).startsWith("jakarta.servlet.")
          && typeOf(target).dropParameterTypes(0, 1).descriptorString().equals(called.getSignature(pool))
          && target.getParameterTypes()[0].isAssignableFrom(Class.forName(member.getClass(pool)));
      return matches ? target : null;
    } catch (ClassNotFoundException ofSomeLibrary) {
      return null;
    }
  }

  /** A call on super stays: it is in an override that nothing calls any more. */
  private static void patch(Code code, Map<Integer, Integer> redirects) {
    ByteBuffer bytes = ByteBuffer.wrap(code.getCode());
    for (int at : new InstructionList(code.getCode()).getInstructionPositions()) {
      int opcode = bytes.get(at) & 0xFF;
      boolean isCall = opcode == Const.INVOKEINTERFACE || opcode == Const.INVOKEVIRTUAL;
      Integer redirect = isCall ? redirects.get((int) bytes.getChar(at + 1)) : null;
      if (redirect != null) {
        bytes.put(at, (byte) Const.INVOKESTATIC).putChar(at + 1, (char) redirect.intValue());
        if (opcode == Const.INVOKEINTERFACE) {
          bytes.put(at + 3, (byte) Const.NOP).put(at + 4, (byte) Const.NOP);
        }
      }
    }
  }

  private static MethodType typeOf(Method method) {
    return MethodType.methodType(method.getReturnType(), method.getParameterTypes());
  }
}
