// flags: -Xms256m -Xmx256m
import java.io.ByteArrayInputStream;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;

/** Parses a document, queries it and writes it out again, with the JDK's own XML libraries. */
public class XmlTransform implements Callable<Long> {
  private final byte[] catalog;

  public XmlTransform() {
    StringBuilder text = new StringBuilder("<catalog>");
    for (int i = 0; i < 3000; i++) {
      text.append("<book id='%d' year='%d'><title>Caf\u00e9 &amp; %x</title><price>%d</price></book>\n".formatted(
          i, 1950 + i % 70, i * 7919, i % 90));
    }
    catalog = text.append("</catalog>").toString().getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public Long call() throws Exception {
    Document document =
        DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().parse(new ByteArrayInputStream(catalog));
    String total = XPathFactory.newDefaultInstance().newXPath().evaluate("sum(//book[@year > 1999]/price)", document);
    StringWriter out = new StringWriter();
    TransformerFactory.newDefaultInstance().newTransformer().transform(new DOMSource(document), new StreamResult(out));
    return Long.parseLong(total) + out.toString().hashCode();
  }
}
