import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** A real class file with one byte changed. Some are also labelled as older, which takes them to type inference. */
record Mutant(byte[] bytes, String description) {
  private static final int VERSION_OFFSET = 6;

  static Mutant of(byte[] original, Random random) {
    Anatomy anatomy = new Anatomy(original);
    ByteBuffer file = ByteBuffer.wrap(original.clone());
    if (!anatomy.needsJava7 && file.getChar(VERSION_OFFSET) > 50 && random.nextInt(3) == 0) {
      file.putChar(VERSION_OFFSET, (char) (49 + random.nextInt(2)));
    }
    int version = file.getChar(VERSION_OFFSET);

    List<Anatomy.Part> parts = new ArrayList<>(anatomy.spans.keySet());
    if (parts.contains(Anatomy.Part.CODE))
      parts.addAll(Collections.nCopies(6, Anatomy.Part.CODE));
    Anatomy.Part part = pick(parts, random);
    Anatomy.Span span = pick(anatomy.spans.get(part), random);
    int offset = span.start() + random.nextInt(span.length());
    byte before = original[offset];
    byte after = before;
    while (after == before) {
      after = (byte) switch (random.nextInt(4)) {
        case 0 -> random.nextInt(256);
        case 1 -> before ^ 1 << random.nextInt(8);
        case 2 -> before + random.nextInt(9) - 4;
        default -> original[span.start() + random.nextInt(span.length())];
      };
    }
    file.put(offset, after);
    return new Mutant(
        file.array(), String.format("version %d, %s at %d: %02x to %02x", version, part, offset, before, after));
  }

  static <T> T pick(List<T> items, Random random) {
    return items.get(random.nextInt(items.size()));
  }
}
