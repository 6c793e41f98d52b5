<!-- H2's own web application, as its manual has it deployed to a javax.servlet container. -->
<web-app xmlns="http://xmlns.jcp.org/xml/ns/javaee" version="3.1">
  <servlet>
    <servlet-name>console</servlet-name>
    <servlet-class>org.h2.server.web.WebServlet</servlet-class>
    <init-param>
      <param-name>ifNotExists</param-name>
      <param-value></param-value>
    </init-param>
    <init-param>
      <param-name>properties</param-name>
      <param-value>null</param-value>
    </init-param>
    <load-on-startup>1</load-on-startup>
  </servlet>
  <servlet-mapping>
    <servlet-name>console</servlet-name>
    <url-pattern>/*</url-pattern>
  </servlet-mapping>
</web-app>
