package guests;

import org.apache.wicket.protocol.http.WebApplication;

public class Site extends WebApplication {
  @Override
  public Class<Home> getHomePage() {
    return Home.class;
  }
}
