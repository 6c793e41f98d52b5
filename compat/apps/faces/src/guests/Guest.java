package guests;

import jakarta.enterprise.context.SessionScoped;
import jakarta.inject.Named;
import java.io.Serializable;

@Named
@SessionScoped
public class Guest implements Serializable {
  private String name = "stranger";

  public String getName() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }
}
