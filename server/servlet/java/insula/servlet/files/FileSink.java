package insula.servlet.files;

import java.io.File;
import java.io.IOException;

/** A response that can take a file without copying it through Java. An app's wrapper is none, and sees every byte. */
public interface FileSink {
  /** Sends the range as the whole body, unless something has been written already: then it returns false. */
  boolean sendFile(File file, long offset, long length) throws IOException;
}
