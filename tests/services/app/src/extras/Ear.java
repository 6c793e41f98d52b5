package extras;

import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;

/** Only a tag library declares it. */
public class Ear implements ServletContextListener {
  @Override
  public void contextInitialized(ServletContextEvent event) {
    event.getServletContext().log("the tag library's listener ran");
  }
}
