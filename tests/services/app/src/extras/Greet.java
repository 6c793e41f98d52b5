package extras;

import jakarta.annotation.Resource;
import jakarta.servlet.jsp.tagext.SimpleTagSupport;
import java.io.IOException;

/** A tag, and a bean. */
public class Greet extends SimpleTagSupport {
  @Resource(name = "greeting") private String greeting;
  private String name;

  public String getName() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }

  @Override
  public void doTag() throws IOException {
    getJspContext().getOut().print(greeting + " " + name);
  }
}
