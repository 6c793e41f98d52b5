package insula.servlet.files;

import java.net.URLConnection;

/** The media types of files whose extension the app does not map. */
public final class MediaTypes {
  private MediaTypes() {}

  /** The JDK's table is asked last: it lacks the web's newer formats. {@code extension} is in lower case. */
  public static String of(String extension) {
    return switch (extension) {
      case "html", "htm" -> "text/html";
      case "css", "csv", "vtt" -> "text/" + extension;
      case "js", "mjs" -> "text/javascript";
      case "txt", "log", "jspf" -> "text/plain";
      case "md" -> "text/markdown";
      case "ics" -> "text/calendar";
      case "json", "map" -> "application/json";
      case "xml", "xsd", "xsl" -> "application/xml";
      case "pdf", "wasm", "zip", "yaml" -> "application/" + extension;
      case "xhtml", "atom", "rss", "xslt" -> "application/" + extension + "+xml";
      case "webmanifest" -> "application/manifest+json";
      case "jar", "war" -> "application/java-archive";
      case "png", "gif", "jpeg", "webp", "avif", "bmp" -> "image/" + extension;
      case "jpg" -> "image/jpeg";
      case "svg" -> "image/svg+xml";
      case "ico" -> "image/x-icon";
      case "woff", "woff2", "ttf", "otf" -> "font/" + extension;
      case "eot" -> "application/vnd.ms-fontobject";
      case "mp4", "webm" -> "video/" + extension;
      case "mp3" -> "audio/mpeg";
      case "ogg", "flac" -> "audio/" + extension;
      case "dtd" -> "application/xml-dtd";
      case "rdf", "wsdl", "gpx" -> "application/" + extension + "+xml";
      case "kml" -> "application/vnd.google-earth.kml+xml";
      case "kmz" -> "application/vnd.google-earth.kmz";
      case "epub" -> "application/epub+zip";
      case "apk" -> "application/vnd.android.package-archive";
      case "jnlp" -> "application/x-java-jnlp-file";
      case "m3u8" -> "application/vnd.apple.mpegurl";
      case "ts" -> "video/mp2t";
      case "avi" -> "video/x-msvideo";
      case "vcf" -> "text/vcard";
      case "eml" -> "message/rfc822";
      case "cer" -> "application/pkix-cert";
      case "crt" -> "application/x-x509-ca-cert";
      case "sh" -> "application/x-sh";
      case "bz2" -> "application/x-bzip2";
      case "appcache" -> "text/cache-manifest";
      case "htc" -> "text/x-component";
      case "swf" -> "application/x-shockwave-flash";
      case "flv" -> "video/x-flv";
      case "wmv" -> "video/x-ms-wmv";
      case "mkv" -> "video/x-matroska";
      case "3gp" -> "video/3gpp";
      case "mid" -> "audio/midi";
      case "jxl", "heic", "apng" -> "image/" + extension;
      case "xlsm" -> "application/vnd.ms-excel.sheet.macroenabled.12";
      case "p12" -> "application/x-pkcs12";
      case "msi", "dmg", "deb", "rpm", "iso", "class" -> "application/octet-stream";
      default -> URLConnection.getFileNameMap().getContentTypeFor("file." + extension);
    };
  }
}
