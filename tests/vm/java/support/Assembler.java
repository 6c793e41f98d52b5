import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Builds the classes that javac would not, with the JDK's own copy of ASM. */
public final class Assembler implements Opcodes {
  public static final String OBJECT = "java/lang/Object";

  public final ClassWriter writer;
  private final String name;
  private final String parent;

  public Assembler(int version, int access, String name, String parent, String... interfaces) {
    this.name = name;
    this.parent = parent;
    writer = new ClassWriter(version > V1_5 ? ClassWriter.COMPUTE_FRAMES : ClassWriter.COMPUTE_MAXS);
    writer.visit(version, access, name, null, parent, interfaces);
  }

  /** A public class with a public constructor. */
  public static Assembler newClass(String name, String parent, String... interfaces) {
    return new Assembler(V17, ACC_PUBLIC | ACC_SUPER, name, parent, interfaces).constructor();
  }

  public static Assembler newInterface(String name, String... interfaces) {
    return new Assembler(V17, ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, name, OBJECT, interfaces);
  }

  /** The class Main, whose `run` returns the int that `body` leaves on the stack. */
  public static Assembler main(int version, Consumer<MethodVisitor> body) {
    return new Assembler(version, ACC_PUBLIC | ACC_SUPER, "Main", OBJECT).run(body);
  }

  public static void construct(MethodVisitor code, String type) {
    code.visitTypeInsn(NEW, type);
    code.visitInsn(DUP);
    code.visitMethodInsn(INVOKESPECIAL, type, "<init>", "()V", false);
  }

  public static void emit(MethodVisitor code, int... opcodes) {
    for (int opcode : opcodes) code.visitInsn(opcode);
  }

  public Assembler constructor() {
    return method(ACC_PUBLIC, "<init>", "()V", code -> {
      code.visitVarInsn(ALOAD, 0);
      code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
      code.visitInsn(RETURN);
    });
  }

  public Assembler run(Consumer<MethodVisitor> body) {
    return method(ACC_PUBLIC | ACC_STATIC, "run", "()I", body.andThen(code -> code.visitInsn(IRETURN)));
  }

  /** A method `int m()` that returns `value`, unless it is abstract. */
  public Assembler returning(int access, int value) {
    return method(access, "m", "()I", code -> {
      if ((access & (ACC_ABSTRACT | ACC_NATIVE)) != 0)
        return;
      code.visitLdcInsn(value);
      code.visitInsn(IRETURN);
    });
  }

  public Assembler method(int access, String methodName, String descriptor, Consumer<MethodVisitor> body) {
    MethodVisitor code = writer.visitMethod(access, methodName, descriptor, null, null);
    body.accept(code);
    code.visitMaxs(0, 0);
    return this;
  }

  public Assembler field(int access, String fieldName, String descriptor, Object constant) {
    writer.visitField(access, fieldName, descriptor, null, constant);
    return this;
  }

  public String name() {
    return name;
  }

  public byte[] bytes() {
    return writer.toByteArray();
  }
}
