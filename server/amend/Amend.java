import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.function.Consumer;
import org.apache.bcel.Const;
import org.apache.bcel.classfile.ClassParser;
import org.apache.bcel.classfile.Method;
import org.apache.bcel.generic.ClassGen;
import org.apache.bcel.generic.Instruction;
import org.apache.bcel.generic.InstructionConst;
import org.apache.bcel.generic.InstructionFactory;
import org.apache.bcel.generic.InstructionList;
import org.apache.bcel.generic.InvokeInstruction;
import org.apache.bcel.generic.MethodGen;
import org.apache.bcel.generic.ObjectType;
import org.apache.bcel.generic.Type;

/**
 * The build runs this on the folder of fetched jars, for what no hook can do. It mends Tyrus and the converter's
 * buffer, and gives the APIs back the methods that they had in Tomcat 10. A release that no longer fits fails the
 * build.
 */
final class Amend {
  private static final Type SESSION = new ObjectType("jakarta.websocket.Session");
  private static final Type REASON = new ObjectType("jakarta.websocket.CloseReason");

  private Amend() {}

  public static void main(String[] arguments) throws IOException {
    Path tyrus = Path.of(arguments[0], "tyrus-core.jar");
    edit(tyrus, "org/glassfish/tyrus/core/TyrusSession", Amend::collectFragments);
    edit(tyrus, "org/glassfish/tyrus/core/TyrusSession", Amend::allowClosingAgain);
    edit(tyrus, "org/glassfish/tyrus/core/TyrusEndpointWrapper", Amend::reportFailures);
    Path pages = Path.of(arguments[0], "tomcat-jsp-api.jar");
    edit(pages, "jakarta/servlet/jsp/JspContext", Amend::restoreOlderExpressions);
    edit(pages, "jakarta/servlet/jsp/JspException", Amend::restoreRootCause);
    edit(Path.of(arguments[0], "tomcat-el-api.jar"), "jakarta/el/ELResolver", Amend::restoreFeatureDescriptors);
    edit(Path.of(arguments[0], "commons-compress.jar"), "org/apache/commons/compress/utils/SeekableInMemoryByteChannel",
        Amend::copyOnlyToGrow);
  }

  // --- Tyrus ---

  /**
   * Tyrus would stream a message in several frames to a Reader or an InputStream on another thread, through one buffer
   * that the next message resets, and so lose, mix or make up messages. Told that there is no such handler, it puts the
   * message together first.
   */
  private static void collectFragments(ClassGen session) {
    for (String name : new String[] {"isReaderHandlerPresent", "isInputStreamHandlerPresent"}) {
      InstructionList no = new InstructionList(InstructionConst.ICONST_0);
      no.append(InstructionConst.IRETURN);
      replace(session, find(session, name), no);
    }
  }

  /** With a reason, Tyrus would throw. Without one it does not, and it sends only the first close frame. */
  private static void allowClosingAgain(ClassGen session) {
    replaceCall(session, find(session, "close", REASON), "checkConnectionState", InstructionConst.POP2);
  }

  /** Has Amendments hear of each message that fails, before the endpoint does. */
  private static void reportFailures(ClassGen wrapper) {
    Method original = find(wrapper, "processThrowable", Type.THROWABLE, SESSION);
    Method renamed = original.copy(wrapper.getConstantPool().getConstantPool());
    renamed.setNameIndex(wrapper.getConstantPool().addUtf8("processReportedThrowable"));
    InstructionFactory calls = new InstructionFactory(wrapper);
    InstructionList body = new InstructionList(InstructionConst.ALOAD_2);
    body.append(calls.createInvoke(
        "insula.websocket.Amendments", "afterFailure", Type.VOID, new Type[] {SESSION}, Const.INVOKESTATIC));
    body.append(InstructionConst.ALOAD_0);
    body.append(InstructionConst.ALOAD_1);
    body.append(InstructionConst.ALOAD_2);
    body.append(calls.createInvoke(wrapper.getClassName(), "processReportedThrowable", Type.BOOLEAN,
        original.getArgumentTypes(), Const.INVOKESPECIAL));
    body.append(InstructionConst.IRETURN);
    replace(wrapper, original, body);
    wrapper.addMethod(renamed);
  }

  // --- The APIs ---

  private static void restoreOlderExpressions(ClassGen page) {
    for (String name : new String[] {"ExpressionEvaluator", "VariableResolver"}) {
      Type result = new ObjectType("jakarta.servlet.jsp.el." + name);
      InstructionList body = new InstructionList(InstructionConst.ALOAD_0);
      body.append(new InstructionFactory(page).createInvoke("insula.jsp.OlderExpressions", "get" + name, result,
          new Type[] {new ObjectType(page.getClassName())}, Const.INVOKESTATIC));
      addGetter(page, "get" + name, result, body);
    }
  }

  private static void restoreRootCause(ClassGen failure) {
    InstructionList body = new InstructionList(InstructionConst.ALOAD_0);
    body.append(new InstructionFactory(failure).createInvoke(
        "java.lang.Throwable", "getCause", Type.THROWABLE, Type.NO_ARGS, Const.INVOKEVIRTUAL));
    addGetter(failure, "getRootCause", Type.THROWABLE, body);
  }

  /** Null is what EL 5.0 gives by default. */
  private static void restoreFeatureDescriptors(ClassGen resolver) {
    addGetter(resolver, "getFeatureDescriptors", new ObjectType("java.util.Iterator"),
        new InstructionList(InstructionConst.ACONST_NULL), new ObjectType("jakarta.el.ELContext"), Type.OBJECT);
  }

  // --- The converter ---

  /** Each write would copy all that was written before, so a jar's time would grow with the square of its size. */
  private static void copyOnlyToGrow(ClassGen channel) {
    Type bytes = Type.getType(byte[].class);
    replaceCall(channel, find(channel, "resize", Type.INT), "copyOf",
        new InstructionFactory(channel).createInvoke(
            "insula.legacy.Converter", "withLength", bytes, new Type[] {bytes, Type.INT}, Const.INVOKESTATIC));
  }

  // --- Editing ---

  private static void edit(Path archive, String name, Consumer<ClassGen> change) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(archive)) {
      Path file = jar.getPath(name + ".class");
      FileTime modified = Files.getLastModifiedTime(file);
      ClassGen type = new ClassGen(new ClassParser(new ByteArrayInputStream(Files.readAllBytes(file)), name).parse());
      change.accept(type);
      Files.write(file, type.getJavaClass().getBytes());
      Files.setLastModifiedTime(file, modified);
    }
  }

  /** {@code body} leaves the result on the stack. */
  private static void addGetter(ClassGen type, String name, Type result, InstructionList body, Type... parameters) {
    body.append(InstructionConst.ARETURN);
    type.addMethod(finished(new MethodGen(
        Const.ACC_PUBLIC, result, parameters, null, name, type.getClassName(), body, type.getConstantPool())));
  }

  private static Method find(ClassGen type, String name, Type... parameters) {
    return Arrays.stream(type.getMethods())
        .filter(each -> each.getName().equals(name) && Arrays.equals(each.getArgumentTypes(), parameters))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(type.getClassName() + " has no method " + name));
  }

  /** The method's stack maps are kept, so it must have none unless {@code instead} is as long as the call. */
  private static void replaceCall(ClassGen type, Method old, String callee, Instruction instead) {
    MethodGen method = new MethodGen(old, type.getClassName(), type.getConstantPool());
    Arrays.stream(method.getInstructionList().getInstructionHandles())
        .filter(each
            -> each.getInstruction() instanceof InvokeInstruction call
                && call.getMethodName(type.getConstantPool()).equals(callee))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(old + " does not call " + callee))
        .setInstruction(instead);
    type.replaceMethod(old, method.getMethod());
  }

  private static void replace(ClassGen type, Method old, InstructionList body) {
    MethodGen method = new MethodGen(old.getAccessFlags(), old.getReturnType(), old.getArgumentTypes(), null,
        old.getName(), type.getClassName(), body, type.getConstantPool());
    type.replaceMethod(old, finished(method));
  }

  private static Method finished(MethodGen method) {
    method.setMaxStack();
    method.setMaxLocals();
    return method.getMethod();
  }
}
