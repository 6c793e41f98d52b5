// stress: 29
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import jdk.internal.org.objectweb.asm.Opcodes;

/** A damaged class file is refused with the specified error, and never harms the VM (JVMS 4.8). */
final class MalformedClasses implements Opcodes {
  record Sample(long id, String name) implements Runnable {
    static final double RATE = 2.5;

    @Deprecated
    @Override
    public void run() {
      try {
        new Thread(() -> System.out.println(name + id * RATE)).join();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  static final byte[] GOOD = Sandbox.bytesOf(Sample.class);

  static ByteBuffer copy() {
    return ByteBuffer.wrap(GOOD.clone());
  }
  static Assembler subject() {
    return Assembler.newClass("A", Assembler.OBJECT);
  }

  static void refuses(byte[] file) {
    Check.raises(ClassFormatError.class, () -> new Sandbox().define(null, file));
  }

  static void testTheUndamagedFileLoads() {
    Check.equal(Sample.class.getName(), new Sandbox().define(null, GOOD).getName());
  }

  static void testHeader() {
    refuses(copy().putInt(0, 0xcafed00d).array());
    refuses(copy().putShort(8, (short) 0).array());
    refuses(copy().put(10, (byte) 2).array());
    byte[] newer = copy().putShort(6, (short) 65).array();
    Check.contains(
        "65", Check.raises(UnsupportedClassVersionError.class, () -> new Sandbox().define(null, newer)).getMessage());
    Check.raises(NoClassDefFoundError.class, () -> new Sandbox().define("Other", GOOD));
  }

  static void testEveryOtherLength() {
    for (int length = 0; length < GOOD.length; length++) refuses(Arrays.copyOf(GOOD, length));
    refuses(Arrays.copyOf(GOOD, GOOD.length + 1));
  }

  static void testMembers() {
    refuses(subject().field(0, "f", "I", null).field(0, "f", "I", null).bytes());
    refuses(subject().returning(0, 1).returning(0, 2).bytes());
    refuses(subject().field(0, "f", "Q", null).bytes());
    refuses(subject().field(0, "a.b", "I", null).bytes());
    refuses(subject().field(ACC_STATIC, "f", "I", "text").bytes());
    refuses(subject().field(ACC_FINAL | ACC_VOLATILE, "f", "I", null).bytes());
    refuses(subject().returning(ACC_PUBLIC | ACC_PRIVATE, 1).bytes());
    refuses(subject().method(0, "noCode", "()V", code -> {}).bytes());
    refuses(subject()
            .method(ACC_NATIVE, "tooMany",
                "("
                    + "J".repeat(128) + ")V",
                code -> {})
            .bytes());
    refuses(new Assembler(V17, ACC_FINAL | ACC_ABSTRACT, "A", Assembler.OBJECT).bytes());
    refuses(new Assembler(V17, 0, "A", null).bytes());
  }

  static void testRandomDamageLoadsOrIsALinkageError() {
    Random random = new Random(17);
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
      byte[] file = GOOD.clone();
      file[random.nextInt(file.length)] = (byte) random.nextInt(256);
      try {
        new Sandbox().define(Sample.class.getName(), file);
      } catch (LinkageError expected) {
        refused++;
      }
    }
    Check.that(refused > 1000);
  }
}
