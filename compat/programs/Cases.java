import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.concurrent.Callable;

/** Prints outcomes as run.py reads them. An outcome that starts with "failed" is no pass. */
final class Cases {
  private static final java.io.PrintStream OUT = System.out; // tests may replace System.out

  private Cases() {}

  static void report(String name, Object outcome) {
    OUT.print("\ncase\t" + oneLine(name) + "\t" + oneLine(String.valueOf(outcome)) + "\n");
  }

  static void check(String name, Callable<Object> work) {
    try {
      report(name, work.call());
    } catch (Exception | LinkageError failure) {
      failure.printStackTrace();
      report(name, "failed: " + failure);
    }
  }

  static String digest(byte[] bytes) throws NoSuchAlgorithmException {
    return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
  }

  static byte[] sampleText(int lines) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < lines; i++) text.append("line ").append(i * 7919 % 1009).append('\n');
    return text.toString().getBytes(StandardCharsets.UTF_8);
  }

  private static String oneLine(String text) {
    return text.replace('\t', ' ').replace('\n', ' ').replace('\r', ' ');
  }
}
