package guests;

import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.RequestMapping;

@Controller
public class Home {
  public static class Guest {
    private String name;

    public String getName() {
      return name;
    }

    public void setName(String name) {
      this.name = name;
    }
  }

  @RequestMapping("/home")
  public String show(Guest guest) {
    return "/WEB-INF/home.jsp";
  }
}
