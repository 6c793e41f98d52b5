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
import org.apache.bcel.generic.InstructionConst;
import org.apache.bcel.generic.InstructionFactory;
import org.apache.bcel.generic.InstructionList;
import org.apache.bcel.generic.InvokeInstruction;
import org.apache.bcel.generic.MethodGen;
import org.apache.bcel.generic.ObjectType;
import org.apache.bcel.generic.Type;

/**
 * The build runs this on its copy of tyrus-core.jar, for what must hold in a client's sessions too, where Tyrus has no
 * hook. A release of Tyrus that lacks one of these methods fails the build.
 */
final class Amend {
  private static final Type SESSION = new ObjectType("jakarta.websocket.Session");
  private static final Type REASON = new ObjectType("jakarta.websocket.CloseReason");

  private Amend() {}

  public static void main(String[] arguments) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(arguments[0]))) {
      edit(jar, "TyrusSession", Amend::collectFragments);
      edit(jar, "TyrusSession", Amend::allowClosingAgain);
      edit(jar, "TyrusEndpointWrapper", Amend::reportFailures);
    }
  }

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
    MethodGen close = new MethodGen(find(session, "close", REASON), session.getClassName(), session.getConstantPool());
    Arrays.stream(close.getInstructionList().getInstructionHandles())
        .filter(each -> each.getInstruction() instanceof InvokeInstruction call
            && call.getMethodName(session.getConstantPool()).equals("checkConnectionState"))
        .findFirst()
        .orElseThrow()
        .setInstruction(InstructionConst.POP2);
    session.replaceMethod(find(session, "close", REASON), close.getMethod());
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

  private static void edit(FileSystem jar, String name, Consumer<ClassGen> change) throws IOException {
    Path file = jar.getPath("org/glassfish/tyrus/core", name + ".class");
    FileTime modified = Files.getLastModifiedTime(file);
    ClassGen type = new ClassGen(new ClassParser(new ByteArrayInputStream(Files.readAllBytes(file)), name).parse());
    change.accept(type);
    Files.write(file, type.getJavaClass().getBytes());
    Files.setLastModifiedTime(file, modified);
  }

  private static Method find(ClassGen type, String name, Type... parameters) {
    return Arrays.stream(type.getMethods())
        .filter(each -> each.getName().equals(name) && Arrays.equals(each.getArgumentTypes(), parameters))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(type.getClassName() + " has no method " + name));
  }

  private static void replace(ClassGen type, Method old, InstructionList body) {
    MethodGen method = new MethodGen(old.getAccessFlags(), old.getReturnType(), old.getArgumentTypes(), null,
        old.getName(), type.getClassName(), body, type.getConstantPool());
    method.setMaxStack();
    method.setMaxLocals();
    type.replaceMethod(old, method.getMethod());
  }
}
