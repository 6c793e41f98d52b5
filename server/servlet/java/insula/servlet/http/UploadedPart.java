package insula.servlet.http;

import jakarta.servlet.http.Part;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicLong;

/** One part of a multipart request: in memory up to the threshold, in a temporary file beyond it. */
public final class UploadedPart implements Part {
  /** Text fields are not worth a file, whatever the threshold. */
  private static final int MIN_THRESHOLD = 1024;
  private static final AtomicLong FILE_NUMBER = new AtomicLong(System.currentTimeMillis() << 16);

  private final RequestFields fields;
  private final File folder;
  private final int threshold;
  private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
  private File file;
  private boolean fileIsTemporary;
  private long size;

  UploadedPart(RequestFields fields, File folder, int threshold) {
    this.fields = fields;
    this.folder = folder;
    this.threshold = Math.max(threshold, MIN_THRESHOLD);
  }

  OutputStream openContent() {
    return new OutputStream() {
      private OutputStream out = memory;

      @Override
      public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        size += length;
        if (file == null && size > threshold) {
          out = spill();
        }
        out.write(bytes, offset, length);
      }

      @Override
      public void close() throws IOException {
        out.close();
      }
    };
  }

  private OutputStream spill() throws IOException {
    do {
      file = new File(folder, "upload-" + FILE_NUMBER.incrementAndGet() + ".tmp");
    } while (!file.createNewFile());
    fileIsTemporary = true;
    OutputStream out = new FileOutputStream(file);
    memory.writeTo(out);
    memory.reset();
    return out;
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return file == null ? new ByteArrayInputStream(memory.toByteArray()) : new FileInputStream(file);
  }

  @Override
  public void write(String name) throws IOException {
    Path target = folder.toPath().resolve(name);
    if (fileIsTemporary) {
      file = Files.move(file.toPath(), target, StandardCopyOption.REPLACE_EXISTING).toFile();
      fileIsTemporary = false;
      return;
    }
    try (InputStream in = getInputStream()) {
      Files.copy(in, target, StandardCopyOption.REPLACE_EXISTING);
    }
  }

  @Override
  public void delete() {
    if (fileIsTemporary) {
      fileIsTemporary = !file.delete();
    }
  }

  @Override
  public String getContentType() {
    return getHeader("Content-Type");
  }

  @Override
  public String getName() {
    return disposition("name");
  }

  @Override
  public String getSubmittedFileName() {
    String extended = Syntax.decodeExtended(Syntax.parameter(getHeader("Content-Disposition"), "filename*"));
    return extended != null ? extended : disposition("filename");
  }

  private String disposition(String parameter) {
    String text = Syntax.parameter(getHeader("Content-Disposition"), parameter);
    return text == null || !text.contains("=?") ? text : EncodedWords.decode(text);
  }

  @Override
  public long getSize() {
    return size;
  }

  @Override
  public String getHeader(String name) {
    return fields.first(name);
  }

  @Override
  public Collection<String> getHeaders(String name) {
    return fields.all(name);
  }

  @Override
  public Collection<String> getHeaderNames() {
    return fields.names();
  }
}
