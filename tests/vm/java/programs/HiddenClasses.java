// stress: 3
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.util.function.IntSupplier;

/** Hidden classes and nestmates (JVMS 5.4.4, Lookup.defineHiddenClass). */
final class HiddenClasses {
  static final class Template implements IntSupplier {
    static int calls;

    @Override
    public int getAsInt() {
      calls++;
      return secret + calls;
    }
  }

  private static int secret = 100;

  static Lookup define(ClassOption... options) throws IllegalAccessException {
    return MethodHandles.lookup().defineHiddenClass(Sandbox.bytesOf(Template.class), true, options);
  }

  static IntSupplier instantiate(Lookup lookup) throws ReflectiveOperationException {
    return (IntSupplier) lookup.lookupClass().getDeclaredConstructor().newInstance();
  }

  static void testEachIsAClassOfItsOwnThatNamesItself() throws Exception {
    IntSupplier first = instantiate(define(ClassOption.NESTMATE));
    IntSupplier second = instantiate(define(ClassOption.NESTMATE));
    Check.equal(new int[] {101, 102, 101}, new int[] {first.getAsInt(), first.getAsInt(), second.getAsInt()});
    Check.same(HiddenClasses.class, first.getClass().getNestHost());
  }

  static void testCannotBeFoundByName() throws Exception {
    Class<?> hidden = define().lookupClass();
    Check.that(hidden.isHidden() && hidden.getName().startsWith("HiddenClasses$Template/"));
    Check.equal("[L" + hidden.getName() + ";", hidden.arrayType().getName());
    Check.raises(ClassNotFoundException.class, () -> Class.forName(hidden.getName()));
  }

  static void testOnlyANestmateSeesPrivateMembers() throws Exception {
    Check.raises(IllegalAccessError.class, instantiate(define())::getAsInt);
    Check.equal(new Class<?>[] {HiddenClasses.class, Template.class}, Template.class.getNestMembers());
  }

  static void testClassData() throws Exception {
    Lookup lookup =
        MethodHandles.lookup().defineHiddenClassWithClassData(Sandbox.bytesOf(Template.class), "data", false);
    Check.equal("data", MethodHandles.classData(lookup, "_", String.class));
  }
}
