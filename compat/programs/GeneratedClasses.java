import static net.bytebuddy.matcher.ElementMatchers.named;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntBinaryOperator;
import java.util.jar.JarFile;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.implementation.InvocationHandlerAdapter;
import net.bytebuddy.implementation.MethodDelegation;
import net.bytebuddy.implementation.bind.annotation.RuntimeType;
import net.bytebuddy.implementation.bind.annotation.SuperCall;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.util.CheckClassAdapter;

/** Byte Buddy generates classes; ASM rewrites each class of the jar {@code args[0]}, which is then linked. */
public final class GeneratedClasses {
  public static final class Doubler {
    private Doubler() {}

    @RuntimeType
    public static int intercept(@SuperCall Callable<Integer> original) throws Exception {
      return 2 * original.call();
    }
  }

  private static final class Rewriter extends ClassLoader {
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("org.apache."))
        return super.loadClass(name, resolve);
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null)
        return loaded;
      try {
        byte[] bytes = rewritten(name);
        return defineClass(name, bytes, 0, bytes.length);
      } catch (java.io.IOException missing) {
        throw new ClassNotFoundException(name, missing);
      }
    }
  }

  private static byte[] rewritten(String name) throws java.io.IOException {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    new ClassReader(name).accept(writer, ClassReader.SKIP_FRAMES);
    return writer.toByteArray();
  }

  public static void main(String[] args) throws Exception {
    ClassLoader loader = GeneratedClasses.class.getClassLoader();
    Cases.check("fixed value",
        ()
            -> new ByteBuddy()
                .subclass(Object.class)
                .name("InOurLoader")
                .method(named("toString"))
                .intercept(FixedValue.value("generated"))
                .make()
                .load(loader, ClassLoadingStrategy.UsingLookup.of(MethodHandles.lookup()))
                .getLoaded()
                .getConstructor()
                .newInstance());
    Cases.check("delegation",
        ()
            -> new ByteBuddy()
                .subclass(ArrayList.class)
                .method(named("size"))
                .intercept(MethodDelegation.to(Doubler.class))
                .make()
                .load(loader)
                .getLoaded()
                .getConstructor(java.util.Collection.class)
                .newInstance(List.of(1, 2, 3))
                .size());
    Cases.check("handler",
        ()
            -> new ByteBuddy()
                .subclass(IntBinaryOperator.class)
                .method(named("applyAsInt"))
                .intercept(
                    InvocationHandlerAdapter.of((proxy, method, operands) -> (int) operands[0] * (int) operands[1]))
                .make()
                .load(loader)
                .getLoaded()
                .getConstructor()
                .newInstance()
                .applyAsInt(6, 7));

    Rewriter rewriter = new Rewriter();
    try (JarFile jar = new JarFile(args[0])) {
      for (var entry : Collections.list(jar.entries())) {
        if (!entry.getName().endsWith(".class"))
          continue;
        String name = entry.getName().replace('/', '.').replaceFirst("\\.class$", "");
        Cases.check(name, () -> {
          byte[] bytes = rewritten(name);
          StringWriter complaints = new StringWriter();
          CheckClassAdapter.verify(new ClassReader(bytes), false, new PrintWriter(complaints));
          return List.of(
              Cases.digest(bytes), complaints, Class.forName(name, true, rewriter).getDeclaredMethods().length);
        });
      }
    }
  }
}
