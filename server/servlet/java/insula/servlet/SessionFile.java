package insula.servlet;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/** An app's sessions while no version of it runs: a format line, then each id with its image's fields. */
final class SessionFile {
  private static final String NAME = "sessions";
  private static final String FORMAT = "Insula sessions 1";

  private SessionFile() {}

  static boolean existsIn(File folder) {
    return new File(folder, NAME).exists();
  }

  /** Removes the file: after a crash, it would bring back sessions that have ended since. */
  static void take(File folder, Map<String, SessionImage> into) throws IOException {
    File file = new File(folder, NAME);
    try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(file)))) {
      if (!in.readUTF().equals(FORMAT)) {
        throw new IOException(file + " has an unknown format");
      }
      while (in.readBoolean()) {
        into.put(in.readUTF(), readImage(in));
      }
    } finally {
      Files.deleteIfExists(file.toPath());
    }
  }

  /** Only the daemon's user can read it, since an id is as good as a password. */
  static void write(File folder, Map<String, SessionImage> images) throws IOException {
    File draft = Files.createTempFile(folder.toPath(), NAME, ".tmp").toFile();
    try (FileOutputStream file = new FileOutputStream(draft)) {
      DataOutputStream out = new DataOutputStream(new BufferedOutputStream(file));
      out.writeUTF(FORMAT);
      for (Map.Entry<String, SessionImage> entry : images.entrySet()) {
        out.writeBoolean(true);
        out.writeUTF(entry.getKey());
        writeImage(out, entry.getValue());
      }
      out.writeBoolean(false);
      out.flush();
      file.getFD().sync();
      Files.move(draft.toPath(), folder.toPath().resolve(NAME), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft.toPath());
    }
  }

  private static SessionImage readImage(DataInputStream in) throws IOException {
    SessionImage image = new SessionImage();
    for (int left = in.readInt(); left > 0; left--) {
      String name = in.readUTF();
      int length = in.readInt();
      byte[] bytes = in.readNBytes(Math.max(length, 0));
      if (bytes.length != length) {
        throw new EOFException();
      }
      image.fields().put(name, bytes);
    }
    return image;
  }

  private static void writeImage(DataOutputStream out, SessionImage image) throws IOException {
    out.writeInt(image.fields().size());
    for (Map.Entry<String, byte[]> field : image.fields().entrySet()) {
      out.writeUTF(field.getKey());
      out.writeInt(field.getValue().length);
      out.write(field.getValue());
    }
  }
}
