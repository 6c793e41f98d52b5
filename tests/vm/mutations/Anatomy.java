import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Where the parts of a well-formed class file lie, so that damage can be spread over all of them. */
final class Anatomy {
  enum Part { VERSION, CONSTANT, TEXT, DECLARATION, ATTRIBUTE, FRAME_SIZE, CODE, HANDLERS, STACK_MAPS }

  record Span(int start, int length) {}

  final Map<Part, List<Span>> spans = new EnumMap<>(Part.class);

  /** Whether it has constants that a file of Java 6 or older cannot have. */
  boolean needsJava7;

  private final ByteBuffer file;
  private final String[] texts;

  Anatomy(byte[] bytes) {
    file = ByteBuffer.wrap(bytes).position(4);
    mark(Part.VERSION, 4);
    texts = new String[file.getChar()];
    readConstants();
    mark(Part.DECLARATION, 8 + 2 * countAt(6));
    for (int fieldsThenMethods = 0; fieldsThenMethods < 2; fieldsThenMethods++) {
      for (int left = file.getChar(); left > 0; left--) {
        mark(Part.DECLARATION, 6);
        readAttributes();
      }
    }
    readAttributes();
  }

  private void readConstants() {
    for (int index = 1; index < texts.length; index++) {
      int tag = file.get(file.position());
      needsJava7 |= tag >= 15;
      if (tag == 1) {
        int length = countAt(1);
        texts[index] = new String(file.array(), file.position() + 3, length, StandardCharsets.ISO_8859_1);
        mark(Part.TEXT, 3 + length);
        continue;
      }
      int size = switch (tag) {
        case 5, 6 -> 9;
        case 7, 8, 16, 19, 20 -> 3;
        case 15 -> 4;
        default -> 5;
      };
      mark(Part.CONSTANT, size);
      if (size == 9)
        index++;
    }
  }

  private void readAttributes() {
    for (int left = file.getChar(); left > 0; left--) {
      String name = texts[countAt(0)];
      int length = file.getInt(file.position() + 2);
      if (!name.equals("Code")) {
        mark(name.equals("StackMapTable") ? Part.STACK_MAPS : Part.ATTRIBUTE, 6 + length);
        continue;
      }
      mark(Part.ATTRIBUTE, 6);
      mark(Part.FRAME_SIZE, 4);
      mark(Part.CODE, file.getInt());
      mark(Part.HANDLERS, 8 * file.getChar());
      readAttributes();
    }
  }

  private int countAt(int ahead) {
    return file.getChar(file.position() + ahead);
  }

  private void mark(Part part, int length) {
    if (length > 0)
      spans.computeIfAbsent(part, unused -> new ArrayList<>()).add(new Span(file.position(), length));
    file.position(file.position() + length);
  }
}
