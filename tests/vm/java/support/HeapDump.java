import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Reads an HPROF file, and checks that every object that it mentions is in it. */
public final class HeapDump {
  private static final int OBJECT = 2;
  private static final int[] VALUE_SIZES = {0, 0, 8, 0, 1, 2, 4, 8, 1, 2, 4, 8};

  private record Layout(long parent, byte[] fieldTypes) {}

  private final Map<Long, String> texts = new HashMap<>();
  private final Map<Long, String> classNames = new HashMap<>();
  private final Map<Long, Layout> layouts = new HashMap<>();
  private final Map<Long, Long> classOfInstance = new HashMap<>();
  private final Map<Long, ByteBuffer> contents = new HashMap<>();
  private final Set<Long> mentioned = new HashSet<>();

  private HeapDump(ByteBuffer file) {
    Check.equal("JAVA PROFILE 1.0.2\0", text(take(file, 19)));
    Check.equal(8, take(file, 12).getInt());
    int tag = 0;
    while (file.hasRemaining()) {
      tag = take(file, 5).get();
      ByteBuffer body = take(file, file.getInt());
      if (tag == 0x01)
        texts.put(body.getLong(), text(body));
      if (tag == 0x02)
        classNames.put(body.getLong(4), texts.get(body.getLong(16)));
      while (tag == 0x1c && body.hasRemaining()) readEntry(body);
    }
    Check.equal(0x2c, tag);
    classOfInstance.forEach((id, type) -> readFields(type, contentsOf(id)));
    mentioned.removeIf(id -> id == 0 || contents.containsKey(id) || layouts.containsKey(id));
    Check.equal(Set.of(), mentioned);
  }

  /** Also deletes the file and its folder. */
  public static HeapDump consume(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Files.delete(file);
    Files.delete(file.getParent());
    return new HeapDump(ByteBuffer.wrap(bytes));
  }

  /** The values of an instance's fields, or of an array's elements. */
  public ByteBuffer contentsOf(long id) {
    return contents.get(id).duplicate();
  }

  public ByteBuffer onlyInstanceOf(String className) {
    var ids = classOfInstance.keySet()
                  .stream()
                  .filter(id -> className.equals(classNames.get(classOfInstance.get(id))))
                  .toList();
    Check.equal(1, ids.size());
    return contentsOf(ids.get(0));
  }

  private static ByteBuffer take(ByteBuffer in, int length) {
    return in.position(in.position() + length).slice(in.position() - length, length);
  }

  private static String text(ByteBuffer bytes) {
    return StandardCharsets.ISO_8859_1.decode(bytes).toString();
  }

  private void readValue(ByteBuffer in, int type) {
    ByteBuffer value = take(in, VALUE_SIZES[type]);
    if (type == OBJECT)
      mentioned.add(value.getLong());
  }

  private void readFields(long type, ByteBuffer in) {
    for (Layout level = layouts.get(type); level != null; level = layouts.get(level.parent)) {
      for (byte fieldType : level.fieldTypes) readValue(in, fieldType);
    }
    Check.equal(0, in.remaining());
  }

  private void readEntry(ByteBuffer in) {
    int tag = in.get();
    long id = in.getLong();
    mentioned.add(id);
    switch (tag) {
      case 0x01, 0x02, 0x03, 0x08 -> take(in, 8);
      case 0x05 -> Check.that(classNames.containsKey(id));
      case 0x20 -> readClass(id, in);
      case 0x21 -> {
        classOfInstance.put(id, take(in, 12).getLong(4));
        contents.put(id, take(in, in.getInt()));
      }
      case 0x22 -> {
        int length = take(in, 8).getInt(4);
        Check.that(classNames.get(in.getLong(in.position())).startsWith("["));
        contents.put(id, in.slice(in.position() + 8, 8 * length));
        for (int i = 0; i <= length; i++) readValue(in, OBJECT); // the class comes first
      }
      case 0x23 -> contents.put(id, take(in, take(in, 8).getInt(4) * VALUE_SIZES[in.get()]));
      default -> throw new AssertionError("unknown sub-record " + tag);
    }
  }

  private void readClass(long id, ByteBuffer in) {
    ByteBuffer head = take(in, 4 + 6 * 8 + 4 + 2);
    mentioned.add(head.getLong(12)); // the loader
    for (int statics = in.getChar(); statics > 0; statics--) readValue(in, typeAfterName(in));
    byte[] fieldTypes = new byte[in.getChar()];
    for (int i = 0; i < fieldTypes.length; i++) fieldTypes[i] = typeAfterName(in);
    layouts.put(id, new Layout(head.getLong(4), fieldTypes));
  }

  private byte typeAfterName(ByteBuffer in) {
    Check.that(texts.containsKey(in.getLong()));
    return in.get();
  }
}
