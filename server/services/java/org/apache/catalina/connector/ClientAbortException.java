package org.apache.catalina.connector;

import java.io.IOException;

/** The name under which apps that were written for Tomcat catch the loss of a client. The engine throws a subclass. */
public class ClientAbortException extends IOException {
  private static final long serialVersionUID = 1;

  public ClientAbortException() {}

  public ClientAbortException(String message) {
    super(message);
  }

  public ClientAbortException(Throwable cause) {
    super(cause);
  }

  public ClientAbortException(String message, Throwable cause) {
    super(message, cause);
  }
}
