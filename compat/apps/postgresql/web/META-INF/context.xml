<Context>
  <Resource name="jdbc/bundled" auth="Container" type="javax.sql.DataSource" driverClassName="org.postgresql.Driver"
      url="${visits.url}" username="insula" maxTotal="2" connectionProperties="ApplicationName=bundled"/>
</Context>
