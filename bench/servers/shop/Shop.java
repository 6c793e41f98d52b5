package shop;

import jakarta.servlet.annotation.WebServlet;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.web.context.support.AnnotationConfigWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;
import org.springframework.web.servlet.config.annotation.EnableWebMvc;

/** A small Spring MVC app. */
@WebServlet(urlPatterns = "/", loadOnStartup = 1)
@SuppressWarnings("serial")
public class Shop extends DispatcherServlet {
  @Configuration
  @EnableWebMvc
  @Import(Catalog.class)
  static class Beans {}

  public Shop() {
    setContextClass(AnnotationConfigWebApplicationContext.class);
    setContextConfigLocation(Beans.class.getName());
  }
}
