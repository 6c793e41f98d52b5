package guests;

import org.apache.wicket.markup.html.WebPage;
import org.apache.wicket.markup.html.basic.Label;
import org.apache.wicket.markup.html.form.Form;
import org.apache.wicket.markup.html.form.TextField;
import org.apache.wicket.model.PropertyModel;

public class Home extends WebPage {
  private String guest = "stranger";

  public Home() {
    add(new Label("greeting", () -> "Welcome, " + guest));
    add(new Form<Void>("form").add(new TextField<>("guest", new PropertyModel<String>(this, "guest"))));
  }
}
