import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.function.Supplier;

/** StackWalker, and the class context of a security manager. */
final class StackWalking {
  static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

  static final class Callee {
    static Class<?> caller() {
      return WALKER.getCallerClass();
    }
  }

  @SuppressWarnings("removal")
  static final class Context extends SecurityManager {
    Class<?>[] classes() {
      return getClassContext();
    }
  }

  static List<StackFrame> framesUnder(int depth) {
    return depth > 0 ? framesUnder(depth - 1) : WALKER.walk(frames -> frames.peek(frame -> new Object()).toList());
  }

  static void testFramesDescribeTheirMethods() {
    StackFrame frame = framesUnder(0).get(1);
    Check.same(StackWalking.class, frame.getDeclaringClass());
    Check.equal("testFramesDescribeTheirMethods", frame.getMethodName());
    Check.equal(new Throwable().getStackTrace()[0].getLineNumber() - 3, frame.getLineNumber());
    Check.equal("StackWalking.java", frame.getFileName());
    Check.equal(MethodType.methodType(List.class, int.class), framesUnder(0).get(0).getMethodType());
    Check.equal("(I)Ljava/util/List;", framesUnder(0).get(0).getDescriptor());
  }

  static void testDeepStacksComeInBatches() {
    Check.equal(100, framesUnder(100).size() - framesUnder(0).size());
  }

  static void testReflectionAndHiddenFramesShowOnRequest() {
    Supplier<Long> plain = () -> WALKER.walk(frames -> frames.count());
    Supplier<Long> reflective =
        () -> StackWalker.getInstance(Option.SHOW_REFLECT_FRAMES).walk(frames -> frames.count());
    Supplier<Long> hidden = () -> StackWalker.getInstance(Option.SHOW_HIDDEN_FRAMES).walk(frames -> frames.count());
    Check.equal(3L, plain.get());
    Check.that(reflective.get() > 3);
    Check.equal(reflective.get() + 1, hidden.get());
  }

  static void testCallers() throws Exception {
    Check.same(StackWalking.class, Callee.caller());
    Check.same(StackWalking.class, Callee.class.getDeclaredMethod("caller").invoke(null));
    Check.equal(new Class<?>[] {Context.class, StackWalking.class, Check.class}, new Context().classes());
  }
}
