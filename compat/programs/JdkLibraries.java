import java.awt.Color;
import java.awt.Font;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorConvertOp;
import java.awt.image.ConvolveOp;
import java.awt.image.Kernel;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.net.InetAddress;
import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.imageio.ImageIO;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** The parts of the JDK that lean on its own native libraries: images, fonts, processes, and TLS over sockets. */
public final class JdkLibraries {
  public static void main(String[] args) {
    System.setProperty("java.awt.headless", "true");
    BufferedImage image = new BufferedImage(200, 80, BufferedImage.TYPE_INT_RGB);
    Cases.check("shapes", () -> {
      var canvas = image.createGraphics();
      canvas.setColor(Color.ORANGE);
      canvas.fillOval(10, 10, 180, 60);
      return Cases.digest(encoded(image, "bmp"));
    });
    Cases.check("text", () -> {
      var canvas = image.createGraphics();
      canvas.setFont(new Font(Font.SANS_SERIF, Font.BOLD, 30));
      canvas.drawString("Insula", 40, 50);
      return Cases.digest(encoded(image, "bmp"));
    });
    for (String format : List.of("png", "jpeg", "gif")) {
      Cases.check(
          format, () -> Cases.digest(encoded(ImageIO.read(new ByteArrayInputStream(encoded(image, format))), "png")));
    }
    var toGray = new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_GRAY), null);
    Cases.check("colour management", () -> Cases.digest(encoded(toGray.filter(image, null), "png")));
    var blur = new ConvolveOp(new Kernel(3, 1, new float[] {0.25f, 0.5f, 0.25f}));
    Cases.check("convolution", () -> Cases.digest(encoded(blur.filter(image, null), "png")));
    Cases.check("process", () -> {
      Process shell = new ProcessBuilder("sh", "-c", "tr a-z A-Z; exit 3").start();
      try (var in = shell.getOutputStream()) {
        in.write("quiet".getBytes());
      }
      return List.of(new String(shell.getInputStream().readAllBytes()), shell.onExit().get().exitValue());
    });
    for (String protocol : List.of("TLSv1.2", "TLSv1.3")) Cases.check(protocol, () -> exchange(protocol));
  }

  private static byte[] encoded(BufferedImage image, String format) throws Exception {
    var bytes = new ByteArrayOutputStream();
    if (!ImageIO.write(image, format, bytes))
      throw new IllegalStateException("no writer for " + format);
    return bytes.toByteArray();
  }

  private static SSLContext selfSignedContext(String name) throws Exception {
    new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool", "-genkeypair", "-keyalg", "EC", "-dname",
        "CN=localhost", "-keystore", name, "-storepass", "example")
        .inheritIO()
        .start()
        .waitFor();
    KeyStore store = KeyStore.getInstance(new File(name), "example".toCharArray());
    var keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, "example".toCharArray());
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }

  private static Object exchange(String protocol) throws Exception {
    SSLContext context = selfSignedContext(protocol + ".p12");
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (var server = context.getServerSocketFactory().createServerSocket(0, 1, loopback);
        var client = (SSLSocket) context.getSocketFactory().createSocket(loopback, server.getLocalPort())) {
      var sending = new FutureTask<Void>(() -> {
        try (var peer = server.accept()) {
          peer.getOutputStream().write(Cases.sampleText(10_000));
          return null;
        }
      });
      new Thread(sending).start();
      client.setEnabledProtocols(new String[] {protocol});
      String received = Cases.digest(client.getInputStream().readAllBytes());
      sending.get();
      return List.of(received, client.getSession().getCipherSuite());
    }
  }
}
