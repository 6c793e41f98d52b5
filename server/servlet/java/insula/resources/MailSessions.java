package insula.resources;

import jakarta.mail.Authenticator;
import jakarta.mail.PasswordAuthentication;
import jakarta.mail.Session;
import java.util.Map;
import java.util.Properties;

/**
 * Links only against an app's Jakarta Mail, so Resources defines it beneath that app's loader. It must stay one class.
 */
public final class MailSessions extends Authenticator {
  private final PasswordAuthentication login;

  private MailSessions(String user, String password) {
    login = new PasswordAuthentication(user, password);
  }

  public static Session open(Map<String, String> attributes) {
    Properties properties = new Properties();
    properties.put("mail.transport.protocol", "smtp");
    properties.put("mail.smtp.host", attributes.getOrDefault("mail.host", "localhost"));
    properties.putAll(attributes);
    String password = (String) properties.remove("password");
    String user = properties.getProperty("mail.smtp.user", properties.getProperty("mail.user"));
    return Session.getInstance(properties, user == null || password == null ? null : new MailSessions(user, password));
  }

  @Override
  protected PasswordAuthentication getPasswordAuthentication() {
    return login;
  }
}
