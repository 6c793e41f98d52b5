package insula.servlet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import insula.servlet.http.MultipartReader;
import insula.servlet.http.Parameters;
import insula.servlet.http.Refusal;
import insula.servlet.http.Syntax;
import insula.servlet.http.UploadedPart;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A request's body, which is read once: as bytes, as text, as a form or as parts. */
public final class RequestBody extends Inflow {
  private static final String MULTIPART = "multipart/form-data";

  private final long length;
  private boolean usedAsStream;
  private BufferedReader reader;
  private Map<String, String[]> form;
  private List<UploadedPart> parts;
  private Exception partsFailure;

  RequestBody(Call call, long length) {
    super(call, length == 0);
    this.length = length;
  }

  /** A body that has been kept, and is not the exchange's. */
  RequestBody(Call call, byte[] content) {
    super(call, content);
    length = content.length;
  }

  boolean hasReader() {
    return reader != null;
  }

  ServletInputStream asStream() {
    if (reader != null) {
      throw new IllegalStateException("getReader has already been called for this request");
    }
    usedAsStream = true;
    return this;
  }

  BufferedReader asReader() throws UnsupportedEncodingException {
    if (usedAsStream) {
      throw new IllegalStateException("getInputStream has already been called for this request");
    }
    return reader != null ? reader : (reader = new BufferedReader(new InputStreamReader(this, charset())));
  }

  /** The parameters in the body (3.1.1). A bad form is refused once, so that an error page can ask again. */
  Map<String, String[]> form() {
    if (form == null) {
      form = Map.of();
      try {
        form = readForm().toMap();
      } catch (UnsupportedEncodingException unknown) {
        throw new Refusal(415, "The form's character encoding is not supported");
      } catch (IOException unreadable) {
        throw new IllegalStateException("The form cannot be read", unreadable);
      }
    }
    return form;
  }

  List<UploadedPart> parts() throws IOException, ServletException {
    // Spring asks for the parts of multipart/mixed and multipart/related too.
    if (!mediaType().startsWith("multipart/")) {
      throw new ServletException("The request is not " + MULTIPART);
    }
    if (parts == null && call.request.dispatch.servlet.multipart() == null) {
      throw new IllegalStateException(call.request.dispatch.servlet + " has no multipart configuration");
    }
    readParts();
    if (partsFailure instanceof IOException failure) {
      throw failure;
    } else if (partsFailure instanceof Refusal refusal) {
      throw refusal;
    }
    return parts;
  }

  void deleteParts() {
    for (int i = 0; parts != null && i < parts.size(); i++) {
      parts.get(i).delete();
    }
  }

  private Parameters readForm() throws IOException {
    Parameters fields = new Parameters(call.app.limits.parameters());
    String type = mediaType();
    if (type.equals(MULTIPART) && (parts != null || isUnread() && call.request.dispatch.servlet.multipart() != null)) {
      // A failure is left to getParts, where frameworks expect it.
      readParts();
      if (partsFailure == null) {
        addTextParts(fields);
      }
    } else if (isUnread() && type.equals("application/x-www-form-urlencoded")
        && call.request.getMethod().equals("POST")) {
      checkFormSize(length);
      byte[] bytes = readNBytes(length >= 0 ? (int) length : call.app.limits.formBytes() + 1);
      checkFormSize(bytes.length);
      fields.addEncoded(new String(bytes, charset()), charset());
    }
    return fields;
  }

  private void addTextParts(Parameters fields) throws IOException {
    long total = 0;
    for (UploadedPart part : parts) {
      if (part.getSubmittedFileName() == null) {
        checkFormSize(total += part.getSize());
        try (InputStream in = part.getInputStream()) {
          fields.add(part.getName(), new String(in.readAllBytes(), charset()));
        }
      }
    }
  }

  private void readParts() {
    if (parts != null) {
      return;
    }
    parts = new ArrayList<>();
    if (length == 0) {
      return;
    }
    MultipartConfigElement config = call.request.dispatch.servlet.multipart();
    File location = new File(config.getLocation());
    File folder = location.isAbsolute() ? location : new File(call.app.tempFolder, config.getLocation());
    folder.mkdirs();
    try {
      new MultipartReader(this, call.request.getContentType(), config)
          .readInto(parts, folder, charset(), call.app.limits);
    } catch (IOException | Refusal failure) {
      partsFailure = failure;
    }
  }

  private boolean isUnread() {
    return !usedAsStream && reader == null;
  }

  private String mediaType() {
    String type = call.request.getContentType();
    return type == null ? "" : Syntax.withoutParameters(type);
  }

  private Charset charset() throws UnsupportedEncodingException {
    String name = call.request.getCharacterEncoding();
    return name == null ? ISO_8859_1 : Syntax.charset(name);
  }

  private void checkFormSize(long bytes) {
    int limit = call.app.limits.formBytes();
    if (bytes > limit) {
      throw new Refusal(413, "The form exceeds its size limit of " + limit + " bytes");
    }
  }
}
